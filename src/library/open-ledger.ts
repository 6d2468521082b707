import { Client } from '../app/client.ts';
import type { Input, Result, Scoped } from '../protocol/operations.ts';
import type { Answer, Progress } from '../protocol/receipt.ts';
import { clientMethods } from './client-methods.ts';

export interface LedgerOptions {
  /** A folder to use instead of `CANDOR_HOME`. */
  home?: string;
  /** The tree that `why` asks about, and the folder that logged events belong to. Default: the current one. */
  root?: string;
  /** Called as bytes are recorded and as events are checked. */
  onProgress?(progress: Progress): void;
}

type Given<Name extends Scoped<'ledger'>> = Omit<Input<Name>, 'watch' | 'yes'>;
type Answered<Name extends Scoped<'ledger'>> = Promise<Answer<Result<Name>>>;

type Method<Name extends Scoped<'ledger'>> =
  object extends Given<Name> ? (input?: Given<Name>) => Answered<Name> : (input: Given<Name>) => Answered<Name>;

/** A command's argument may come first, or in the object with its options. */
type MethodOn<Name extends Scoped<'ledger'>, Subject extends keyof Given<Name>> = Method<Name> &
  ((subject: NonNullable<Given<Name>[Subject]> | string, options?: Omit<Given<Name>, Subject>) => Answered<Name>);

/** One method for each ledger command. Each resolves only after its commit, or rejects with a `CandorError`. */
export interface Ledger {
  record: MethodOn<'record', 'paths'>;
  sources: Method<'sources'>;
  rebaseline: MethodOn<'sources rebaseline', 'id'>;
  quarantine: Method<'sources quarantine'>;
  forget: MethodOn<'sources forget', 'id'>;
  log: Method<'log'>;
  sessions: Method<'sessions'>;
  session: MethodOn<'session', 'id'>;
  search: MethodOn<'search', 'text'>;
  why: MethodOn<'why', 'target'>;
  secrets: Method<'secrets'>;
  /** It does not ask. */
  erase: MethodOn<'erase', 'events'>;
  backup: MethodOn<'backup', 'file'>;
  restore: MethodOn<'restore', 'file'>;
  checkpoint: Method<'checkpoint'>;
  verify: Method<'verify'>;
  push: MethodOn<'push', 'url'>;
  export: MethodOn<'export', 'id'>;
  /** Waits for the calls under way, and releases the database. An idle ledger does not keep a program running. */
  close(): Promise<void>;
}

/** Opens the ledger in this process. Nothing is read until the first call. */
export function openLedger({ home, root, onProgress }: LedgerOptions = {}): Ledger {
  const client = new Client({ useDaemon: false, cleansUp: false, background: false, home });
  const caller = { origin: 'library', confirm: async () => true } as const;
  return clientMethods('ledger', client, { root, cwd: process.cwd(), onProgress, caller }) as Ledger;
}
