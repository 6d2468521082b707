// A daemon's watch over its worktrees. It only notices that one is missing: the cleanup proves that it is gone.
import { access } from 'node:fs/promises';
import { startCleanup } from '../cache/schedule.ts';
import { errorMessage, isMissing } from '../platform/errors.ts';
import type { Home } from '../platform/home.ts';

/** Worktrees are often removed in a row, and one cleanup will do for them all. */
const CLEANUP_SPACING_MS = 5000;

export class RootWatch {
  private readonly roots = new Set<string>();
  private isLooking = false;
  private owesCleanup = false;
  private nextCleanupAt = 0;

  constructor(
    private readonly home: Home,
    private readonly onMissing: (root: string) => void,
  ) {}

  /** Whether the last root has gone. The daemon should then let go of the entry, so that it can be removed. */
  get isDeserted(): boolean {
    return this.owesCleanup && this.roots.size === 0;
  }

  add(root: string): void {
    this.roots.add(root);
  }

  /** Off the main thread, because a root on a dead network mount can take for ever to answer. */
  async look(): Promise<void> {
    if (this.isLooking) return;
    this.isLooking = true;
    for (const root of [...this.roots]) {
      if (!(await access(root).then(() => false, isMissing))) continue;
      this.roots.delete(root);
      this.onMissing(root);
      this.owesCleanup = true;
    }
    this.isLooking = false;
    if (!this.isDeserted && performance.now() > this.nextCleanupAt) await this.settle();
  }

  /** Starts the cleanup that is owed, if any. */
  async settle(): Promise<void> {
    if (!this.owesCleanup) return;
    this.owesCleanup = false;
    this.nextCleanupAt = performance.now() + CLEANUP_SPACING_MS;
    await startCleanup(this.home).catch((error) =>
      console.error(`A cleanup could not be started: ${errorMessage(error)}`),
    );
  }
}
