// What one command costs, counting every process that it starts.
import { setTimeout as delay } from 'node:timers/promises';
import { type Command, run } from '../command.ts';
import { ProcessTree } from './process-tree.ts';
import { stateOf } from './procfs.ts';
import { timeMs } from './timing.ts';

export interface Cost {
  wallMs: number;
  cpuMs: number;
  /** The highest sum of resident memory in one sample. */
  peakBytes: number;
}

const SAMPLE_MS = 25;

const reapedCpuMs = (): number => stateOf(process.pid)?.reapedCpuMs ?? 0;

/** The highest resident memory of the tree until `ending` settles. */
export async function peakBytesUntil(tree: ProcessTree, ending: Promise<unknown>): Promise<number> {
  const ended = ending.then(() => true);
  let peakBytes = 0;
  do peakBytes = Math.max(peakBytes, tree.sample().residentBytes);
  while (!(await Promise.race([ended, delay(SAMPLE_MS, false)])));
  return peakBytes;
}

/** Ends whatever the command leaves running. No other child of this process may finish meanwhile. */
export async function measureCost(command: Command): Promise<Cost> {
  const tree = new ProcessTree();
  const reapedBeforeMs = reapedCpuMs();
  try {
    const finished = timeMs(() => run(command, tree));
    const peakBytes = await peakBytesUntil(tree, finished);
    const wallMs = await finished;
    // Both are lower bounds. The kernel's total is exact, except that it omits a child that was never waited for.
    // The samples include such a child, and omit each process's last moments.
    return { wallMs, cpuMs: Math.max(reapedCpuMs() - reapedBeforeMs, tree.sample().cpuMs), peakBytes };
  } finally {
    await tree.end();
  }
}
