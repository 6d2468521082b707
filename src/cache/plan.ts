// What a cleanup should do, as pure functions of a survey. Nothing here touches the disk.
import { formatSize } from '../platform/sizes.ts';
import { compareText } from '../platform/text.ts';
import type { CacheEntry } from '../protocol/results.ts';

export interface Decision {
  remove: boolean;
  why: string;
}

/** Whether an entry has any reason to exist, whatever the size of the cache. */
export function decide({ unattributed, why, roots, inUse, schema }: CacheEntry, currentSchema: number): Decision {
  if (unattributed) return { remove: false, why: `unattributed: ${why}` };
  const living = roots.filter(({ state }) => state !== 'gone');
  let useless: string | undefined;
  if (living.length === 0)
    useless = roots.length > 0 ? `gone: ${roots.map(({ path }) => path).join(', ')}` : 'it holds no root';
  else if (schema !== undefined && schema < currentSchema) useless = 'it is an index of an older schema';
  if (useless)
    return inUse
      ? { remove: false, why: `in use, though ${useless.replace(/^gone: (.*)/s, '$1 is gone')}` }
      : { remove: true, why: useless };

  const present = living.filter(({ state }) => state === 'present').map(({ path }) => path);
  const more = present.length > 1 ? ` and ${present.length - 1} more` : '';
  const reasons = [
    ...(inUse ? ['in use'] : []),
    ...(present.length > 0 ? [`present: ${present[0]}${more}`] : []),
    ...living.filter(({ state }) => state === 'unknown').map((root) => `unknown: ${root.path} (${root.why})`),
  ];
  return { remove: false, why: reasons.join('; ') };
}

/** The entries that may be evicted for size, in the order in which they would go. */
export function evictionOrder(entries: CacheEntry[]): CacheEntry[] {
  return entries
    .filter(({ inUse, unattributed }) => !inUse && !unattributed)
    .sort((a, b) => compareText(a.lastUsed, b.lastUsed));
}

export function evictionReason({ lastUsed }: CacheEntry, maxBytes: number): string {
  return `least recently used (${lastUsed}), and the cache is over ${formatSize(maxBytes)}`;
}
