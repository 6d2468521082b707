import { compareText } from '../../platform/text.ts';
import { LIMITS } from '../../protocol/limits.ts';
import type { Input } from '../../protocol/operations.ts';
import type { Gap } from '../../protocol/receipt.ts';
import type { StatusResult } from '../../protocol/results.ts';
import { fileNameOf } from '../folders.ts';
import { languageName } from '../languages/registry.ts';
import { gapsOf } from '../tree/absent.ts';
import { contentKey, isReadable } from '../tree/content.ts';
import { EXCLUDED_BY_SETTING } from '../tree/tree-rules.ts';
import type { Asking } from './paths.ts';
import type { View } from './view.ts';

/** A backlog up to this size takes a moment, and is worth it for a complete answer. */
const SMALL_BACKLOG_BYTES = 512 * 1024;

function skippedIn({ tree: { snapshot, listing, rules }, store }: View): Gap[] {
  const partial = [...snapshot.byContent].flatMap(([key, files]) => {
    const why = store.get(key)?.gap;
    return why ? files.map(({ path }) => ({ path, why })) : [];
  });
  const unread = snapshot.unread.map(({ path, problem = '' }) => ({ path, why: problem }));
  const links = listing.irregular.filter(({ path }) => rules.couldBeSource(fileNameOf(path)));
  // What the user chose to leave out comes last, so that it pushes no trouble off a short list.
  const rank = ({ why }: Gap): number => Number(why === EXCLUDED_BY_SETTING);
  return [...partial, ...unread, ...links, ...gapsOf(listing.absent), ...listing.excluded, ...listing.gaps].sort(
    (a, b) => rank(a) - rank(b) || compareText(a.path, b.path),
  );
}

/** The daemon's state is added by the caller, who alone knows both builds. */
export async function status({ view }: Asking, { all }: Input<'status'>): Promise<Omit<StatusResult, 'daemon'>> {
  const backlog = view.pending();
  if (backlog.reduce((bytes, { stamp }) => bytes + stamp.size, 0) <= SMALL_BACKLOG_BYTES) await view.require(backlog);

  const files = [...view.tree.snapshot.sources.values()];
  const pending =
    view.pending().length > 0 ? files.filter((file) => isReadable(file) && !view.store.get(contentKey(file))) : [];
  view.account.goWithout(pending, 'not analysed yet, so more may be skipped');
  const counts = new Map<string, number>();
  for (const { dialect } of files) counts.set(languageName(dialect), (counts.get(languageName(dialect)) ?? 0) + 1);
  const skipped = skippedIn(view);
  return {
    files: files.length,
    pending: pending.length,
    languages: Object.fromEntries([...counts].sort((a, b) => b[1] - a[1] || compareText(a[0], b[0]))),
    skipped: all ? skipped : skipped.slice(0, LIMITS.gapsListed),
    skippedTotal: skipped.length,
    excluded: view.tree.rules.settings.exclude.length > 0 ? await view.tree.countExcluded() : undefined,
  };
}
