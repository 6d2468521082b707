// What each edit claims to have written: the lines that it added, among those that it only quoted.
import { append } from '../../platform/collections.ts';
import type { EditData } from '../../protocol/event.ts';
import { isSolid, type Line, lineOf, splitLines } from './lines.ts';

export interface Edit {
  data: EditData;
  /** Why it may not be an edit of this file at all. */
  doubt?: string;
}

export interface Written extends Line {
  /** A `replaced` line was added, and a later edit removed it. That edit may never have reached this worktree. */
  role: 'added' | 'context' | 'replaced';
  /** A later edit put something between this line and the next. */
  isCutAfter?: true;
}

/** One hunk: the text that stood in the file after it. */
export interface Passage {
  edit: Edit;
  /** The edit's place among the file's edits, oldest first. */
  order: number;
  /** The index in the file that `lines` started at, if that is known. */
  start?: number;
  lines: Written[];
  /** What it took out, less what it put back, between the same context. */
  earlier: { before: Line[]; removed: Line[]; after: Line[] };
  /** Its first and last lines may be parts of lines. */
  isFragment: boolean;
}

const linesIn = (text: string): Line[] => splitLines(text).map(lineOf);
const quoted = (line: Line): Written => ({ key: line.key, weight: line.weight, role: 'context' });

interface Sides {
  added: Written[];
  removed: Line[];
}

/** Each line with each of its neighbours, so that two sides can be seen to share a stretch of lines. */
function pairsIn<L extends Line>(lines: L[]): [string, L, L][] {
  const solid = lines.filter(isSolid);
  return solid.slice(1).map((line, at) => [`${solid[at]?.key}\n${line.key}`, solid[at] as L, line]);
}

/** Lines that an edit only re-indented or moved are not its work. Returns the removed lines that it put back. */
function keptLines(hunks: Sides[]): Set<Line> {
  const kept = new Set<Line>();
  const keep = (added: Written, removed: Line): void => {
    if (added.role !== 'added' || kept.has(removed)) return;
    added.role = 'context';
    kept.add(removed);
  };
  for (const { added, removed } of hunks) {
    const byKey = new Map<string, Line[]>();
    for (const line of removed.toReversed()) append(byKey, line.key, line);
    for (const line of added) {
      const same = byKey.get(line.key)?.pop();
      if (same) keep(line, same);
    }
  }
  // Between hunks, one equal line is as likely a coincidence.
  const removedPairs = new Map(hunks.flatMap(({ removed }) => pairsIn(removed)).map((pair) => [pair[0], pair]));
  for (const [text, first, second] of hunks.flatMap(({ added }) => pairsIn(added))) {
    const pair = removedPairs.get(text);
    if (!pair) continue;
    keep(first, pair[1]);
    keep(second, pair[2]);
  }
  return kept;
}

export function passagesOf(edit: Edit, order: number): Passage[] {
  const { hunks, tool } = edit.data;
  const sides = hunks.map((hunk) => ({
    hunk,
    added: linesIn(hunk.added).map((line): Written => ({ key: line.key, weight: line.weight, role: 'added' })),
    removed: linesIn(hunk.removed),
  }));
  const kept = keptLines(sides);
  return sides.map(({ hunk, added, removed }) => {
    const [before, after] = [linesIn(hunk.before), linesIn(hunk.after)];
    return {
      edit,
      order,
      start: hunk.line === undefined ? undefined : hunk.line - 1 - before.length,
      lines: [...before.map(quoted), ...added, ...after.map(quoted)],
      earlier: { before, removed: removed.filter((line) => !kept.has(line)), after },
      isFragment: hunk.line === undefined && tool !== 'apply_patch',
    };
  });
}
