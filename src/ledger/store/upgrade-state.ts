// How far the upgrade of what an earlier version recorded has come. It is stored, so that any process can go on with it.
import type { Database } from '../../platform/sqlite.ts';
import type { SourceRow } from './sources.ts';

export type UpgradeStep =
  /** `after` is the key of the last session to which the exclusions have been applied. */
  | { step: 'exclusions'; after: number }
  /** Events from `from` and before `to` are yet to be scanned. `known` secrets were known when that pass began. */
  | { step: 'scan'; from: number; to: number; known: number };

/** For a migration that comes with new rules for secrets, exclusions or transcripts. */
export function scheduleUpgrade(db: Database): void {
  db.run('INSERT OR IGNORE INTO stale_sources SELECT key FROM sources WHERE offset > 0');
  db.run("INSERT OR REPLACE INTO meta SELECT 'upgraded at', position + 1 FROM events ORDER BY position DESC LIMIT 1");
  if (db.value('SELECT 1 FROM events UNION ALL SELECT 1 FROM quarantine'))
    saveStep(db, { step: 'exclusions', after: 0 });
}

/** How many events, from the first, an earlier version recorded. */
export const sizeAtUpgrade = (db: Database): number =>
  db.value<number>("SELECT value FROM meta WHERE name = 'upgraded at'") ?? 0;

/** Whether any of those is erased. */
export function hasEarlierErasures(db: Database): boolean {
  const size = sizeAtUpgrade(db);
  const sql = "SELECT 1 FROM listing INDEXED BY listing_by_place WHERE place IS NULL AND state = 'erased' AND slot < ?";
  return size > 0 && db.value(sql, size) !== undefined;
}

export function nextStep(db: Database): UpgradeStep | undefined {
  const stored = db.value<string>("SELECT value FROM meta WHERE name = 'upgrade'");
  return stored ? JSON.parse(stored) : undefined;
}

export function saveStep(db: Database, step: UpgradeStep | undefined): void {
  if (step) db.run("INSERT OR REPLACE INTO meta VALUES ('upgrade', ?)", JSON.stringify(step));
  else db.run("DELETE FROM meta WHERE name = 'upgrade'");
}

/** In the order in which they were first recorded. One that is missing or forgotten waits until it is back. */
export function staleSources(db: Database): SourceRow[] {
  return db.all(`SELECT sources.* FROM stale_sources CROSS JOIN sources ON key = source
    WHERE is_followed AND state <> 'missing' ORDER BY source`);
}

export function markReread(db: Database, source: number): void {
  db.run('DELETE FROM stale_sources WHERE source = ?', source);
}
