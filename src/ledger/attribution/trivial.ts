// Trivial lines, such as `}`, follow their neighbours.
import { remember } from '../../platform/collections.ts';
import { indentOf, isSolid, type Line, type Subject } from './lines.ts';
import type { Edit, Passage, Written } from './passages.ts';
import type { Credits } from './runs.ts';

/** How far a closing line looks back for the line that it closes. */
const OPENER_LINES = 2000;

/** The edit of every line, given the credits of the solid ones. `texts` are the subject's lines as written. */
export function withTrivialLines(subject: Subject, texts: string[], credits: Credits): (Edit | undefined)[] {
  const { lines, solid } = subject;
  const edits = lines.map((_, at) => credits[at]?.passage.edit);
  const indexes = new Map<Passage, Map<Written, number>>();

  /** Goes on from a credited line for as long as its edit added the trivial lines beside it too. */
  const extend = (from: number, step: 1 | -1): void => {
    const credit = credits[from];
    if (!credit) return;
    const { passage, line } = credit;
    const index = remember(indexes, passage, () => new Map(passage.lines.map((each, at) => [each, at])));
    let own = (index.get(line) as number) + step;
    for (let at = from + step; ; at += step, own += step) {
      const [mine, theirs] = [passage.lines[own], lines[at]];
      if (!mine || !theirs || isSolid(theirs) || edits[at] || mine.role === 'context' || mine.key !== theirs.key)
        return;
      edits[at] = passage.edit;
    }
  };

  const openerOf = (at: number): number => {
    const indent = indentOf(texts[at] as string);
    for (let above = at - 1; above >= Math.max(0, at - OPENER_LINES); above--)
      if (lines[above]?.key && indentOf(texts[above] as string) <= indent) return above;
    return at + 1;
  };

  for (let gap = 0; gap <= solid.length; gap++) {
    const [before, after] = [solid[gap - 1] ?? -1, solid[gap] ?? lines.length];
    extend(before, 1);
    extend(after, -1);
    const neighbours = [before, after].filter((at) => lines[at]).map((at) => edits[at]);
    const isWithinOne = neighbours.length === 2 && neighbours[0] === neighbours[1];
    for (let at = before + 1; at < after; at++) {
      if (isWithinOne && neighbours[0]) edits[at] ??= neighbours[0];
      else if (lines[at]?.key) edits[at] ??= edits[openerOf(at)];
      else if (!neighbours.includes(undefined)) edits[at] ??= edits[at - 1] ?? edits[after];
    }
  }
  return edits;
}

/** A file with no other lines to follow, such as one that holds a version number, goes by its whole text. */
export function ofTrivialFile(subject: Subject, passages: Passage[]): (Edit | undefined)[] {
  const { lines } = subject;
  const textOf = (all: Line[]): string => all.map(({ key }) => key).join('\n');
  const fitting = passages.filter(
    (passage) =>
      textOf(passage.lines) === textOf(lines) && !lines.every((_, at) => subject.isOlderThan(at, passage.edit.timeMs)),
  );
  const passage = fitting.findLast(({ edit }) => !edit.doubt) ?? fitting.at(-1);
  return lines.map((_, at) => (passage?.lines[at]?.role === 'context' ? undefined : passage?.edit));
}
