// What each edit claims to have written: the lines that it added, among those that it only quoted.
import { append } from '../../platform/collections.ts';
import type { EditData, Hunk } from '../../protocol/event.ts';
import { indentOf, isSolid, type Line, lineOf, splitLines } from './lines.ts';

export interface Edit {
  data: EditData;
  session: string;
  timeMs?: number;
  /** Why it may not be an edit of this file at all. */
  doubt?: string;
}

export interface Written extends Line {
  /** A `replaced` line was added, and a later edit removed it. That edit may never have reached this worktree. */
  role: 'added' | 'context' | 'replaced';
  /** A later edit put something between this line and the next. */
  isCutAfter?: true;
  /** The edit gave only a part of it. */
  isPartial?: true;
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
  /** Whether, by its indentation, the change is in the same block as the line before it, and as the one after. */
  sharesBlock: { before: boolean; after: boolean };
}

/** These give whole lines, though they may not say where. */
const WHOLE_LINE_TOOLS = new Set(['apply_patch', '>>']);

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
    // guard: quoted-lines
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
  const sides = hunks.flatMap(({ added, removed }) => [added, removed]);
  const next = new Map(
    sides.flatMap((lines) => lines.map((line, at): [Line, Line | undefined] => [line, lines[at + 1]])),
  );
  const keepTrivialAfter = (added: Line, removed: Line): void => {
    for (let [a, r] = [next.get(added), next.get(removed)]; a && r?.key === a.key && !isSolid(a); ) {
      keep(a as Written, r);
      [a, r] = [next.get(a), next.get(r)];
    }
  };
  // Between hunks, one equal line is as likely a coincidence.
  const removedPairs = new Map(hunks.flatMap(({ removed }) => pairsIn(removed)).map((pair) => [pair[0], pair]));
  for (const [text, first, second] of hunks.flatMap(({ added }) => pairsIn(added))) {
    const pair = removedPairs.get(text);
    if (!pair) continue;
    keep(first, pair[1]);
    keep(second, pair[2]);
    keepTrivialAfter(first, pair[1]);
    keepTrivialAfter(second, pair[2]);
  }
  return kept;
}

/** A blank line, or one that is indented less than the change, may end a definition, so neither is crossed. */
function blocksSharedBy({ before, removed, added, after }: Hunk): Passage['sharesBlock'] {
  const changed = splitLines(removed + added);
  /** `outward` starts at the line beside the change's `edge`. */
  const shares = (edge: string, outward: string[]): boolean => {
    const neighbour = outward.findIndex((text) => isSolid(lineOf(text)));
    const isOpen = outward.slice(0, neighbour).every((text) => indentOf(text) >= indentOf(edge));
    return neighbour >= 0 && indentOf(edge) > 0 && isOpen;
  };
  const [above, below] = [splitLines(before).reverse(), splitLines(after)];
  const [first = '', last = ''] = [changed[0], changed.at(-1)];
  const next = below.find((text) => isSolid(lineOf(text))) ?? '';
  return { before: shares(first, above), after: indentOf(next) >= indentOf(last) && shares(last, below) };
}

/** `cut` are lines that the edit before it took out, and that this one may be pasting. */
export function passagesOf(edit: Edit, order: number, cut: Line[]): Passage[] {
  const { hunks, tool } = edit.data;
  const sides = hunks.map((hunk) => ({
    hunk,
    added: linesIn(hunk.added).map((line): Written => ({ key: line.key, weight: line.weight, role: 'added' })),
    removed: linesIn(hunk.removed),
  }));
  const kept = keptLines([...sides, { added: [], removed: cut }]);
  return sides.map(({ hunk, added, removed }) => {
    const [before, after] = [linesIn(hunk.before), linesIn(hunk.after)];
    return {
      edit,
      order,
      start: hunk.line === undefined ? undefined : hunk.line - 1 - before.length,
      lines: [...before.map(quoted), ...added, ...after.map(quoted)],
      earlier: { before, removed: removed.filter((line) => !kept.has(line)), after },
      isFragment: hunk.line === undefined && !WHOLE_LINE_TOOLS.has(tool),
      sharesBlock: blocksSharedBy(hunk),
    };
  });
}
