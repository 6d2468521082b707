// Opens a ledger's file. One that is damaged, foreign or too new is refused and left as it is.
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { build } from '../../platform/build.ts';
import { Database, sqliteFailure } from '../../platform/sqlite.ts';
import { Problem } from '../../protocol/problem.ts';
import { APPLICATION_ID, MIGRATIONS } from './schema.ts';

/** Writers take turns. The longest turn is an erasure, which rewrites the file. */
export const BUSY_MS = 120_000;
const RETRY_MS = 10;

export const ledgerFile = (folder: string): string => join(folder, 'ledger.db');

export function damaged(path: string, why: string): Problem {
  return new Problem('ledger-damaged', {
    cause: `${path} is damaged: ${why}.`,
    remedy:
      'Run `candor restore FILE` with a sound backup, or `candor checkpoint --new-origin` to begin a new ledger. Both keep the damaged one.',
  });
}

/** 0 for a file with nothing in it. */
export function versionOf(db: Database, path: string): number {
  const [version = 0, application, tables] = db.snapshot(() =>
    ['PRAGMA user_version', 'PRAGMA application_id', 'SELECT count(*) FROM sqlite_schema'].map((sql) =>
      db.value<number>(sql),
    ),
  );
  if (tables === 0 && version === 0) return 0;
  if (application !== APPLICATION_ID || version < 1) throw damaged(path, 'it is a database, but not a ledger');
  if (version <= MIGRATIONS.length) return version;
  throw new Problem('ledger-too-new', {
    cause: `${path} has version ${version} of the ledger's tables, and build ${build.id} knows ${MIGRATIONS.length}.`,
    remedy: 'Upgrade Candor, and restart what runs it. The ledger has not been touched.',
  });
}

export function connect(path: string): Database {
  const db = new Database(path, { busyMs: BUSY_MS });
  try {
    // Free pages are not zeroed, since every erasure ends by rewriting the file. Sorting in memory keeps users' text out of temporary files.
    db.exec(`PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA secure_delete = FAST; PRAGMA temp_store = MEMORY;
      PRAGMA cache_size = -24000; PRAGMA wal_autocheckpoint = 12000; PRAGMA trusted_schema = OFF`);
    return db;
  } catch (error) {
    db.close();
    throw error;
  }
}

/** SQLite does not wait for others when it changes the journal mode. */
export async function useWal(db: Database): Promise<void> {
  for (let waitedMs = 0; ; waitedMs += RETRY_MS) {
    try {
      db.exec('PRAGMA journal_mode = WAL');
      return;
    } catch (error) {
      if (sqliteFailure(error) !== 'busy' || waitedMs > BUSY_MS) throw error;
      await delay(RETRY_MS);
    }
  }
}

/** Brings the tables up to date, wholly or not at all. If it makes them, `begin` is part of that. */
export function migrate(db: Database, path: string, begin?: () => void): void {
  if (versionOf(db, path) === MIGRATIONS.length) return;
  db.transaction(() => {
    const version = versionOf(db, path);
    for (const migration of MIGRATIONS.slice(version)) migration(db);
    db.exec(`PRAGMA application_id = ${APPLICATION_ID}; PRAGMA user_version = ${MIGRATIONS.length}`);
    if (version === 0) begin?.();
  });
}

/** Every write goes through here, so that a build notices an upgrade made in the middle of its call. */
export function write<T>(db: Database, work: () => T): T {
  return db.transaction(() => {
    if (db.value('PRAGMA user_version') !== MIGRATIONS.length) versionOf(db, 'The ledger');
    return work();
  });
}

/** Builds every page anew. The work file is unlinked at once, and holds only what the ledger still does. */
export function rewrite(db: Database): void {
  // In memory, it would be as large as the ledger.
  db.exec('PRAGMA temp_store = FILE');
  try {
    db.exec('VACUUM');
  } finally {
    db.exec('PRAGMA temp_store = MEMORY');
  }
}

/** Moves everything from the write-ahead log into the file, and empties the log. False if others keep it busy. */
export function emptyWal(db: Database, waitMs: number): boolean {
  db.exec(`PRAGMA busy_timeout = ${waitMs}`);
  try {
    return db.value('PRAGMA wal_checkpoint(TRUNCATE)') === 0;
  } finally {
    db.exec(`PRAGMA busy_timeout = ${BUSY_MS}`);
  }
}
