// What the user asks for with `record` is theirs, even if `setup` had turned it on first, and `--remove` leaves it.
import { isDeepStrictEqual } from 'node:util';
import { placeOf } from '../../ledger/record/followed-folders.ts';
import { unique } from '../../platform/collections.ts';
import type { Home } from '../../platform/home.ts';
import { relativeInside } from '../../platform/paths.ts';
import { type Journal, readJournal, withJournal } from './journal.ts';

interface Claim {
  folders: { path: string }[];
  sources: { id: string; path: string }[];
  recorder: boolean;
}

function less(journal: Journal, { folders, sources, recorder }: Claim): Journal {
  const idsIn = (folder: string): string[] =>
    sources.filter(({ path }) => relativeInside(folder, path) !== undefined).map(({ id }) => id);
  return {
    ...journal,
    folders: journal.folders
      .filter((own) => !folders.some(({ path }) => path === own.path))
      .map((own) => ({ ...own, spared: unique([...own.spared, ...idsIn(placeOf(own.path))]) })),
    sparesRecorder: journal.sparesRecorder || (recorder && journal.recorded.length > 0),
  };
}

export async function claimFromSetup(home: Home, claim: Claim): Promise<void> {
  const seen = readJournal(home);
  if (!isDeepStrictEqual(less(seen, claim), seen))
    await withJournal(home, (journal, amend) => amend(less(journal, claim)));
}
