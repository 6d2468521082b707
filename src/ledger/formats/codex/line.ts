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
export function turnOf({ channel, type, body }: Line): string | undefined {
  const opens = channel === 'turn_context' || type === 'task_started' || type === 'turn_started';
  return opens ? idOf(body.turn_id) : undefined;
}

export function endsTurn({ type }: Line): boolean {
  return type === 'task_complete' || type === 'turn_complete' || type === 'turn_aborted';
}

/** The thread that a header's thread was spawned by or forked from. */
export function parentOf(header: JsonObject): string | undefined {
  const spawn = objectOf(objectOf(objectOf(header.source).subagent).thread_spawn);
  return idOf(spawn.parent_thread_id) ?? idOf(header.parent_thread_id) ?? idOf(header.forked_from_id);
}
