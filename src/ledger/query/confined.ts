// What a caller who is limited to one repository, as an agent is over MCP, sees of a session that was elsewhere too.
import type { Database } from '../../platform/sqlite.ts';
import type { Session } from '../../protocol/ledger-results.ts';
import { sharedHistoryNotes } from '../shared-history.ts';
import { eventAt, positions } from '../store/events.ts';
import {
  addToSummary,
  columnsOf,
  emptySummary,
  IS_IN_PLACES,
  SESSION_ORDER,
  type SessionRow,
  type Summary,
  toSession,
} from '../store/sessions.ts';

const keysIn = (keys: string): string => `(SELECT value FROM json_each(${keys}))`;
const sessionsIn = (keys: string): string => `(SELECT session FROM listing WHERE place IN ${keysIn(keys)})`;

/** The ledger's notes of shared history, each with the session that holds it. */
const SHARED = `(SELECT position, session, (SELECT key FROM sessions WHERE id = CAST(body AS TEXT) ->> '$.data.from') AS holder
  FROM listing CROSS JOIN contents USING (position)
  WHERE place IS NULL AND kind = 'system' AND CAST(body AS TEXT) ->> '$.data.type' = 'shared-history')`;

/** SQL for the sessions here that were elsewhere too, or that share the history of one that was. */
function sessionsAlsoElsewhere(keys: string): string {
  const isOutside = `place NOT IN ${keysIn(keys)}`;
  return `(SELECT session FROM listing WHERE session IN ${sessionsIn(keys)} AND ${isOutside}
    UNION SELECT session FROM ${SHARED} AS note
      WHERE EXISTS (SELECT 1 FROM listing WHERE session = note.holder AND ${isOutside}))`;
}

/**
 * SQL for the rows of `listing` that may be seen from the places bound to `keys`, or all if that is null. A title, a
 * compaction, a record of no known type or one with no folder may tell of any part of its session. So those are seen
 * only if the session stayed here.
 */
export function isSeenFrom(keys: string): string {
  const [places, here, alsoElsewhere] = [keysIn(keys), sessionsIn(keys), sessionsAlsoElsewhere(keys)];
  const type = "(SELECT CAST(body AS TEXT) ->> '$.data.type' FROM contents WHERE contents.position = listing.position)";
  return `(${keys} IS NULL OR CASE
    WHEN place IS NULL THEN state = 'erased' OR state = 'unscanned' OR session IN ${here} AND session NOT IN ${alsoElsewhere}
    WHEN place NOT IN ${places} THEN 0
    WHEN kind NOT IN ('system', 'other') THEN 1
    WHEN session NOT IN ${alsoElsewhere} THEN 1
    ELSE kind = 'system' AND coalesce(${type}, '') NOT IN ('title', 'compaction') END)`;
}

/** A session's title, folder, branch, times and counts, from only the events that may be seen from `places`. */
export function sessionSeenFrom(db: Database, row: SessionRow, places: string | undefined): Session {
  if (places === undefined) return toSession(row);
  const mayHideSome =
    db.value(`SELECT 1 FROM listing WHERE session = ?2 AND place NOT IN ${keysIn('?1')} LIMIT 1`, places, row.key) ||
    sharedHistoryNotes(db, row.id).length > 0;
  // guard: confined-title
  const session = toSession(mayHideSome ? { ...row, ...columnsOf(summaryFrom(db, row, places)) } : row);
  return session.parent !== null && isElsewhere(db, session.parent, places) ? { ...session, parent: null } : session;
}

/** Whether a session is recorded, and was never in `places`. */
export function isElsewhere(db: Database, id: string, places: string): boolean {
  return db.value(`SELECT 1 FROM sessions WHERE id = ? AND NOT (${IS_IN_PLACES})`, id, places) !== undefined;
}

function summaryFrom(db: Database, { key }: SessionRow, places: string): Summary {
  const summary = emptySummary();
  const sql = `SELECT position FROM listing WHERE session = ?2 AND state <> 'superseded' AND ${isSeenFrom('?1')}
    ORDER BY ${SESSION_ORDER}`;
  for (const position of positions(db, sql, places, key)) {
    const { header, content } = eventAt(db, position);
    addToSummary(summary, header, content);
  }
  return summary;
}
