// Scans the subjects of a batch, each within its time limit and with a failure of its own.
import { setImmediate as nextTurn } from 'node:timers/promises';
import { errorMessage } from '../../platform/errors.ts';
import { finishesWithin } from '../../platform/time-limit.ts';
import type { Json } from '../../protocol/event.ts';
import type { Detector } from './detector.ts';
import { type Strings, stringsOf } from './json-strings.ts';
import { redact } from './redact.ts';
import type { Scan, Subject } from './scan.ts';

const MIB = 2 ** 20;
/** A time limit costs a thread, so subjects share one: any that starts this soon after it was set. */
const MAX_SHARED_MS = 25;
/** The least that a subject gets once a rule has run out of time. Ordinary ones take a hundredth of it. */
const MIN_SHORT_LIMIT_MS = 10;

interface Job<Value> {
  subject: Subject<Value>;
  strings?: Strings;
  /** Set when a limit ran out for a reason that may not be the subject's. */
  retryMs?: number;
  hasHadFullLimit?: boolean;
  scan?: Scan<Value>;
}

function cpuMs(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

export class BatchScanner {
  /** The rules that have used up a full limit. They are not given it again. */
  private readonly slowRules = new Set<string>();

  constructor(
    private readonly detector: Detector,
    private readonly timeoutMs: number,
  ) {}

  async scan<Value extends Json>(subjects: Subject<Value>[]): Promise<Scan<Value>[]> {
    const jobs = subjects.map((subject): Job<Value> => ({ subject }));
    const scans: Scan<Value>[] = [];
    for (let job = jobs[0]; job; job = jobs[scans.length]) {
      if (job.scan) {
        scans.push(job.scan);
        continue;
      }
      if (scans.length > 0) await nextTurn();
      if (this.prepare(job)) this.runFrom(jobs, scans.length, job);
    }
    return scans;
  }

  private prepare<Value extends Json>(job: Job<Value>): boolean {
    try {
      job.strings ??= stringsOf(job.subject.value);
    } catch (error) {
      job.scan = this.failure(error);
    }
    return !job.scan;
  }

  private fullLimitMs({ strings }: Job<unknown>): number {
    return this.timeoutMs * Math.max(1, Math.ceil((strings?.length ?? 0) / MIB));
  }

  private limitMs(job: Job<unknown>): number {
    if (this.slowRules.size === 0) return this.fullLimitMs(job);
    const shareMs = (this.timeoutMs * (job.strings?.length ?? 0)) / MIB;
    return Math.min(this.fullLimitMs(job), job.retryMs ?? Math.max(MIN_SHORT_LIMIT_MS, shareMs));
  }

  /** Runs the first job, and those after it that fit under the same limit. */
  private runFrom<Value extends Json>(jobs: Job<Value>[], from: number, first: Job<Value>): void {
    const limitMs = this.limitMs(first);
    const sharedMs = Math.min(MAX_SHARED_MS, limitMs / 4);
    const [startMs, startCpuMs] = [performance.now(), cpuMs()];
    let running = first;
    const finished = finishesWithin(limitMs + sharedMs, () => {
      for (let at = from + 1; ; at++) {
        this.run(running);
        const next = jobs[at];
        if (!next || !this.prepare(next) || this.limitMs(next) !== limitMs) return;
        if (performance.now() - startMs > sharedMs) return;
        running = next;
      }
    });
    const rule = this.detector.takeInterrupted();
    if (!finished && !running.scan) this.outOfTime(running, rule, limitMs, cpuMs() - startCpuMs);
  }

  private run<Value extends Json>(job: Job<Value>): void {
    try {
      job.scan = redact(this.detector, job.subject, job.strings as Strings);
    } catch (error) {
      job.scan = this.failure(error);
    }
    job.strings = undefined;
  }

  private outOfTime(job: Job<unknown>, rule: string | undefined, limitMs: number, usedCpuMs: number): void {
    const isShort = limitMs < this.fullLimitMs(job);
    // A limit can pass while the process is not running at all: it is suspended, or the machine is busy.
    const wasHeldUp = usedCpuMs < limitMs / 2;
    // guard: suspended-scan
    const mayRetry = isShort
      ? wasHeldUp || rule === undefined || !this.slowRules.has(rule)
      : wasHeldUp && !job.hasHadFullLimit;
    if (mayRetry) {
      job.retryMs = limitMs * 4;
      job.hasHadFullLimit ||= !isShort;
      return;
    }
    if (rule !== undefined) this.slowRules.add(rule);
    const place = rule === undefined ? '' : ` in ${rule}`;
    const why = isShort ? ', which had already used up a full limit' : '';
    job.scan = {
      state: 'failed',
      error: new Error(`The secret scan timed out after ${Math.ceil(limitMs)} ms${place}${why}.`),
    };
  }

  private failure(cause: unknown): Scan<never> {
    const rule = this.detector.takeInterrupted();
    const message = `The secret scan failed${rule === undefined ? '' : ` in ${rule}`}: ${errorMessage(cause)}`;
    return { state: 'failed', error: new Error(message) };
  }
}
