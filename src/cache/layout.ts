// Where things are in the cache. Nothing here touches the disk except to resolve links.
import { basename, dirname, join } from 'node:path';
import type { Home } from '../platform/home.ts';
import { canonical, relativeInside, shortHash } from '../platform/paths.ts';

export const INDEX_FILE = 'index.db';
/** An empty file, whose time is when the entry last answered a question. */
export const USED_FILE = 'last-used';

export const entriesFolder = (home: Home): string => join(home.cache, 'indexes');

/** Entries are made here and appear in one rename, so that none is ever seen without its marker. */
export const stagingFolder = (home: Home): string => join(home.cache, 'staging');

/** Locks, sockets and logs. They are outside the entries, so that deleting one cannot release its lock. */
export const runFolder = (home: Home): string => join(home.cache, 'run');

/** The path, less its extension, of the locks and the log that belong to a database. */
export function runFile(home: Home, db: string): string {
  return join(runFolder(home), shortHash(db, 16));
}

/**
 * The database of a family of worktrees: a git common directory, or a plain folder. Each schema has its own,
 * so that two builds never fight over one file.
 */
export function defaultDb(home: Home, family: string, schema: number): string {
  const folder = basename(family) === '.git' ? dirname(family) : family;
  const label =
    basename(folder)
      .replace(/[^\w.-]+/g, '_')
      .replace(/^[.-]+/, '')
      .slice(0, 40) || 'root';
  return canonical(join(entriesFolder(home), `${label}-${shortHash(`${schema}\0${family}`, 12)}`, INDEX_FILE));
}

/** The cache entry that holds a canonical database path, if it is in one. */
export function entryOf(home: Home, db: string): string | undefined {
  const entry = dirname(db);
  return basename(db) === INDEX_FILE && dirname(entry) === entriesFolder(home) ? entry : undefined;
}

/** The database whose in-use lock protects this one: any file inside an entry keeps that entry in use. */
export function lockedAs(home: Home, db: string): string {
  const [entry, file] = relativeInside(entriesFolder(home), db)?.split('/') ?? [];
  return entry && file ? join(entriesFolder(home), entry, INDEX_FILE) : db;
}
