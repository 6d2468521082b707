// The only places that the benchmark writes: scratch folders that end with the process, and a cache.
import { existsSync, mkdirSync, mkdtempSync, readdirSync, realpathSync, renameSync, rmSync } from 'node:fs';
import { tmpdir, userInfo } from 'node:os';
import { join, resolve } from 'node:path';
import { ensurePrivateFolder } from '../src/platform/files.ts';
import { progress } from './report.ts';

export const CACHE_VARIABLE = 'CANDOR_BENCH_CACHE';

let scratchRoot: string | undefined;

function temporaryFolder(prefix: string): string {
  const folder = realpathSync(mkdtempSync(prefix));
  process.once('exit', () => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  return folder;
}

/** A new, empty folder. */
export function scratchFolder(label: string): string {
  scratchRoot ??= temporaryFolder(join(tmpdir(), 'candor-bench-'));
  return mkdtempSync(join(scratchRoot, `${label}-`));
}

/** A new, empty folder whose files are never read from a disk, unless the system swaps. */
export const memoryFolder = (): string => temporaryFolder('/dev/shm/candor-bench-');

function cacheRoot(): string {
  const chosen = process.env[CACHE_VARIABLE];
  if (chosen) {
    mkdirSync(chosen, { recursive: true });
    return resolve(chosen);
  }
  // Programs are run from here, and any user could have made a folder of this name.
  const usual = join(tmpdir(), `candor-bench-cache-${userInfo().uid}`);
  ensurePrivateFolder(usual);
  return usual;
}

/** A folder of the cache. It appears only once `fill` has succeeded, so an interrupted run leaves no half of one. */
export async function cachedFolder(key: string, fill: (folder: string) => Promise<void>): Promise<string> {
  const folder = join(cacheRoot(), key.replaceAll('/', '+'));
  if (!existsSync(folder)) {
    progress(`Getting ${key} into ${folder}`);
    const staged = temporaryFolder(`${folder}.partial-`);
    await fill(staged);
    renameSync(staged, folder);
  }
  return folder;
}

export function onlyFileIn(folder: string): string {
  const [name, ...others] = readdirSync(folder);
  if (!name || others.length > 0) throw new Error(`Expected exactly one file in ${folder}.`);
  return join(folder, name);
}
