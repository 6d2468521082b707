import { Client, receiptOf } from '../app/client.ts';
import { hasScope, type Input, operation, operationNames, type Result, type Scoped } from '../protocol/operations.ts';
import type { Answer, Progress } from '../protocol/receipt.ts';
import { CandorError } from './error.ts';

export interface IndexOptions {
  /** Default: the git worktree around the current folder, else that folder. */
  root?: string;
  /** An index database to use instead of the one in the cache. */
  db?: string;
  /** A folder to use instead of `CANDOR_HOME`. */
  home?: string;
  /** Called as files that a call waits for are analysed. */
  onProgress?(progress: Progress): void;
}

type Subject = 'name' | 'symbol' | 'pattern';
type Options<Name extends Scoped<'tree'>> = Omit<Input<Name>, Name extends 'outline' ? 'path' : Subject>;

/** A command's argument may come first, or in the object with its options. */
type Method<Name extends Scoped<'tree'>> =
  object extends Input<Name>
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
export function openIndex({ root, db, home, onProgress }: IndexOptions = {}): Index {
  const client = new Client({ useDaemon: false, cleansUp: true, background: false, home });
  const cwd = process.cwd();
  let isClosed = false;

  const method = (name: Scoped<'tree'>) => {
    const [subject = 'subject'] = Object.entries(operation(name).parameters).find(([, each]) => each.positional) ?? [];
    return async (first: unknown = {}, options?: object): Promise<Answer<unknown>> => {
      if (isClosed)
        throw new CandorError(
          { code: 'bad-usage', cause: 'The index is closed.', remedy: 'Open it again.' },
          receiptOf(),
        );
      const input = typeof first === 'string' ? { ...options, [subject]: first } : first;
      const reply = await client.call(name, input, { root, db, cwd, onProgress });
      if ('error' in reply) throw new CandorError(reply.error, reply.receipt);
      return reply;
    };
  };
  const methods = operationNames.flatMap((name) => (hasScope(name, 'tree') ? [[name, method(name)]] : []));
  const close = (): Promise<void> => {
    isClosed = true;
    return client.close();
  };
  return { ...Object.fromEntries(methods), close };
}
