// What the commands that may replace the ledger share.
import type { Ledger } from '../../ledger/context.ts';
import type { LedgerCall } from './host.ts';

export function reportingOf({ remarks, caller }: LedgerCall): Pick<Ledger, 'remarks' | 'onProgress'> {
  return { remarks, onProgress: (progress) => caller.onProgress?.(progress) };
}

/** For the receipt of a command that has replaced the ledger. */
export async function thenDescribe<T>(call: LedgerCall, work: Promise<T>): Promise<T> {
  const result = await work;
  return call.use(() => result);
}
