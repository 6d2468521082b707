// The `cache` commands, and the cleanup that runs by itself.
import { existsSync, readFileSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { entriesFolder, INDEX_FILE } from '../cache/layout.ts';
import { lockCleanup } from '../cache/locks.ts';
import { prune } from '../cache/prune.ts';
import { removeEntry } from '../cache/removal.ts';
import { reportFile } from '../cache/schedule.ts';
import { survey, surveyEntry, totalBytes } from '../cache/survey.ts';
import { collect } from '../code/store/collect.ts';
import { SCHEMA_VERSION } from '../code/store/version.ts';
import { errorMessage, isMissing, unlessMissing } from '../platform/errors.ts';
import { writeAtomically } from '../platform/files.ts';
import type { Home } from '../platform/home.ts';
import { canonical } from '../platform/paths.ts';
import { parseSize, SIZE_EXPECTED } from '../platform/sizes.ts';
import { DAY_MS } from '../protocol/dates.ts';
import type { Input, Result, Scoped } from '../protocol/operations.ts';
import { paginate } from '../protocol/paging.ts';
import { Problem } from '../protocol/problem.ts';
import type { CacheListResult, PruneResult } from '../protocol/results.ts';
import { describeFault, readConfig } from './config.ts';

const CLEANUP_WAIT_MS = 60_000;

export interface CacheContext {
  home: Home;
  /** For the receipt. */
  notes: string[];
}

type Handlers = { [Name in Scoped<'cache'>]: (context: CacheContext, input: Input<Name>) => Promise<Result<Name>> };

export const cacheHandlers: Handlers = { 'cache list': list, 'cache prune': pruneNow, 'cache remove': remove };

async function alone<T>(home: Home, work: () => T | Promise<T>): Promise<T> {
  let lock: ReturnType<typeof lockCleanup>;
  let why = `another cleanup has been running for ${CLEANUP_WAIT_MS / 1000} s`;
  try {
    lock = lockCleanup(home, CLEANUP_WAIT_MS);
  } catch (error) {
    why = errorMessage(error);
  }
  if (!lock) {
    throw new Problem('cache-unavailable', {
      cause: `${home.cache} cannot be changed: ${why}.`,
      remedy: 'Check that you may write there, and try again.',
    });
  }
  try {
    return await work();
  } finally {
    lock.release();
  }
}

async function list({ home, notes }: CacheContext, paging: Input<'cache list'>): Promise<CacheListResult> {
  const { values, faults } = readConfig(home.configFile);
  notes.push(...faults.map(describeFault));
  const entries = survey(home);
  const result: CacheListResult = {
    ...paginate(entries, paging),
    bytes: totalBytes(entries),
    maxBytes: values['cache.maxSize'],
  };
  try {
    result.lastCleanup = JSON.parse(readFileSync(reportFile(home), 'utf8'));
  } catch (error) {
    if (!isMissing(error)) notes.push(`the report of the last cleanup cannot be read: ${errorMessage(error)}`);
  }
  return result;
}

async function pruneNow(
  { home, notes }: CacheContext,
  { dryRun = false, maxSize }: Input<'cache prune'>,
): Promise<PruneResult> {
  const { values, faults } = readConfig(home.configFile);
  const maxBytes = maxSize === undefined ? values['cache.maxSize'] : parseSize(maxSize);
  if (maxBytes === undefined) {
    throw new Problem('bad-usage', { cause: `"${maxSize}" is not a size.`, remedy: `Give ${SIZE_EXPECTED}.` });
  }
  const blocking = faults.filter(({ stopsPruning }) => stopsPruning).map(({ message }) => message);
  if (blocking.length > 0)
    throw new Problem('bad-config', {
      cause: `${blocking.join('; ')}.`,
      remedy: 'Correct it. Nothing is pruned until then.',
    });
  notes.push(...faults.map(describeFault));
  const run = (): Promise<PruneResult> =>
    prune(home, { maxBytes, dryRun, keepMs: values['cache.keepDays'] * DAY_MS, schema: SCHEMA_VERSION, trim: collect });
  return existsSync(home.cache) && !dryRun ? alone(home, run) : run();
}

/** An entry may be given by its path, its name, or the database in it that a receipt names. */
function entryNamed(home: Home, typed: string): string {
  const folder = basename(typed) === INDEX_FILE ? dirname(typed) : typed;
  const byName = join(entriesFolder(home), folder);
  if (basename(folder) === folder && !/^\.\.?$/.test(folder)) return byName;
  // The entry itself is not resolved: if it is a link, the link is what goes.
  return join(canonical(dirname(resolve(folder))), basename(resolve(folder)));
}

async function remove({ home }: CacheContext, input: Input<'cache remove'>): Promise<Result<'cache remove'>> {
  const path = entryNamed(home, input.path);
  const missing = new Problem('no-such-entry', {
    cause: `The cache has no entry ${path}.`,
    remedy: 'Give a path that `candor cache list` shows.',
  });
  if (!existsSync(home.cache)) throw missing;
  let freedBytes = 0;
  const exists = (): boolean => {
    const entry = surveyEntry(home, path, { isLocked: true });
    freedBytes = entry?.bytes ?? 0;
    return entry !== undefined;
  };
  const outcome = await alone(home, () => removeEntry(home, path, exists));
  if (outcome === 'removed') return { path, freedBytes };
  if (outcome === 'changed') throw missing;
  throw new Problem('entry-in-use', {
    cause: `A process is using ${path}.`,
    remedy: 'Run `candor daemon stop --all`, end any program that has the index open, and try again.',
  });
}

/** Nobody is waiting for this one, so how it went is kept for `cache list` to show. */
export async function cleanUpInBackground(home: Home): Promise<void> {
  if (!readConfig(home.configFile).values['cache.autoPrune']) return;
  const report: NonNullable<CacheListResult['lastCleanup']> = { at: '', freedBytes: 0, overBytes: 0, failed: [] };
  try {
    const { freedBytes, overBytes, failed } = await pruneNow({ home, notes: [] }, {});
    Object.assign(report, { freedBytes, overBytes, failed });
  } catch (error) {
    report.failed.push({ path: home.cache, why: errorMessage(error) });
  }
  // The cache may have been deleted meanwhile.
  unlessMissing(() => writeAtomically(reportFile(home), JSON.stringify({ ...report, at: new Date().toISOString() })));
}
