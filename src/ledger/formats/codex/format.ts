// Codex CLI's rollouts: flat, in envelopes, and in envelopes with paginated history.
import type { Format, Recognition } from '../format.ts';
import { idOf, objectOf } from '../shared/json.ts';
import { firstOf } from '../shared/memory.ts';
import { isFlatHeader, lineOf } from './line.ts';
import { CodexReader, initialState } from './reader.ts';

const RECORDS_TO_RECOGNISE = 5;
const FLAT_ITEMS = new Set<unknown>(['message', 'reasoning', 'function_call', 'local_shell_call']);
const THREAD_IN_NAME = /rollout-[\dT-]{19}-([\da-f-]{36})[^\\/]*$/;

function recognise(records: Iterable<unknown>, path: string): Recognition {
  const ofThread = (id: string): Recognition => ({ is: 'this', state: initialState(id) });
  let flat: { id: string; hasInstructions: boolean } | undefined;
  let count = 0;
  for (const value of firstOf(records, RECORDS_TO_RECOGNISE)) {
    const record = objectOf(value);
    const { channel, body } = lineOf(record);
    if (count++ === 0 && isFlatHeader(record))
      flat = { id: String(record.id), hasInstructions: 'instructions' in record };
    const id = record.type === 'session_meta' && idOf(body.id);
    if (id) return ofThread(id);
    // A flat header alone could be a line of any log.
    if (flat && (record.record_type === 'state' || FLAT_ITEMS.has(record.type))) return ofThread(flat.id);
    // The header may be the line that was damaged.
    const isEnvelope = record.payload && (channel === 'response_item' || channel === 'event_msg');
    const named = THREAD_IN_NAME.exec(path)?.[1];
    if (isEnvelope && named) return ofThread(named);
  }
  return flat?.hasInstructions && count === 1
    ? { is: 'undecided', why: 'it holds only a header so far' }
    : { is: 'other' };
}

export const codex: Format = {
  name: 'codex',
  kind: 'transcript',
  recognise,
  open: (context) => new CodexReader(context),
};
