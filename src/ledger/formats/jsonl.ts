// Any JSON values, one to a line. Nothing is known of them, so each is kept as it is.
import { BadRecord, type Format } from './format.ts';
import { digest } from './shared/json.ts';

function textOf(record: unknown): string {
  try {
    return JSON.stringify(record);
  } catch (error) {
    if (error instanceof RangeError) throw new BadRecord('The value is nested too deeply to store.');
    throw error;
  }
}

export const jsonl: Format = {
  name: 'jsonl',
  kind: 'spool',
  recognise: () => ({ is: 'this', state: null }),
  open: ({ source }) => ({
    read: (record) => [
      { session: source, kind: 'other', version: digest(record), text: textOf(record), data: {}, setting: {} },
    ],
    state: () => null,
  }),
};
