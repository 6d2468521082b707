// The records of transcripts that no reader understood. A new type usually means a new version of an agent.
import type { Database } from '../../platform/sqlite.ts';

export interface UnknownRecords {
  agent: string;
  type: string | null;
  count: number;
  /** The session of the latest one. */
  session: string;
}

/**
 * The most frequent first. Sources that are no longer followed are left out, and so is a `jsonl` spool, as nothing is
 * known of any of its records.
 */
export function countUnknownRecords(db: Database): UnknownRecords[] {
  return db.all<UnknownRecords>(
    `SELECT format AS agent, CAST(CAST(body AS TEXT) ->> '$.data.type' AS TEXT) AS type, count(*) AS count,
       sessions.id AS session, max(position)
     FROM listing CROSS JOIN events USING (position)
       CROSS JOIN sources ON sources.id = CAST(header AS TEXT) ->> '$.source.id'
       CROSS JOIN contents USING (position) CROSS JOIN sessions ON sessions.key = listing.session
     WHERE kind = 'other' AND listing.state = 'scanned' AND is_followed AND format <> 'jsonl'
     GROUP BY format, type ORDER BY count DESC, format, type`,
  );
}
