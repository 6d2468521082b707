// What the user has named for recording, and so agreed to have read from then on.
import { type Stats, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { unique } from '../../platform/collections.ts';
import { errorCode, errorMessage } from '../../platform/errors.ts';
import { canonical, relativeInside } from '../../platform/paths.ts';
import type { Database } from '../../platform/sqlite.ts';
import type { ForgetResult } from '../../protocol/ledger-results.ts';
import { Problem } from '../../protocol/problem.ts';
import type { Ledger } from '../context.ts';
import { agentFolders } from '../formats/folders.ts';
import { write } from '../store/file.ts';
import {
  allSources,
  type FollowedFolder,
  findSource,
  followedFolders,
  followFolder,
  forgetFolder,
  type SourceRow,
  saveSource,
} from '../store/sources.ts';
import type { Scope } from './catch-up.ts';
import type { Target } from './discover.ts';
import {
  doubtfulLinks,
  historyNow,
  holdsAny,
  type LocatedFolder,
  locatedFolders,
  placeOf,
  placesOf,
} from './followed-folders.ts';

export interface Request {
  /** Absolute. */
  paths: string[];
  format: string | undefined;
  sourceId: string | undefined;
}

function lookAt(given: string, own: string): { path: string; stats: Stats } {
  let why: string;
  try {
    const path = canonical(given);
    const stats = statSync(path);
    // Closing any descriptor of the database would also drop this process's locks on it.
    if (relativeInside(own, path) !== undefined) why = "it is part of the ledger's own state";
    else if (stats.isFile() || stats.isDirectory()) return { path, stats };
    else why = 'it is neither a regular file nor a folder';
  } catch (error) {
    why = errorCode(error) === 'ENOENT' ? 'it does not exist' : errorMessage(error);
  }
  throw new Problem('no-such-file', {
    cause: `${given} cannot be recorded: ${why}.`,
    remedy: 'Name a transcript, a spool or a folder of them.',
  });
}

/** Turns a request into what is to be read now. A path that cannot be recorded is refused, and does not stop the others. */
export function scopeOf(
  { paths, format, sourceId }: Request,
  own: string,
): { folders: FollowedFolder[]; files?: Target[]; refused: Problem[] } {
  const usage = (cause: string): Problem => new Problem('bad-usage', { cause, remedy: 'Run `candor record --help`.' });
  const folders: FollowedFolder[] = [];
  const files: Target[] = [];
  const refused: Problem[] = [];
  for (const given of paths) {
    try {
      const { path, stats } = lookAt(given, own);
      if (stats.isDirectory()) folders.push({ path: given, agent: null, format: format ?? null });
      else files.push({ path, isNamed: true, format, sourceId });
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      refused.push(error);
    }
  }
  if (sourceId !== undefined && (paths.length !== 1 || folders.length > 0))
    throw usage('--source is for exactly one file.');
  // guard: opt-in
  if (paths.length > 0) return { folders, files, refused };
  const agents = agentFolders(process.env, homedir()).filter((folder) => (format ?? folder.format) === folder.format);
  if (agents.length === 0) throw usage(`--format ${format} needs a path.`);
  // guard: folder-by-name
  return { folders: agents.map(({ path, format: agent }) => ({ path, agent, format: null })), refused };
}

/** Within a transaction. */
function startFollowing(db: Database, folder: FollowedFolder): void {
  const place = placeOf(folder.path);
  // It takes over from itself under other options, and from the same folder under a name that was lost.
  const earlier = locatedFolders(db).filter(
    ({ path, history }) => path === folder.path || (history.isNameLost && path === place),
  );
  const places = unique(earlier.flatMap(({ history }) => history.places));
  const history = { places, hasHeldSources: false, isNameLost: false };
  for (const { storedAs } of earlier) forgetFolder(db, storedAs);
  // A place that is new to it is noted by the catch-up, once that has looked at the last one again.
  const located = { ...folder, storedAs: folder.path, place, history };
  followFolder(db, folder, places.length > 0 ? history : historyNow(located, []));
  for (const source of allSources(db))
    if (!source.is_followed && relativeInside(place, source.path) !== undefined) setFollowed(db, source, true);
}

/** Remembers the folders. With no files named, the scope widens to all that is followed. */
export function follow({ db }: Ledger, { folders, files }: Scope): Scope {
  const known = locatedFolders(db).filter(({ history }) => !history.isNameLost);
  const isKnown = ({ path, agent, format }: FollowedFolder): boolean =>
    known.some((each) => each.path === path && each.agent === agent && each.format === format);
  const fresh = folders.filter((folder) => !isKnown(folder));
  if (fresh.length > 0) {
    write(db, () => {
      for (const folder of fresh) startFollowing(db, folder);
    });
  }
  return { folders: files ? folders : followedFolders(db), files };
}

function setFollowed(db: Database, source: SourceRow, isFollowed: boolean): void {
  saveSource(db, { ...source, is_followed: Number(isFollowed), revision: source.revision + 1 });
}

export function followedSourcesIn({ db }: Ledger, folder: string): SourceRow[] {
  return allSources(db).filter(({ path, is_followed }) => is_followed && relativeInside(folder, path) !== undefined);
}

/** Undoes `follow` for these folders. A source stays followed if it is spared, or another followed folder holds it. */
export function unfollow(ledger: Ledger, folders: { path: string; spared: string[] }[]): void {
  const { db } = ledger;
  write(db, () => {
    const followed = locatedFolders(db);
    const places = folders.flatMap(({ path, spared }) => {
      // An earlier version's journal names the place that the folder had then.
      const folder =
        followed.find((each) => each.path === path) ??
        followed.find((each) => each.agent !== null && placesOf(each).includes(path));
      if (folder) forgetFolder(db, folder.storedAs);
      return (folder ? placesOf(folder) : [placeOf(path)]).map((place) => ({ place, spared }));
    });
    const others = locatedFolders(db);
    for (const { place, spared } of places) {
      for (const source of followedSourcesIn(ledger, place)) {
        const isHeld = others.some((other) => holdsAny(other, [source.path]));
        // guard: remove-spares-sources
        if (!isHeld && !spared.includes(source.id)) setFollowed(db, source, false);
      }
    }
  });
}

/** Accepts that the link at this place is not followed. Says whether there was such a doubt. */
function dismissDoubt(db: Database, folders: LocatedFolder[], place: string): boolean {
  const doubts = doubtfulLinks(folders).filter((link) => relativeInside(place, link.place) !== undefined);
  for (const { folder } of doubts) followFolder(db, folder, { ...folder.history, isNameLost: false });
  return doubts.length > 0;
}

/** `path` is `name` as a canonical path, in case it is one. */
export function forget({ db }: Ledger, name: string, path: string): ForgetResult {
  return write(db, () => {
    const isInside = (inner: string): boolean => relativeInside(path, inner) !== undefined;
    const all = allSources(db);
    const isId = all.some(({ id }) => id === name);
    const followed = isId ? [] : locatedFolders(db);
    const folders = followed.filter((folder) => isInside(folder.place) || isInside(folder.path));
    const isAsked = (source: SourceRow): boolean =>
      isInside(source.path) || folders.some((folder) => holdsAny(folder, [source.path]));
    const inside = isId ? [] : all.filter(isAsked);
    const isFound = dismissDoubt(db, followed, path) || folders.length + inside.length > 0;
    const sources = isFound ? inside : [findSource(db, name, path)];
    for (const folder of folders) forgetFolder(db, folder.storedAs);
    for (const source of sources) setFollowed(db, source, false);
    return { sources: sources.length, folders: folders.length };
  });
}
