// How much goes into one commit. A commit rewrites the same index pages however little it holds, and a large import
// makes those pages many. So it takes larger batches, at the price of memory and of longer waits for other writers.
import { heapLimit } from '../../platform/heap.ts';

export interface BatchSize {
  bytes: number;
  items: number;
  /** Each keeps its reader and its buffers until the commit. */
  files: number;
}

export const USUAL_BATCH: BatchSize = { bytes: 8 << 20, items: 4000, files: 64 };
/** Batches grow only while an import still has this many of them. */
const COMMITS = 100;
const LARGEST_FACTOR = 6;
/** A batch takes a few times its bytes in the heap, and may not be all that the process holds. */
const HEAP_PER_BYTE = 16;

export function batchOfImport(newBytes: number): BatchSize {
  const { bytes, items, files } = USUAL_BATCH;
  // guard: small-heap-batches
  const roomBytes = Math.min(newBytes / COMMITS, heapLimit() / HEAP_PER_BYTE);
  const factor = Math.max(1, Math.min(LARGEST_FACTOR, Math.floor(roomBytes / bytes)));
  return { bytes: bytes * factor, items: items * factor, files: files * factor };
}
