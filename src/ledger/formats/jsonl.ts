// Any JSON values, one to a line. Nothing is known of them, so each is kept as it is.
import { BadRecord, type Format } from './format.ts';
import { digest } from './shared/json.ts';

/** How a number prints when parsing may have rounded it, as it does a 64-bit id. */
const MAY_BE_ROUNDED = /\d{15}|\de\+/;
const STRING_OR_SPACE = /"[^"\\]*(?:\\.[^"\\]*)*"|\s+/g;

/** The JSON as `JSON.stringify` would spell it, except that numbers keep their digits. */
function compact(written: string): string {
  const escaped = (token: string): string => token.replaceAll('\0', '\\u0000').replaceAll('\t', '\\t');
  return written.replace(STRING_OR_SPACE, (token) =>
    token[0] === '"' ? JSON.stringify(JSON.parse(escaped(token))) : '',
  );
}

function textOf(record: unknown, written: () => string): string {
  try {
    const text = JSON.stringify(record);
    return MAY_BE_ROUNDED.test(text) ? compact(written()) : text;
  } catch (error) {
    if (error instanceof RangeError) throw new BadRecord('The value is nested too deeply to store.');
    throw error;
  }
}

export const jsonl: Format = {
  name: 'jsonl',
  kind: 'spool',
  recognise: () => ({ is: 'this', state: null }),
  open: ({ source, textAt }) => ({
    read(record, range) {
      const text = textOf(record, () => textAt(range));
      // Two records may differ only in digits that parsing drops.
      const digits = text.match(/\d{15,}/g)?.sort();
      const version = digest(record) + (digits ? digest(digits) : '');
      return [{ session: source, kind: 'other', version, text, data: {}, setting: {} }];
    },
    state: () => null,
  }),
};
