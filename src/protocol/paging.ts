import { shortHash } from '../platform/paths.ts';
import { LIMITS } from './limits.ts';
import type { InputOf, Parameters } from './parameters.ts';
import { Problem } from './problem.ts';
import type { List } from './results.ts';

export const PAGING = {
  limit: { type: 'count', placeholder: 'N', about: `At most N items (default ${LIMITS.pageItems}).`, unlisted: true },
  cursor: { type: 'string', placeholder: 'C', about: 'Continue a list that was cut short.' },
  all: { type: 'boolean', about: 'Every item.', unlisted: true },
} as const satisfies Parameters;

export type Paging = InputOf<typeof PAGING>;

/**
 * Picks one page. A cursor is an offset and a fingerprint of the whole list, so a list that changed between
 * two pages is refused instead of skipping or repeating items.
 */
export function paginate<Item extends { path: string; line?: number }>(
  items: Item[],
  { limit = LIMITS.pageItems, cursor, all }: Paging,
): List<Item> {
  const total = items.length;
  if (!cursor && total <= 1) return { items, total };
  const fingerprint = shortHash(items.map(({ path, line }) => `${path}:${line}`).join('\n'), 6);
  const start = cursor ? offsetOf(cursor, fingerprint) : 0;
  const end = all ? total : Math.min(total, start + limit);
  const page: List<Item> = { items: items.slice(start, end), total };
  if (end < total) page.next = `${end}-${fingerprint}`;
  cursors.set(page.items, (count) => `${start + count}-${fingerprint}`);
  return page;
}

/** For the items of each page, how to continue after the first `count` of them. */
const cursors = new WeakMap<object, (count: number) => string>();

/** The same page with each item converted, so that only what is shown has to be read. */
export function withItems<From, To>(page: List<From>, convert: (item: From) => To): List<To> {
  const items = page.items.map(convert);
  const cursorAfter = cursors.get(page.items);
  if (cursorAfter) cursors.set(items, cursorAfter);
  return { ...page, items };
}

/** The longest start of a page that `fits`, and never less than one item. Other results pass unchanged. */
export function shorten<Result>(result: Result, fits: (result: Result) => boolean): Result {
  const { items } = result as Partial<List<unknown>>;
  const cursorAfter = items && cursors.get(items);
  if (!cursorAfter || items.length <= 1 || fits(result)) return result;
  const cut = (count: number): Result => ({ ...result, items: items.slice(0, count), next: cursorAfter(count) });
  let low = 1;
  let high = items.length;
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if (fits(cut(middle))) low = middle;
    else high = middle;
  }
  return cut(low);
}

function offsetOf(cursor: string, fingerprint: string): number {
  const [, offset, given] = /^(\d{1,9})-([0-9a-f]{6})$/.exec(cursor) ?? [];
  const remedy = 'Ask again without a cursor.';
  if (!offset) throw new Problem('bad-usage', { cause: `"${cursor}" is not a cursor.`, remedy });
  if (given !== fingerprint) {
    throw new Problem('stale-cursor', { cause: 'The list is not the one that this cursor came from.', remedy });
  }
  return Number(offset);
}
