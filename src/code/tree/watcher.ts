// Tells a sweep which folders it may pass over, because the kernel has reported nothing in them. It only ever saves
// work: whatever it cannot vouch for is looked at as if there were no watcher.
import { type FSWatcher, lstatSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { isUnder } from '../folders.ts';
import { overflowCount, Unwatchable, unwatch, watchFolder } from './inotify.ts';

/** A write through a memory map, or through a hard link that was made outside the tree since, raises no event. */
export const TRUSTED_MS = 30_000;

interface Watch {
  watcher: FSWatcher;
  /** A folder that was deleted and made again can have its old inode. */
  identity: string;
}

export class Watcher {
  private readonly watches = new Map<string, Watch>();
  /** Since the present sweep began: folders with an event, and folders that may no longer be the ones watched. */
  private noisy = new Set<string>();
  private moved = new Set<string>();
  /** What the present sweep may pass over. */
  private quiet = new Set<string>();
  private overflows = overflowCount();
  private sweptAt = Number.NEGATIVE_INFINITY;
  private isEnabled = false;
  private hasGivenUp = false;

  constructor(private readonly root: string) {}

  /** How long ago a sweep last looked at everything, if the watcher is in use. */
  get ageMs(): number | undefined {
    return this.watches.size > 0 ? performance.now() - this.sweptAt : undefined;
  }

  /** Makes the next sweep look at everything. */
  distrust(): void {
    this.sweptAt = Number.NEGATIVE_INFINITY;
  }

  /** Starts a sweep, once every write that has finished has been heard of. Says how much of the tree is quiet. */
  async begin(isWanted: boolean): Promise<'all' | 'some' | 'none'> {
    this.isEnabled = isWanted && process.platform === 'linux' && !this.hasGivenUp;
    if (!this.isEnabled) this.close();
    if (this.watches.size > 0) {
      // One turn is not enough: a write made during the poll phase is read only in the next one.
      // guard: watcher-second-turn
      await setImmediate();
      await setImmediate();
    }
    const { noisy, moved } = this;
    [this.noisy, this.moved] = [new Set(), new Set()];
    const isTrusted =
      this.overflows === overflowCount() && performance.now() - this.sweptAt < TRUSTED_MS && this.hasSameRoot();
    this.overflows = overflowCount();
    if (!isTrusted) {
      this.sweptAt = performance.now();
      this.quiet = new Set();
      return 'none';
    }
    if (noisy.size === 0 && this.quiet.size === this.watches.size) return 'all';
    const gone = [...moved];
    this.quiet = new Set(
      [...this.watches.keys()].filter((path) => !noisy.has(path) && !gone.some((top) => isUnder(top, path))),
    );
    return noisy.size === 0 ? 'all' : 'some';
  }

  isQuiet(folder: string): boolean {
    return this.quiet.has(folder);
  }

  /** Before a folder that is not quiet is read, so that no write can fall between the two. */
  watch(folder: string): void {
    if (!this.isEnabled) return;
    const path = join(this.root, folder);
    const old = this.watches.get(folder);
    this.watches.delete(folder);
    try {
      const identity = identityOf(path);
      this.watches.set(folder, { identity, watcher: watchFolder(path, (name) => this.hear(folder, name)) });
    } catch (error) {
      if (!(error instanceof Unwatchable)) throw error;
      this.hasGivenUp = true;
      this.close();
    } finally {
      if (old) unwatch(old.watcher, { isReplaced: old.identity === this.watches.get(folder)?.identity });
    }
  }

  /** Ends the watches of folders that have left the tree. */
  keepOnly(folders: ReadonlyMap<string, unknown>): void {
    for (const [folder, { watcher }] of this.watches) {
      if (folders.has(folder)) continue;
      unwatch(watcher);
      this.watches.delete(folder);
      this.quiet.delete(folder);
    }
  }

  close(): void {
    this.isEnabled = false;
    this.keepOnly(new Map());
    this.distrust();
  }

  private hear(folder: string, name: string | null): void {
    this.noisy.add(folder);
    // A watch follows its folder through a rename, and so do those below it.
    const subject = name === null ? folder : join(folder, name);
    // guard: watcher-renames
    if (this.watches.has(subject)) this.moved.add(subject);
  }

  /** No event tells of a rename above the root. */
  private hasSameRoot(): boolean {
    const watched = this.watches.get('');
    return watched !== undefined && watched.identity === identityOf(this.root);
  }
}

function identityOf(path: string): string {
  const { dev, ino, birthtimeMs } = lstatSync(path);
  return `${dev} ${ino} ${birthtimeMs}`;
}
