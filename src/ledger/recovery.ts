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
  statSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { moveStore } from '../platform/durable.ts';
import { errorMessage } from '../platform/errors.ts';
import { flush, writeAtomically } from '../platform/files.ts';
import { Database, sqliteFailure } from '../platform/sqlite.ts';
import type { CheckpointResult, RestoreResult } from '../protocol/ledger-results.ts';
import { Problem } from '../protocol/problem.ts';
import { counted } from '../protocol/render/words.ts';
import { type Companion, type Unpacked, unpack, withCopy } from './backup.ts';
import type { Ledger } from './context.ts';
import { OWN_SESSION } from './header.ts';
import type { LedgerFile } from './ledger-file.ts';
import { type Comparison, compare, repeatErasures } from './rollback.ts';
import {
  addOrigin,
  fileOf,
  holdsKey,
  lastSigned,
  obstacleToSigning,
  presentKey,
  signHead,
  signingFilesIn,
} from './signing.ts';
import { Chain } from './store/chain.ts';
import { BUSY_MS, damaged, ledgerFile, versionOf } from './store/file.ts';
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

function newAside(folder: string): string {
  return mkdtempSync(join(folder, `${SET_ASIDE}${new Date().toISOString().replace(/[-:]|\.\d+/g, '')}-`));
}

/** Keys are copied and not moved: what they have signed must still be known, also after a crash half way. */
function setAside({ folder, path }: LedgerFile, aside: string): string {
  for (const name of signingFilesIn(folder)) copyFileSync(join(folder, name), join(aside, name));
  moveStore(path, ledgerFile(aside));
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
    // The backup's copy is the same key, or a damaged one.
    // guard: restore-keeps-key
    if (holdsKey(folder, key)) kept.add(fileOf(folder, key, 'key'));
    const [here, backedUp] = [lastSigned(folder, key), lastSigned(staging, key)];
    if (here && here.size >= (backedUp?.size ?? 0)) kept.add(fileOf(folder, key, 'signed'));
    else writeAtomically(fileOf(folder, key, 'retired'), '', { durable: true });
  }
  for (const [name, text] of files)
    if (!kept.has(join(folder, name))) writeAtomically(join(folder, name), text, { durable: true });
}

/** The staged copy is new and writable, so what SQLite refuses there for no outside reason is the backup's fault. */
function blame(error: unknown, problem: Problem, path: string): Problem {
  const failure = sqliteFailure(error);
  if (failure && errorMessage(error).includes('readonly database')) return damaged(path, 'its header forbids writing');
  return failure && problem.code === 'internal' ? damaged(path, problem.message) : problem;
}

/** Checks all of a backup, as files in the staging folder. */
function stage(
  file: LedgerFile,
  companion: Companion,
  path: string,
  staging: string,
  { remarks, onProgress }: Reporting,
): Unpacked {
  try {
    const staged = ledgerFile(staging);
    copyFileSync(path, staged, constants.COPYFILE_FICLONE);
    chmodSync(staged, 0o600);
    const backup = unpack(staged, path, companion.name, onProgress);
    if (backup.companion) {
      writeFileSync(join(staging, companion.name), backup.companion, { mode: 0o600 });
      companion.check(join(staging, companion.name), `${companion.name} in ${path}`);
    }
    return backup;
  } catch (error) {
    const problem = blame(error, file.explain(error, remarks, path), path);
    throw new Problem(problem.code, {
      cause: `Nothing was restored. ${problem.message}`,
      remedy: /-(damaged|tampered)$/.test(problem.code) ? 'Use another backup.' : problem.remedy,
    });
  }
}

