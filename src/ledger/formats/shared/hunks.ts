// Turns texts and patches into hunks that hold only the lines that really changed.
import { diffArrays } from 'diff';
import type { Hunk } from '../../../protocol/event.ts';

/** A line of a patch, without its line end. */
export interface Marked {
  mark: ' ' | '-' | '+';
  text: string;
}

export interface Difference {
  hunks: Hunk[];
  /** The texts were too unlike to compare in bounded time, so a hunk may hold lines that did not change. */
  isCoarse?: boolean;
}

const CONTEXT_LINES = 3;
/** A comparison costs up to its lines times its differences. A time limit would make the result vary by machine. */
const MAX_DIFFERENCES = 1000;
const MAX_STEPS = 20_000_000;

export function linesOf(text: string): string[] {
  const lines = text.split('\n');
  if (lines.at(-1) === '') lines.pop();
  return lines;
}

/** The places of the lines that both sides keep, in order, or nothing if finding them costs too much. */
function commonLines(old: string[], now: string[]): [number, number][] | undefined {
  // A line that only one side has cannot be kept. Without those, even a whole rewrite is quick to compare.
  const shared = (side: string[], others: Set<string>): number[] =>
    side.flatMap((line, at) => (others.has(line) ? at : []));
  const [left, right] = [shared(old, new Set(now)), shared(now, new Set(old))];
  if (left.length === 0) return [];
  const changes = diffArrays(
    left.map((at) => old[at]),
    right.map((at) => now[at]),
    { maxEditLength: Math.min(MAX_DIFFERENCES, Math.ceil(MAX_STEPS / (left.length + right.length))) },
  );
  if (!changes) return undefined;
  const pairs: [number, number][] = [];
  let [l, r] = [0, 0];
  for (const { added, removed, count } of changes) {
    if (added) r += count;
    else if (removed) l += count;
    else for (let n = 0; n < count; n++) pairs.push([left[l++] as number, right[r++] as number]);
  }
  return pairs;
}

/** The old lines from `oldFrom` up to `oldTo` became the new lines from `from` up to `to`. */
type Run = { oldFrom: number; oldTo: number; from: number; to: number };

/** Narrows each run to the lines that differ. `firstLine` is the number of `now[0]` in its file. */
function narrow(old: string[], now: string[], runs: Run[], firstLine: number | undefined): Difference {
  const changed: Run[] = [];
  let isCoarse = false;
  for (let { oldFrom, oldTo, from, to } of runs) {
    for (; oldFrom < oldTo && from < to && old[oldFrom] === now[from]; from++) oldFrom++;
    for (; oldFrom < oldTo && from < to && old[oldTo - 1] === now[to - 1]; to--) oldTo--;
    const common = oldFrom < oldTo && from < to ? commonLines(old.slice(oldFrom, oldTo), now.slice(from, to)) : [];
    isCoarse ||= !common;
    let [l, r] = [0, 0];
    for (const [left, right] of [...(common ?? []), [oldTo - oldFrom, to - from] as const]) {
      if (left > l || right > r)
        changed.push({ oldFrom: oldFrom + l, oldTo: oldFrom + left, from: from + r, to: from + right });
      [l, r] = [left + 1, right + 1];
    }
  }
  const text = (side: string[], from: number, to: number): string =>
    from < to ? `${side.slice(from, to).join('\n')}\n` : '';
  const hunks = changed.map(({ oldFrom, oldTo, from, to }, index) => ({
    line: firstLine === undefined ? undefined : firstLine + from,
    before: text(now, Math.max(from - CONTEXT_LINES, changed[index - 1]?.to ?? 0), from),
    removed: text(old, oldFrom, oldTo),
    added: text(now, from, to),
    after: text(now, to, Math.min(to + CONTEXT_LINES, changed[index + 1]?.from ?? now.length)),
  }));
  return { hunks, isCoarse };
}

function compare(old: string[], now: string[], firstLine?: number): Difference {
  return narrow(old, now, [{ oldFrom: 0, oldTo: old.length, from: 0, to: now.length }], firstLine);
}

export function betweenFiles(old: string, now: string): Difference {
  return compare(linesOf(old), linesOf(now), 1);
}

/** For a replacement at an unknown place. Its first and last lines may be parts of lines. */
export function betweenFragments(old: string, now: string): Difference {
  // Where only one side ends in a line end, that is a change too.
  const endsLine = [old, now].every((text) => text === '' || text.endsWith('\n'));
  const split = (text: string): string[] => (endsLine || text === '' ? linesOf(text) : text.split('\n'));
  return compare(split(old), split(now));
}

/** A patch may remove a line and add it again, which is no change. */
export function ofMarked(lines: Marked[], firstLine?: number): Difference {
  const old: string[] = [];
  const now: string[] = [];
  const runs: Run[] = [];
  let run: Run | undefined;
  for (const { mark, text } of lines) {
    if (mark === ' ') run = undefined;
    else if (!run) {
      run = { oldFrom: old.length, oldTo: old.length, from: now.length, to: now.length };
      runs.push(run);
    }
    if (mark !== '+') old.push(text);
    if (mark !== '-') now.push(text);
    if (run) [run.oldTo, run.to] = [old.length, now.length];
  }
  return narrow(old, now, runs, firstLine);
}

/** Nothing for a line that is no part of the text, such as `\ No newline at end of file`. */
export function markedOf(line: string): Marked | undefined {
  const mark = line[0] ?? ' ';
  return mark === ' ' || mark === '-' || mark === '+' ? { mark, text: line.slice(1) } : undefined;
}

export function joined(differences: Difference[]): Difference {
  return { hunks: differences.flatMap(({ hunks }) => hunks), isCoarse: differences.some(({ isCoarse }) => isCoarse) };
}

/** Reads one file's diff. The counts say where a hunk ends, since a removed line can look like a header. */
export function ofUnifiedDiff(diff: string): Difference {
  const chunks: { firstLine: number; lines: Marked[] }[] = [];
  let [oldLeft, newLeft] = [0, 0];
  for (const line of linesOf(diff)) {
    const header = /^@@ -\d+(?:,(\d+))? \+(\d{1,9})(?:,(\d+))? @@/.exec(line);
    if (header) {
      [oldLeft, newLeft] = [Number(header[1] ?? 1), Number(header[3] ?? 1)];
      // An empty side is numbered by the line before it.
      chunks.push({ firstLine: Number(header[2]) + (newLeft === 0 ? 1 : 0), lines: [] });
      continue;
    }
    const marked = oldLeft > 0 || newLeft > 0 ? markedOf(line) : undefined;
    if (!marked) continue;
    chunks.at(-1)?.lines.push(marked);
    if (marked.mark !== '+') oldLeft--;
    if (marked.mark !== '-') newLeft--;
  }
  return joined(chunks.map(({ lines, firstLine }) => ofMarked(lines, firstLine)));
}
