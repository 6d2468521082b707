// A question that outgrew the heap would end the daemon, and with it the questions of every other client.
import { getHeapStatistics, setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { heapLimit } from '../../platform/heap.ts';
import { mebibytes } from '../../protocol/limits.ts';
import { Problem } from '../../protocol/problem.ts';

const MIB = 1024 * 1024;
/**
 * Shares of the heap. V8 collects before garbage takes half of what is free, so a heap that is `suspect` is nearly
 * always `full`, and a collection is seldom forced in vain. `growth` spares small questions in a program's own full heap.
 */
const SHARE = { full: 0.7, suspect: 0.85, growth: 0.05 };

const limit = heapLimit();
const usedShare = (): number => getHeapStatistics().used_heap_size / limit;

function collectGarbage(): void {
  setFlagsFromString('--expose-gc');
  runInNewContext('gc')();
  if (!globalThis.gc) setFlagsFromString('--no-expose-gc');
}

/** Watches the heap over one question. */
export class Headroom {
  private least = 1;

  /** Each of `reliefs` frees a cache, the cheapest to fill again first. */
  constructor(private readonly reliefs: (() => void)[]) {}

  check(): void {
    const used = usedShare();
    this.least = Math.min(this.least, used);
    // guard: heap-headroom
    if (used < SHARE.suspect || used - this.least < SHARE.growth) return;
    for (const relieve of this.reliefs) {
      relieve();
      collectGarbage();
      if (usedShare() < SHARE.full) return;
    }
    throw new Problem('request-too-large', {
      cause: `Node's heap of ${mebibytes(Math.round(limit / MIB) * MIB)} is too full to finish the question.`,
      remedy:
        'If other questions were running, ask again. Otherwise narrow it, or ask with --no-daemon and a larger heap: NODE_OPTIONS=--max-old-space-size=<MiB>.',
    });
  }
}
