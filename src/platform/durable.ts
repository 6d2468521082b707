// What the stores that hold a user's only copy have in common: commits that survive a power cut, and versioned tables.
import { existsSync, renameSync } from 'node:fs';
import { Database, sqliteFailure } from './sqlite.ts';

const RETRY_MS = 10;

export interface StoreFormat {
  applicationId: number;
  /** A released one never changes. A store's version is how many have run. */
  migrations: ((db: Database) => void)[];
  /** The errors for another program's database, and for a later version's. */
  foreign(path: string): Error;
  tooNew(path: string, version: number): Error;
}

export function connectDurably(path: string, busyMs: number, pragmas = ''): Database {
  const db = new Database(path, { busyMs });
  try {
    db.exec(`PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA trusted_schema = OFF; ${pragmas}`);
    return db;
  } catch (error) {
    db.close();
    throw error;
  }
}

/** 0 for a file with nothing in it. */
export function storeVersion(db: Database, path: string, format: StoreFormat): number {
  const [version = 0, application, tables] = db.snapshot(() =>
    ['PRAGMA user_version', 'PRAGMA application_id', 'SELECT count(*) FROM sqlite_schema'].map((sql) =>
      db.value<number>(sql),
    ),
  );
  if (tables === 0 && version === 0) return 0;
  if (application !== format.applicationId || version < 1) throw format.foreign(path);
  // guard: newer-schema
  if (version <= format.migrations.length) return version;
  throw format.tooNew(path, version);
}

/** Brings the tables up to date, wholly or not at all. If it makes them, `begin` is part of that. */
export function migrateStore(db: Database, path: string, format: StoreFormat, begin?: () => void): void {
  const { migrations, applicationId } = format;
  if (storeVersion(db, path, format) === migrations.length) return;
  db.transaction(() => {
    const version = storeVersion(db, path, format);
    for (const migration of migrations.slice(version)) migration(db);
    db.exec(`PRAGMA application_id = ${applicationId}; PRAGMA user_version = ${migrations.length}`);
    if (version === 0) begin?.();
  });
}

/** Within a transaction, so that a build notices an upgrade made since it opened the store. */
export function checkVersion(db: Database, path: string, format: StoreFormat): void {
  if (db.value('PRAGMA user_version') !== format.migrations.length) storeVersion(db, path, format);
}

/** SQLite does not wait for others when it changes the journal mode, so this waits as it would. */
export function useWal(db: Database): void {
  for (let waitedMs = 0; ; waitedMs += RETRY_MS) {
    try {
      db.exec('PRAGMA journal_mode = WAL');
      return;
    } catch (error) {
      if (sqliteFailure(error) !== 'busy' || waitedMs > db.busyMs) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, RETRY_MS);
    }
  }
}

/** Moves everything from the write-ahead log into the file, and empties the log. False if others keep it busy. */
export function emptyWal(db: Database, waitMs: number): boolean {
  db.exec(`PRAGMA busy_timeout = ${waitMs}`);
  try {
    return db.value('PRAGMA wal_checkpoint(TRUNCATE)') === 0;
  } finally {
    db.exec(`PRAGMA busy_timeout = ${db.busyMs}`);
  }
}

/** The database goes first: a process that opened it without its log would start another. */
export function moveStore(path: string, to: string): void {
  for (const suffix of ['', '-wal', '-shm']) if (existsSync(path + suffix)) renameSync(path + suffix, to + suffix);
}
