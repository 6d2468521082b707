// Which edit added each line of a text. Only the text decides: the order of the edits breaks ties, and no more.
import { remember } from '../../platform/collections.ts';
import { Layout } from './layout.ts';
import { lineOf, Subject } from './lines.ts';
import type { Edit, Passage } from './passages.ts';
import { type Credit, creditRuns } from './runs.ts';
import { passagesAfter } from './succession.ts';
import { ofTrivialFile, withTrivialLines } from './trivial.ts';

export interface Attribution<E extends Edit> {
  subject: Subject;
  passages: Passage[];
  /** By line, from 0. Only solid lines have one. */
  credits: (Credit | undefined)[];
  /** By line, from 0. */
  edits: (E | undefined)[];
  /** Whether the text was too large to look for every line that a formatter may have changed. */
  isIncomplete: boolean;
}

const PARTIAL = 'the edit gave only a part of the line, and the rest may have changed since';

/** `edits` are those of the file, oldest first. */
export function attribute<E extends Edit>(texts: string[], edits: E[]): Attribution<E> {
  const subject = new Subject(texts.map(lineOf));
  const passages = passagesAfter(edits);
  const layout = new Layout(subject);
  for (const passage of passages.toReversed()) layout.conform(passage);

  const credits: (Credit | undefined)[] = [];
  const sure = passages.filter(({ edit }) => !edit.doubt);
  const doubtful = passages.filter(({ edit }) => edit.doubt);
  for (const role of ['added', 'replaced'] as const)
    for (const each of [sure, doubtful]) creditRuns(subject, each, role, credits);
  const byLine =
    subject.solid.length > 0 ? withTrivialLines(subject, texts, credits) : ofTrivialFile(subject, passages);
  const partial = new Map<Edit, Edit>();
  const inDoubt = (edit: Edit): Edit => remember(partial, edit, () => ({ ...edit, doubt: edit.doubt ?? PARTIAL }));
  const told = byLine.map((edit, at) => (edit && credits[at]?.line.isPartial ? inDoubt(edit) : edit));
  return { subject, passages, credits, edits: told as (E | undefined)[], isIncomplete: layout.isIncomplete };
}
