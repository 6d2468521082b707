// How much goes into one commit. A commit rewrites the same index pages however little it holds, and a large import
// makes those pages many. So it takes larger batches, at the price of memory and of longer waits for other writers.

export interface BatchSize {
  bytes: number;
  items: number;
  /** Each keeps its reader and its buffers until the commit. */
  files: number;
}

const USUAL: BatchSize = { bytes: 8 << 20, items: 4000, files: 64 };
/** Up to this many usual batches, an import is not large. */
const COMMITS = 100;
const LARGEST_FACTOR = 6;

export function batchSizeFor(dueBytes: number): BatchSize {
  const factor = Math.max(1, Math.min(LARGEST_FACTOR, Math.floor(dueBytes / COMMITS / USUAL.bytes)));
  return { bytes: USUAL.bytes * factor, items: USUAL.items * factor, files: USUAL.files * factor };
}
