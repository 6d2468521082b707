// What the user has named for recording, and so agreed to have read from then on.
import { type Stats, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { errorCode, errorMessage } from '../../platform/errors.ts';
import { canonical, relativeInside } from '../../platform/paths.ts';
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
      if (stats.isDirectory()) folders.push({ path, agent: null, format: format ?? null });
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
  return {
    folders: agents.map(({ path, format: agent }) => ({ path: canonical(path), agent, format: null })),
    refused,
  };
}

/** Remembers the folders. With no files named, the scope widens to all that is followed. */
export function follow({ db }: Ledger, { folders, files }: Scope): Scope {
  const known = new Set(followedFolders(db).map((folder) => JSON.stringify(folder)));
  const fresh = folders.filter((folder) => !known.has(JSON.stringify(folder)));
  if (fresh.length > 0) {
    write(db, () => {
      for (const folder of fresh) followFolder(db, folder);
      for (const source of allSources(db)) {
        const isInside = fresh.some(({ path }) => relativeInside(path, source.path) !== undefined);
        if (isInside && !source.is_followed)
          saveSource(db, { ...source, is_followed: 1, revision: source.revision + 1 });
      }
    });
  }
  return { folders: files ? folders : followedFolders(db), files };
}

export function followedSourcesIn({ db }: Ledger, folder: string): SourceRow[] {
  return allSources(db).filter(({ path, is_followed }) => is_followed && relativeInside(folder, path) !== undefined);
}

/** Undoes `follow` for these folders. A source stays followed if it is spared, or another followed folder holds it. */
export function unfollow(ledger: Ledger, folders: { path: string; spared: string[] }[]): void {
  const { db } = ledger;
  write(db, () => {
    for (const { path } of folders) forgetFolder(db, path);
    const others = followedFolders(db);
    for (const { path, spared } of folders) {
      for (const source of followedSourcesIn(ledger, path)) {
        const isHeld = others.some((other) => relativeInside(other.path, source.path) !== undefined);
        // guard: remove-spares-sources
        if (!isHeld && !spared.includes(source.id))
          saveSource(db, { ...source, is_followed: 0, revision: source.revision + 1 });
      }
    }
  });
}

/** `path` is `name` as a canonical path, in case it is one. */
export function forget({ db }: Ledger, name: string, path: string): ForgetResult {
  return write(db, () => {
    const isInside = (inner: { path: string }): boolean => relativeInside(path, inner.path) !== undefined;
    const all = allSources(db);
    const isId = all.some(({ id }) => id === name);
    const folders = isId ? [] : followedFolders(db).filter(isInside);
    const inside = isId ? [] : all.filter(isInside);
    const sources = folders.length + inside.length > 0 ? inside : [findSource(db, name, path)];
    for (const folder of folders) forgetFolder(db, folder.path);
    for (const source of sources) saveSource(db, { ...source, is_followed: 0, revision: source.revision + 1 });
    return { sources: sources.length, folders: folders.length };
  });
}
