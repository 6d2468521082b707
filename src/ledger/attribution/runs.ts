// Credits lines by the longest runs that a passage and the text share. Each added line is credited once.
import { append, remember } from '../../platform/collections.ts';
import { isSolid, type Subject } from './lines.ts';
import type { Edit, Passage, Written } from './passages.ts';

export interface Credit {
  passage: Passage;
  line: Written;
  /** It was found with its hunk's context, or as the whole hunk, and not only as equal text. */
  isAnchored: boolean;
  /** The indexes of the lines of context that it was found with. */
  context: number[];
}

/** By the subject's line. */
export type Credits = (Credit | undefined)[];

/** `length` solid lines of a passage from `from`, which stand in the subject from `at`. Context counts. */
interface Run {
  passage: Passage;
  solid: Written[];
  from: number;
  at: number;
  length: number;
  /** How many of the passage's next lines are near it too. A line that the subject repeats counts for less. */
  support: number;
  /** How far it is from where the edit put it. */
  drift: number;
}

/** Of a line that the subject repeats, only this many places start a run. Any may continue one. */
const MOST_SEEDS = 32;
const NEIGHBOURS = 3;
const NEARBY = 4;
/** How far a credited line reaches over later changes, in the passage and in the subject. */
const GAP_LINES = 8;
/** With nothing else of its passage near, a run must be this long or have a unique line. One line alone needs this weight. */
const SURE_LENGTH = 4;
const SURE_WEIGHT = 13;

function nearest(places: number[], subject: Subject, expected: number): number[] {
  if (places.length <= MOST_SEEDS) return places;
  let [low, high] = [0, places.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((subject.solid[places[middle] as number] as number) < expected) low = middle + 1;
    else high = middle;
  }
  const first = Math.max(0, Math.min(low - MOST_SEEDS / 2, places.length - MOST_SEEDS));
  return places.slice(first, first + MOST_SEEDS);
}

function supportOf(subject: Subject, solid: Written[], from: number, at: number, length: number): number {
  const count = (mine: Written[], start: number): number =>
    mine.reduce((sum, { key }) => {
      const isNear = Array.from({ length: NEARBY }).some((_, step) => subject.keyAt(start + step) === key);
      return sum + (isNear ? 1 / subject.placesOf(key).length ** 2 : 0);
    }, 0);
  return (
    count(solid.slice(Math.max(0, from - NEIGHBOURS), from), at - NEARBY) +
    count(solid.slice(from + length, from + length + NEIGHBOURS), at + length)
  );
}

function runsOf(passage: Passage, subject: Subject, isWanted: (line: Written) => boolean): Run[] {
  const solid = passage.lines.filter(isSolid);
  const runs: Run[] = [];
  const diagonalEnds = new Map<number, number>();
  let index = -1;
  for (const [offset, line] of passage.lines.entries()) {
    if (!isSolid(line)) continue;
    index++;
    if (!isWanted(line)) continue;
    const expected = (passage.start ?? 0) + offset;
    for (const place of nearest(subject.placesOf(line.key), subject, expected)) {
      const shift = place - index;
      if (index < (diagonalEnds.get(shift) ?? 0)) continue;
      const joins = (at: number, next: number): boolean =>
        solid[next] !== undefined && solid[next].key === subject.keyAt(next + shift) && !solid[at]?.isCutAfter;
      let [from, to] = [index, index + 1];
      while (joins(from - 1, from - 1)) from--;
      while (joins(to - 1, to)) to++;
      diagonalEnds.set(shift, to);
      const [at, length] = [from + shift, to - from];
      const drift = passage.start === undefined ? 0 : Math.abs((subject.solid[place] as number) - expected);
      runs.push({ passage, solid, from, at, length, drift, support: supportOf(subject, solid, from, at, length) });
    }
  }
  return runs;
}

/** Whether the run is the passage's own text, and not an equal line or two that someone else wrote. */
function isConvincing(run: Run, role: Written['role'], subject: Subject): boolean {
  const { solid, from, length, support } = run;
  const lines = solid.slice(from, from + length);
  const isOther = (line: Written): boolean => line.role !== role;
  if (length === solid.length) return true;
  // What an edit has removed is believed back only where it was.
  if (role === 'replaced' && solid.some(isOther) && !lines.some(isOther)) return false;
  if (support >= 1 || length >= SURE_LENGTH) return true;
  const weight = lines.reduce((sum, line) => sum + line.weight, 0);
  return hasUniqueLine(run, subject) && (length > 1 || weight >= SURE_WEIGHT);
}

const byMerit = (a: Run, b: Run): number =>
  b.support - a.support || b.passage.order - a.passage.order || a.drift - b.drift || a.at - b.at;

const hasUniqueLine = ({ solid, from, length }: Run, subject: Subject): boolean =>
  solid.slice(from, from + length).some(({ key }) => subject.placesOf(key).length === 1);

function isAnchoredRun(run: Run, subject: Subject): boolean {
  const { solid, from, length } = run;
  if (length === solid.length) return length >= SURE_LENGTH || hasUniqueLine(run, subject);
  return solid.slice(from, from + length).some(({ role }) => role === 'context') && hasUniqueLine(run, subject);
}

