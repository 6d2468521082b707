// What every answer and every error says about itself.

export type DaemonState =
  /** Answered in the caller's process. `why` is given when a daemon was wanted. */
  | { state: 'none'; why?: string }
  | { state: 'matched' | 'skewed'; build: string; pid: number }
  | { state: 'unknown'; why: string; pid?: number };

export type Freshness =
  /** Every write that finished before the request is reflected. */
  | { state: 'current'; checkedBy: 'sweep' | 'watcher' | 'transaction' }
  /** `pending` files that could matter were not analysed, or recorded, in time. */
  | { state: 'behind'; checkedBy: 'sweep' | 'watcher'; pending: number; why: string }
  | { state: 'unknown'; why: string };

/** A file or folder that was not fully analysed or recorded. */
export interface Gap {
  path: string;
  why: string;
}

export interface Receipt {
  /** The caller's build: the version plus a hash of the built code. */
  build: string;
  /** The build that is installed now, when it is no longer the caller's. */
  installed?: string;
  daemon: DaemonState;
  root?: string;
  db?: string;
  /** This call found no database there, and started one. */
  newIndex?: true;
  tree?: { digest: string; head: string | null };
  /** The number of events that the answer is from, and the root of their Merkle tree in hex. */
  ledger?: { size: number; rootHash: string };
  /** Of a team's store, which is in `db`: what it holds, and when its stalest machine last added to that. */
  store?: { machines: number; events: number; oldestPush: string | null };
  /** The chat that the answer is about. Its revision is 0 if it has no binding. */
  channel?: { channel: string; chat: string; revision: number };
  /** The message was routed before, and this is the result of that time. */
  redelivered?: true;
  /** Secret scans that failed in this call, with the cause of the first. */
  failedScans?: { count: number; cause: string };
  freshness?: Freshness;
  /** The gaps that could affect this answer. */
  gaps?: Gap[];
  /** How many gaps there are in all, when `gaps` was cut short. */
  gapsTotal?: number;
  /** Anything unusual in how the answer was made, such as a rebuilt index. */
  notes?: string[];
}

export interface Failure {
  code: string;
  cause: string;
  remedy: string;
}

export interface Answer<Result> {
  result: Result;
  receipt: Receipt;
}

export type Reply<Result = unknown> = Answer<Result> | { error: Failure; receipt: Receipt };

/** The part of a receipt that comes from whoever did the work. The caller adds the builds and the daemon. */
export type Evidence = Omit<Receipt, 'build' | 'installed' | 'daemon'>;

export type Outcome = ({ result: unknown } | { error: Failure }) & { evidence: Evidence };

/** How much of what a call waits for is done: files analysed, unless `of` says otherwise. */
export interface Progress {
  done: number;
  total: number;
  /** Bytes recorded, events checked, or events pushed. */
  of?: 'bytes' | 'events' | 'pushed';
}
