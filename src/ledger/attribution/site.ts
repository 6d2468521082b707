// The worktree or plain folder whose edits count for a file.
import { unique } from '../../platform/collections.ts';
import { errorMessage } from '../../platform/errors.ts';
import type { Ledger } from '../context.ts';
import { isSameRepository } from '../repositories.ts';
import { allPlaces } from '../store/listing.ts';
import { hasCommit } from './git-names.ts';
import type { Site } from './recorded-edits.ts';

/** `folder` holds the file. It may be in a repository nested in `root`, whose history is its own. */
export async function siteOf({ db, repositories, remarks }: Ledger, root: string, folder: string): Promise<Site> {
  const { top, id } = await repositories.locate(folder);
  if (top === undefined) return { base: root, isRepository: false, ids: [], hasStrangers: false };
  const site: Site = { base: top, isRepository: true, ids: id ? [id] : [], hasStrangers: false };
  // Squashing or amending the first commit changes a repository's identity, unless it has a remote.
  const others = allPlaces(db).filter((place) => place.path === top && place.root && !isSameRepository(place, id));
  try {
    for (const root of unique(others.map((place) => place.root as string))) {
      if (await hasCommit(top, root)) site.ids.push({ root });
      else site.hasStrangers = true;
    }
  } catch (error) {
    remarks.fileGaps.push({ path: top, why: `its earlier first commits were not looked for: ${errorMessage(error)}` });
  }
  return site;
}
