import { shortHash } from '../platform/paths.ts';
import { LIMITS } from './limits.ts';
import type { InputOf, Parameters } from './parameters.ts';
import { Problem } from './problem.ts';
import type { Accounted, List } from './results.ts';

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
export function paginate<Item extends { path: string; line?: number }>(items: Item[], paging: Paging): List<Item> {
  return paginateBy(items, paging, ({ path, line }) => `${path}:${line}`);
}

/** With no `keyOf`, the list is one that only grows at its end. */
export function paginateBy<Item>(
  items: Item[],
  { limit = LIMITS.pageItems, cursor, all }: Paging,
  keyOf: ((item: Item) => string) | undefined,
): List<Item> {
  const total = items.length;
  if (!cursor && total <= 1) return { items, total };
  const fingerprint = shortHash(keyOf ? items.map(keyOf).join('\n') : '', 6);
  const start = cursor ? offsetOf(cursor, fingerprint) : 0;
  return pageOf(items.slice(start, all ? total : start + limit), start, total, fingerprint);
}

/**
 * Picks one page of a list over the ledger. Its cursor holds the ledger's size at the first page, and `list` leaves
 * out what came later, so a session that is still being recorded can be paged through.
 */
export function paginateLedger<Item>(
  size: number,
  paging: Skipping,
  list: (window: Window) => { items: Item[]; total: number },
): List<Item> {
  const window = windowOf(size, paging);
  const { items, total } = list(window);
  return pageAt(window, items, total);
}

export function windowOf(size: number, { limit = LIMITS.pageItems, cursor, all, skip = 0 }: Skipping): Window {
  const [, offset = skip, pinned = size] = cursor
    ? (/^(\d{1,12})-n(\d{1,15})$/.exec(cursor) ?? notACursor(cursor))
    : [];
  return { size: Number(pinned), offset: Number(offset), limit: all ? -1 : limit };
}

export function pageAt<Item>({ size, offset }: Window, items: Item[], total: number): List<Item> {
  return pageOf(items, offset, total, `n${size}`);
}

/** `skip` says where the first page starts. */
export type Skipping = Paging & { skip?: number };

/** Among the first `size` events, `limit` items after the first `offset`. A limit of -1 is none. */
export interface Window {
  size: number;
  offset: number;
  limit: number;
}

function pageOf<Item>(items: Item[], start: number, total: number, mark: string): List<Item> {
  const cursorAfter = (count: number): string => `${start + count}-${mark}`;
  cursors.set(items, cursorAfter);
  return start + items.length < total ? { items, total, next: cursorAfter(items.length) } : { items, total };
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

/** A long list of mentions gives way before the items do. Its `total` still says how many there are. */
function withFewerMentions<Result>(result: Result, fits: (result: Result) => boolean): Result {
  const { mentions } = (result ?? {}) as Partial<Accounted>;
  if (!mentions || mentions.items.length <= LIMITS.mentionsListed || fits(result)) return result;
  const count = Math.max(LIMITS.mentionsListed, Math.floor(mentions.items.length * 0.75));
  return withFewerMentions({ ...result, mentions: { ...mentions, items: mentions.items.slice(0, count) } }, fits);
}

/** The longest start of a page that `fits`, and never less than one item. Other results pass unchanged. */
export function shorten<Result>(whole: Result, fits: (result: Result) => boolean): Result {
  const result = withFewerMentions(whole, fits);
  const { items } = (result ?? {}) as Partial<List<unknown>>;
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

const ASK_AGAIN = 'Ask again without a cursor.';

function notACursor(cursor: string): never {
  throw new Problem('bad-usage', { cause: `"${cursor}" is not a cursor.`, remedy: ASK_AGAIN });
}

function offsetOf(cursor: string, fingerprint: string): number {
  const [, offset, given] = /^(\d{1,9})-([0-9a-f]{6})$/.exec(cursor) ?? notACursor(cursor);
  if (given !== fingerprint) {
    const cause = 'The list is not the one that this cursor came from.';
    throw new Problem('stale-cursor', { cause, remedy: ASK_AGAIN });
  }
  return Number(offset);
}