/** Read-only, so that a damaged ledger is set aside exactly as it is. A string is why it cannot be read. */
function compareWithPresent(file: LedgerFile, backup: Database): Comparison | string {
  // Opening an empty file would discard its write-ahead log.
  if (!statSync(file.path, { throwIfNoEntry: false })?.size) return 'it is missing or empty';
  let present: Database | undefined;
  try {
    const db = new Database(file.path, { busyMs: BUSY_MS, readOnly: true });
    present = db;
    return versionOf(db, file.path) === 0 ? 'it has lost its tables' : db.snapshot(() => compare(db, backup));
  } catch (error) {
    if (error instanceof Problem || sqliteFailure(error)) return errorMessage(error);
    throw error;
  } finally {
    present?.close();
  }
}

/** Changes only the staged copy, so that erased content is never back in place, even after a crash. */
function reconcile(
  file: LedgerFile,
  staging: string,
  undoErasures: boolean,
  { remarks }: Reporting,
): Pick<RestoreResult, 'rolledBack' | 'erasedAgain'> {
  try {
    return withCopy(ledgerFile(staging), (backup) => {
      const comparison = compareWithPresent(file, backup);
      if (typeof comparison === 'string') {
        const why = `later erasures were not repeated, as the earlier ledger cannot be read: ${comparison}`;
        remarks.gaps.push({ path: file.path, why });
        return { rolledBack: null };
      }
      const { rolledBack, rescanned } = comparison;
      if (rescanned > 0)
        remarks.notes.push(
          `a rescan had since replaced ${counted(rescanned, 'restored event')}; run \`candor secrets --rescan\``,
        );
      // guard: restore-repeats-erasures
      const erasedAgain = undoErasures ? 0 : repeatErasures(backup, comparison, remarks.notes);
      return { rolledBack, erasedAgain };
    });
  } catch (error) {
    const { code, message, remedy } = file.explain(error, remarks, ledgerFile(staging));
    throw new Problem(code === 'erase-incomplete' ? 'ledger-unavailable' : code, {
      cause: `Nothing was restored, because later erasures could not be repeated. ${message}`,
      remedy: code === 'erase-incomplete' ? 'Make room, and run the command again.' : remedy,
    });
  }
}

export interface RestoreOptions {
  /** Leaves the other store as it is. */
  only: 'ledger' | 'companion' | undefined;
  undoErasures: boolean;
}

export async function restore(
  file: LedgerFile,
  companion: Companion,
  path: string,
  { only, undoErasures }: RestoreOptions,
  reporting: Reporting,
): Promise<RestoreResult> {
  const { folder } = file;
  let aside: string | null = null;
  const asideFolder = (): string => {
    aside ??= newAside(folder);
    return aside;
  };
  const result = await file.alone(async () => {
    for (const left of foldersIn(folder, STAGING)) rmSync(left, { recursive: true });
    const staging = mkdtempSync(join(folder, STAGING));
    try {
      const backup = stage(file, companion, path, staging, reporting);
      if (only === 'companion' && !backup.companion)
        throw new Problem('no-such-file', {
          cause: `${path} holds no ${companion.name}. Nothing was restored.`,
          remedy: 'Use a later backup.',
        });
      const channels = only !== 'ledger' && backup.companion !== undefined;
      const changes = {
        ...(only !== 'companion' && file.exists && reconcile(file, staging, undoErasures, reporting)),
        ...(channels && companion.exists && { chatsRolledBack: companion.countChanges(join(staging, companion.name)) }),
      };
      if (only !== 'companion') {
        if (file.exists) setAside(file, asideFolder());
        restoreKeys(folder, staging, backup);
        flush(ledgerFile(staging));
        renameSync(ledgerFile(staging), file.path);
        flush(folder);
      }
      if (channels) companion.replaceWith(join(staging, companion.name), asideFolder);
      else if (!only && companion.exists)
        reporting.remarks.notes.push(`the backup has no ${companion.name}, so that stays as it is`);
      return { events: only === 'companion' ? null : backup.events, channels, setAside: aside, ...changes };
    } finally {
      rmSync(staging, { recursive: true, force: true });
    }
  });
  if (only === 'companion') return result;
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
    const aside = setAside(file, newAside(file.folder));
    const db = file.begin();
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
