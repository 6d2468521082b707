import type { RecordTotals } from '../protocol/ledger-results.ts';
import type { Scoped } from '../protocol/operations.ts';
import type { Gap, Progress, Reply } from '../protocol/receipt.ts';

/** Who is asking about the ledger, and what their front end can do. */
export interface Caller {
  origin: 'cli' | 'mcp' | 'library';
  /** Relative paths are from here. The process's own by default. */
  cwd?: string;
  /** The folder that a logged event belongs to, if not `cwd`. */
  root?: string;
  /** History outside the repository of this root is not shown. */
  limitedTo?: string;
  /** Left out where nobody can be asked. */
  confirm?(question: string): Promise<boolean>;
  /** For `record --watch`: it ends at the signal, and tells of each turn. */
  watching?: { signal: AbortSignal; onTurn(turn: Turn): void };
  onProgress?(progress: Progress): void;
  /** Puts a question to the index that the caller would get. */
  askTree?(name: Scoped<'tree'>, input: unknown): Promise<Reply>;
}

export interface Turn {
  totals: RecordTotals;
  /** Those that were not there in the turn before. */
  troubles: string[];
}

export const describeGap = ({ path, why }: Gap): string => `${path}: ${why}`;
