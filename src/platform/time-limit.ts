// Ends synchronous work that takes too long, even in the middle of a regular expression.
import { type Context, createContext, Script } from 'node:vm';
import { errorCode } from './errors.ts';

const MAX_TIMEOUT_MS = 2 ** 31 - 1;
const CALL = new Script('work()');
let context: Context | undefined;

/** Whether the work finished. If not, it was stopped where it stood, and none of its `finally` blocks ran. */
export function finishesWithin(timeoutMs: number, work: () => void): boolean {
  context ??= createContext({});
  context.work = work;
  try {
    CALL.runInContext(context, { timeout: Math.min(Math.max(1, Math.ceil(timeoutMs)), MAX_TIMEOUT_MS) });
    return true;
  } catch (error) {
    if (errorCode(error) === 'ERR_SCRIPT_EXECUTION_TIMEOUT') return false;
    throw error;
  } finally {
    context.work = undefined;
  }
}
