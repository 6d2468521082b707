import { availableParallelism } from 'node:os';

/** How many checks run side by side. Each may build the product, which takes a gigabyte. */
export const WORKERS = Math.min(availableParallelism(), 4);

/** As `map`, with `WORKERS` items in progress. A worker, numbered from 0, has one item at a time. */
export async function mapInParallel<Item, Result>(
  items: Item[],
  work: (item: Item, worker: number) => Promise<Result>,
): Promise<Result[]> {
  const results: Result[] = [];
  const queue = items.entries();
  const workers = Array.from({ length: WORKERS }, async (_, worker) => {
    for (const [at, item] of queue) results[at] = await work(item, worker);
  });
  // All have ended before a failure is thrown, so that the caller may remove what they work on.
  await Promise.allSettled(workers);
  await Promise.all(workers);
  return results;
}
