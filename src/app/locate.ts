// Decides which root and which database a call is about.
import { accessSync, constants, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, resolve } from 'node:path';
import { defaultDb } from '../cache/layout.ts';
import { SCHEMA_VERSION } from '../code/store/version.ts';
import { errorCode, errorMessage } from '../platform/errors.ts';
import type { Home } from '../platform/home.ts';
import { canonical, relativeInside } from '../platform/paths.ts';
import { enclosingRepository } from '../platform/repository.ts';
import { Problem } from '../protocol/problem.ts';

/** Where a caller says that it is. Relative paths are from `cwd`. */
export interface Whereabouts {
  root?: string;
  db?: string;
  /** The process's own by default. */
  cwd?: string;
}

/** All paths are canonical. */
export interface Location {
  root: string;
  db: string;
  /** The caller's folder, relative to the root; empty if it is not inside. */
  folder: string;
}

function existingFolder(name: string, find: () => string): string {
  try {
    const path = canonical(find());
    if (!statSync(path).isDirectory()) throw new Error('it is not a folder');
    accessSync(path, constants.R_OK | constants.X_OK);
    return path;
  } catch (error) {
    throw new Problem('no-such-root', {
      cause: `${name} cannot be the root: ${errorCode(error) === 'ENOENT' ? 'it does not exist' : errorMessage(error)}.`,
      remedy: 'Name an existing folder as the root.',
    });
  }
}

/** The folder that all worktrees of a root's repository have in common, or the root itself if there is none. */
export function familyOf(root: string): string {
  return enclosingRepository(root)?.commonDir ?? root;
}

export function findRoot({ root: named, cwd }: Whereabouts): Omit<Location, 'db'> {
  if (named !== undefined) {
    const root = existingFolder(named, () => (cwd ? resolve(cwd, named) : resolve(named)));
    return { root, folder: cwd ? (relativeInside(root, canonical(cwd)) ?? '') : '' };
  }
  const here = existingFolder(cwd ?? 'The current folder', () => cwd ?? process.cwd());
  const isTooWide = (folder: string): boolean => folder === dirname(folder) || folder === canonical(homedir());
  const root = enclosingRepository(here)?.top ?? here;
  if (isTooWide(root)) {
    throw new Problem('root-refused', {
      cause: `The root would be ${root}, which holds far more than a project.`,
      remedy: `Run Candor inside a project, or name the root: --root ${here}`,
    });
  }
  return { root, folder: relativeInside(root, here) ?? '' };
}

export function locate(home: Home, whereabouts: Whereabouts): Location {
  const { root, folder } = findRoot(whereabouts);
  if (whereabouts.db === undefined) return { root, folder, db: defaultDb(home, familyOf(root), SCHEMA_VERSION) };
  const db = canonical(resolve(whereabouts.cwd ?? '', whereabouts.db));
  if (relativeInside(home.state, db) === undefined) return { root, folder, db };
  throw new Problem('not-an-index', {
    cause: `${db} is in the folder of irreplaceable state, where no index is kept.`,
    remedy: 'Give --db a path elsewhere.',
  });
}
