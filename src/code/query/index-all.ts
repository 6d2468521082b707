import type { IndexResult } from '../../protocol/results.ts';
import { contentKey } from '../tree/content.ts';
import type { Asking } from './paths.ts';

export async function indexAll({ view }: Asking): Promise<IndexResult> {
  const { sources, byContent, unread } = view.tree.snapshot;
  const { store } = view;
  const failed = [...byContent.keys()].flatMap((key) => store.get(key) ?? []).filter((stored) => stored.failed);
  if (failed.length > 0) store.remove(failed);

  const fresh = new Set(view.pending().map(contentKey));
  await view.require(view.pending(), Number.POSITIVE_INFINITY);

  const result = { files: sources.size, parsed: 0, reused: 0, skipped: 0 };
  for (const [key, files] of byContent) {
    const stored = store.get(key);
    for (const { path } of stored?.gap ? files : []) view.account.gaps.set(path, stored?.gap ?? '');
    // A file with a syntax error is analysed in part. One of which only the words are known is not.
    if (!stored || (stored.gap && store.facts(stored).symbols.length === 0)) continue;
    result.parsed += Number(fresh.has(key));
    result.reused += files.length - Number(fresh.has(key));
  }
  for (const { path, problem = '' } of unread) view.account.gaps.set(path, problem);
  return { ...result, skipped: result.files - result.parsed - result.reused };
}
