// Keeps an index available whatever happens to its file. The index is a cache: a damaged one is built again,
// and where none can be written, facts are kept in memory. Either way the next receipt says so.
import { existsSync } from 'node:fs';
import { errorCode, errorMessage } from '../../platform/errors.ts';
import { sqliteFailure } from '../../platform/sqlite.ts';
import { Problem } from '../../protocol/problem.ts';
import { FactsDamaged } from './facts-store.ts';
import { deleteIndex, IndexFile, mayHoldIndex, OtherSchema } from './index-file.ts';

/** Where an index lives. */
export interface IndexPlace {
  path: string;
  /** Whether the path is Candor's own, so that anything found there may be replaced. */
  isManaged: boolean;
  /** Makes the place ready and marks it as in use. Throws if it cannot be written. */
  claim(): void;
  /** Whether the claim still stands. */
  isClaimed(): boolean;
}

const RETRY_DISK_MS = 30_000;

export class Storage {
  private file: IndexFile | undefined;
  private inMemory: { why: string; sinceMs: number } | undefined;
  private events: string[] = [];
  private isNew = false;

  constructor(private readonly place: IndexPlace) {}

  get isOnDisk(): boolean {
    return this.file?.path !== undefined;
  }

  /** The index, after checking that its file is still the one that was opened. */
  current(): IndexFile {
    for (let attempt = 1; ; attempt++) {
      try {
        this.check();
        this.file ??= this.open();
        return this.file;
      } catch (error) {
        if (attempt > 3 || !this.recover(error, this.file, true)) throw error;
      }
    }
  }

  /** Verifies a file that another process has written, so that the next question need not. */
  tend(): void {
    if (this.file?.condition() === 'written') this.current();
  }

  /** Empties the journal first, so that a closed index takes only the room of its file. */
  finish(): void {
    try {
      if (this.file?.path && this.file.condition() === 'intact') this.file.compact();
    } catch (error) {
      // The journal is then left for the next process, which is as good.
      if (!sqliteFailure(error)) throw error;
    }
    this.close();
  }

  /** What the next receipt must say. Each event is told once; a state, for as long as it lasts. */
  takeNotes(): string[] {
    const notes = [...new Set(this.events)];
    this.events = [];
    return this.inMemory ? [...notes, `facts are kept in memory: ${this.inMemory.why}`] : notes;
  }

  /** Whether there was no index at the place, told once. Nobody can tell a first use from a deleted cache. */
  takeIsNew(): boolean {
    const { isNew } = this;
    this.isNew = false;
    return isNew;
  }

  /** Deals with an error met while using `file`. Says whether it is worth trying again. */
  recover(error: unknown, file: IndexFile | undefined, isOpening = false): boolean {
    // Whatever went wrong with a file that has been given up since does not matter.
    if (file !== this.file) return true;
    const failure = sqliteFailure(error);
    if (error instanceof OtherSchema) {
      this.rebuild(error.message);
    } else if (failure === 'damaged' || failure === 'other' || error instanceof FactsDamaged) {
      this.rebuild(`it was damaged (${errorMessage(error)})`);
    } else if (failure || (isOpening && !(error instanceof Problem))) {
      this.keepInMemory(error);
    } else {
      return false;
    }
    return true;
  }

  private close(): void {
    this.file?.close();
    this.file = undefined;
  }

  private check(): void {
    const { file, inMemory } = this;
    if (inMemory && performance.now() - inMemory.sinceMs > RETRY_DISK_MS) this.retryDisk(inMemory);
    if (!file?.path) return;
    const condition = file.condition();
    if (condition === 'deleted' || condition === 'replaced') this.rebuild(`its file was ${condition}`);
    else if (condition === 'written' && !file.verify()) this.rebuild('it was damaged');
    else if (condition === 'rebuilt' || !this.place.isClaimed()) this.close();
    if (condition === 'rebuilt') this.events.push('the index was rebuilt: its file was replaced');
  }

  private open(): IndexFile {
    if (this.inMemory) return new IndexFile();
    this.refuseForeignFile();
    this.place.claim();
    const isNew = !existsSync(this.place.path);
    const file = new IndexFile(this.place.path);
    this.isNew = isNew;
    return file;
  }

  private retryDisk(state: { sinceMs: number; why: string }): void {
    state.sinceMs = performance.now();
    try {
      this.refuseForeignFile();
      this.place.claim();
      const file = new IndexFile(this.place.path);
      this.close();
      this.file = file;
      this.inMemory = undefined;
    } catch (error) {
      state.why = this.whyUnwritable(error);
    }
  }

  private rebuild(why: string): void {
    try {
      if (!this.inMemory) {
        this.refuseForeignFile();
        // Before closing, or SQLite would copy the old journal into whatever is at the path now.
        deleteIndex(this.place.path);
      }
      this.events.push(`the index was rebuilt: ${why}`);
    } catch (error) {
      if (error instanceof Problem) throw error;
      this.keepInMemory(error);
    }
    this.close();
  }

  private keepInMemory(error: unknown): void {
    this.close();
    this.inMemory = { why: this.whyUnwritable(error), sinceMs: performance.now() };
  }

  private whyUnwritable(error: unknown): string {
    const detail = sqliteFailure(error) ? errorMessage(error) : (errorCode(error) ?? errorMessage(error));
    return `${this.place.path} cannot be written (${detail})`;
  }

  private refuseForeignFile(): void {
    const { path, isManaged } = this.place;
    // guard: foreign-database
    if (isManaged || mayHoldIndex(path)) return;
    throw new Problem('not-an-index', {
      cause: `${path} is not a Candor index, so it was left untouched.`,
      remedy: 'Give --db a new path or an existing index. If this was an index and is damaged, delete it.',
    });
  }
}
