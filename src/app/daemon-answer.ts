// Whether what a daemon sent can be passed on as the answer to a call.
import { errorMessage } from '../platform/errors.ts';
import { isRecord } from '../platform/records.ts';
import type { OperationName } from '../protocol/operations.ts';
import type { DaemonState, Outcome } from '../protocol/receipt.ts';
import { replyText } from '../protocol/render/reply.ts';
import { replyOf } from './receipt.ts';

/** What the caller adds to a receipt. */
const OWN_FIELDS = ['build', 'installed', 'daemon'];

const isFailure = (error: unknown): boolean =>
  isRecord(error) && [error.code, error.cause, error.remedy].every((field) => typeof field === 'string');

function isOutcome(answer: unknown): answer is Outcome {
  if (!isRecord(answer)) return false;
  const { evidence } = answer;
  if (!isRecord(evidence) || OWN_FIELDS.some((field) => field in evidence)) return false;
  return 'error' in answer ? isFailure(answer.error) : isRecord(answer.result);
}

/** Why the answer is of no use, if so. This build's own results are spared the cost of a trial. */
export function faultInAnswer(name: OperationName, answer: unknown, daemon: DaemonState): string | undefined {
  if (!isOutcome(answer)) return 'it is neither a result nor an error';
  if (daemon.state === 'matched') return undefined;
  try {
    const reply = replyOf(answer, daemon);
    JSON.stringify(reply);
    replyText(name, reply, { continueWith: String });
    return undefined;
  } catch (error) {
    return errorMessage(error);
  }
}
