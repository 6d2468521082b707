import { build, replacingBuild } from '../platform/build.ts';
import type { DaemonState, Evidence, Outcome, Receipt, Reply } from '../protocol/receipt.ts';

export const NO_DAEMON: DaemonState = { state: 'none' };

export function receiptOf(daemon: DaemonState = NO_DAEMON, evidence: Evidence = {}): Receipt {
  const receipt = { build: build.id, installed: replacingBuild(), daemon, ...evidence };
  // The same with or without a socket on the way: fields that do not apply are left out.
  return JSON.parse(JSON.stringify(receipt));
}

export function replyOf(outcome: Outcome, daemon?: DaemonState): Reply {
  const receipt = receiptOf(daemon, outcome.evidence);
  return 'error' in outcome ? { error: outcome.error, receipt } : { result: outcome.result, receipt };
}
