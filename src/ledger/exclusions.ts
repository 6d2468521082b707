// What `ledger.exclude` keeps out of the ledger.
import { isAbsolute, resolve } from 'node:path';
import { faultOfPath } from '../platform/errors.ts';
import { canonical, relativeInside } from '../platform/paths.ts';
import type { Ledger } from './context.ts';
import { projectHashOf } from './formats/project-hash.ts';
import { isSameRepository, type Located, normaliseRemote } from './repositories.ts';

export type Excludes = (place: Located) => boolean;

/** A path that can name nothing holds no source. `exclusionsOf` notes that it could not be looked up. */
function folderAt(entry: string): string[] {
  try {
    return [canonical(entry)];
  } catch (error) {
    if (faultOfPath(error)) return [];
    throw error;
  }
}

/** Whether a source, by its canonical path, lies in an excluded folder and is not to be opened at all. */
export function excludedFiles({ settings }: Ledger): (path: string) => boolean {
  const folders = settings.exclude.filter((entry) => isAbsolute(entry)).flatMap(folderAt);
  return (path) => folders.some((folder) => relativeInside(folder, path) !== undefined);
}

/** A folder excludes all below it. The top of a worktree, or a remote, also excludes every worktree and clone. */
export async function exclusionsOf({ settings, repositories }: Ledger): Promise<Excludes> {
  const tests = await Promise.all(
    settings.exclude.map(async (entry): Promise<Excludes> => {
      if (!isAbsolute(entry)) {
        const remote = normaliseRemote(entry) ?? normaliseRemote(`https://${entry}`);
        return ({ id }) => isSameRepository(id, { remote });
      }
      const excluded = await repositories.locate(entry);
      const isWhole = excluded.top === excluded.folder;
      const hashes = [excluded.folder, resolve(entry)].map(projectHashOf);
      return ({ folder, family, id, projectHash = '' }) =>
        hashes.includes(projectHash) ||
        (isAbsolute(folder) && relativeInside(excluded.folder, folder) !== undefined) ||
        (isWhole && (family === excluded.family || isSameRepository(id, excluded.id)));
    }),
  );
  return (place) => tests.some((test) => test(place));
}
