// Which edit added each line of a text. The text decides. Time only rules edits out, and breaks ties.
import { remember } from '../../platform/collections.ts';
import { creditsOf } from './crediting.ts';
import { Layout } from './layout.ts';
import type { CommitTimes } from './line-dates.ts';
import { lineOf, Subject } from './lines.ts';
import { creditMovedLines, type Origin } from './moves.ts';
import type { Edit, Passage } from './passages.ts';
import type { Credits } from './runs.ts';
import { passagesAfter } from './succession.ts';
import { ofTrivialFile, withTrivialLines } from './trivial.ts';

export interface Attribution<E extends Edit> {
  subject: Subject;
  passages: Passage[];
  /** By line, from 0. Only solid lines have one. */
  credits: Credits;
  /** By line, from 0. */
  edits: (E | undefined)[];
  /** Whether the text was too large to look for every line that a formatter may have changed. */
  isIncomplete: boolean;
}

const PARTIAL = 'the edit gave only a part of the line, and the rest may have changed since';

/** The edit of every line, given the credits of the solid ones. */
function editsOf(subject: Subject, texts: string[], passages: Passage[], credits: Credits): (Edit | undefined)[] {
  const byLine =
    subject.solid.length > 0 ? withTrivialLines(subject, texts, credits) : ofTrivialFile(subject, passages);
  const partial = new Map<Edit, Edit>();
  const inDoubt = (edit: Edit): Edit => remember(partial, edit, () => ({ ...edit, doubt: edit.doubt ?? PARTIAL }));
  return byLine.map((edit, at) => (edit && credits[at]?.line.isPartial ? inDoubt(edit) : edit));
}

/** `edits` are those of the file, oldest first. */
export function attribute<E extends Edit>(texts: string[], edits: E[], committedMs?: CommitTimes): Attribution<E> {
  const subject = new Subject(texts.map(lineOf), committedMs);
  const passages = passagesAfter(edits);
  const layout = new Layout(subject);
  for (const passage of passages.toReversed()) layout.conform(passage);

  const credits = creditsOf(subject, passages);
  const byLine = editsOf(subject, texts, passages, credits) as (E | undefined)[];
  return { subject, passages, credits, edits: byLine, isIncomplete: layout.isIncomplete };
}

/** `origins` are other files, with edits of the same type. */
export function withMovedLines<E extends Edit>(
  found: Attribution<E>,
  texts: string[],
  origins: Origin[],
): Attribution<E> {
  const credits = [...found.credits];
  creditMovedLines(found.subject, origins, credits);
  return { ...found, credits, edits: editsOf(found.subject, texts, found.passages, credits) as (E | undefined)[] };
}
