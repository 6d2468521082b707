// A question that outgrew the heap would end the daemon, and with it the questions of every other client.
import { getHeapStatistics } from 'node:v8';
import { mebibytes } from '../../protocol/limits.ts';
import { Problem } from '../../protocol/problem.ts';

const MIB = 1024 * 1024;
/** The rest is for what resolution makes of the facts, the tree itself, and other questions. */
const SHARE_OF_HEAP = 0.7;

const allowedBytes = Math.floor((getHeapStatistics().heap_size_limit * SHARE_OF_HEAP) / MIB) * MIB;

/** Counts the facts that one view holds. */
export class Allowance {
  private heldBytes = 0;

  take(bytes: number): void {
    this.heldBytes += bytes;
    if (this.heldBytes <= allowedBytes) return;
    throw new Problem('request-too-large', {
      cause: `The question needs the facts of more files at once than fit in ${mebibytes(allowedBytes)}.`,
      remedy:
        'Ask about one definition as path:name, or with a smaller depth. ' +
        'For more memory, set NODE_OPTIONS=--max-old-space-size=<MiB> and run `candor daemon stop`.',
    });
  }
}
