// Where each followed folder is now. One is followed by the name that it was given, which may lead through links, so it
// is looked up at every catch-up. What is remembered of it tells a folder that has gone from one that never existed.
import { existsSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, sep } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { unique } from '../../platform/collections.ts';
import { faultOfPath, isMissing } from '../../platform/errors.ts';
import { canonical } from '../../platform/paths.ts';
import type { Database } from '../../platform/sqlite.ts';
import type { Gap } from '../../protocol/receipt.ts';
import { agentFolders } from '../formats/folders.ts';
import { write } from '../store/file.ts';
import {
  type FolderHistory,
  type FollowedFolder,
  folderHistory,
  followedFolders,
  followFolder,
  forgetFolder,
  sourcePaths,
} from '../store/sources.ts';

export interface LocatedFolder extends FollowedFolder {
  /** Its path in the table, which differs from `path` until a name that has been recovered is saved. */
  storedAs: string;
  /** Where `path` leads now. Canonical. */
  place: string;
  /** As it was before this look. */
  history: FolderHistory;
}

/** A loop of links leads nowhere. Listing the folder reports that. */
export function placeOf(path: string): string {
  try {
    return canonical(path);
  } catch (error) {
    if (faultOfPath(error)) return path;
    throw error;
  }
}

/** A folder that cannot be looked at has not gone. Listing it reports why. */
function isAbsent(path: string): boolean {
  try {
    return !statSync(path).isDirectory();
  } catch (error) {
    return isMissing(error);
  }
}

/** All the places in which its sources may lie. */
export const placesOf = ({ place, history }: LocatedFolder): string[] => unique([...history.places, place]);

/** `paths` are canonical. */
export function holdsAny(folder: LocatedFolder, paths: string[]): boolean {
  const bases = placesOf(folder).map((place) => join(place, sep));
  return paths.some((path) => bases.some((base) => path.startsWith(base)));
}

const usualPaths = (agent: string | null): string[] =>
  agentFolders(process.env, homedir()).flatMap(({ format, path }) => (format === agent ? [path] : []));

export function locateFolder(db: Database, folder: FollowedFolder): LocatedFolder {
  const { path: storedAs, agent } = folder;
  // Earlier versions kept no history, and stored a folder with its links resolved.
  const history = folderHistory(db, storedAs) ?? { places: [], hasHeldSources: false, isNameLost: true };
  const place = placeOf(storedAs);
  if (!history.isNameLost) return { ...folder, storedAs, place, history };
  const hasExisted = agent === null || sourcePaths(db).some((path) => path.startsWith(join(storedAs, sep)));
  const places = unique([...(hasExisted ? [storedAs] : []), ...history.places]);
  const name = agent === null ? storedAs : usualPaths(agent).find((path) => placeOf(path) === place);
  return { ...folder, path: name ?? storedAs, storedAs, place, history: { ...history, places, isNameLost: !name } };
}

export const locatedFolders = (db: Database): LocatedFolder[] =>
  followedFolders(db).map((folder) => locateFolder(db, folder));

/** Where to look for new files. After a link is repointed, that is once more where it led, for what was written last. */
export function placesToList({ place, history }: LocatedFolder): string[] {
  const last = history.places.at(-1);
  return last !== undefined && last !== place && placeOf(last) === last ? [last, place] : [place];
}

/** Whether the folder was there and is no longer. `sources` are the paths of all the ledger's sources. */
export function hasGone(folder: LocatedFolder, sources: string[]): boolean {
  const { place, history } = folder;
  if (history.places.length === 0 || !isAbsent(place)) return false;
  // All its files have been found again elsewhere, so it has moved, and is followed there.
  return !history.hasHeldSources || holdsAny(folder, sources);
}

export function gapOfGone({ path, place }: LocatedFolder): Gap {
  const what = place === path ? 'followed folder has gone' : `followed folder leads to ${place}, which is not there`;
  return { path, why: `${what}; \`candor record\` its new place, or \`candor sources forget\` it` };
}

/**
 * An agent's links that may be what an earlier version was told to follow, and have been repointed since. The folder
 * may as well have been named by a variable, so following them could record what the user never asked for.
 */
export function doubtfulLinks(folders: LocatedFolder[]): { folder: LocatedFolder; path: string; place: string }[] {
  return folders
    .filter(({ history }) => history.isNameLost)
    .flatMap((folder) => usualPaths(folder.agent).map((path) => ({ folder, path, place: placeOf(path) })))
    .filter(({ path, place }) => place !== path && existsSync(place) && !folders.some((each) => each.place === place));
}

export function gapOfDoubtful({ folder, path, place }: ReturnType<typeof doubtfulLinks>[number]): Gap {
  return {
    path,
    why: `it leads to ${place}, while ${folder.place} is followed; \`candor record --format ${folder.agent}\` follows it, and \`candor sources forget\` leaves it alone`,
  };
}

/** With what can be seen now. The latest place comes last. */
export function historyNow(folder: LocatedFolder, sources: string[]): FolderHistory {
  const { place, history } = folder;
  return {
    ...history,
    places: isAbsent(place) ? history.places : [...history.places.filter((each) => each !== place), place],
    hasHeldSources: history.hasHeldSources || holdsAny(folder, sources),
  };
}

/** Once all that was found in them has been read. It writes only if there is news. */
export function rememberFolders(db: Database, folders: LocatedFolder[]): void {
  const sources = sourcePaths(db);
  const news = new Map<string, LocatedFolder>();
  for (const folder of folders) {
    const history = historyNow(folder, sources);
    if (!isDeepStrictEqual(folderHistory(db, folder.storedAs), history))
      news.set(folder.storedAs, { ...folder, history });
  }
  // Another process may have forgotten a folder meanwhile, or followed it with other options.
  const stillFollowed = (): FollowedFolder[] => followedFolders(db).filter(({ path }) => news.has(path));
  if (news.size === 0 || stillFollowed().length === 0) return;
  write(db, () => {
    for (const row of stillFollowed()) {
      const { path, history } = news.get(row.path) as LocatedFolder;
      forgetFolder(db, row.path);
      followFolder(db, { ...row, path }, history);
    }
  });
}
