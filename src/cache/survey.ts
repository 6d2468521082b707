// What the cache holds. Looking changes nothing and follows no link.
import { lstatSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { errorCode, errorMessage, unlessMissing } from '../platform/errors.ts';
import type { Home } from '../platform/home.ts';
import { Problem } from '../protocol/problem.ts';
import type { CacheEntry } from '../protocol/results.ts';
import { entriesFolder, INDEX_FILE, USED_FILE } from './layout.ts';
import { isInUse } from './locks.ts';
import { readMarker } from './marker.ts';
import { stateOf } from './root-state.ts';

/** The names in one of the cache's own folders. A link in its place could lead anywhere, and is refused. */
export function namesIn(folder: string): string[] {
  const stats = unlessMissing(() => lstatSync(folder));
  if (!stats || stats.isDirectory()) return stats ? readdirSync(folder).sort() : [];
  throw new Problem('outside-cache', {
    cause: `${folder} is not a plain folder, so what it leads to is not Candor's to manage.`,
    remedy: 'To keep the cache elsewhere, set CANDOR_HOME or link the whole cache folder.',
  });
}

export function bytesUnder(path: string): number {
  const stats = unlessMissing(() => lstatSync(path));
  // SQLite's shared memory is there only while someone, such as a cleanup, has the database open.
  if (!stats?.isDirectory()) return path.endsWith('-shm') ? 0 : (stats?.size ?? 0);
  return (unlessMissing(() => readdirSync(path)) ?? []).reduce((sum, name) => sum + bytesUnder(join(path, name)), 0);
}

/** `undefined` if the entry has gone. One that cannot be looked into is unattributed, and so is kept. */
export function surveyEntry(home: Home, path: string, { isLocked = false } = {}): CacheEntry | undefined {
  const stats = unlessMissing(() => lstatSync(path));
  if (!stats) return undefined;
  const entry: CacheEntry = { path, bytes: 0, inUse: false, lastUsed: stats.mtime.toISOString(), roots: [] };
  const unattributed = (why: string): CacheEntry => ({ ...entry, unattributed: true, why });
  try {
    entry.bytes = bytesUnder(path);
    if (!stats.isDirectory())
      return unattributed(stats.isSymbolicLink() ? 'it is a link, which is not followed' : 'it is not a folder');
    entry.lastUsed = (unlessMissing(() => lstatSync(join(path, USED_FILE))) ?? stats).mtime.toISOString();
    entry.inUse = !isLocked && isInUse(home, join(path, INDEX_FILE));
  } catch (error) {
    return unattributed(`it could not be checked (${errorCode(error) ?? errorMessage(error)})`);
  }
  const read = readMarker(path);
  return 'why' in read
    ? unattributed(read.why)
    : { ...entry, schema: read.marker.schema, roots: read.marker.roots.map(stateOf) };
}

export function survey(home: Home): CacheEntry[] {
  const folder = entriesFolder(home);
  return namesIn(folder).flatMap((name) => surveyEntry(home, join(folder, name)) ?? []);
}

export function totalBytes(entries: { bytes: number }[]): number {
  return entries.reduce((sum, { bytes }) => sum + bytes, 0);
}
