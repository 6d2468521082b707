// A backup is a ledger with two more tables: the files beside it, and a checkpoint if one could be signed.
import { readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { bufferOf, type Database } from '../platform/sqlite.ts';
import type { BackupResult } from '../protocol/ledger-results.ts';
import { Problem } from '../protocol/problem.ts';
import type { Ledger } from './context.ts';
import { openCheckpoint } from './proof/checkpoint.ts';
import { scrub } from './scrub.ts';
import { latestCheckpoint, obstacleToSigning, SIGNING_FILE, signingFilesIn, verifiersOf } from './signing.ts';
import { connect, damaged, ledgerFile, migrate, versionOf } from './store/file.ts';
import { verifyLedger } from './verify.ts';

const DROP_TABLES = 'DROP TABLE IF EXISTS backup; DROP TABLE IF EXISTS backup_files';

/** Another irreplaceable store, which travels in the ledger's backups as one file. */
export interface Companion {
  name: string;
  exists: boolean;
  /** Writes a sound copy into an empty file. */
  copyTo(path: string): void;
  /** Throws unless the copy from the backup called `name` is sound. */
  check(path: string, name: string): void;
  /** How many of its chats a copy would change. Null if the store cannot be read. */
  countChanges(path: string): number | null;
  /** `aside` makes the folder for what is there now. */
  replaceWith(path: string, aside: () => string): void;
}

export interface Unpacked {
  events: number;
  /** The signing files, by name. */
  files: Map<string, string>;
  verifiers: string[];
  /** The companion's file, if there was one. */
  companion: Uint8Array | undefined;
}

export function withCopy<T>(path: string, work: (db: Database) => T): T {
  const db = connect(path);
  try {
    return work(db);
  } finally {
    db.close();
  }
}

/** Each table, index and trigger, and each column. Their SQL is not compared, as SQLite writes some of it. */
function layoutOf(db: Database): string[] {
  const sql = `SELECT s.type, s.name, c.cid, c.name AS field, c.type AS holds, c."notnull", c.dflt_value, c.pk
    FROM sqlite_schema s LEFT JOIN pragma_table_xinfo(s.name) c WHERE s.name NOT LIKE 'sqlite%'`;
  return db.all(sql).map((row) => JSON.stringify(row));
}

/** Damage to the text of a table's definition can leave one that SQLite accepts. */
function checkLayout(db: Database, name: string): void {
  const found = new Set(layoutOf(db));
  const expected = withCopy(':memory:', (empty) => {
    migrate(empty, name);
    return layoutOf(empty);
  });
  if (!expected.every((part) => found.has(part))) throw damaged(name, "its tables are not a ledger's");
}

function verifyBackup(db: Database, name: string, onProgress: Ledger['onProgress']): number {
  const note = db.value<unknown>('SELECT checkpoint FROM backup');
  if (note !== null && (typeof note !== 'string' || note === '')) throw damaged(name, 'its checkpoint is lost');
  return verifyLedger(db, name, note ? openCheckpoint(note, verifiersOf(db)) : undefined, onProgress).events;
}

function bytesOf(companion: Companion, scratch: string): Buffer {
  try {
    writeFileSync(scratch, '', { mode: 0o600, flag: 'wx' });
    companion.copyTo(scratch);
    return readFileSync(scratch);
  } finally {
    rmSync(scratch, { force: true });
  }
}

/** Writes a verified backup to `staged`, a path where there is no file yet. */
export function backUp(
  { db, folder, remarks, onProgress }: Ledger,
  companion: Companion | undefined,
  staged: string,
): Omit<BackupResult, 'path'> {
  const obstacle = obstacleToSigning(db, folder);
  if (obstacle) remarks.notes.push(`the backup is not signed: ${obstacle.message}`);
  const note = obstacle ? null : latestCheckpoint(db, folder).note;
  writeFileSync(staged, '', { mode: 0o600, flag: 'wx' });
  db.run('VACUUM INTO ?', staged);
  const events = withCopy(staged, (copy) => {
    migrate(copy, staged);
    // After an erasure that was cut short, its words are still in the search index.
    scrub(copy);
    copy.transaction(() => {
      copy.exec(
        `${DROP_TABLES}; CREATE TABLE backup (checkpoint TEXT); CREATE TABLE backup_files (name TEXT, bytes BLOB)`,
      );
      copy.run('INSERT INTO backup VALUES (?)', note);
      for (const name of signingFilesIn(folder))
        copy.run('INSERT INTO backup_files VALUES (?, ?)', name, readFileSync(join(folder, name)));
      if (companion?.exists)
        copy.run('INSERT INTO backup_files VALUES (?, ?)', companion.name, bytesOf(companion, `${staged}.part`));
    });
    return verifyBackup(copy, ledgerFile(folder), onProgress);
  });
  return { events, channels: companion?.exists === true, bytes: statSync(staged).size };
}

/** Verifies a copy of the backup called `name`, and makes a ledger of that copy. */
export function unpack(copy: string, name: string, companionName: string, onProgress: Ledger['onProgress']): Unpacked {
  return withCopy(copy, (db) => {
    if (versionOf(db, name) === 0 || !db.value("SELECT 1 FROM sqlite_schema WHERE name = 'backup'")) {
      throw new Problem('ledger-damaged', {
        cause: `${name} is not a file that \`candor backup\` wrote.`,
        remedy: 'Name one that is.',
      });
    }
    migrate(db, name);
    // guard: restore-layout
    checkLayout(db, name);
    const events = verifyBackup(db, name, onProgress);
    const files = new Map<string, string>();
    let companion: Uint8Array | undefined;
    for (const row of db.all<{ name: unknown; bytes: unknown }>('SELECT name, bytes FROM backup_files')) {
      // The driver reads an empty blob as null.
      const bytes = row.bytes ?? new Uint8Array();
      if (typeof row.name !== 'string' || !(bytes instanceof Uint8Array))
        throw damaged(name, 'one of the files in it has no name, or is not bytes');
      if (row.name === companionName) {
        if (bytes.length === 0) throw damaged(name, `its ${companionName} is empty`);
        companion = bytes;
      } else if (row.bytes && SIGNING_FILE.test(row.name)) files.set(row.name, bufferOf(bytes).toString());
    }
    db.exec(DROP_TABLES);
    return { events, files, verifiers: verifiersOf(db), companion };
  });
}
