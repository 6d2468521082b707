// An event of the ledger, as callers see it. Public: fields may be added, and never changed or removed.

export type Json = null | boolean | number | string | Json[] | JsonObject;
export type JsonObject = { [key: string]: Json | undefined };

export const EVENT_KINDS = [
  'prompt',
  'reply',
  'thinking',
  'tool-call',
  'tool-result',
  'edit',
  'exchange',
  'system',
  'other',
] as const;

export type EventKind = (typeof EVENT_KINDS)[number];

export const SOURCE_FORMATS = ['claude', 'codex', 'gemini', 'ipx', 'jsonl'] as const;

/** What an event's `agent` can be. */
export const EVENT_AGENTS: readonly string[] = [...SOURCE_FORMATS, 'cli', 'mcp', 'library', 'candor'];

/** `source` was read from a file, `candor` is the ledger's own note, and the rest were merely claimed by a caller. */
export type Origin = 'source' | 'cli' | 'mcp' | 'library' | 'candor';

/** How much of what happened is in the event. */
export type Capture = { state: 'complete' } | { state: 'partial' | 'unknown'; why: string };
/** How its secret scan ended. */
export type Detection = { state: 'clean' } | { state: 'found' | 'failed'; why: string };
/** What was kept out of the ledger. */
export type Withholding = { state: 'none' } | { state: 'redacted' | 'withheld' | 'erased'; why: string };

export interface EventSource {
  id: string;
  generation: number;
  /** The record's bytes in the source, after any decompression. */
  offset: number;
  length: number;
  /** A keyed hash that tells the record from others, and outlives erasure. */
  fingerprint: string;
}

/** Tokens. The four are disjoint, and an event holds only those that no earlier event has counted. */
export interface Usage {
  input: number;
  output: number;
  cacheRead: number;
  cacheWrite: number;
}

/** The same in every worktree and clone. Two repositories are one if they agree in either field. */
export interface RepositoryId {
  /** The root commit. A shallow clone has none. */
  root?: string;
  /** Host and path of its remote, as in `github.com/acme/shop`. */
  remote?: string;
}

/** One run of changed lines. Each text is whole lines where the source shows them, each ended by LF. */
export type Hunk = {
  /** The line at which `added` starts in the new file, if the source says. */
  line?: number;
  /** Unchanged lines next to the change. They are not the edit's work. */
  before: string;
  removed: string;
  added: string;
  after: string;
};

/** The `data` of an `edit`. */
export type EditData = {
  tool: string;
  callId?: string;
  /** Relative to the top of `repository`. With no repository, it is `absolutePath`. */
  path: string;
  /** As on the machine that made the edit. It is relative only if the source names no folder. */
  absolutePath: string;
  /** `write` replaced or created the whole file, and the source does not say what was there. */
  change: 'create' | 'update' | 'write' | 'delete';
  /** Where the file was before, if the edit also moved it. In the same form as `path`. */
  movedFrom?: string;
  hunks: Hunk[];
  repository?: { root?: string; remote?: string };
};

export interface LedgerEvent {
  /** The hash of its header, which is a leaf of the ledger's Merkle tree. */
  id: string;
  /** Its place in that tree, from 0. */
  position: number;
  session: string;
  /** The event that this one follows in the conversation. */
  parent: string | null;
  kind: EventKind;
  time: string;
  origin: Origin;
  /** The source's format, or else the origin. */
  agent: string;
  /** Null when it is withheld or erased, as is `data`. */
  text: string | null;
  data: JsonObject | null;
  source: EventSource | null;
  capture: Capture;
  detection: Detection;
  withholding: Withholding;
  model?: string;
  usage?: Usage;
  cwd?: string;
  branch?: string;
  repository?: RepositoryId;
  /** An earlier event with the same record id and other content. Both are kept. */
  conflictsWith?: string;
  /** The position of the event that this one replaces, after a rescan. */
  supersedes?: number;
  /** From a team's store: the machine that pushed it. */
  machine?: string;
}
