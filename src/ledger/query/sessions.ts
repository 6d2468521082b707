import type { Session } from '../../protocol/ledger-results.ts';
import { type Paging, paginateLedger } from '../../protocol/paging.ts';
import type { List } from '../../protocol/results.ts';
import type { Ledger } from '../context.ts';
import { OWN_SESSION } from '../header.ts';
import { IS_IN_PLACES, type SessionRow } from '../store/sessions.ts';
import { sizeOf } from '../store/tree.ts';
import { sessionSeenFrom } from './confined.ts';
import type { Filter } from './filter.ts';

const HAS_EDITED = 'sessions.key IN (SELECT session FROM listing WHERE edited IN (SELECT value FROM json_each(?)))';

/** A session is in a span of time if any part of it is. The ledger's own is listed only when it is asked for. */
export function sessions({ db }: Ledger, filter: Filter, paging: Paging): List<Session> {
  const { places, edited, confinedTo, agent, since, until } = filter;
  const isHere = edited ? `(${IS_IN_PLACES} OR ${HAS_EDITED})` : IS_IN_PLACES;
  return paginateLedger(sizeOf(db), paging, ({ size, offset, limit }) => {
    const matching = `FROM sessions WHERE first < ? AND ended >= ? AND started < ?
      AND ${agent ? 'agent = ?' : 'id <> ?'} ${places ? `AND ${isHere}` : ''}`;
    const values = [size, since, until, agent ?? OWN_SESSION, ...[places, edited].filter((keys) => keys !== null)];
    const rows = db.all<SessionRow>(
      `SELECT * ${matching} ORDER BY started DESC, key DESC LIMIT ? OFFSET ?`,
      ...values,
      limit,
      offset,
    );
    const items = rows.map((row) => sessionSeenFrom(db, row, confinedTo ?? undefined));
    return { items, total: db.value<number>(`SELECT count(*) ${matching}`, ...values) as number };
  });
}
