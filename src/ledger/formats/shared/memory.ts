// A reader's state names earlier records by range. Both the state and the records kept in memory are bounded.
import { LRUCache } from 'lru-cache';
import type { JsonObject } from '../../../protocol/event.ts';
import type { Range } from '../../../spool/frames.ts';
import type { ReaderContext } from '../format.ts';
import { objectOf } from './json.ts';

const KEPT_BYTES = 4_000_000;

/** Earlier records, from memory if this pass read them lately, and otherwise from the source. */
export class Earlier {
  private readonly kept = new LRUCache<number, JsonObject>({ maxSize: KEPT_BYTES });

  constructor(private readonly context: ReaderContext) {}

  /** Gives the range to put in the state. */
  keep(record: JsonObject, { offset, length }: Range): Range {
    this.kept.set(offset, record, { size: Math.max(length, 1) });
    return { offset, length };
  }

  at(range: Range): JsonObject {
    const record = this.kept.get(range.offset) ?? objectOf(this.context.recall(range));
    this.keep(record, range);
    return record;
  }
}

/** Adds to a list that forgets its oldest item when it is full. */
export function pushRecent<T>(list: T[], item: T, limit: number): void {
  if (list.push(item) > limit) list.shift();
}

/** Removes and gives the first item that matches. */
export function takeFirst<T>(list: T[], matches: (item: T) => boolean): T | undefined {
  const index = list.findIndex(matches);
  return index < 0 ? undefined : list.splice(index, 1)[0];
}

export function* firstOf<T>(items: Iterable<T>, limit: number): Generator<T> {
  let count = 0;
  for (const item of items) {
    yield item;
    if (++count >= limit) return;
  }
}
