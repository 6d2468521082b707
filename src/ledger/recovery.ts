// The ways out of damage: restoring a backup, and a successor log. Neither deletes anything.
import {
  chmodSync,
  constants,
  copyFileSync,
  existsSync,
  mkdtempSync,
  readdirSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { flush, writeAtomically } from '../platform/files.ts';
import type { CheckpointResult, RestoreResult } from '../protocol/ledger-results.ts';
import { Problem } from '../protocol/problem.ts';
import { type Unpacked, unpack } from './backup.ts';
import type { Ledger } from './context.ts';
import { OWN_SESSION } from './header.ts';
import type { LedgerFile } from './ledger-file.ts';
import { addOrigin, fileOf, lastSigned, obstacleToSigning, presentKey, signHead, signingFilesIn } from './signing.ts';
import { Chain } from './store/chain.ts';
import { ledgerFile } from './store/file.ts';
import { headOf } from './store/tree.ts';
import { verifyLedger } from './verify.ts';

const SET_ASIDE = 'set-aside-';
const STAGING = 'restoring-';

type Reporting = Pick<Ledger, 'remarks' | 'onProgress'>;

const isUnsound = ({ code }: Problem): boolean => code === 'ledger-damaged' || code === 'ledger-tampered';

function foldersIn(folder: string, prefix: string): string[] {
  return readdirSync(folder).flatMap((name) => (name.startsWith(prefix) ? [join(folder, name)] : []));
}

/** The ledgers that were set aside, and any that a restoration left half done. Erasure does not reach into them. */
export const otherCopies = (folder: string): string[] =>
  [SET_ASIDE, STAGING].flatMap((kind) => foldersIn(folder, kind));

/** Keys are copied and not moved: what they have signed must still be known, also after a crash half way. */
function setAside({ folder, path }: LedgerFile): string {
  const aside = mkdtempSync(join(folder, `${SET_ASIDE}${new Date().toISOString().replace(/[-:]|\.\d+/g, '')}-`));
  for (const name of signingFilesIn(folder)) copyFileSync(join(folder, name), join(aside, name));
  for (const suffix of ['', '-wal', '-shm'])
    if (existsSync(path + suffix)) renameSync(path + suffix, ledgerFile(aside) + suffix);
  flush(aside);
  return aside;
}

/**
 * A key goes on signing only in the folder that knows all that it has signed. Anywhere else it is retired, since the
 * ledger that was backed up may have gone on.
 */
function restoreKeys(folder: string, staging: string, { files, verifiers }: Unpacked): void {
  for (const [name, text] of files) writeFileSync(join(staging, name), text, { mode: 0o600 });
  const kept = new Set<string>();
  for (const key of verifiers) {
    const [here, backedUp] = [lastSigned(folder, key), lastSigned(staging, key)];
    if (here && here.size >= (backedUp?.size ?? 0)) kept.add(fileOf(folder, key, 'signed'));
    else writeAtomically(fileOf(folder, key, 'retired'), '', { durable: true });
  }
  for (const [name, text] of files)
    if (!kept.has(join(folder, name))) writeAtomically(join(folder, name), text, { durable: true });
}

function stage(file: LedgerFile, path: string, staged: string, { remarks, onProgress }: Reporting): Unpacked {
  try {
    copyFileSync(path, staged, constants.COPYFILE_FICLONE);
    chmodSync(staged, 0o600);
    return unpack(staged, path, onProgress);
  } catch (error) {
    const problem = file.explain(error, remarks, path);
    throw new Problem(problem.code, {
      cause: `Nothing was restored. ${problem.message}`,
      remedy: isUnsound(problem) ? 'Use another backup.' : problem.remedy,
    });
  }
}

export async function restore(file: LedgerFile, path: string, reporting: Reporting): Promise<RestoreResult> {
  const { folder } = file;
  const result = await file.alone(async () => {
    for (const left of foldersIn(folder, STAGING)) rmSync(left, { recursive: true });
    const staging = mkdtempSync(join(folder, STAGING));
    try {
      const staged = ledgerFile(staging);
      const backup = stage(file, path, staged, reporting);
      const aside = file.exists ? setAside(file) : null;
      restoreKeys(folder, staging, backup);
      flush(staged);
      renameSync(staged, file.path);
      flush(folder);
      return { events: backup.events, setAside: aside };
    } finally {
      rmSync(staging, { recursive: true, force: true });
    }
  });
  const isStuck = await file.use(
    async (db) => obstacleToSigning(db, folder) !== undefined || existsSync(fileOf(folder, presentKey(db), 'retired')),
  );
  if (isStuck) reporting.remarks.notes.push('its key signs no further events: run `candor checkpoint --new-origin`');
  return result;
}

/** Signs the same events, and all later ones, under a new name and key. */
function continueLedger(file: LedgerFile, onProgress: Reporting['onProgress']): Promise<CheckpointResult> {
  const { folder, path } = file;
  return file.use(async (db) => {
    verifyLedger(db, path, undefined, onProgress);
    const newKey = Chain.extend(db, (chain) => {
      const { size, root } = headOf(db);
      const data = { type: 'origin', predecessor: presentKey(db), size, root: root.toString('hex') };
      const key = addOrigin(db, folder);
      chain.note(OWN_SESSION, 'A new origin succeeds the old one.', { ...data, key });
      return key;
    });
    const { note, key } = signHead(db, folder, newKey);
    return { note, key };
  });
}

function replaceLedger(file: LedgerFile): Promise<CheckpointResult> {
  return file.alone(async () => {
    const aside = setAside(file);
    const db = await file.begin();
    Chain.extend(db, (chain) =>
      chain.note(OWN_SESSION, 'This ledger succeeds one that did not verify.', { type: 'origin' }),
    );
    const { note, key } = signHead(db, file.folder);
    return { note, key, setAside: aside };
  });
}

/** A ledger that does not verify is set aside. */
export async function startNewOrigin(file: LedgerFile, { remarks, onProgress }: Reporting): Promise<CheckpointResult> {
  try {
    return await continueLedger(file, onProgress);
  } catch (error) {
    const problem = file.explain(error, remarks);
    if (!isUnsound(problem)) throw problem;
    remarks.notes.push(
      `${problem.message} A new ledger is begun; \`candor record\` reads the sources that still exist`,
    );
    return replaceLedger(file);
  }
}
