// Answers one operation on the ledger, in the caller's own process.
import type { Scoped } from '../../protocol/operations.ts';
import { Problem, toFailure } from '../../protocol/problem.ts';
import type { DaemonState, Outcome } from '../../protocol/receipt.ts';
import { withinBudget } from '../../protocol/render/reply.ts';
import type { Caller } from '../caller.ts';
import { ledgerHandlers } from './handlers.ts';
import { LedgerCall, type LedgerHost } from './host.ts';

export { LedgerHost } from './host.ts';

type Handler = (call: LedgerCall, input: unknown) => Promise<unknown>;
type Where = { store?: string; machine?: string };

/** The same operation is answered from a team's store if the input names one. */
async function handlerOf(name: Scoped<'ledger'>, { store, machine }: Where): Promise<Handler> {
  if (store !== undefined) {
    const { storeHandlers } = await import('../team/handlers.ts');
    return storeHandlers[name as keyof typeof storeHandlers] as Handler;
  }
  if (machine === undefined || name === 'push') return ledgerHandlers[name] as Handler;
  throw new Problem('bad-usage', { cause: "--machine picks a machine of a team's store.", remedy: 'Add --store.' });
}

export async function answerFromLedger(
  host: LedgerHost,
  name: Scoped<'ledger'>,
  input: unknown,
  caller: Caller,
  budget: number | undefined,
): Promise<Outcome & { daemon?: DaemonState }> {
  const call = new LedgerCall(host, caller);
  try {
    const whole = await (await handlerOf(name, input as Where))(call, input);
    const { evidence, daemon } = call;
    const result = withinBudget(name, { result: whole, evidence }, budget);
    return { result, evidence, daemon };
  } catch (error) {
    return { error: toFailure(error), evidence: call.evidence, daemon: call.daemon };
  }
}
