// Gemini CLI's recordings: one JSON document that is rewritten, or lines that update such a document.
import type { Format, Recognition } from '../format.ts';
import { isObject, listOf, objectOf } from '../shared/json.ts';
import { firstOf } from '../shared/memory.ts';
import { GeminiReader, initialState, isHeader } from './reader.ts';

const RECORDS_TO_RECOGNISE = 1000;

function recognise(records: Iterable<unknown>): Recognition {
  let state: unknown;
  for (const value of firstOf(records, RECORDS_TO_RECOGNISE)) {
    const record = objectOf(value);
    if (!state && !isHeader(record)) return { is: 'other' };
    state ??= initialState(record);
    const header = isObject(record.$set) ? record.$set : isHeader(record) ? record : undefined;
    if (!header || listOf(header.messages).length > 0) return { is: 'this', state };
  }
  return state ? { is: 'undecided', why: 'it holds no messages so far' } : { is: 'other' };
}

export const gemini: Format = {
  name: 'gemini',
  kind: 'transcript',
  recognise,
  open: (context) => new GeminiReader(context),
};
