// What the disk adds to a written path: where its links lead, and which folders lie below it.
import { type Dirent, lstatSync, readdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { remember } from '../../platform/collections.ts';
import { errorCode } from '../../platform/errors.ts';
import { enclosingRepository } from '../../platform/repository.ts';

export const REMEMBERED_PATHS = 50_000;
const MOST_FOLDERS = 20_000;

/** Most words with a slash are no path at all. One that the system cannot look up is judged by its spelling alone. */
function unlessRefused<T>(lookUp: () => T): T | undefined {
  try {
    return lookUp();
  } catch (error) {
    if (errorCode(error) === undefined) throw error;
    return undefined;
  }
}

interface Entry {
  real: string;
  isFolder: boolean;
}

/** It remembers what it has seen, so it serves one piece of work. */
export class RealPaths {
  private readonly entries = new Map<string, Entry | false>();

  /** An absolute path with its links resolved as far as it exists, and the last folder on it that does exist. */
  follow(path: string): { real: string; folder: string } {
    if (this.entries.size > REMEMBERED_PATHS) this.entries.clear();
    const names = path.split('/').filter(Boolean);
    let folder = '/';
    for (const [at, name] of names.entries()) {
      const next = folder === '/' ? `/${name}` : `${folder}/${name}`;
      const entry = remember(this.entries, next, () => unlessRefused(() => entryAt(next)) ?? false);
      if (!entry) return { real: [next, ...names.slice(at + 1)].join('/'), folder };
      if (!entry.isFolder) return { real: entry.real, folder: dirname(entry.real) };
      folder = entry.real;
    }
    return { real: folder, folder };
  }
}

function entryAt(path: string): Entry | undefined {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  if (!stats) return undefined;
  // Outside Linux a name may be written in another case than it has.
  if (!stats.isSymbolicLink() && process.platform === 'linux') return { real: path, isFolder: stats.isDirectory() };
  return { real: realpathSync.native(path), isFolder: statSync(path).isDirectory() };
}

export const entriesIn = (folder: string): Dirent[] =>
  unlessRefused(() => readdirSync(folder, { withFileTypes: true })) ?? [];

/** The folders and those below them, nearest first, as far as an agent is likely to be started in one. */
export function foldersBelow(tops: string[]): string[] {
  const folders = [...tops];
  for (const folder of folders) {
    if (folders.length >= MOST_FOLDERS) break;
    for (const entry of entriesIn(folder))
      if (entry.isDirectory() && entry.name !== '.git' && entry.name !== 'node_modules')
        folders.push(join(folder, entry.name));
  }
  return folders;
}

export const worktreeAround = (folder: string): string | undefined =>
  unlessRefused(() => enclosingRepository(folder)?.top);

/** The linked worktrees that a git folder lists. */
export function worktreesOf(commonDir: string): string[] {
  return entriesIn(join(commonDir, 'worktrees')).flatMap(({ name }) => {
    const own = join(commonDir, 'worktrees', name);
    const pointer = unlessRefused(() => readFileSync(join(own, 'gitdir'), 'utf8'));
    return pointer ? dirname(resolve(own, pointer.trim())) : [];
  });
}
