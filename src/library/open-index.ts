import { Client } from '../app/client.ts';
import type { Input, Result, Scoped } from '../protocol/operations.ts';
import type { Answer, Progress } from '../protocol/receipt.ts';
import { clientMethods } from './client-methods.ts';

export interface IndexOptions {
  /** Default: the git worktree around the current folder, else that folder. */
  root?: string;
  /** An index database to use instead of the one in the cache. */
  db?: string;
  /** A folder to use instead of `CANDOR_HOME`. */
  home?: string;
  /**
   * On Linux, lets a question pass over folders in which the kernel reports no change. Only for a program that
   * watches no files itself: its events would share a queue with Candor's, and could push them out unnoticed.
   */
  watch?: boolean;
  /** Called as files that a call waits for are analysed. */
  onProgress?(progress: Progress): void;
}

type Subject = 'name' | 'symbol' | 'pattern';
type Options<Name extends Scoped<'tree'>> = Omit<Input<Name>, Name extends 'outline' | 'deps' ? 'path' : Subject>;

/** A command's argument may come first, or in the object with its options. */
type Method<Name extends Scoped<'tree'>> = Name extends 'index' | 'status' | 'map'
  ? (input?: Input<Name>) => Promise<Answer<Result<Name>>>
  : {
      (subject: string, options?: Options<Name>): Promise<Answer<Result<Name>>>;
      (input: Input<Name>): Promise<Answer<Result<Name>>>;
    };

/** One method for each code command. Each rejects with a `CandorError`. */
export type Index = { [Name in Scoped<'tree'>]: Method<Name> } & {
  /** Ends the parser processes and releases the database. An idle index does not keep a program running. */
  close(): Promise<void>;
};

/** Opens the code index in this process, with no daemon. Nothing is read until the first call. */
export function openIndex({ root, db, home, watch, onProgress }: IndexOptions = {}): Index {
  const client = new Client({ useDaemon: false, cleansUp: true, background: false, watches: watch, home });
  return clientMethods('tree', client, { root, db, cwd: process.cwd(), onProgress }) as Index;
}
