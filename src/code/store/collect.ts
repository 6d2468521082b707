// Takes roots and unused content out of an index, and gives the space back. Other processes may be using the
// index meanwhile, so every transaction is short and there is a pause between them.
import { lstatSync } from 'node:fs';
import { setTimeout as pause } from 'node:timers/promises';
import { unlessMissing } from '../../platform/errors.ts';
import { Database, sqliteFailure } from '../../platform/sqlite.ts';
import { deleteContents } from './facts-store.ts';
import { hasCurrentSchema } from './schema.ts';

interface Collection {
  db: string;
  dropsRoot(root: string): boolean;
  usedSinceMs: number;
  dryRun: boolean;
}

const BUSY_MS = 10_000;
const BATCH = 200;
const PAUSE_MS = 5;

/** Content is in use if a root that stays has it, or had it lately, and a build that reads it has run lately. */
const UNUSED = `
  WITH dropped AS (SELECT value FROM json_each(?1))
  SELECT id, length(packed) AS bytes FROM contents JOIN facts ON content = id
  WHERE extractor IN (SELECT version FROM extractors WHERE used < ?2 AND used < (SELECT max(used) FROM extractors))
    OR (hash, dialect) NOT IN (
      SELECT hash, dialect FROM files WHERE root NOT IN dropped
      UNION SELECT hash, dialect FROM released WHERE root NOT IN dropped AND at >= ?2
    )`;

/** Resolves to the share of the stored facts that went, or would go. */
export async function collect({ db, dropsRoot, usedSinceMs, dryRun }: Collection): Promise<number | 'damaged'> {
  const stats = unlessMissing(() => lstatSync(db));
  if (!stats || stats.size === 0) return 0;
  if (!stats.isFile() || stats.nlink > 1) throw new Error(`${db} is a link, so it was not touched`);
  const database = new Database(db, { busyMs: BUSY_MS });
  try {
    if (!hasCurrentSchema(database)) return 'damaged';
    database.exec('PRAGMA synchronous = NORMAL');
    const roots = database
      .all<{ id: number; path: string }>('SELECT id, path FROM roots')
      .filter(({ path }) => dropsRoot(path));
    const total = database.value<number>('SELECT total(length(packed)) FROM facts') || 1;
    let candidates = database.all<{ id: number; bytes: number }>(
      UNUSED,
      JSON.stringify(roots.map(({ id }) => id)),
      usedSinceMs,
    );
    const share = candidates.reduce((sum, { bytes }) => sum + bytes, 0) / total;
    if (dryRun) return share;

    for (const { id } of roots) dropRoot(database, id);
    if (database.value('SELECT 1 FROM released WHERE at < ?', usedSinceMs))
      database.run('DELETE FROM released WHERE at < ?', usedSinceMs);
    // A root may take up a content while this runs. Its reader then finds it missing, and parses it again.
    for (; candidates.length > 0; candidates = candidates.slice(BATCH)) {
      const ids = candidates.slice(0, BATCH).map(({ id }) => id);
      database.transaction(() => deleteContents(database, ids));
      await pause(PAUSE_MS);
    }
    // Free pages are also what a cleanup that was killed leaves.
    if (share > 0 || roots.length > 0 || Number(database.value('PRAGMA freelist_count')) > BATCH)
      await shrink(database, share > 0);
    return share;
  } catch (error) {
    if (sqliteFailure(error) === 'damaged') return 'damaged';
    throw error;
  } finally {
    database.close();
  }
}

function dropRoot(database: Database, id: number): void {
  database.transaction(() => {
    for (const table of ['files', 'released']) database.run(`DELETE FROM ${table} WHERE root = ?`, id);
    database.run('DELETE FROM roots WHERE id = ?', id);
  });
}

async function shrink(database: Database, lostTerms: boolean): Promise<void> {
  // The terms of deleted contents leave the full-text index only when its segments are merged.
  const changes = (): number => Number(database.value('SELECT total_changes()'));
  for (let pages = -BATCH, isMerging = lostTerms; isMerging; pages = BATCH) {
    const before = changes();
    database.exec(`INSERT INTO terms (terms, rank) VALUES ('merge', ${pages})`);
    isMerging = changes() - before > 1;
    await pause(PAUSE_MS);
  }
  for (let free = Number(database.value('PRAGMA freelist_count')); free > 0; free -= 5 * BATCH) {
    database.exec(`PRAGMA incremental_vacuum(${5 * BATCH})`);
    await pause(PAUSE_MS);
  }
  // This waits for readers while it keeps writers out, so it must not wait long.
  database.exec('PRAGMA busy_timeout = 200; PRAGMA wal_checkpoint(TRUNCATE)');
}
