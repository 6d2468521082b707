// The only code that deletes from the cache. An entry goes only while nobody uses it, only from inside the
// cache, and never through a link.
import { randomUUID } from 'node:crypto';
import { lstatSync, renameSync, rmSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { unlessMissing } from '../platform/errors.ts';
import { ensurePrivateFolder } from '../platform/files.ts';
import type { Home } from '../platform/home.ts';
import { canonical, relativeInside } from '../platform/paths.ts';
import { Problem } from '../protocol/problem.ts';
import { entriesFolder, INDEX_FILE, stagingFolder } from './layout.ts';
import { forgetLocks, lockUnused } from './locks.ts';
import { namesIn } from './survey.ts';

/** A new entry is staged for a moment. One that stays this long was left by a process that died. */
const ABANDONED_MS = 10 * 60_000;

/** Refuses anything but a direct child of `folder`, reached through no link, that holds nothing precious. */
function checkBoundary(home: Home, folder: string, path: string): void {
  const isChild = dirname(path) === folder && canonical(folder) === folder;
  const holdsPrecious = [home.state, home.configFile, homedir()].some(
    (each) => relativeInside(path, canonical(each)) !== undefined,
  );
  if (isChild && !holdsPrecious && relativeInside(home.state, path) === undefined) return;
  throw new Problem('outside-cache', {
    cause: isChild
      ? `${path} is in or holds files that are not disposable.`
      : `${path} is not an entry of the cache in ${folder}.`,
    remedy: isChild ? 'Keep the state folder apart from the cache.' : 'Give a path that `candor cache list` shows.',
  });
}

/**
 * Removes an entry if `isStillDue` holds once nobody else can reach it. It leaves its place in one rename, so a
 * process that is killed here leaves nothing half-deleted to be served.
 */
export function removeEntry(home: Home, path: string, isStillDue: () => boolean): 'removed' | 'in use' | 'changed' {
  // guard: cache-boundary
  checkBoundary(home, entriesFolder(home), path);
  const db = join(path, INDEX_FILE);
  const lock = lockUnused(home, db);
  if (!lock) return 'in use';
  const discarded = join(stagingFolder(home), `${basename(path).slice(0, 100)}~removed-${randomUUID()}`);
  try {
    if (!isStillDue()) return 'changed';
    ensurePrivateFolder(stagingFolder(home));
    renameSync(path, discarded);
    forgetLocks(home, db);
  } finally {
    lock.release();
  }
  removeLeftover(home, discarded);
  return 'removed';
}

/** What killed processes left in the staging folder. The caller holds the cleanup lock. */
export function leftovers(home: Home): string[] {
  const folder = stagingFolder(home);
  const isAbandoned = (path: string): boolean =>
    Date.now() - (unlessMissing(() => lstatSync(path).mtimeMs) ?? Date.now()) > ABANDONED_MS;
  return namesIn(folder)
    .map((name) => join(folder, name))
    .filter((path) => /~removed-[\w-]+$/.test(path) || (/~new-\w+$/.test(path) && isAbandoned(path)));
}

export function removeLeftover(home: Home, path: string): void {
  checkBoundary(home, stagingFolder(home), path);
  rmSync(path, { recursive: true, force: true });
}
