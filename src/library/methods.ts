// Makes the methods of a library object from its operations' parameters.

import { receiptOf } from '../app/receipt.ts';
import { isRecord } from '../platform/records.ts';
import type { Parameters } from '../protocol/parameters.ts';
import type { Answer, Reply } from '../protocol/receipt.ts';
import { CandorError } from './error.ts';

interface Backend<Name> {
  /** What it is called in an error. */
  noun: string;
  parametersOf(name: Name): Parameters;
  call(name: Name, input: unknown): Reply | Promise<Reply>;
  close(): void | Promise<void>;
}

/** A command's arguments come first and in order, then an object of its options; or all are in that object. */
function inputOf(parameters: Parameters, args: unknown[]): unknown {
  const last = args.findLast((each) => each !== undefined);
  const options = isRecord(last) ? last : undefined;
  const positionals = Object.entries(parameters).filter(([, { positional }]) => positional);
  const given = (options ? args.slice(0, args.lastIndexOf(options)) : args).map((value, at) => {
    const [name = `argument ${at + 1}`, parameter] = positionals[at] ?? [];
    return [name, parameter?.type === 'list' && typeof value === 'string' ? [value] : value];
  });
  return { ...options, ...Object.fromEntries(given.filter(([, value]) => value !== undefined)) };
}

/** `names` gives each method's operation. `close` is added. */
export function methodsOf<Name>(names: Record<string, Name>, backend: Backend<Name>): object {
  let isClosed = false;
  const method =
    (name: Name) =>
    async (...args: unknown[]): Promise<Answer<unknown>> => {
      if (isClosed)
        throw new CandorError(
          { code: 'bad-usage', cause: `The ${backend.noun} is closed.`, remedy: 'Open it again.' },
          receiptOf(),
        );
      const reply = await backend.call(name, inputOf(backend.parametersOf(name), args));
      // guard: library-rejects
      if ('error' in reply) throw new CandorError(reply.error, reply.receipt);
      return reply;
    };
  const close = async (): Promise<void> => {
    isClosed = true;
    await backend.close();
  };
  return { ...Object.fromEntries(Object.entries(names).map(([key, name]) => [key, method(name)])), close };
}
