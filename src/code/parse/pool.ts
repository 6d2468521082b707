// The queue of files to parse. Files that a question waits for go before the backlog.
import { availableParallelism } from 'node:os';
import type { Analysis, ParseRequest } from './messages.ts';
import { ParserLost, ParserProcess, parserUnavailable } from './parser-process.ts';

/** Each process pays again for start-up and for warming the compiler, so another is added only for this much work. */
const BYTES_PER_PROCESS = 12 * 1024 * 1024;
const MOST_PROCESSES = Math.max(2, Math.min(4, availableParallelism()));
/** A question does not wait longer than this behind one slow file. */
const STUCK_MS = 500;
const IDLE_MS = 5 * 60_000;

export interface Job {
  dialect: string;
  size: number;
  read(): Uint8Array;
  done(analysis: Analysis): void;
  failed(error: unknown): void;
}

export class ParserPool {
  private readonly urgent = new Set<Job>();
  private readonly backlog = new Set<Job>();
  private readonly processes = new Set<ParserProcess>();
  private queuedBytes = 0;
  private lanes = 0;
  private expectedLanes = 0;
  private readonly spares: ParserProcess[] = [];
  private idleTimer: NodeJS.Timeout | undefined;
  private isClosed = false;

  constructor(private readonly limitMs: () => number) {}

  add(job: Job, isUrgent: boolean): void {
    (isUrgent ? this.urgent : this.backlog).add(job);
    this.queuedBytes += job.size;
    if (this.lanes * BYTES_PER_PROCESS <= this.queuedBytes || this.lanes < this.expectedLanes) this.addLane();
  }

  /** Says how much is still to be parsed. A question that comes first gets all the processes that this will. */
  expect(bytes: number): void {
    this.expectedLanes = Math.ceil(bytes / BYTES_PER_PROCESS);
    this.retireSpares(Math.max(1, this.expectedLanes));
  }

  hurry(job: Job): void {
    if (this.backlog.delete(job)) this.urgent.add(job);
  }

  async close(): Promise<void> {
    this.isClosed = true;
    clearTimeout(this.idleTimer);
    this.failQueued(new Error('the index was closed'));
    await Promise.all([...this.processes].map((each) => each.stop()));
  }

  private addLane(): void {
    if (this.lanes >= MOST_PROCESSES) return;
    this.lanes++;
    // Not at once, so that all of a caller's jobs are queued in their order first.
    queueMicrotask(() => void this.runLane());
  }

  private take(): Job | undefined {
    const queue = this.urgent.size > 0 ? this.urgent : this.backlog;
    const [job] = queue;
    if (job && queue.delete(job)) this.queuedBytes -= job.size;
    return job;
  }

  private async runLane(): Promise<void> {
    let parser = this.spares.pop();
    const run = (request: ParseRequest, limitMs: number): Promise<Analysis> => {
      if (this.isClosed) throw new Error('the index was closed');
      if (!parser?.isAlive) parser = this.start(parser);
      return parser.analyse(request, limitMs);
    };
    const watch = setInterval(
      () => this.urgent.size > 0 && performance.now() - startedAt > STUCK_MS && this.addLane(),
      STUCK_MS,
    );
    let startedAt = performance.now();
    for (let job = this.take(); job; job = this.take()) {
      startedAt = performance.now();
      try {
        job.done(await this.analyse({ bytes: job.read(), dialect: job.dialect }, run));
      } catch (error) {
        job.failed(error);
        // With no parser to be had, every other job would fail alike.
        if (parser && !parser.isAlive) this.failQueued(error);
      }
    }
    clearInterval(watch);
    this.lanes--;
    if (parser) this.rest(parser);
  }

  /** A crash is tried again, since something else may have killed the process. Then only the words are taken. */
  private async analyse(
    request: ParseRequest,
    run: (request: ParseRequest, limitMs: number) => Promise<Analysis>,
  ): Promise<Analysis> {
    let failure: string | undefined;
    for (let attempt = 1; ; attempt++) {
      try {
        return await run({ ...request, failure }, failure ? 60_000 : this.limitMs());
      } catch (error) {
        if (!(error instanceof ParserLost)) throw error;
        if (attempt > 3) throw parserUnavailable(error.message);
        if (error.timedOut || attempt > 1) failure ??= error.message;
      }
    }
  }

  private failQueued(error: unknown): void {
    for (let job = this.take(); job; job = this.take()) job.failed(error);
  }

  private start(replaced: ParserProcess | undefined): ParserProcess {
    if (replaced) this.processes.delete(replaced);
    const parser = new ParserProcess(this.lanes > 1 ? 'memory' : 'cpu');
    this.processes.add(parser);
    return parser;
  }

  /** A warm process is kept for the next edit, or for the next round of a question. */
  private rest(parser: ParserProcess): void {
    this.spares.push(parser);
    this.retireSpares(this.isClosed ? 0 : Math.max(1, this.expectedLanes));
    clearTimeout(this.idleTimer);
    if (!this.isClosed) this.idleTimer = setTimeout(() => this.retireSpares(0), IDLE_MS).unref();
  }

  private retireSpares(kept: number): void {
    for (const each of this.spares.splice(kept)) void each.stop().then(() => this.processes.delete(each));
  }
}
