// Opens a ledger's file. One that is damaged, foreign or too new is refused and left as it is.
import { join } from 'node:path';
import { build } from '../../platform/build.ts';
import { checkVersion, connectDurably, migrateStore, type StoreFormat, storeVersion } from '../../platform/durable.ts';
import { type Database, sqliteFailure } from '../../platform/sqlite.ts';
import { Problem } from '../../protocol/problem.ts';
import { APPLICATION_ID, MIGRATIONS, STAND_INS } from './schema.ts';

/** Writers take turns. The longest turn is an erasure, which rewrites the file. */
export const BUSY_MS = 120_000;

export const ledgerFile = (folder: string): string => join(folder, 'ledger.db');

export function damaged(path: string, why: string): Problem {
  return new Problem('ledger-damaged', {
    cause: `${path} is damaged: ${why}.`,
    remedy:
      'Run `candor restore FILE` with a sound backup, or `candor checkpoint --new-origin` to begin a new ledger. Both keep the damaged one.',
  });
}

const FORMAT: StoreFormat = {
  applicationId: APPLICATION_ID,
  migrations: MIGRATIONS,
  foreign: (path) => damaged(path, 'it is a database, but not a ledger'),
  tooNew: (path, version) =>
    new Problem('ledger-too-new', {
      cause: `${path} has version ${version} of the ledger's tables, and build ${build.id} knows ${MIGRATIONS.length}.`,
      remedy: 'Upgrade Candor, and restart what runs it. The ledger has not been touched.',
    }),
};

// Free pages are not zeroed, since every erasure ends by rewriting the file. Sorting in memory keeps users' text out
// of temporary files. A long write-ahead log spares copying the same index pages after each batch.
const PRAGMAS = `PRAGMA secure_delete = FAST; PRAGMA temp_store = MEMORY; PRAGMA cache_size = -24000;
  PRAGMA wal_autocheckpoint = 12000`;

export const connect = (path: string): Database => connectDurably(path, BUSY_MS, PRAGMAS);

export const versionOf = (db: Database, path: string): number => storeVersion(db, path, FORMAT);

export const migrate = (db: Database, path: string, begin?: () => void): void => migrateStore(db, path, FORMAT, begin);

/** An earlier version's ledger that cannot be written, such as an archived one, can still be read. */
export function migrateIfWritable(db: Database, path: string, begin?: () => void): void {
  try {
    migrate(db, path, begin);
  } catch (error) {
    // guard: read-only-earlier-ledger
    if (sqliteFailure(error) !== 'unwritable' || versionOf(db, path) === 0) throw error;
    if (!db.value("SELECT 1 FROM pragma_database_list WHERE name = 'stand_ins'"))
      db.exec("ATTACH ':memory:' AS stand_ins");
    db.exec(STAND_INS);
  }
}

export const isMigrated = (db: Database): boolean => db.value('PRAGMA user_version') === MIGRATIONS.length;

/** Every write goes through here. One to tables that could not be upgraded fails as the upgrade does. */
export function write<T>(db: Database, work: () => T): T {
  if (!isMigrated(db)) migrate(db, 'The ledger');
  return db.transaction(() => {
    checkVersion(db, 'The ledger', FORMAT);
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
