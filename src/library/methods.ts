// Makes the methods of a library object from the table of operations.
import { type CallOptions, type Client, receiptOf } from '../app/client.ts';
import { type OperationName, operation } from '../protocol/operations.ts';
import type { Answer } from '../protocol/receipt.ts';
import { CandorError } from './error.ts';

/** Each is keyed by its method's name. `close` is added. */
export function methodsOf(
  what: string,
  client: Client,
  names: Record<string, OperationName>,
  options: CallOptions,
): object {
  let isClosed = false;
  const method = (name: OperationName) => {
    const [subject = 'subject', { type } = { type: 'string' }] =
      Object.entries(operation(name).parameters).find(([, each]) => each.positional) ?? [];
    return async (first: unknown = {}, rest?: object): Promise<Answer<unknown>> => {
      if (isClosed)
        throw new CandorError(
          { code: 'bad-usage', cause: `The ${what} is closed.`, remedy: 'Open it again.' },
          receiptOf(),
        );
      const isSubject = typeof first === 'string' || Array.isArray(first);
      const input = isSubject ? { ...rest, [subject]: type === 'list' ? [first].flat() : first } : first;
      const reply = await client.call(name, input, options);
      if ('error' in reply) throw new CandorError(reply.error, reply.receipt);
      return reply;
    };
  };
  const close = (): Promise<void> => {
    isClosed = true;
    return client.close();
  };
  return { ...Object.fromEntries(Object.entries(names).map(([key, name]) => [key, method(name)])), close };
}
