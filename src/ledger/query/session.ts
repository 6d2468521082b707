import type { EventKind } from '../../protocol/event.ts';
import type { EarlierHistory, SessionResult } from '../../protocol/ledger-results.ts';
import { paginateLedger, type Skipping } from '../../protocol/paging.ts';
import { counted } from '../../protocol/render/words.ts';
import type { Ledger } from '../context.ts';
import { eventAt, findEvent, positions } from '../store/events.ts';
import { findSession, SESSION_ORDER, type SessionRow, sessionNamed, sessionsStarting } from '../store/sessions.ts';
import { sizeOf } from '../store/tree.ts';
import { toEvent } from '../view.ts';
import { isElsewhere, sessionSeenFrom } from './confined.ts';
import { HistoryFinder, missingSession, reportHistory } from './earlier-history.ts';
import { IS_HERE, isSeen } from './filter.ts';
import { noteLeftOut } from './left-out.ts';
import { noteSubagentsOf } from './subagents.ts';

/** A session that is recorded, but not in `places`, is not named. */
function historySeenFrom(ledger: Ledger, row: SessionRow, places: string | undefined): EarlierHistory[] | undefined {
  const { db, remarks } = ledger;
  const isHidden =
    places && new HistoryFinder(db).inheritedBy(row).some((each) => isElsewhere(db, each.session, places));
  if (!isHidden) return reportHistory(ledger, row);
  remarks.notes.push('earlier history from outside this repository left out');
  return undefined;
}

/** An id that is no session's may be an event's, and then gives that one event. With `places`, nothing else is seen. */
export function session(
  ledger: Ledger,
  id: string,
  kind: EventKind | undefined,
  places: string | undefined,
  paging: Skipping,
): SessionResult {
  const { db, remarks } = ledger;
  const row = findSession(db, id, places);
  if (!row) {
    const position = findEvent(db, id);
    const event = position !== undefined && isSeen(db, position, places) ? toEvent(eventAt(db, position)) : undefined;
    if (!event || findSession(db, event.session, places)?.id !== event.session) throw missingSession(db, id, places);
    const own = sessionNamed(db, event.session) as SessionRow;
    const index = db.value<number>(
      `SELECT count(*) FROM listing WHERE session = ?2 AND state <> 'superseded' AND ${IS_HERE}
         AND (${SESSION_ORDER}) < (SELECT ${SESSION_ORDER} FROM listing WHERE position = ?3)`,
      ...[places ?? null, own.key, event.position],
    );
    return { session: sessionSeenFrom(db, own, places), index, items: [event], total: 1 };
  }
  const [, ...hidden] = sessionsStarting(db, id, places);
  if (hidden[0])
    remarks.notes.push(
      `this id is also the start of ${counted(hidden.length, 'other session')}, such as ${hidden[0].id}`,
    );
  noteSubagentsOf(ledger, row.id);
  const page = paginateLedger(sizeOf(db), paging, ({ size, offset, limit }) => {
    const events =
      "FROM listing WHERE session = ?2 AND slot < ?3 AND state <> 'superseded' AND (?4 IS NULL OR kind = ?4)";
    const values = [places ?? null, row.key, size, kind ?? null];
    const count = (condition: string): number =>
      db.value<number>(`SELECT count(*) ${events} AND ${condition}`, ...values) as number;
    const elsewhere = places ? count(`NOT ${IS_HERE}`) : 0;
    if (elsewhere > 0) remarks.notes.push(`${counted(elsewhere, 'event')} from outside this repository left out`);
    const shown = positions(
      db,
      `SELECT position ${events} AND ${IS_HERE} ORDER BY ${SESSION_ORDER} LIMIT ?5 OFFSET ?6`,
      ...values,
      limit,
      offset,
    );
    return { items: shown.map((position) => toEvent(eventAt(db, position))), total: count(IS_HERE) };
  });
  noteLeftOut(ledger, row);
  const history = historySeenFrom(ledger, row, places);
  return { session: sessionSeenFrom(db, row, places), ...(history && { history }), ...page };
}
