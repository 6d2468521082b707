// How each source stands against its file, found without recording anything.
import { unique } from '../../platform/collections.ts';
import type { SourcesResult } from '../../protocol/ledger-results.ts';
import { type Paging, paginateBy } from '../../protocol/paging.ts';
import type { Ledger } from '../context.ts';
import { asMissing, gapOf } from '../record/catch-up.ts';
import { survey, unseenFolders } from '../record/discover.ts';
import { lookAt } from '../record/look.ts';
import { allSources, followedFolders, toSource } from '../store/sources.ts';

export function sources(ledger: Ledger, paging: Paging): SourcesResult {
  const { db, remarks } = ledger;
  const found = survey(ledger, followedFolders(db), undefined);
  const { due, missing, folders } = found;
  const looked = [
    ...missing.map(asMissing),
    ...due.flatMap((each) => (each.known ? [lookAt(db, each, each.known)] : [])),
  ];
  const now = new Map(looked.map((source) => [source.id, source]));
  const rows = allSources(db).map((source) => now.get(source.id) ?? source);
  const unseen = due
    .filter(({ known }) => !known)
    .map(({ path }) => ({ path, why: 'not a source yet; run `candor record`' }));
  remarks.gaps.push(
    ...rows.filter(({ is_gap, is_followed }) => is_gap && is_followed).map(gapOf),
    ...unseenFolders(ledger, found),
    ...unseen,
  );
  return {
    ...paginateBy(rows.map(toSource), paging, ({ id }) => id),
    folders: unique(folders.map(({ place }) => place)).sort(),
  };
}
