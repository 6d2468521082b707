// Some processes and all their descendants. Once seen, a process is followed even if its parent ends.
import { setTimeout as delay } from 'node:timers/promises';
import { childrenOf, kill, type ProcessState, stateOf } from './procfs.ts';

export interface Usage {
  /** Of every process that was ever seen, up to its last sample. */
  cpuMs: number;
  /** Summed over the processes that are running now. */
  residentBytes: number;
  processes: number;
}

const END_MS = 10_000;
const END_POLL_MS = 5;
const STOP_POLL_MS = 1;

const unended = new Set<ProcessTree>();
// Ahead of the listeners that remove folders, which these processes may be writing to.
process.prependListener('exit', () => {
  for (const tree of unended) tree.signal('SIGKILL');
});

export class ProcessTree {
  private readonly members = new Map<number, ProcessState>();
  private endedCpuMs = 0;

  /** Only for a process that the benchmark caused to start, since `end` kills it. */
  add(pid: number): void {
    if (this.members.has(pid)) return;
    const state = stateOf(pid);
    if (!state) return;
    this.members.set(pid, state);
    unended.add(this);
  }

  /** Also finds new descendants. Nothing is read between calls, so a tree does not disturb a latency. */
  sample(): Usage {
    const running = { cpuMs: 0, residentBytes: 0, processes: 0 };
    // Iterating a map also visits the entries that are added meanwhile.
    for (const [pid, last] of this.members) {
      const state = stateOf(pid);
      if (state?.startTick !== last.startTick) {
        this.members.delete(pid);
        this.endedCpuMs += last.cpuMs;
        continue;
      }
      this.members.set(pid, state);
      running.cpuMs += state.cpuMs;
      running.residentBytes += state.residentBytes;
      if (!state.isZombie) running.processes++;
      for (const child of childrenOf(pid)) this.add(child);
    }
    return { ...running, cpuMs: running.cpuMs + this.endedCpuMs };
  }

  /** Returns whether anything was still running. */
  signal(signal: NodeJS.Signals): boolean {
    const { processes } = this.sample();
    for (const [pid, { isZombie }] of this.members) if (!isZombie) kill(pid, signal);
    return processes > 0;
  }

  /** A process that waits for the disk stops only when that is over. */
  async stop(): Promise<void> {
    const isRunning = (): boolean => [...this.members.values()].some((each) => !each.isStopped && !each.isZombie);
    while (this.signal('SIGSTOP') && isRunning()) await delay(STOP_POLL_MS);
  }

  async end(): Promise<void> {
    const deadline = performance.now() + END_MS;
    while (this.signal('SIGKILL')) {
      if (performance.now() > deadline) throw new Error(`Processes did not end: ${[...this.members.keys()]}.`);
      await delay(END_POLL_MS);
    }
    unended.delete(this);
  }
}
