// Gets contents analysed and stored, each once, however many worktrees and questions ask for it.
import type { Job, ParserPool } from './parse/pool.ts';
import type { Analysed } from './store/facts-store.ts';
import type { IndexFile } from './store/index-file.ts';
import { type Contents, contentKey, FileMoved, type ReadableFile } from './tree/content.ts';

/** Transactions stay short, so that the daemon keeps answering and other processes can write. */
const BATCH_BYTES = 512 * 1024;
const BATCH_MS = 250;

interface Task {
  job: Job;
  /** Resolves when the facts are stored, with the error if they were not. */
  outcome: Promise<unknown>;
  settle(error?: unknown): void;
  isUrgent: boolean;
}

export class Analyser {
  private readonly tasks = new Map<string, Task>();
  private batch: Analysed[] = [];
  private batchBytes = 0;
  private timer: NodeJS.Timeout | undefined;
  /** Tasks that a question waits for and that no parser has finished yet. */
  private readonly awaited = new Set<string>();

  constructor(
    readonly index: IndexFile,
    private readonly pool: ParserPool,
    private readonly contents: Contents,
  ) {}

  get isIdle(): boolean {
    return this.tasks.size === 0;
  }

  /**
   * Resolves when all the files have stored facts, except those that changed first, which it returns.
   * `onStored` is called for each as it is done.
   */
  async analyse(
    root: string,
    files: ReadableFile[],
    isUrgent: boolean,
    onStored?: () => void,
  ): Promise<ReadableFile[]> {
    const waits = files.map(async (file) => {
      const error = await this.task(root, file, isUrgent).outcome;
      if (error === undefined) onStored?.();
      return error;
    });
    if (isUrgent && this.awaited.size === 0) this.flush();
    const errors = await Promise.all(waits);
    const failure = errors.find((error) => error !== undefined && !(error instanceof FileMoved));
    if (failure) throw failure;
    return files.filter((_, at) => errors[at] !== undefined);
  }

  private task(root: string, file: ReadableFile, isUrgent: boolean): Task {
    const key = contentKey(file);
    const known = this.tasks.get(key);
    const task = known ?? this.newTask(root, file, key);
    if (isUrgent && !task.isUrgent) {
      task.isUrgent = true;
      if (!known || !this.batch.some((each) => contentKey(each) === key)) this.awaited.add(key);
      this.pool.hurry(task.job);
    }
    if (!known) this.pool.add(task.job, isUrgent);
    return task;
  }

  private newTask(root: string, file: ReadableFile, key: string): Task {
    const { hash, dialect, stamp } = file;
    let resolve: (error: unknown) => void;
    const task: Task = {
      isUrgent: false,
      outcome: new Promise((settle) => {
        resolve = settle;
      }),
      settle: (error) => {
        this.tasks.delete(key);
        resolve(error);
      },
      job: {
        dialect,
        size: stamp.size,
        read: () => this.contents.bytes(root, file),
        done: (analysis) => {
          this.batch.push({ hash, dialect, analysis });
          this.batchBytes += analysis.packed.length + analysis.terms.length;
          this.finished(key);
        },
        failed: (error) => {
          task.settle(error);
          this.finished(key);
        },
      },
    };
    this.tasks.set(key, task);
    return task;
  }

  private finished(key: string): void {
    const wasLastAwaited = this.awaited.delete(key) && this.awaited.size === 0;
    if (wasLastAwaited || this.batchBytes > BATCH_BYTES || this.batch.length === this.tasks.size) this.flush();
    else this.timer ??= setTimeout(() => this.flush(), BATCH_MS);
  }

  private flush(): void {
    const { batch } = this;
    clearTimeout(this.timer);
    this.timer = undefined;
    this.batch = [];
    this.batchBytes = 0;
    if (batch.length === 0) return;
    let failure: unknown;
    try {
      this.index.write(() => this.index.facts.add(batch));
    } catch (error) {
      failure = error;
    }
    for (const each of batch) this.tasks.get(contentKey(each))?.settle(failure);
  }
}
