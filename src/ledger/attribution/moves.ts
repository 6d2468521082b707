// Lines that an edit wrote in another file, and that something which left no edit has since moved to this one.
import { isSolid, type Line, lineOf, type Subject } from './lines.ts';
import type { Edit } from './passages.ts';
import { type Credits, creditRuns } from './runs.ts';
import { passagesAfter } from './succession.ts';

/** A file whose edits may hold some of this one's lines. */
export interface Origin {
  edits: Edit[];
  /** Its lines now. */
  texts: string[];
}

/** Less than this is as likely an idiom that two files happen to share. Two lines do if they stand apart. */
const FEWEST_LINES = 3;
const LEAST_WEIGHT = 48;

const MOVED = 'the edit wrote these lines in another file, which no longer has them';

const pairsOf = (lines: Line[]): string[] => lines.slice(1).map(({ key }, at) => `${lines[at]?.key}\n${key}`);

/** Stretches of solid lines, as indexes of the subject's lines, that all have a credit. */
function blocksIn({ solid }: Subject, credits: Credits): number[][] {
  const blocks: number[][] = [[]];
  for (const at of solid) {
    if (credits[at]) blocks.at(-1)?.push(at);
    else if (blocks.at(-1)?.length) blocks.push([]);
  }
  return blocks;
}

function isSubstantial({ lines }: Subject, block: number[]): boolean {
  const weightAt = (at: number): number => lines[at]?.weight ?? 0;
  const standsApart = weightAt((block[0] ?? 0) - 1) + weightAt((block.at(-1) ?? 0) + 1) === 0;
  const weight = block.reduce((sum, at) => sum + weightAt(at), 0);
  return block.length >= (standsApart ? 2 : FEWEST_LINES) && weight >= LEAST_WEIGHT;
}

/** Adds the moved lines to `all`. Lines that their first file still has were copied, and get no credit. */
export function creditMovedLines(subject: Subject, origins: Iterable<Origin>, all: Credits): void {
  for (const { edits, texts } of origins) {
    const passages = passagesAfter(edits.map((edit) => ({ ...edit, doubt: MOVED })));
    // An edit may have been what cut the lines out.
    for (const line of passages.flatMap(({ lines }) => lines)) if (line.role === 'replaced') line.role = 'added';
    const trial = [...all];
    creditRuns(subject, passages, 'added', trial);
    const remaining = new Set(pairsOf(texts.map(lineOf).filter(isSolid)));
    const gained = trial.map((credit, at) => (all[at] ? undefined : credit));
    for (const block of blocksIn(subject, gained)) {
      const pairs = pairsOf(block.map((at) => subject.lines[at] as Line));
      if (!isSubstantial(subject, block)) continue;
      // guard: copied-lines
      if (pairs.filter((pair) => remaining.has(pair)).length * 2 >= pairs.length) continue;
      for (const at of block) all[at] = trial[at];
    }
  }
}
