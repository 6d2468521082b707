// How each source stands against its file, found without recording anything.
import { errorCode, errorMessage } from '../../platform/errors.ts';
import type { Database } from '../../platform/sqlite.ts';
import type { SourcesResult } from '../../protocol/ledger-results.ts';
import { type Paging, paginateBy } from '../../protocol/paging.ts';
import { Spool } from '../../spool/spool.ts';
import type { Ledger } from '../context.ts';
import { asMissing, gapOf } from '../record/catch-up.ts';
import { survey, type Target } from '../record/discover.ts';
import { identify } from '../record/identify.ts';
import { allSources, followedFolders, type SourceRow, toSource } from '../store/sources.ts';

function lookAt(db: Database, target: Target, known: SourceRow): SourceRow {
  const behind = (why: string | undefined): SourceRow => ({
    ...known,
    state: why ? 'behind' : 'current',
    why: why ?? null,
    is_gap: Number(Boolean(why)),
  });
  let spool: Spool | undefined;
  try {
    spool = Spool.open(known.path);
    const plan = identify(db, spool, target, known);
    if (plan.is !== 'ready') return { ...plan.source, id: known.id, path: known.path };
    if (plan.rewrite) return behind('its agent has rewritten it');
    return behind(plan.replay.next() ? 'it has records that are not recorded yet' : plan.replay.heldBack);
  } catch (error) {
    return behind(`it cannot be read: ${errorCode(error) ?? errorMessage(error)}`);
  } finally {
    spool?.close();
  }
}

export function sources(ledger: Ledger, paging: Paging): SourcesResult {
  const { db, remarks } = ledger;
  const folders = followedFolders(db);
  const { due, missing, unlisted } = survey(ledger, folders, undefined);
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
    ...unlisted,
    ...unseen,
  );
  return { ...paginateBy(rows.map(toSource), paging, ({ id }) => id), folders: folders.map(({ path }) => path) };
}
