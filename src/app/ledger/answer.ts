// Answers one operation on the ledger, in the caller's own process.
import type { Scoped } from '../../protocol/operations.ts';
import { toFailure } from '../../protocol/problem.ts';
import type { DaemonState, Outcome } from '../../protocol/receipt.ts';
import { withinBudget } from '../../protocol/render/reply.ts';
import type { Caller } from '../caller.ts';
import { ledgerHandlers } from './handlers.ts';
import { LedgerCall, type LedgerHost } from './host.ts';

export { LedgerHost } from './host.ts';

export async function answerFromLedger(
  host: LedgerHost,
  name: Scoped<'ledger'>,
  input: unknown,
  caller: Caller,
  budget: number | undefined,
): Promise<Outcome & { daemon?: DaemonState }> {
  const call = new LedgerCall(host, caller);
  try {
    const whole = await (ledgerHandlers[name] as (call: LedgerCall, input: unknown) => Promise<unknown>)(call, input);
    const { evidence, daemon } = call;
    const result = withinBudget(name, { result: whole, evidence }, budget);
    return { result, evidence, daemon };
  } catch (error) {
    return { error: toFailure(error), evidence: call.evidence, daemon: call.daemon };
  }
}
