// The events that name a subagent whose session the ledger lacks.
import type { Database } from '../../platform/sqlite.ts';

export interface Spawn {
  /** The subagent's session. */
  child: string;
  position: number;
  /** The session that started it, and its agent. */
  session: string;
  agent: string;
}

/** The sessions to look in. */
export interface SpawnFilter {
  session?: string;
  agent?: string | null;
  /** Those that worked in any of these places, whose keys are a JSON array. */
  places?: string | null;
  /** Those that overlap this span of time. */
  since?: number;
  until?: number;
}

// These must be the very expressions of the index `contents_by_child`. Without that, every content is read.
const MAY_NAME_CHILD = `instr(body, CAST('"child":' AS BLOB)) AND json_valid(CAST(body AS TEXT))`;
const CHILD = "json_extract(CAST(body AS TEXT), '$.data.child')";

const UNMATCHED_SPAWNS = `
  WITH spawns AS MATERIALIZED (SELECT position, ${CHILD} AS child FROM contents WHERE ${MAY_NAME_CHILD})
  SELECT child, min(position) AS position, id AS session, agent
  FROM spawns CROSS JOIN listing USING (position) CROSS JOIN sessions ON sessions.key = listing.session
  WHERE typeof(child) = 'text' AND kind IN ('tool-result', 'system') AND child NOT IN (SELECT id FROM sessions)
    AND (?1 IS NULL OR id = ?1) AND (?2 IS NULL OR agent = ?2) AND ended >= ?4 AND started < ?5
    AND (?3 IS NULL OR listing.session IN (
      SELECT session FROM listing WHERE place IN (SELECT value FROM json_each(?3))))
  GROUP BY child ORDER BY position DESC`;

/** The latest first. */
export function unmatchedSpawns(db: Database, { session, agent, places, since, until }: SpawnFilter): Spawn[] {
  const span = [since ?? Number.MIN_SAFE_INTEGER, until ?? Number.MAX_SAFE_INTEGER];
  return db.all<Spawn>(UNMATCHED_SPAWNS, session ?? null, agent ?? null, places ?? null, ...span);
}

/** The id of the source from which the spawn was read. */
export const sourceOfSpawn = (db: Database, { position }: Spawn): string | undefined =>
  db.value("SELECT CAST(header AS TEXT) ->> '$.source.id' FROM events WHERE position = ?", position);

/** The `subagent_type` of the call whose result names the subagent. */
export function typeOfSpawn(db: Database, { position }: Spawn): unknown {
  const field = (table: string, path: string): string => `CAST(${table}.body AS TEXT) ->> '$.data.${path}'`;
  return db.value(
    `SELECT ${field('call', 'input.subagent_type')}
     FROM listing AS own CROSS JOIN contents AS result USING (position)
       CROSS JOIN listing AS earlier ON earlier.session = own.session AND earlier.slot < own.slot
       CROSS JOIN contents AS call ON call.position = earlier.position
     WHERE own.position = ? AND earlier.kind = 'tool-call' AND ${field('call', 'callId')} = ${field('result', 'callId')}
     ORDER BY earlier.slot DESC LIMIT 1`,
    position,
  );
}
