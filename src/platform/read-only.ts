// Reads a database in WAL mode where nothing can be written, as on a read-only mount.
//
// SQLite does that by itself only if the log and its shared-memory file both exist. Otherwise it would have to create
// them, so the database is opened without them. No lock then keeps a writer off, such as one that sees the same folder
// through another mount, and the caller must ask afterwards whether the files have changed.
import { existsSync, statSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { remember } from './collections.ts';
import { errorCode, errorMessage } from './errors.ts';
import { Database, sqliteFailure } from './sqlite.ts';

export interface UnlockedRead {
  db: Database;
  /** If so, what was read may be a mixture of two states. */
  hasChanged(): boolean;
  close(): void;
}

/** Whether a write was forbidden, as opposed to having failed for lack of space or the like. */
export function isWriteDenied(error: unknown): boolean {
  if (sqliteFailure(error)) return /readonly database|unable to open|permission denied/.test(errorMessage(error));
  return /^(EROFS|EACCES|EPERM)$/.test(errorCode(error) ?? '');
}

/** Without ctime, which SQLite itself changes when root opens a log: it sets the log's owner. */
function stateOf(paths: string[]): string {
  const stats = paths.map((path) => statSync(path, { throwIfNoEntry: false }));
  return JSON.stringify(stats.map((each) => each && [each.dev, each.ino, each.size, each.mtimeMs]));
}

/**
 * The connections that read a log, by the state of their files. They bypass SQLite's bookkeeping of descriptors, so
 * closing one would drop the locks of any later connection to that file. They stay open, and are used again.
 */
const logReaders = new Map<string, Database>();

function open(path: string, parameters: string, pragmas: string): Database {
  const db = new Database(`${pathToFileURL(path).href}?mode=ro&${parameters}`, { busyMs: 0 });
  try {
    db.exec(`${pragmas}; PRAGMA trusted_schema = OFF; PRAGMA temp_store = MEMORY; SELECT count(*) FROM sqlite_schema`);
    return db;
  } catch (error) {
    db.close();
    throw error;
  }
}

/** After the usual way in was refused with `error`, which is thrown again if reading without a lock is no remedy. */
export function readUnlocked(path: string, error: unknown): UnlockedRead {
  // A rollback journal belongs to a change that was cut short, and undoing that needs a write.
  if (!isWriteDenied(error) || !existsSync(path) || existsSync(`${path}-journal`)) throw error;
  const log = `${path}-wal`;
  // Taken before the log is looked for: a writer that empties it meanwhile changes the file.
  const before = stateOf([path]);
  // guard: read-only-log
  if (!statSync(log, { throwIfNoEntry: false })?.size) {
    const db = open(path, 'immutable=1', '');
    return { db, hasChanged: () => stateOf([path]) !== before, close: () => db.close() };
  }
  // An immutable database is read without its log. In exclusive mode, SQLite indexes the log in memory instead.
  const state = stateOf([path, log]);
  const db = remember(logReaders, state, () => open(path, 'vfs=unix-none', 'PRAGMA locking_mode = EXCLUSIVE'));
  return { db, hasChanged: () => stateOf([path, log]) !== state, close: () => db.exec('PRAGMA shrink_memory') };
}
