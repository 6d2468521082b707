// The `cache` commands as text: readable sizes, and a reason for everything kept or removed.
import { formatSize } from '../../platform/sizes.ts';
import type { CacheEntry, CacheListResult, PruneResult, RemoveResult } from '../results.ts';
import { counted, shortTime } from './words.ts';

const sized = (bytes: number): string => formatSize(bytes).padStart(7);

function entryLines({ path, bytes, inUse, lastUsed, roots, unattributed, why }: CacheEntry): string[] {
  return [
    `${sized(bytes)}  ${path}  ${inUse ? 'in use' : `last used ${shortTime(lastUsed)}`}`,
    ...(unattributed ? [`         unattributed: ${why}`] : []),
    ...(!unattributed && roots.length === 0
      ? ['         no root: it is new, its build failed, or all have been pruned']
      : []),
    ...roots.map(
      (root) => `         ${root.state.padEnd(7)}  ${root.path}${root.state === 'present' ? '' : ` (${root.why})`}`,
    ),
  ];
}

export function listed({ items, total, bytes, maxBytes, lastCleanup }: CacheListResult): string[] {
  return [
    ...items.flatMap(entryLines),
    `${counted(total, 'entry', 'entries')}, ${formatSize(bytes)} of ${formatSize(maxBytes)}${bytes > maxBytes ? ': over the bound' : ''}`,
    ...(lastCleanup?.failed ?? []).map(
      ({ path, why }) => `The cleanup at ${lastCleanup?.at} failed on ${path}: ${why}`,
    ),
  ];
}

export function pruned({
  removed,
  kept,
  failed,
  freedBytes,
  bytes,
  maxBytes,
  overBytes,
  dryRun,
}: PruneResult): string[] {
  const row = (verb: string, size: string, path: string, why: string): string =>
    `${verb.padEnd(dryRun ? 12 : 7)}  ${size}  ${path}  (${why})`;
  const verbs = dryRun ? { whole: 'would remove', partial: 'would trim' } : { whole: 'removed', partial: 'trimmed' };
  return [
    ...removed.map((each) => row(each.partial ? verbs.partial : verbs.whole, sized(each.bytes), each.path, each.why)),
    ...kept.map((each) => row('kept', sized(each.bytes), each.path, each.why)),
    ...failed.map((each) => row('FAILED', ' '.repeat(7), each.path, each.why)),
    `${dryRun ? 'Would free about' : 'Freed'} ${formatSize(freedBytes)}, leaving ${formatSize(bytes)} of ${formatSize(maxBytes)}.`,
    ...(overBytes > 0
      ? [`Still over by ${formatSize(overBytes)}: entries that are in use or unattributed are never evicted.`]
      : []),
  ];
}

export function removed({ path, freedBytes }: RemoveResult): string[] {
  return [`Removed ${path}, freeing ${formatSize(freedBytes)}.`];
}
