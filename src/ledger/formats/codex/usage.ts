// Codex repeats a response's usage, and newer versions state it in two kinds of record.
import type { JsonObject, Usage } from '../../../protocol/event.ts';
import { countOf, idOf, isObject, objectOf } from '../shared/json.ts';
import { pushRecent, takeFirst } from '../shared/memory.ts';
import { isUsed } from '../shared/parts.ts';
import type { Line } from './line.ts';

export interface Tally {
  /** The thread's running total, as last stated. */
  total?: Usage;
  response?: string;
  /** Whether the thread goes on from history in another file, and the model has not yet answered in this one. */
  isInherited?: boolean;
  /** What one kind of record has stated and the other has not yet. */
  unpaired: [isRecord: boolean, usage: Usage][];
}

const MAX_UNPAIRED = 8;
const FIELDS = ['input', 'output', 'cacheRead', 'cacheWrite'] as const;

const isSame = (a: Usage, b: Usage): boolean => FIELDS.every((field) => a[field] === b[field]);

function usageOf(tokens: JsonObject): Usage {
  const cacheRead = countOf(tokens.cached_input_tokens) ?? 0;
  const cacheWrite = countOf(tokens.cache_write_input_tokens) ?? 0;
  const input = Math.max((countOf(tokens.input_tokens) ?? 0) - cacheRead - cacheWrite, 0);
  return { input, output: countOf(tokens.output_tokens) ?? 0, cacheRead, cacheWrite };
}

function fromCount(tally: Tally, { total_token_usage: stated, last_token_usage: last }: JsonObject): Usage | undefined {
  if (!isObject(stated)) return usageOf(objectOf(last));
  const [before, total] = [tally.total, usageOf(stated)];
  tally.total = total;
  // guard: inherited-tokens
  if (tally.isInherited || (before && isSame(before, total))) return undefined;
  // The difference is the second choice, as a child's total can include its parent's.
  if (isObject(last)) return usageOf(last);
  const rise = { ...total };
  for (const field of FIELDS) rise[field] = Math.max(total[field] - (before?.[field] ?? 0), 0);
  return rise;
}

function fromRecord(tally: Tally, body: JsonObject): Usage | undefined {
  const [before, response] = [tally.response, idOf(body.response_id)];
  [tally.response, tally.isInherited] = [response, undefined];
  return response && response === before ? undefined : usageOf(objectOf(body.usage));
}

export function statesUsage({ channel, type }: Line): boolean {
  return channel === 'token_usage_record' || type === 'token_count';
}

/** The tokens of the line that no earlier line has stated. */
export function newUsage(tally: Tally, { channel, body }: Line): Usage | undefined {
  const isRecord = channel === 'token_usage_record';
  const usage = isRecord ? fromRecord(tally, body) : fromCount(tally, objectOf(body.info));
  if (!usage || !isUsed(usage)) return undefined;
  if (takeFirst(tally.unpaired, ([kind, stated]) => kind !== isRecord && isSame(stated, usage))) return undefined;
  pushRecent(tally.unpaired, [isRecord, { ...usage }], MAX_UNPAIRED);
  return usage;
}
