// A backup is a ledger with two more tables: the files beside it, and a checkpoint if one could be signed.
import { readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { replaceFile } from '../platform/files.ts';
import { bufferOf, type Database } from '../platform/sqlite.ts';
import type { BackupResult } from '../protocol/ledger-results.ts';
import { Problem } from '../protocol/problem.ts';
import type { Ledger } from './context.ts';
import { openCheckpoint } from './proof/checkpoint.ts';
import { scrub } from './scrub.ts';
import { obstacleToSigning, SIGNING_FILE, signHead, signingFilesIn, verifiersOf } from './signing.ts';
import { connect, ledgerFile, migrate, versionOf } from './store/file.ts';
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

function withCopy<T>(path: string, work: (db: Database) => T): T {
  const db = connect(path);
  try {
    return work(db);
  } finally {
    db.close();
  }
}

function verifyBackup(db: Database, name: string, onProgress: Ledger['onProgress']): number {
  const note = db.value<string | null>('SELECT checkpoint FROM backup');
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

export function backUp(
  { db, folder, remarks, onProgress }: Ledger,
  companion: Companion | undefined,
  path: string,
): BackupResult {
  const obstacle = obstacleToSigning(db, folder);
  if (obstacle) remarks.notes.push(`the backup is not signed: ${obstacle.message}`);
  const note = obstacle ? null : signHead(db, folder).note;
  const make = (staged: string): number => {
    writeFileSync(staged, '', { mode: 0o600, flag: 'wx' });
    db.run('VACUUM INTO ?', staged);
    return withCopy(staged, (copy) => {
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
  };
  const events = replaceFile(path, make, { durable: true });
  return { path, events, channels: companion?.exists === true, bytes: statSync(path).size };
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
    const events = verifyBackup(db, name, onProgress);
    const files = new Map<string, string>();
    for (const row of db.all<{ name: string; bytes: Uint8Array | null }>('SELECT name, bytes FROM backup_files'))
      if (row.bytes && SIGNING_FILE.test(row.name)) files.set(row.name, bufferOf(row.bytes).toString());
    const companion = db.value<Uint8Array>('SELECT bytes FROM backup_files WHERE name = ?', companionName);
    db.exec(DROP_TABLES);
    return { events, files, verifiers: verifiersOf(db), companion };
  });
}
