// The events that the filter has let through so far, from which a call is taken back when its result is left out.
import { type Candidate, callIdOf, standsAlone } from './filter.ts';

/** What is needed to pair an event with its call. `id` is the same each time that an agent writes one call again. */
export interface Paired extends Pick<Candidate, 'kind' | 'data'> {
  id?: string;
}

/** How many events may stand between a call and its result. */
const REACH = 2000;

/**
 * Removes from `kept` the call that `leftOut` belongs to, with all else that came of it, and returns those. An
 * earlier call with the same id stays.
 */
export function takeBackCall<T>(kept: T[], eventOf: (item: T) => Paired, leftOut: Paired): T[] {
  const callId = callIdOf(leftOut);
  if (callId === undefined || leftOut.kind === 'tool-call') return [];
  const from = Math.max(0, kept.length - REACH);
  const recent = kept.slice(from).map(eventOf);
  const isOfCall = (event: Paired): boolean => callIdOf(event) === callId && !standsAlone(event);
  const call = recent.findLast((event) => event.kind === 'tool-call' && isOfCall(event));
  if (!call) return [];
  const start = from + recent.findIndex((event) => event === call || (call.id !== undefined && event.id === call.id));
  const since = kept.splice(start);
  kept.push(...since.filter((item) => !isOfCall(eventOf(item))));
  return since.filter((item) => isOfCall(eventOf(item)));
}
