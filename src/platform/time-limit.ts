// Limits on how long work may take.
import { type Context, createContext, Script } from 'node:vm';
import { errorCode } from './errors.ts';

const MAX_TIMEOUT_MS = 2 ** 31 - 1;
// guard: suspended-parser
const TICKS = 10;
const SHORTEST_TICK_MS = 100;
const CALL = new Script('work()');
let context: Context | undefined;

/** A timer that counts in ticks, so that a suspension of the process, however long, uses up only one. */
export function afterRunningFor(limitMs: number, action: () => void): NodeJS.Timeout {
  let ticks = Math.min(TICKS, Math.ceil(limitMs / SHORTEST_TICK_MS));
  const timer = setInterval(() => {
    if (--ticks > 0) return;
    clearInterval(timer);
    action();
  }, limitMs / ticks);
  return timer;
}

/**
 * Whether synchronous work finished. If not, it was stopped where it stood, even in the middle of a regular expression,
 * and none of its `finally` blocks ran.
 */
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
