// The cache's locks. A process that needs several takes them in the order of this file.
import { existsSync, lstatSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { unlessMissing } from '../platform/errors.ts';
import { ensurePrivateFolder } from '../platform/files.ts';
import type { Home } from '../platform/home.ts';
import { type Lock, tryLock } from '../platform/lock.ts';
import { DAY_MS } from '../protocol/dates.ts';
import { runFile, runFolder } from './layout.ts';

/** Holders of an entry's exclusive locks do only a rename or one small write. */
const BRIEF_MS = 3000;
/** Long enough to outlast another process that is only checking. */
const PROBE_MS = 25;

function required(path: string, mode: 'shared' | 'exclusive'): Lock {
  const lock = tryLock(path, mode, BRIEF_MS);
  if (!lock) throw new Error(`another process holds ${path}`);
  return lock;
}

/** One cleanup at a time. */
export function lockCleanup(home: Home, waitMs: number): Lock | undefined {
  ensurePrivateFolder(runFolder(home));
  return tryLock(join(runFolder(home), 'prune.lock'), 'exclusive', waitMs);
}

/** Held by every process that has the database open. */
export function lockInUse(home: Home, db: string): Lock {
  return required(`${runFile(home, db)}.use`, 'shared');
}

/** Succeeds only if nobody is using the database, and keeps it so. */
export function lockUnused(home: Home, db: string): Lock | undefined {
  // guard: in-use-check
  return tryLock(`${runFile(home, db)}.use`, 'exclusive', PROBE_MS);
}

export function isInUse(home: Home, db: string): boolean {
  if (!existsSync(`${runFile(home, db)}.use`)) return false;
  const lock = lockUnused(home, db);
  lock?.release();
  return lock === undefined;
}

export function withMarkerLocked<T>(home: Home, db: string, work: () => T): T {
  const lock = required(`${runFile(home, db)}.marker`, 'exclusive');
  try {
    return work();
  } finally {
    lock.release();
  }
}

/** Deletes the lock files of a removed entry. The caller holds `lockUnused`; anyone waiting takes a new lock. */
export function forgetLocks(home: Home, db: string): void {
  for (const name of ['marker', 'use']) rmSync(`${runFile(home, db)}.${name}`, { force: true });
}

/** Deletes locks that nobody holds, as killed daemons and `--db` files leave, with a dead daemon's socket and log. */
export function removeOldLocks(home: Home): void {
  const folder = runFolder(home);
  for (const name of unlessMissing(() => readdirSync(folder)) ?? []) {
    const [, stem, kind] = /^([0-9a-f]{16})\.(use|marker|daemon)$/.exec(name) ?? [];
    const stats = stem ? lstatSync(join(folder, name), { throwIfNoEntry: false }) : undefined;
    const lock =
      stats?.isFile() && Date.now() - stats.mtimeMs > DAY_MS ? tryLock(join(folder, name), 'exclusive') : undefined;
    try {
      const files = kind === 'daemon' ? [`${stem}.sock`, `${stem}.log`, name] : [name];
      for (const file of lock ? files : []) rmSync(join(folder, file), { force: true });
    } finally {
      lock?.release();
    }
  }
}
