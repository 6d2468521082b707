// The results of the ledger's commands. They are public: fields may be added, and never changed or removed.
import type { EventKind, LedgerEvent, Origin, Usage } from './event.ts';
import type { DaemonInfo, List } from './results.ts';
import type { ChangedFile } from './why-results.ts';

export interface Source {
  id: string;
  path: string;
  /** Null until its content has been recognised. */
  format: string | null;
  /** From 1. It goes up when the file is rewritten. */
  generation: number;
  /** How many bytes of this generation are recorded. */
  offset: number;
  state: 'current' | 'behind' | 'changed' | 'missing' | 'unrecognised';
  why?: string;
  /** It is read again only when it is named. */
  forgotten?: true;
}

export interface SourcesResult extends List<Source> {
  /** The folders in which new files are looked for. */
  folders: string[];
}

export interface RecordTotals {
  added: number;
  quarantined: number;
  /** Events that the ledger had already, from another file or generation. */
  known: number;
  /** Added events whose record id was recorded before with other content. */
  conflicts: number;
  /** Events left out because of `ledger.exclude`. */
  excluded: number;
}

export interface RecordResult extends List<Source>, RecordTotals {
  /** With `background`, the daemon that follows the sources from here on. */
  recorder?: DaemonInfo;
}

export interface ForgetResult {
  sources: number;
  folders: number;
}

export interface Quarantined {
  source: string;
  generation: number;
  offset: number;
  length: number;
  why: string;
  /** The line, redacted. Null if it was too long, could not be scanned, may be excluded, or is erased. */
  text: string | null;
}

export interface QuarantineResult extends List<Quarantined> {
  /** With `retry`: the lines that could now be read, and the events that they gave. */
  released?: number;
  added?: number;
}

export interface LogResult extends LedgerEvent {
  /** The key was used before for this text, and this is the event of that call. */
  repeated?: true;
}

export interface Session {
  id: string;
  /** The format of its source, or the origin of its events if they were logged. */
  agent: string;
  title: string | null;
  cwd: string | null;
  branch: string | null;
  /** The session that spawned it, or that it was forked from. */
  parent: string | null;
  startedAt: string;
  endedAt: string;
  events: number;
  prompts: number;
  toolCalls: number;
  edits: number;
  /** The sum of `usage`. */
  tokens: number;
  usage: Usage;
  models: string[];
  /** From a team's store: the machine that pushed it. */
  machine?: string;
}

/** History that a forked or resumed session shares with another, and that is not among its own events. */
export interface EarlierHistory {
  /** The session that it belongs to. */
  session: string;
  /** Any state but `stored` is also a gap in the receipt. */
  state: 'stored' | 'partly-erased' | 'erased' | 'unrecorded';
}

export interface SessionResult extends List<LedgerEvent> {
  session: Session;
  history?: EarlierHistory[];
  /** For one event: how many of its session come before it. */
  index?: number;
  /** The files that it changed. Only on the first page of a whole session, or of its edits. */
  changes?: ChangedFile[];
}

export interface Hit extends LedgerEvent {
  snippet: string;
}

/** How likely a finding is to be a real credential. */
export type Likelihood = 'high' | 'low';

export interface SecretFinding {
  /** The same wherever this secret leaked. `secrets --allow` takes it. */
  id: string;
  /** Null for a quarantined line, which has `source` instead. */
  event: string | null;
  session: string | null;
  rule: string;
  preview: string;
  /** The redacted line that it stood in, cut to 100 characters on either side. Null if that text was not kept. */
  context: string | null;
  /** The same for every finding of one secret. */
  likelihood: Likelihood;
  time: string;
  kind?: EventKind;
  origin?: Origin;
  source?: { id: string; generation: number; offset: number };
  /** From a team's store. */
  machine?: string;
}

export interface SecretsResult extends List<SecretFinding> {
  /** Events and quarantined lines that could not be scanned. They may hold secrets that are not listed. */
  unscanned: number;
  /** Those of them that are lines over the size limit, which no rescan can read. */
  oversized: number;
  /** Findings left out because of `secrets.allow`. */
  allowed: number;
  /** From a team's store: events and quarantined lines that are not clean, and cannot be read there. */
  withheld?: number;
  /** With `rescan`: the events that were replaced by a newly scanned one. */
  superseded?: number;
  /** With `check`: whether there are no findings and nothing unscanned. */
  passed?: boolean;
}

export interface EraseResult {
  erased: number;
  /** The events that record the erasure, one in each session. */
  events: string[];
  /** With `repo`: the events from elsewhere that name its files, such as reads and their results. They stay. */
  remaining?: string[];
}

export interface BackupResult {
  path: string;
  events: number;
  /** Whether there was a channel store to include. */
  channels: boolean;
  bytes: number;
}

/** The events that a ledger had and a backup lacks. */
export interface RolledBack {
  events: number;
  sessions: number;
  /** Those of the events that came from `log`, so that no source has them. */
  logged: number;
}

export interface RestoreResult {
  /** Null if the ledger was left as it is. */
  events: number | null;
  /** Whether the channel store was restored. */
  channels: boolean;
  /** The folder that now holds what was there before, if anything was. */
  setAside: string | null;
  /** If there was a ledger. Null if it could not be read, which is also a gap in the receipt. */
  rolledBack?: RolledBack | null;
  /** The backup's events that had been erased since, and were erased again. */
  erasedAgain?: number;
  /** If there was a channel store: the chats whose binding changed. Null if it could not be read. */
  chatsRolledBack?: number | null;
}

export interface CheckpointResult {
  /** A C2SP signed note. */
  note: string;
  /** The verifier key, which is public. */
  key: string;
  /** With `newOrigin`: the folder that now holds a ledger that could not be continued. */
  setAside?: string;
}

export interface VerifyResult {
  events: number;
  /** Whether it was checked against a signed checkpoint from elsewhere. */
  anchored: boolean;
  /** How many events, from the first, that checkpoint vouches for. */
  anchoredEvents?: number;
  /** Events whose content is gone, as a recorded erasure or rescan says it should be. */
  erased: number;
  /** The session of a bundle. */
  session?: string;
  /** Of a team's store. */
  machines?: VerifiedMachine[];
}

export interface VerifiedMachine {
  name: string;
  /** The database role. */
  owner: string;
  /** The verifier key that is pinned. */
  key: string;
  events: number;
  erased: number;
  /** Events whose content was never pushed. */
  withheld: number;
  /** When its last checkpoint arrived. */
  pushedAt: string;
}

export interface PushResult {
  /** Events that the store did not have. */
  pushed: number;
  /** Events whose content was sent, also earlier ones that are allowed now. */
  contents: number;
  /** Pushed events whose content was kept back. */
  withheld: number;
  /** Its URL, without the password. */
  store: string;
  /** This ledger's name there, and how many of its events are there. Null and 0 if no ledger was pushed. */
  machine: string | null;
  size: number;
}

export const EXPORT_FORMATS = ['markdown', 'html', 'jsonl', 'bundle'] as const;

export interface ExportResult {
  session: string;
  format: (typeof EXPORT_FORMATS)[number];
  events: number;
  history?: EarlierHistory[];
  /** The file that was written, or else the export itself. */
  path?: string;
  text?: string;
  /** For a bundle, the key that verifies it. */
  key?: string;
}
