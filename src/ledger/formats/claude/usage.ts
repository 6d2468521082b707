// Counts each token once. Responses repeat their usage, leave out the work of other models, and are summed up again
// in `cost-state` records, which are the only trace of the requests that the client makes by itself.
import type { Json, JsonObject, Usage } from '../../../protocol/event.ts';
import type { Draft } from '../format.ts';
import { countOf, digest, idOf, listOf, objectOf } from '../shared/json.ts';
import { pushRecent, takeFirst } from '../shared/memory.ts';
import { isUsed, type KeyedPart, type Part, usagePart } from '../shared/parts.ts';
import { mayHaveCopy } from './progress.ts';

/** What the file accounts for of the session's running total. */
interface Tally {
  /** The last stated total, and the responses since. */
  counted: Usage;
  /** Whether the next total may include tokens of another file: a subagent's, or the one that this was forked from. */
  isShared: boolean;
  hasCompacted: boolean;
}

export interface UsageState {
  /** What has been counted for the latest responses. */
  responses: [id: string, usage: Usage][];
  /** A state that an earlier release saved has none. */
  tally?: Tally;
}

/** Tokens that are an event of their own, outside the chain of records. */
export type UsageEvent = KeyedPart & Pick<Draft, 'model'>;

const REMEMBERED_RESPONSES = 16;
const FIELDS = ['input', 'output', 'cacheRead', 'cacheWrite'] as const;
const IN_RESPONSE = {
  input: 'input_tokens',
  output: 'output_tokens',
  cacheRead: 'cache_read_input_tokens',
  cacheWrite: 'cache_creation_input_tokens',
};
const IN_TOTAL = {
  input: 'inputTokens',
  output: 'outputTokens',
  cacheRead: 'cacheReadInputTokens',
  cacheWrite: 'cacheCreationInputTokens',
};
/** Tools that set other agents to work. */
const DELEGATING_TOOLS = new Set<unknown>(['Task', 'Agent', 'Workflow', 'SendMessage']);
const INSEPARABLE = "a compaction's tokens are not counted: the agent states them only in a sum with other sessions'";

const usageBy = (count: (field: keyof Usage) => number): Usage => ({
  input: count('input'),
  output: count('output'),
  cacheRead: count('cacheRead'),
  cacheWrite: count('cacheWrite'),
});
const noUsage = (): Usage => usageBy(() => 0);
const sumOf = (items: (Json | undefined)[], names: Record<keyof Usage, string>): Usage =>
  usageBy((field) => items.reduce<number>((sum, item) => sum + (countOf(objectOf(item)[names[field]]) ?? 0), 0));

export const newTally = (counted = noUsage()): Tally => ({ counted, isShared: false, hasCompacted: false });

function usageEvent(id: string, usage: Usage, model?: string, name?: Json): UsageEvent[] {
  if (!isUsed(usage)) return [];
  const said = usagePart(usage);
  return [{ ...said, data: { ...said.data, name }, id, version: 'counted', model }];
}

/**
 * A copy in the parent's file lacks the records that hold only text, so the two files would put a response's tokens on
 * different events. These ids are the same in both.
 */
function apartFromMessage(response: string, rise: Usage, total: Usage): UsageEvent[] {
  const input = total.input + total.cacheRead + total.cacheWrite;
  return [
    ...usageEvent(`${response}:input:${input}`, { ...rise, output: 0 }),
    ...usageEvent(`${response}:output:${total.output}`, { ...noUsage(), output: rise.output }),
  ];
}

export class TokenCounter {
  private readonly tally: Tally;

  /** It keeps `state` up to date. */
  constructor(private readonly state: UsageState) {
    state.tally ??= { ...newTally(), isShared: true };
    this.tally = state.tally;
  }

  /** The tokens of an `assistant` record that no earlier record gave: those of its message, and those apart from it. */
  ofResponse(record: JsonObject): { usage: Usage; events: UsageEvent[] } {
    const message = objectOf(record.message);
    const response = `${idOf(message.id) ?? record.uuid}:${idOf(record.requestId) ?? ''}`;
    const iterations = listOf(objectOf(message.usage).iterations).map(objectOf);
    // The top-level counts leave out an advisor, a compaction on the server, and a model that handed over to another.
    const answering = iterations.some(({ type }) => type === 'fallback_message') ? 'fallback_message' : 'message';
    const isAnswer = ({ type }: JsonObject): boolean => (type ?? 'message') === answering;
    const [stated, summed] = [sumOf([message.usage], IN_RESPONSE), sumOf(iterations.filter(isAnswer), IN_RESPONSE)];
    const total = usageBy((field) => Math.max(stated[field], summed[field]));
    const usage = this.riseOf(response, total);

    const events = iterations.flatMap((iteration, index) => {
      if (isAnswer(iteration)) return [];
      const id = `${response}:iteration:${index}`;
      const rise = this.riseOf(id, sumOf([iteration], IN_RESPONSE));
      return usageEvent(id, rise, idOf(iteration.model), idOf(iteration.type));
    });
    // guard: copied-usage
    if (!mayHaveCopy(record)) return { usage, events };
    return { usage: noUsage(), events: [...apartFromMessage(response, usage, total), ...events] };
  }

  /** Looks in a record of the conversation for what the next total will include. */
  notice(record: JsonObject, parts: Part[], isFirst: boolean): void {
    const { tally } = this;
    const isCompaction = record.subtype === 'compact_boundary';
    const isCopy =
      record.forkedFrom !== undefined ||
      (record.requestSessionId ?? record.sessionId) !== record.sessionId ||
      (isCompaction && isFirst);
    const delegates = ({ data }: Part): boolean =>
      DELEGATING_TOOLS.has(data.tool) ||
      data.child !== undefined ||
      data.type === 'notification' ||
      data.name === 'queued_command';
    tally.isShared ||= isCopy || record.isSidechain === true || parts.some(delegates);
    tally.hasCompacted = !isCopy && (tally.hasCompacted || isCompaction);
  }

  /** What a `cost-state` record has over the responses: compactions, titles and the client's other requests. */
  ofTotal(record: JsonObject, session: string): UsageEvent[] {
    const models = Object.entries(objectOf(record.modelUsage));
    const total = sumOf(
      models.map(([, usage]) => usage),
      IN_TOTAL,
    );
    const { counted, isShared, hasCompacted } = this.tally;
    Object.assign(this.tally, newTally(total));
    const id = `${session}:total:${digest(total)}`;
    // guard: shared-total
    if (isShared) {
      const capture = { state: 'partial', why: INSEPARABLE } as const;
      return hasCompacted ? [{ ...usagePart(noUsage()), capture, id, version: 'counted' }] : [];
    }
    // The client lost count, as it does when it is killed.
    if (FIELDS.some((field) => total[field] < counted[field])) return [];
    const rest = usageBy((field) => total[field] - counted[field]);
    return usageEvent(id, rest, models.length === 1 ? idOf(models[0]?.[0]) : undefined, record.type);
  }

  /** Each block of a response is a record that repeats the usage, and the output count can grow between them. */
  private riseOf(id: string, total: Usage): Usage {
    const { responses } = this.state;
    const counted = takeFirst(responses, ([earlier]) => earlier === id)?.[1] ?? noUsage();
    pushRecent(responses, [id, counted], REMEMBERED_RESPONSES);
    const rise = usageBy((field) => Math.max(total[field] - counted[field], 0));
    for (const field of FIELDS) {
      counted[field] += rise[field];
      this.tally.counted[field] += rise[field];
    }
    return rise;
  }
}
