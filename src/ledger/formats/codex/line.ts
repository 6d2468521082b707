// One view of a line, whichever generation wrote it.
import type { JsonObject } from '../../../protocol/event.ts';
import { countOf, idOf, isObject, objectOf, stringOf, timeOf } from '../shared/json.ts';

export interface Line {
  /** The envelope's `type`. A flat line gets the one that it would have had. */
  channel: string;
  /** What the body is. A paginated item's name is in CamelCase, and a legacy event's is not. */
  type: string;
  body: JsonObject;
  time?: number;
  ordinal?: number;
}

export function isFlatHeader(record: JsonObject): boolean {
  return record.type === undefined && idOf(record.id) !== undefined && typeof record.timestamp === 'string';
}

export function lineOf(record: JsonObject): Line {
  const { payload } = record;
  const time = timeOf(record.timestamp);
  if (!isObject(payload)) {
    const channel = isFlatHeader(record) ? 'session_meta' : record.record_type === 'state' ? 'state' : 'response_item';
    return { channel, type: stringOf(record.type) ?? '', body: record, time };
  }
  const body = payload.type === 'item_completed' ? objectOf(payload.item) : payload;
  const channel = stringOf(record.type) ?? '';
  return { channel, type: stringOf(body.type) ?? '', body, time, ordinal: countOf(record.ordinal) };
}

/** The id of the turn that the line opens or describes. */
export function turnOf(line: Line): string | undefined {
  return line.channel === 'turn_context' || startsTurn(line) ? idOf(line.body.turn_id) : undefined;
}

export function startsTurn({ type }: Line): boolean {
  return type === 'task_started' || type === 'turn_started';
}

export function endsTurn({ type }: Line): boolean {
  return type === 'task_complete' || type === 'turn_complete' || type === 'turn_aborted';
}

/** Whether the model wrote the line. */
export function isResponse({ channel, type, body }: Line): boolean {
  if (channel !== 'response_item') return type === 'agent_message' || type === 'AgentMessage';
  return body.role === 'assistant' || type === 'reasoning' || type.endsWith('_call');
}

export function isSubagent({ source, thread_source: origin }: JsonObject): boolean {
  return (objectOf(source).subagent ?? objectOf(source).internal) !== undefined || origin === 'subagent';
}

/** The thread that a header's thread was spawned by or forked from. Failing that, the root of its family. */
export function parentOf(header: JsonObject): string | undefined {
  const spawn = objectOf(objectOf(objectOf(header.source).subagent).thread_spawn);
  const named = [spawn.parent_thread_id, header.parent_thread_id, header.forked_from_id];
  const implied = [objectOf(header.history_base).thread_id, isSubagent(header) ? header.session_id : undefined];
  return [...named, ...implied].map(idOf).find((id) => id !== undefined && id !== header.id);
}
