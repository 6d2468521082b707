import type { Session } from '../../protocol/ledger-results.ts';
import { type Paging, paginateLedger } from '../../protocol/paging.ts';
import type { List } from '../../protocol/results.ts';
import type { Ledger } from '../context.ts';
import { OWN_SESSION } from '../header.ts';
import { IS_IN_PLACES, type SessionRow, toSession } from '../store/sessions.ts';
import { sizeOf } from '../store/tree.ts';
import type { Filter } from './filter.ts';

/** A session is in a span of time if any part of it is. The ledger's own is listed only when it is asked for. */
export function sessions({ db }: Ledger, { places, agent, since, until }: Filter, paging: Paging): List<Session> {
  return paginateLedger(sizeOf(db), paging, ({ size, offset, limit }) => {
    const matching = `FROM sessions WHERE first < ? AND ended >= ? AND started < ?
      AND ${agent ? 'agent = ?' : 'id <> ?'} ${places ? `AND ${IS_IN_PLACES}` : ''}`;
    const values = [size, since, until, agent ?? OWN_SESSION, ...(places ? [places] : [])];
    const rows = db.all<SessionRow>(
      `SELECT * ${matching} ORDER BY started DESC, key DESC LIMIT ? OFFSET ?`,
      ...values,
      limit,
      offset,
    );
    return { items: rows.map(toSession), total: db.value<number>(`SELECT count(*) ${matching}`, ...values) as number };
  });
}