/** Whether a short run is out of order with where the rest of its passage was found, and was no block of its own. */
function isStray({ passage, solid, from, at, length, support }: Run, placed: Run | undefined): boolean {
  if (!placed || support >= 1 || length >= SURE_LENGTH || from < placed.from === at < placed.at) return false;
  const [first, last] = [solid[from], solid[from + length - 1]].map((line) => passage.lines.indexOf(line as Written));
  return [(first as number) - 1, (last as number) + 1].some((beside) => (passage.lines[beside]?.weight ?? 0) > 0);
}

/**
 * Adds to `credits` what the passages' lines of one role account for. `mayHaveWritten` is asked of an edit and the
 * index of a line.
 */
export function creditRuns(
  subject: Subject,
  passages: Passage[],
  role: 'added' | 'replaced',
  credits: Credits,
  mayHaveWritten = (edit: Edit, index: number): boolean => !subject.isOlderThan(index, edit.timeMs),
): void {
  const isWanted = (line: Written): boolean => line.role === role;
  const spent = new Set(credits.map((credit) => credit?.line));
  const placed = new Map<Passage, Run>();
  const byLength = new Map<number, Run[]>();
  let longest = 0;
  for (const run of passages.flatMap((passage) => runsOf(passage, subject, isWanted))) {
    append(byLength, run.length, run);
    longest = Math.max(longest, run.length);
  }

  const take = (run: Run): void => {
    const { passage, solid, from, at, length } = run;
    const pairs = solid
      .slice(from, from + length)
      .map((line, step) => ({ line, index: subject.solid[at + step] as number }));
    const taken = pairs.flatMap(({ line, index }, step) =>
      isWanted(line) && (spent.has(line) || credits[index] || !mayHaveWritten(passage.edit, index)) ? step : [],
    );
    if (taken.length === 0) {
      if (!isConvincing(run, role, subject) || isStray(run, placed.get(passage))) return;
      const isAnchored = isAnchoredRun(run, subject);
      if (isAnchored && pairs.some(({ line }) => isWanted(line))) remember(placed, passage, () => run);
      const context = pairs.flatMap(({ line, index }) => (line.role === 'context' ? index : []));
      for (const { line, index } of pairs.filter((pair) => isWanted(pair.line))) {
        credits[index] = { passage, line, isAnchored, context };
        spent.add(line);
      }
      return;
    }
    // What is left of it waits for its turn among the shorter runs.
    let start = 0;
    for (const end of [...taken, length]) {
      if (end > start) {
        const rest = { ...run, from: from + start, at: at + start, length: end - start };
        rest.support = supportOf(subject, solid, rest.from, rest.at, rest.length);
        append(byLength, rest.length, rest);
      }
      start = end + 1;
    }
  };
  for (let length = longest; length > 0; length--) byLength.get(length)?.sort(byMerit).forEach(take);
}

/**
 * Credits the common lines that later changes have cut off from the rest of their hunk: those that come next in it
 * after a credited line, or before one, and stand near that line in the same commit.
 */
export function creditGaps(subject: Subject, credits: Credits): void {
  const spent = new Set(credits.map((credit) => credit?.line));
  const solids = new Map<Passage, Written[]>();
  for (const step of [1, -1])
    for (let at = step > 0 ? 0 : subject.solid.length - 1; subject.solid[at] !== undefined; at += step) {
      const index = subject.solid[at] as number;
      const credit = credits[index];
      if (!credit || subject.committedMs[index] === undefined) continue;
      const { passage } = credit;
      const solid = remember(solids, passage, () => passage.lines.filter(isSolid));
      const isOpen = (other: number | undefined): boolean =>
        other !== undefined && !credits[other] && subject.committedMs[other] === subject.committedMs[index];
      const near = Array.from({ length: GAP_LINES }, (_, distance) => step * (distance + 1));
      const open = near.map((distance) => subject.solid[at + distance]).filter(isOpen) as number[];
      if (open.length === 0) continue;
      const from = solid.indexOf(credit.line);
      for (const line of near.map((distance) => solid[from + distance])) {
        if (!line || line.role === 'context' || spent.has(line)) break;
        const found = line.role === 'added' ? open.find((other) => subject.lines[other]?.key === line.key) : undefined;
        if (found === undefined) continue;
        credits[found] = { passage, line, isAnchored: false, context: [] };
        spent.add(line);
        break;
      }
    }
}

/**
 * The indexes of the lines on either side of a hunk's change, if its context is in one place in the subject. If only
 * one side is there, the change must have been in that side's block: else it may have been a definition of its own.
 */
export function boundsOf(passage: Passage, subject: Subject): [number, number] | undefined {
  const { before, after } = passage.earlier;
  const placeOf = (line: Written | undefined): number | undefined => {
    const strength = (run: Run | undefined): number => (run ? run.length + run.support : 0);
    const [best, second] = runsOf(passage, subject, (each) => each === line).sort((a, b) => strength(b) - strength(a));
    if (!best || !line || (second && strength(best) < strength(second) + 1)) return undefined;
    return subject.solid[best.at + best.solid.indexOf(line) - best.from];
  };
  const context = (lines: Written[]): Written[] => lines.filter((line) => isSolid(line) && line.role === 'context');
  const first = placeOf(context(passage.lines.slice(0, before.length)).at(-1));
  const last = placeOf(context(passage.lines.slice(passage.lines.length - after.length))[0]);
  if (first !== undefined && passage.sharesBlock.before) return [first, first];
  if (last !== undefined && passage.sharesBlock.after) return [last - 1, last];
  return first !== undefined && last !== undefined && first <= last ? [first, last] : undefined;
}
