// Rewrites passages as the file now spells them: after a formatter, around a redacted secret, or where an edit gave
// only part of a line. Runs can then compare whole lines.
import { textAroundMarkers } from '../secrets/markers.ts';
import { isSolid, type Line, lineOf, type Subject } from './lines.ts';
import type { Passage, Written } from './passages.ts';

/** What formatters change besides whitespace. Operators and other brackets change the meaning, and stay. */
const loosely = (key: string): string =>
  key
    .replace(/[,;]+/g, '')
    .replaceAll("'", '"')
    .replace(/\(([\w$]+)\)=>/g, '$1=>');

/** Only a comma that ends a list may come and go, and that shows only once the lines are joined. */
const commasIn = (lines: Line[]): number =>
  lines
    .map(({ key }) => key)
    .join('')
    .match(/,(?![)\]}>]|;?$)/g)?.length ?? 0;

/** Each line that is looked for costs one pass over the file. This is about a second of them. */
const BUDGET_CHARACTERS = 1e9;
const MOST_OCCURRENCES = 16;
const MOST_JOINED = 200;
/** A shorter part of a line, with nothing around it, could be part of any. */
const LONE_FRAGMENT_WEIGHT = 8;

/** The lines from `from` up to `to`, of a passage or of the subject. */
type Span = { from: number; to: number };

function hasParts(key: string, [first = '', ...rest]: string[]): boolean {
  let at = key.startsWith(first) ? first.length : -1;
  for (const part of rest.slice(0, -1)) {
    const found = at < 0 ? -1 : key.indexOf(part, at);
    at = found < 0 ? -1 : found + part.length;
  }
  const last = rest.at(-1) ?? '';
  return at >= 0 && key.length - last.length >= at && key.endsWith(last);
}

export class Layout {
  /** Whether the budget ran out, so that some lines were not looked for. */
  isIncomplete = false;
  private budget = BUDGET_CHARACTERS;
  private readonly stream: string;
  /** By their offset in `stream`, the lines that start there, and those that end there. */
  private readonly starts = new Map<number, number>();
  private readonly ends = new Map<number, number>();

  constructor(private readonly subject: Subject) {
    const loose = subject.lines.map(({ key }) => loosely(key));
    this.stream = loose.join('');
    let offset = 0;
    for (const [at, { length }] of loose.entries()) {
      if (length === 0) continue;
      this.starts.set(offset, at);
      offset += length;
      this.ends.set(offset, at + 1);
    }
  }

  conform(passage: Passage): void {
    const old = passage.lines;
    const lines: Written[] = [];
    let done = 0;
    for (const [at, line] of old.entries()) {
      if (at < done || !this.isSought(line)) continue;
      const whole = this.rewrapped(old, at, done);
      const found = whole ?? this.completed(passage, at);
      const isPartial = (!whole && passage.isFragment && (at === 0 || at === old.length - 1)) || undefined;
      if (!found) continue;
      const [own, now] = found;
      const role = this.roleOf(old.slice(own.from, own.to));
      for (const kept of old.slice(done, own.from)) lines.push(kept);
      for (const { key, weight } of this.subject.lines.slice(now.from, now.to))
        lines.push({ key, weight, role, isPartial });
      done = own.to;
    }
    passage.lines = [...lines, ...old.slice(done)];
  }

  private isSought(line: Written): boolean {
    if (!isSolid(line) || this.subject.placesOf(line.key).length > 0) return false;
    this.budget -= this.stream.length;
    this.isIncomplete = this.budget < 0;
    return !this.isIncomplete;
  }

  /** Lines that a formatter joined go to whoever wrote most of them. */
  private roleOf(lines: Written[]): Written['role'] {
    const weights = { added: 0, replaced: 0, context: 0 };
    for (const { role, weight } of lines) weights[role] += weight;
    if (weights.context > weights.added + weights.replaced) return 'context';
    return weights.added >= weights.replaced ? 'added' : 'replaced';
  }

  /** Whole lines around `lines[at]`, not before `floor`, whose text is whole lines of the subject. */
  private rewrapped(lines: Written[], at: number, floor: number): [Span, Span] | undefined {
    const { stream, starts, ends } = this;
    const textAt = (index: number): string => loosely(lines[index]?.key ?? '');
    const text = textAt(at);
    let found = -1;
    for (let tries = 0; tries < MOST_OCCURRENCES; tries++) {
      found = stream.indexOf(text, found + 1);
      if (found < 0) break;
      let [from, to, start, end] = [at, at + 1, found, found + text.length];
      while (!starts.has(start) && from > Math.max(floor, at - MOST_JOINED) && stream.endsWith(textAt(from - 1), start))
        start -= textAt(--from).length;
      while (!ends.has(end) && to < Math.min(lines.length, at + MOST_JOINED) && stream.startsWith(textAt(to), end))
        end += textAt(to++).length;
      const [first, last] = [starts.get(start), ends.get(end)];
      if (first === undefined || last === undefined) continue;
      if (commasIn(lines.slice(from, to)) === commasIn(this.subject.lines.slice(first, last)))
        return [
          { from, to },
          { from: first, to: last },
        ];
    }
    return undefined;
  }

  /** The one line of the subject of which `lines[at]` gives a part. */
  private completed({ lines, isFragment }: Passage, at: number): [Span, Span] | undefined {
    const { key } = lines[at] as Written;
    const open = (isOpen: boolean): string[] => (isFragment && isOpen ? [''] : []);
    const parts = [...open(at === 0), ...textAroundMarkers(key), ...open(at === lines.length - 1)];
    const known = lineOf(parts.join(''));
    if (parts.length === 1 || !isSolid(known) || (lines.length === 1 && known.weight < LONE_FRAGMENT_WEIGHT))
      return undefined;
    const all = this.subject.lines;
    const fitting = all.flatMap((line, index) => (hasParts(line.key, parts) ? index : []));
    const isBeside = (index: number): boolean =>
      [-1, 1].some((side) => lines[at + side]?.key && lines[at + side]?.key === all[index + side]?.key);
    const [index, other] = fitting.length > 1 ? fitting.filter(isBeside) : fitting;
    if (index === undefined || other !== undefined) return undefined;
    return [
      { from: at, to: at + 1 },
      { from: index, to: index + 1 },
    ];
  }
}
