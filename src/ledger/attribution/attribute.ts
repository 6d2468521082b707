// Which edit added each line of a text. Only the text decides: the order of the edits breaks ties, and no more.
import { Layout } from './layout.ts';
import { lineOf, Subject } from './lines.ts';
import type { Edit, Passage } from './passages.ts';
import { type Credit, creditRuns } from './runs.ts';
import { passagesAfter } from './succession.ts';
import { withTrivialLines } from './trivial.ts';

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
  const byLine = withTrivialLines(subject, texts, credits) as (E | undefined)[];
  return { subject, passages, credits, edits: byLine, isIncomplete: layout.isIncomplete };
}
