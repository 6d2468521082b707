// Looks ahead in a transcript for the folder that its first records were made in.
import { START } from '../../spool/checkpoint.ts';
import type { Replay, Spool } from '../../spool/spool.ts';
import type { Ledger } from '../context.ts';
import { ExclusionFilter } from '../exclusion/filter.ts';
import type { Exclusions } from '../exclusions.ts';
import type { Setting } from '../formats/format.ts';
import type { SourceRow } from '../store/sources.ts';
import { formatNamed, type Read, type Reading } from './reading.ts';
import { reread } from './reread.ts';

/** The first setting that names a folder, or failing that a project's hash. */
export function firstPlaceIn(reads: Iterable<Read>): Setting | undefined {
  let hashed: Setting | undefined;
  for (const read of reads) {
    for (const { setting } of 'drafts' in read ? read.drafts : []) {
      if (setting.cwd !== undefined) return setting;
      if (setting.projectHash) hashed ??= setting;
    }
  }
  return hashed;
}

/** `reading` must be new, and is of no use afterwards. */
export function* readsFromStart(spool: Spool, reading: Reading): Generator<Read> {
  const replay = spool.resume(START) as Replay;
  for (let frame = replay.next(); frame; frame = replay.next()) yield reading.read(frame);
}

/** A filter for the drafts that `reread` gives of a source. */
export async function filterForRereading(
  ledger: Ledger,
  exclusions: Exclusions,
  source: SourceRow,
): Promise<ExclusionFilter> {
  const filter = new ExclusionFilter(exclusions);
  if (exclusions.isEmpty || formatNamed(source.format as string).kind !== 'transcript') return filter;
  // The rereading itself reports a file that cannot be read.
  const quiet = { ...ledger, remarks: { notes: [], gaps: [], fileGaps: [] } };
  await filter.moveTo(firstPlaceIn(reread(quiet, source, { isExact: false })) ?? {});
  return filter;
}
