// The ways to read one string: as it stands, with each level of JSON escapes undone, and without colour codes.
// All are searched, because nothing tells whether the `\n` in `C:\npm_…` is an escape.
import type { Span } from './rules/rule.ts';

interface Rewrite {
  pattern: RegExp;
  replace(found: string): string;
}

export interface Reading {
  text: string;
  from?: { reading: Reading; rewrite: Rewrite };
}

/** JSON in a command in a tool's arguments in a quarantined line is four levels deep. */
const MAX_ESCAPE_LEVELS = 6;
const CONTROLS: Record<string, string> = { n: '\n', r: '\r', t: '\t', b: '\b', f: '\f' };

const UNESCAPE: Rewrite = {
  pattern: /\\(?:["'\\/nrtbf]|u[0-9a-fA-F]{4})/g,
  replace: (found) =>
    found.length > 2
      ? String.fromCharCode(Number.parseInt(found.slice(2), 16))
      : (CONTROLS[found.charAt(1)] ?? found.charAt(1)),
};

// biome-ignore lint/suspicious/noControlCharactersInRegex: a colour code starts with ESC.
const COLOUR = /(?:\x1b|\\(?:x1[bB]|033|e))(?:\[[0-9;:?]{0,40}[A-Za-z]|\(B)/g;
/** A colour can change inside a token, as `grep` does it, or be all that parts a token from a word. */
const UNCOLOUR: Rewrite[] = ['', ' '].map((filling) => ({ pattern: COLOUR, replace: () => filling }));

/** A line number, as file viewers and `grep -n` print it, or a diff's sign, or both. */
const LINE_PREFIX = String.raw`(?: {0,8}\d{1,7}(?:[→\t:|-]| {1,8})[+-]?|[+-])`;
const wrapped = (between: string): Rewrite => ({
  pattern: new RegExp(String.raw`\n(?<=[:=>][ \t]{0,8}\r?\n)${between}[ \t]{0,80}(?=["'])`, 'g'),
  replace: () => ' ',
});
const UNWRAP = wrapped(LINE_PREFIX);
/** In a diff that changes only the value, the old one stands between the name and the new one. */
const UNWRAP_REPLACED = wrapped(String.raw`-[^\n]{1,4096}\n\+`);

function rewritten(reading: Reading, rewrite: Rewrite): Reading | undefined {
  const { text } = reading;
  const { pattern, replace } = rewrite;
  // `String.replace` would hold every match at once, and a long line has millions.
  const blocks: string[] = [];
  let pieces: string[] = [];
  let done = 0;
  pattern.lastIndex = 0;
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
    pieces.push(text.slice(done, match.index), replace(match[0]));
    done = pattern.lastIndex;
    if (pieces.length < 8192) continue;
    blocks.push(pieces.join(''));
    pieces = [];
  }
  if (done === 0) return undefined;
  return { text: [...blocks, pieces.join(''), text.slice(done)].join(''), from: { reading, rewrite } };
}

/** From the string as it stands to its plainest reading. */
export function readingsOf(text: string): Reading[] {
  let plainest: Reading = { text };
  const readings = [plainest];
  if (!text.includes('\\') && !text.includes('\x1b')) return readings;
  while (readings.length <= MAX_ESCAPE_LEVELS) {
    const next = rewritten(plainest, UNESCAPE);
    if (!next) break;
    readings.push(next);
    plainest = next;
  }
  return [...readings, ...UNCOLOUR.flatMap((rewrite) => rewritten(plainest, rewrite) ?? [])];
}

/** With each string that was wrapped onto a numbered or signed line put back beside its name. Most text has none. */
export function unwrappedReadingsOf(reading: Reading): Reading[] {
  const unwrapped = rewritten(reading, UNWRAP);
  if (!unwrapped) return [];
  const replaced = rewritten(reading, UNWRAP_REPLACED);
  return replaced ? [unwrapped, replaced] : [unwrapped];
}

/** With one level of JSON escapes undone. */
export function unescaped(text: string): string {
  return rewritten({ text }, UNESCAPE)?.text ?? text;
}

/** Moves spans of a reading to where their text stands in the original string. */
export function moveToOriginal({ from }: Reading, spans: Span[]): void {
  if (!from || spans.length === 0) return;
  const { pattern, replace } = from.rewrite;
  const { text } = from.reading;
  for (const edge of ['start', 'end'] as const) {
    pattern.lastIndex = 0;
    let match = pattern.exec(text);
    let shift = 0;
    for (const span of spans.toSorted((a, b) => a[edge] - b[edge])) {
      for (; match; match = pattern.exec(text)) {
        const { length } = replace(match[0]);
        const at = match.index - shift;
        // A colour code that touches a span stays outside it.
        if (edge === 'start' ? at + length > span.start : at >= span.end) break;
        shift += match[0].length - length;
      }
      span[edge] += shift;
    }
  }
  moveToOriginal(from.reading, spans);
}
