// What a caller who is limited to one repository, as an agent is over MCP, sees of a session that was elsewhere too.
import type { Database } from '../../platform/sqlite.ts';
import type { Session } from '../../protocol/ledger-results.ts';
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

/**
 * SQL for the rows of `listing` that may be seen from the places bound to `keys`, or all if that is null. A title, a
 * compaction, a record of no known type or one with no folder may tell of any part of its session. So those are seen
 * only if the session stayed here.
 */
export function isSeenFrom(keys: string): string {
  const places = `(SELECT value FROM json_each(${keys}))`;
  const here = `(SELECT session FROM listing WHERE place IN ${places})`;
  const alsoElsewhere = `(SELECT session FROM listing WHERE session IN ${here} AND place NOT IN ${places})`;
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
  const wasElsewhere = db.value(
    'SELECT 1 FROM listing WHERE session = ? AND place NOT IN (SELECT value FROM json_each(?)) LIMIT 1',
    row.key,
    places,
  );
  // guard: confined-title
  const session = toSession(wasElsewhere ? { ...row, ...columnsOf(summaryFrom(db, row, places)) } : row);
  const isParentHere = db.value(`SELECT 1 FROM sessions WHERE id = ? AND ${IS_IN_PLACES}`, session.parent, places);
  const isParentKnown = db.value('SELECT 1 FROM sessions WHERE id = ?', session.parent);
  return isParentKnown && !isParentHere ? { ...session, parent: null } : session;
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
