// Which recorded edit wrote each line, and what was asked.
import { basename, dirname, join } from 'node:path';
import { remember } from '../../platform/collections.ts';
import { errorMessage } from '../../platform/errors.ts';
import { relativeInside } from '../../platform/paths.ts';
import { type Paging, paginateBy, withItems } from '../../protocol/paging.ts';
import { counted } from '../../protocol/render/words.ts';
import type { Attributed, WhyRange, WhyResult } from '../../protocol/why-results.ts';
import { gitNamesOf } from '../attribution/git-names.ts';
import { commitTimesOf } from '../attribution/line-dates.ts';
import { attributeFile, type ComparedFile } from '../attribution/lineage.ts';
import { promptFields } from '../attribution/prompt-fields.ts';
import { Prompts } from '../attribution/prompts.ts';
import { type RecordedEdit, RecordedEdits, type Site } from '../attribution/recorded-edits.ts';
import { siteOf } from '../attribution/site.ts';
import type { Ledger } from '../context.ts';
import { IS_HELD } from '../store/events.ts';
import { noteUnreadableEdits } from './changes.ts';
import { isSeen } from './filter.ts';

/** A file as it is now, and the lines that are asked about. */
export interface AskedFile {
  /** From the root. */
  path: string;
  texts: string[];
  /** From 1, with both ends included. */
  spans: [from: number, to: number][];
}

export interface TracedFile extends AskedFile, ComparedFile {
  site: Site;
}

interface Stretch {
  file: TracedFile;
  from: number;
  to: number;
  edit: RecordedEdit | undefined;
}

const DAY_MS = 86_400_000;

/** Finds out what only git can tell. It comes first, because the answer is then read in one short transaction. */
export async function trace(
  ledger: Ledger,
  root: string,
  file: AskedFile,
  read: (path: string) => string[] | undefined,
): Promise<TracedFile> {
  const whole = join(root, file.path);
  const site = await siteOf(ledger, root, dirname(whole));
  const name = relativeInside(site.base, whole) ?? basename(whole);
  const traced: TracedFile = { ...file, site, name, read: (other) => read(join(site.base, other)) };
  const recorded = new RecordedEdits(ledger.db, site);
  const sinceMs = ledger.db.value<number | null>(`SELECT min(time) FROM listing WHERE ${IS_HELD}`);
  if (typeof sinceMs !== 'number') return traced;
  try {
    traced.names = site.isRepository
      ? await gitNamesOf(site.base, name, file.texts, (other) => recorded.mayHave(other))
      : { former: [], uncompared: 0 };
  } catch (error) {
    ledger.remarks.fileGaps.push({ path: file.path, why: `its renames were not followed: ${errorMessage(error)}` });
  }
  try {
    if (traced.names) traced.committedMs = await commitTimesOf(site.base, traced.names, file.texts, sinceMs - DAY_MS);
  } catch (error) {
    const why = `older lines may be credited, as git could not date them: ${errorMessage(error)}`;
    ledger.remarks.fileGaps.push({ path: file.path, why });
  }
  return traced;
}

function stretchesOf({ db, remarks }: Ledger, file: TracedFile): Stretch[] {
  const { path, spans, site, names } = file;
  const { edits, isIncomplete } = attributeFile(new RecordedEdits(db, site), file);
  const stretches: Stretch[] = [];
  let next = 1;
  for (const [from, to] of spans.toSorted((a, b) => a[0] - b[0])) {
    for (let line = Math.max(from, next); line <= to; line++) {
      const [last, edit] = [stretches.at(-1), edits[line - 1]];
      if (last?.to === line - 1 && last.edit === edit) last.to = line;
      else stretches.push({ file, from: line, to: line, edit });
    }
    next = Math.max(next, to + 1);
  }
  if (stretches.every(({ edit }) => edit)) return stretches;
  if (isIncomplete) remarks.fileGaps.push({ path, why: 'too large to look for every line that a formatter changed' });
  if (names?.uncompared)
    remarks.fileGaps.push({
      path,
      why: `${counted(names.uncompared, 'deleted file')} not compared with it for a rename`,
    });
  if (site.hasStrangers)
    remarks.notes.push(`left out what was recorded in ${site.base} as another repository, with another first commit`);
  return stretches;
}

type Story = Omit<Attributed, 'path' | 'from' | 'to'>;

/** With `places`, no prompt from anywhere else is shown. */
export function why(
  ledger: Ledger,
  files: TracedFile[],
  places: string | undefined,
  { source, ...paging }: Paging & { source?: boolean },
): WhyResult {
  const stretches = files.flatMap((file) => stretchesOf(ledger, file));
  const stateOf = (edit: RecordedEdit): Attributed['state'] => (edit.doubt ? 'possible' : 'recorded');
  const lines = { recorded: 0, possible: 0, unrecorded: 0 };
  for (const { from, to, edit } of stretches) lines[edit ? stateOf(edit) : 'unrecorded'] += to - from + 1;
  if (lines.unrecorded > 0) noteUnreadableEdits(ledger, 'in the ledger could not be compared');

  const prompts = new Prompts(ledger.db);
  const stories = new Map<RecordedEdit, Story>();
  const storyOf = (edit: RecordedEdit, { name }: TracedFile): Story => {
    const { event, data, doubt } = edit;
    const { session, agent, time } = event.header;
    return {
      state: stateOf(edit),
      why:
        doubt ??
        (data.change === 'write' ? 'the edit wrote the whole file, which may have had these lines' : undefined),
      session,
      event: event.id,
      agent,
      model: prompts.modelOf(event) ?? null,
      time,
      prompt: null,
      ...promptFields(prompts, event, ({ header }) => isSeen(ledger.db, header.position, places)),
      editedAs: edit.name === name ? undefined : edit.name,
    };
  };
  const describe = ({ file, from, to, edit }: Stretch): WhyRange => ({
    path: file.path,
    from,
    to,
    ...(edit ? remember(stories, edit, () => storyOf(edit, file)) : { state: 'unrecorded' }),
    source: source ? file.texts.slice(from - 1, to).join('\n') : undefined,
  });
  const page = paginateBy(stretches, paging, ({ file, from, edit }) => `${file.path}:${from}:${edit?.event.id}`);
  return { ...withItems(page, describe), lines };
}
