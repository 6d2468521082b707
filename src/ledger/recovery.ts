// The ways out of damage: a backup, its restoration, and a successor log. None of them deletes anything.
import {
  chmodSync,
  constants,
  copyFileSync,
  existsSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { flush, replaceFile, writeAtomically } from '../platform/files.ts';
import { bufferOf, type Database } from '../platform/sqlite.ts';
import type { BackupResult, CheckpointResult, RestoreResult } from '../protocol/ledger-results.ts';
import { Problem } from '../protocol/problem.ts';
import type { Progress } from '../protocol/receipt.ts';
import type { Ledger, Remarks } from './context.ts';
import type { LedgerFile } from './ledger-file.ts';
import { OWN_SESSION } from './names.ts';
import { BadProof } from './proof/bad-proof.ts';
import { openCheckpoint } from './proof/checkpoint.ts';
import { addOrigin, divergence, fileOf, lastSigned, SIGNING_FILE, signHead, verifiersOf } from './signing.ts';
import { Chain } from './store/chain.ts';
import { connect, ledgerFile, migrate, versionOf } from './store/file.ts';
import { headOf } from './store/tree.ts';
import { verifyLedger } from './verify.ts';

const SET_ASIDE = 'set-aside-';

type OnProgress = (progress: Progress) => void;

/** Erasure does not reach into these. */
export function setAsideFolders(folder: string): string[] {
  return readdirSync(folder).flatMap((name) => (name.startsWith(SET_ASIDE) ? [join(folder, name)] : []));
}

/** Keys are copied and not moved: what they have signed must still be known, also after a crash half way. */
function setAside({ folder, path }: LedgerFile): string {
  const aside = mkdtempSync(join(folder, `${SET_ASIDE}${new Date().toISOString().replace(/[-:]|\.\d+/g, '')}-`));
  for (const name of readdirSync(folder))
    if (SIGNING_FILE.test(name)) copyFileSync(join(folder, name), join(aside, name));
  for (const suffix of ['', '-wal', '-shm'])
    if (existsSync(path + suffix)) renameSync(path + suffix, ledgerFile(aside) + suffix);
  flush(aside);
  return aside;
}

function withCopy<T>(path: string, work: (db: Database) => T): T {
  const db = connect(path);
  try {
    return work(db);
  } finally {
    db.close();
  }
}

/** A backup is a ledger with two more tables: the files beside it, and a checkpoint of its own size if one could be signed. */
export function backUp({ db, folder, remarks, onProgress }: Ledger, path: string): BackupResult {
  let note: string | null = null;
  try {
    ({ note } = signHead(db, folder));
  } catch (error) {
    if (!(error instanceof Problem && /^(key-lost|ledger-diverged)$/.test(error.code))) throw error;
    remarks.notes.push(`the backup is not signed: ${error.message}`);
  }
  const make = (staged: string): number => {
    writeFileSync(staged, '', { mode: 0o600, flag: 'wx' });
    db.run('VACUUM INTO ?', staged);
    return withCopy(staged, (copy) => {
      copy.transaction(() => {
        copy.exec('CREATE TABLE backup (checkpoint TEXT); CREATE TABLE backup_files (name TEXT, bytes BLOB)');
        copy.run('INSERT INTO backup VALUES (?)', note);
        for (const name of readdirSync(folder))
          if (SIGNING_FILE.test(name))
            copy.run('INSERT INTO backup_files VALUES (?, ?)', name, readFileSync(join(folder, name)));
      });
      return verifyBackup(copy, ledgerFile(folder), onProgress);
    });
  };
  const events = replaceFile(path, make, { durable: true });
  return { path, events, bytes: statSync(path).size };
}

function verifyBackup(db: Database, path: string, onProgress: OnProgress): number {
  const note = db.value<string | null>('SELECT checkpoint FROM backup');
  return verifyLedger(db, path, note ? openCheckpoint(note, verifiersOf(db)) : undefined, onProgress).events;
}

/** Verifies a copy of a backup and makes a ledger of it. Returns its files, and the keys that they belong to. */
function unpack(
  db: Database,
  path: string,
  onProgress: OnProgress,
): { events: number; files: Map<string, string>; verifiers: string[] } {
  if (versionOf(db, path) === 0 || !db.value("SELECT 1 FROM sqlite_schema WHERE name = 'backup'"))
    throw new Problem('ledger-damaged', { cause: `${path} is not a file that \`candor backup\` wrote.`, remedy: '' });
  migrate(db, path);
  const events = verifyBackup(db, path, onProgress);
  const rows = db.all<{ name: string; bytes: Uint8Array | null }>('SELECT name, bytes FROM backup_files');
  const files = new Map(
    rows.flatMap(({ name, bytes }) => (bytes && SIGNING_FILE.test(name) ? [[name, bufferOf(bytes).toString()]] : [])),
  );
  db.exec('DROP TABLE backup; DROP TABLE backup_files');
  return { events, files, verifiers: verifiersOf(db) };
}

/** The size that a key has signed for in a folder. A damaged record of that counts as none. */
function signedSize(folder: string, verifier: string): number {
  try {
    return lastSigned(folder, verifier)?.size ?? -1;
  } catch (error) {
    if (error instanceof BadProof) return -1;
    throw error;
  }
}

export async function restore(
  file: LedgerFile,
  path: string,
  remarks: Remarks,
  onProgress: OnProgress,
): Promise<RestoreResult> {
  const { folder } = file;
  const result = await file.alone(async () => {
    for (const name of readdirSync(folder))
      if (name.startsWith('restoring-')) rmSync(join(folder, name), { recursive: true });
    const staging = mkdtempSync(join(folder, 'restoring-'));
    try {
      const staged = ledgerFile(staging);
      copyFileSync(path, staged, constants.COPYFILE_FICLONE);
      chmodSync(staged, 0o600);
      let backup: ReturnType<typeof unpack>;
      try {
        backup = withCopy(staged, (db) => unpack(db, path, onProgress));
      } catch (error) {
        const { code, message, remedy } = file.explain(error, remarks, path);
        const isBad = code === 'ledger-damaged' || code === 'ledger-tampered';
        throw new Problem(code, {
          cause: `Nothing was restored. ${message}`,
          remedy: isBad ? 'Use another backup.' : remedy,
        });
      }
      for (const [name, text] of backup.files) writeFileSync(join(staging, name), text, { mode: 0o600 });
      const aside = file.exists ? setAside(file) : null;
      // A key must not forget that it has signed more than the backup holds.
      const newer = backup.verifiers
        .filter((key) => signedSize(folder, key) > signedSize(staging, key))
        .map((key) => fileOf(folder, key, 'signed'));
      for (const [name, text] of backup.files)
        if (!newer.includes(join(folder, name))) writeAtomically(join(folder, name), text, { durable: true });
      flush(staged);
      renameSync(staged, file.path);
      flush(folder);
      return { events: backup.events, setAside: aside };
    } finally {
      rmSync(staging, { recursive: true, force: true });
    }
  });
  const why = await file.use(async (db) => divergence(db, folder));
  if (why) remarks.notes.push(`run \`candor checkpoint --new-origin\` before the next checkpoint: ${why}`);
  return result;
}

/** Signs the same events, and all later ones, under a new name and key. One that does not verify is set aside. */
export async function startNewOrigin(
  file: LedgerFile,
  remarks: Remarks,
  onProgress: OnProgress,
): Promise<CheckpointResult> {
  const { folder, path } = file;
  const signed = (db: Database): CheckpointResult => {
    const { note, key } = signHead(db, folder);
    return { note, key };
  };
  try {
    return await file.use(async (db) => {
      verifyLedger(db, path, undefined, onProgress);
      Chain.extend(db, (chain) => {
        const { size, root } = headOf(db);
        const data = { type: 'origin', predecessor: verifiersOf(db).at(-1), size, root: root.toString('hex') };
        chain.note(OWN_SESSION, 'A new origin succeeds the old one.', { ...data, key: addOrigin(db, folder) });
      });
      return signed(db);
    });
  } catch (error) {
    const problem = file.explain(error, remarks);
    if (problem.code !== 'ledger-damaged' && problem.code !== 'ledger-tampered') throw problem;
    remarks.notes.push(
      `${problem.message} A new ledger is begun; \`candor record\` reads the sources that still exist`,
    );
    return file.alone(async () => {
      const aside = setAside(file);
      const db = await file.begin();
      Chain.extend(db, (chain) =>
        chain.note(OWN_SESSION, 'This ledger succeeds one that did not verify.', { type: 'origin' }),
      );
      return { ...signed(db), setAside: aside };
    });
  }
}
