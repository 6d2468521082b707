import { unique } from '../../../platform/collections.ts';
import type { EventKind } from '../../../protocol/event.ts';
import type { Session, SessionResult } from '../../../protocol/ledger-results.ts';
import { pageAt, type Skipping, windowOf } from '../../../protocol/paging.ts';
import { noSuchSession } from '../../query/filter.ts';
import { ambiguous, idRange } from '../../store/events.ts';
import { onlySession } from '../../store/sessions.ts';
import type { Machine } from '../machines.ts';
import {
  type Asking,
  eventsAt,
  IS_ERASED,
  isShown,
  noteUnreadable,
  noteWithheld,
  orderOf,
  type Place,
  retractedIn,
} from './asking.ts';
import { described, type SessionRow } from './sessions.ts';

/** Of the machines that have a session of one id, the one that had it last. */
async function findSession({ store, machines, remarks }: Asking, prefix: string): Promise<SessionRow | undefined> {
  const rows = await store.all<SessionRow>(
    'SELECT * FROM candor.sessions WHERE id >= $2 AND id < $3 AND machine = ANY ($1) ORDER BY id, ended DESC, machine DESC',
    ...[[...machines.keys()], prefix, `${prefix}\u{10ffff}`],
  );
  const id = onlySession(unique(rows.map((row) => row.id)), prefix);
  const [row, ...others] = rows.filter((each) => each.id === id);
  const names = others.map(({ machine }) => machines.get(machine)?.name).join(', ');
  if (names) remarks.notes.push(`a session of this id is also on ${names}; --machine picks one`);
  return row;
}

/** A session's title and tokens go by all its content, and not only by the events that are shown. */
async function summaryOf(asking: Asking, row: SessionRow): Promise<Session> {
  const machine = asking.machines.get(row.machine) as Machine;
  noteUnreadable({ ...asking, machines: new Map([[machine.key, machine]]) });
  if (machine.isReadable) {
    const { count } = await asking.store.one<{ count: number }>(
      `SELECT count(*) FROM candor.events e WHERE (machine, session) = ($1, $2) AND NOT ${IS_ERASED}
         AND NOT EXISTS (SELECT FROM candor.contents c WHERE (c.machine, c.position) = (e.machine, e.position))`,
      ...[row.machine, row.id],
    );
    noteWithheld(asking, count);
  }
  return (await described(asking, [row]))[0] as Session;
}

async function oneEvent(asking: Asking, prefix: string): Promise<SessionResult> {
  const { store, machines } = asking;
  const range = idRange(prefix);
  const found = range
    ? await store.all<SessionRow & Place & { event: string; index: number }>(
        `SELECT DISTINCT ON (one.id) s.*, position, encode(one.id, 'hex') AS event, (
           SELECT count(*) FROM candor.events e
           WHERE (machine, session) = (one.machine, one.session) AND (${orderOf('e')}) < (${orderOf('one')})
             AND ${isShown(retractedIn('one.machine', 'one.session'))}
         ) AS index
         FROM candor.events one JOIN candor.sessions s ON (s.machine, s.id) = (one.machine, one.session)
         WHERE one.id BETWEEN $2 AND $3 AND one.machine = ANY ($1) ORDER BY one.id, one.machine DESC LIMIT 5`,
        [...machines.keys()],
        ...range,
      )
    : [];
  const [row, other] = found;
  if (!row) throw noSuchSession(prefix);
  if (other)
    throw ambiguous(
      'event',
      prefix,
      found.map(({ event }) => event),
    );
  return {
    session: await summaryOf(asking, row),
    index: row.index,
    items: await eventsAt(asking, [row]),
    total: 1,
  };
}

export async function session(
  asking: Asking,
  id: string,
  kind: EventKind | undefined,
  paging: Skipping,
): Promise<SessionResult> {
  const row = await findSession(asking, id);
  if (!row) return oneEvent(asking, id);
  const machine = asking.machines.get(row.machine) as Machine;
  const window = windowOf(machine.size, paging);
  const { positions, total } = await asking.store.one<{ positions: number[] | null; total: number }>(
    `WITH found AS (
       SELECT machine, position, slot FROM candor.events e
       WHERE (machine, session) = ($1, $2) AND slot < $3 AND ($4::text IS NULL OR kind = $4)
         AND ${isShown(retractedIn('$1', '$2'))}
     )
     SELECT (SELECT count(*) FROM found) AS total,
       to_json(ARRAY(SELECT position FROM found ORDER BY ${orderOf('found')} LIMIT nullif($5, -1) OFFSET $6)) AS positions`,
    ...[machine.key, row.id, window.size, kind ?? null, window.limit, window.offset],
  );
  const places = (positions ?? []).map((position) => ({ machine: machine.key, position }));
  return {
    session: await summaryOf(asking, row),
    ...pageAt(window, await eventsAt(asking, places), total),
  };
}
