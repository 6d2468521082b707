// The order in which passages get to claim lines. The best evidence goes first, because each line is credited once.
import { remember } from '../../platform/collections.ts';
import { isSolid, type Subject } from './lines.ts';
import type { Edit, Passage } from './passages.ts';
import { type Credits, creditGaps, creditRuns } from './runs.ts';

const MISDATED =
  'git dates these lines before the edit, so either it wrote them a second time or the date of their commit is wrong';

/** For each edit, the time of the commit that has most of its lines. Lines that are not committed count as one commit. */
function commitsOfEdits({ committedMs }: Subject, credits: Credits): Map<Edit, number | undefined> {
  const votes = new Map<Edit, Map<number | undefined, number>>();
  for (const [at, credit] of credits.entries()) {
    const counts = credit && remember(votes, credit.passage.edit, () => new Map());
    counts?.set(committedMs[at], (counts.get(committedMs[at]) ?? 0) + 1);
  }
  return new Map([...votes].map(([edit, counts]) => [edit, [...counts].reduce((a, b) => (b[1] > a[1] ? b : a))[0]]));
}

/** A commit's date can be set to anything, so a whole hunk that stands in its context stays possible in spite of it. */
function creditMisdated(subject: Subject, passages: Passage[], credits: Credits): void {
  const credited = new Set(credits.map((credit) => credit?.passage));
  const removed = new Set(passages.flatMap(({ earlier }) => earlier.removed.map(({ key }) => key)));
  const undated = new Map<Edit, Edit>();
  const unexplained = passages.flatMap((passage) => {
    const { edit, lines } = passage;
    const solid = lines.filter(isSolid);
    const isPlaced = edit.data.change === 'create' || solid.some(({ role }) => role === 'context');
    const putsBack = solid.some(({ role, key }) => role !== 'context' && removed.has(key));
    if (credited.has(passage) || edit.doubt || !isPlaced || putsBack) return [];
    const isLate = subject.holds(solid)?.some((at) => subject.isOlderThan(at, edit.timeMs));
    return isLate ? { ...passage, edit: remember(undated, edit, () => ({ ...edit, doubt: MISDATED })) } : [];
  });
  creditRuns(subject, unexplained, 'added', credits, () => true);
}

/** By line, from 0. Only solid lines get one. */
export function creditsOf(subject: Subject, passages: Passage[]): Credits {
  const sure = passages.filter(({ edit }) => !edit.doubt);
  const doubtful = passages.filter(({ edit }) => edit.doubt);
  const credits: Credits = [];
  if (new Set(subject.solid.map((at) => subject.committedMs[at])).size > 1) {
    // An edit's lines are nearly always committed together, which tells them from the same lines in other commits.
    const trial: Credits = [];
    creditRuns(subject, sure, 'added', trial);
    const commits = commitsOfEdits(subject, trial);
    const isInCommit = (edit: Edit, at: number): boolean =>
      commits.has(edit) && commits.get(edit) === subject.committedMs[at];
    for (const role of ['added', 'replaced'] as const) creditRuns(subject, sure, role, credits, isInCommit);
  }
  for (const role of ['added', 'replaced'] as const)
    for (const each of [sure, doubtful]) creditRuns(subject, each, role, credits);
  creditGaps(subject, credits);
  if (subject.committedMs.length > 0) creditMisdated(subject, passages, credits);
  return credits;
}
