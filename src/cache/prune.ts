// Carries out a cleanup. Trouble with one entry is reported, and the rest go on.
import { join } from 'node:path';
import { errorMessage } from '../platform/errors.ts';
import type { Home } from '../platform/home.ts';
import type { CacheEntry, PruneResult } from '../protocol/results.ts';
import { INDEX_FILE, runFolder } from './layout.ts';
import { lockInUse, removeOldLocks, withMarkerLocked } from './locks.ts';
import { readMarker, writeMarker } from './marker.ts';
import { decide, evictionOrder, evictionReason } from './plan.ts';
import { leftovers, removeEntry, removeLeftover } from './removal.ts';
import { stateOf } from './root-state.ts';
import { bytesUnder, survey, surveyEntry, totalBytes } from './survey.ts';

/** What to take out of one index database. The cache does not know how. */
export interface Trim {
  db: string;
  dropsRoot(root: string): boolean;
  /** Content that no root has had since then goes too. */
  usedSinceMs: number;
  dryRun: boolean;
}

export interface PruneOptions {
  maxBytes: number;
  /** How long content is kept after the last root stopped having it. */
  keepMs: number;
  dryRun: boolean;
  /** The schema that `trim` understands. */
  schema: number;
  /** Resolves to the share of the database that went, or would go. */
  trim(trim: Trim): Promise<number | 'damaged'>;
}

/** The caller holds the cleanup lock. */
export async function prune(home: Home, options: PruneOptions): Promise<PruneResult> {
  return new Cleanup(home, options).run();
}

class Cleanup {
  private readonly removed: PruneResult['removed'] = [];
  private readonly failed: PruneResult['failed'] = [];
  private readonly entries = new Map<string, CacheEntry>();

  constructor(
    private readonly home: Home,
    private readonly options: PruneOptions,
  ) {}

  async run(): Promise<PruneResult> {
    const { home, entries } = this;
    const { maxBytes, keepMs, schema, dryRun } = this.options;
    for (const entry of survey(home)) entries.set(entry.path, entry);
    for (const path of leftovers(home)) await this.attempt(path, () => this.reclaim(path));

    if (!dryRun) await this.attempt(runFolder(home), () => removeOldLocks(home));

    for (const entry of [...entries.values()]) {
      const { remove, why } = decide(entry, schema);
      const isStillDue = (now: CacheEntry): boolean => decide({ ...now, inUse: false }, schema).remove;
      await this.attempt(entry.path, () =>
        remove ? this.remove(entry, why, isStillDue) : this.trim(entry, Date.now() - keepMs),
      );
    }

    const size = (): number => totalBytes([...entries.values()]);
    for (const entry of evictionOrder([...entries.values()])) {
      if (size() <= maxBytes) break;
      const isStillDue = (now: CacheEntry): boolean => now.lastUsed === entry.lastUsed && !now.unattributed;
      await this.attempt(entry.path, () => this.remove(entry, evictionReason(entry, maxBytes), isStillDue));
    }
    // What is left cannot be evicted, but can do without the content of other branches.
    for (const entry of [...entries.values()]) {
      if (size() > maxBytes) await this.attempt(entry.path, () => this.trim(entry, Date.now()));
    }

    const kept = [...entries.values()]
      .filter(({ path }) => !this.failed.some((failure) => failure.path === path))
      .map((entry) => {
        const { remove, why } = decide(entry, schema);
        return { path: entry.path, bytes: entry.bytes, why: remove ? 'it changed during the cleanup' : why };
      });
    const { removed, failed } = this;
    return {
      removed,
      kept,
      failed,
      freedBytes: totalBytes(removed),
      bytes: size(),
      maxBytes,
      overBytes: Math.max(0, size() - maxBytes),
      dryRun,
    };
  }

  private async attempt(path: string, step: () => void | Promise<void>): Promise<void> {
    try {
      await step();
    } catch (error) {
      if (!this.failed.some((failure) => failure.path === path)) this.failed.push({ path, why: errorMessage(error) });
    }
  }

  private reclaim(path: string): void {
    const bytes = bytesUnder(path);
    if (!this.options.dryRun) removeLeftover(this.home, path);
    this.removed.push({ path, bytes, why: 'left by an interrupted process' });
  }

  /** The survey is old by now, so the entry is looked at again once it is locked. */
  private remove({ path, bytes }: CacheEntry, why: string, isStillDue: (now: CacheEntry) => boolean): void {
    const confirm = (): boolean => {
      const now = surveyEntry(this.home, path, { isLocked: true });
      return now !== undefined && isStillDue(now);
    };
    if (!this.options.dryRun && removeEntry(this.home, path, confirm) !== 'removed') {
      this.lookAgain(path);
      return;
    }
    this.removed.push({ path, bytes, why });
    this.entries.delete(path);
  }

  /** Takes gone roots and old content out of an entry that stays. Its users are not disturbed. */
  private async trim({ path }: CacheEntry, usedSinceMs: number): Promise<void> {
    // A root may have joined since the survey. In a dry run, `entry` has the size that earlier steps would leave.
    const entry = this.entries.get(path);
    const now = surveyEntry(this.home, path);
    if (!entry || !now) return;
    const { roots, inUse } = now;
    const { dryRun, schema, trim } = this.options;
    if (now.unattributed || now.schema !== schema) return;
    const db = join(path, INDEX_FILE);
    const gone = roots.filter(({ state }) => state === 'gone');
    // A manifest with no root in the marker is of a build that failed, unless one is still under way.
    const dropsRoot = (root: string): boolean => {
      const marked = roots.find((each) => each.path === root);
      return marked ? marked.state === 'gone' : !inUse;
    };
    const lock = lockInUse(this.home, db);
    let share: number | 'damaged';
    try {
      share = await trim({ db, dropsRoot, usedSinceMs, dryRun });
      // After its data, so that a cleanup which is killed between the two still knows whose the rest is.
      if (gone.length > 0 && !dryRun && share !== 'damaged') this.unmarkGone(path, db);
    } finally {
      lock.release();
    }
    if (share === 'damaged') {
      // Whoever is using it builds it again.
      if (!inUse) this.remove(now, 'its index is damaged', ({ lastUsed }) => lastUsed === now.lastUsed);
      return;
    }
    if (share === 0 && gone.length === 0) return;

    if (dryRun) this.entries.set(path, { ...now, bytes: Math.round(now.bytes * (1 - share)) });
    else this.lookAgain(path);
    const bytes = Math.max(0, (dryRun ? entry : now).bytes - (this.entries.get(path)?.bytes ?? 0));
    const lost = gone
      .map((root) => root.path)
      .filter((root) => !this.removed.some((each) => each.path === path && each.roots?.includes(root)));
    const why = lost.length > 0 ? `the data of what is gone: ${lost.join(', ')}` : 'content that no root has any more';
    if (bytes > 0 || lost.length > 0) this.removed.push({ path, bytes, why, partial: true, roots: lost });
  }

  private unmarkGone(entry: string, db: string): void {
    withMarkerLocked(this.home, db, () => {
      const read = readMarker(entry);
      if ('why' in read) throw new Error(read.why);
      writeMarker(entry, { ...read.marker, roots: read.marker.roots.filter((root) => stateOf(root).state !== 'gone') });
    });
  }

  private lookAgain(path: string): void {
    const now = surveyEntry(this.home, path);
    if (now) this.entries.set(path, now);
    else this.entries.delete(path);
  }
}
