// Opens a store only to look. Unlike the usual way in, this never creates, upgrades, signs or logs.
import { existsSync, statSync } from 'node:fs';
import { damaged as damagedChannels, FORMAT } from '../../channels/schema.ts';
import { ChannelStore } from '../../channels/store.ts';
import { LedgerFile } from '../../ledger/ledger-file.ts';
import { hasSigned } from '../../ledger/signing.ts';
import { damaged as damagedLedger, versionOf } from '../../ledger/store/file.ts';
import { MIGRATIONS } from '../../ledger/store/schema.ts';
import { connectDurably, storeVersion } from '../../platform/durable.ts';
import { errorCode, errorMessage, unlessMissing } from '../../platform/errors.ts';
import type { Home } from '../../platform/home.ts';
import { tryLock } from '../../platform/lock.ts';
import { readUnlocked, type UnlockedRead } from '../../platform/read-only.ts';
import { type Database, sqliteFailure } from '../../platform/sqlite.ts';
import type { Verdict } from '../../protocol/installation-results.ts';
import { Problem, type ProblemCode } from '../../protocol/problem.ts';
import { unchecked } from './check.ts';

const BUSY_MS = 5000;

export interface Store {
  path: string;
  /** Whether there is one, or has been. */
  exists: boolean;
  /** Whether it has had tables. Without them it is then lost, and otherwise only half made. */
  hasBegun: boolean;
  currentVersion: number;
  versionOf(db: Database, path: string): number;
  damaged(path: string, why: string): Problem;
  unavailable: ProblemCode;
}

export function ledgerOf({ state }: Home): Store {
  const { path, exists } = new LedgerFile(state);
  const currentVersion = MIGRATIONS.length;
  return {
    path,
    exists,
    hasBegun: hasSigned(state),
    currentVersion,
    versionOf,
    damaged: damagedLedger,
    unavailable: 'ledger-unavailable',
  };
}

export function channelsOf({ state }: Home): Store {
  const { path, exists } = new ChannelStore(state);
  return {
    path,
    exists,
    hasBegun: existsSync(path.replace(/\.db$/, '.begun')),
    currentVersion: FORMAT.migrations.length,
    versionOf: (db) => storeVersion(db, path, FORMAT),
    damaged: damagedChannels,
    unavailable: 'channels-unavailable',
  };
}

function connect(path: string): Pick<UnlockedRead, 'db' | 'close'> {
  try {
    const db = connectDurably(path, BUSY_MS, 'PRAGMA query_only = ON; SELECT count(*) FROM sqlite_schema');
    return { db, close: () => db.close() };
  } catch (error) {
    return readUnlocked(path, error);
  }
}

function open(store: Store, look: (db: Database) => Verdict[]): Verdict[] {
  const { path } = store;
  const withoutTables = (why: string): Verdict[] => {
    if (store.hasBegun) throw store.damaged(path, why);
    return [unchecked(`${path} has no tables yet, which its next use makes`)];
  };
  // Opening an empty file would discard its write-ahead log.
  if (!unlessMissing(() => statSync(path).size)) return withoutTables('it is missing or empty');
  const { db, close } = connect(path);
  try {
    const version = store.versionOf(db, path);
    if (version === 0) return withoutTables('it has lost its tables');
    if (version === store.currentVersion) return look(db);
    return [unchecked(`${path} has an earlier version's tables, which its next use upgrades`)];
  } finally {
    close();
  }
}

/** For a store that exists. Throws a `Problem` if it cannot be read. */
export function inspect(store: Store, look: (db: Database) => Verdict[]): Verdict[] {
  const { path } = store;
  const busy = [unchecked(`another process has held ${path} for ${BUSY_MS / 1000} s`)];
  try {
    // The lock that keeps `restore` from moving the file meanwhile.
    const lockFile = path.replace(/\.db$/, '.lock');
    if (!existsSync(lockFile)) return open(store, look);
    const lock = tryLock(lockFile, 'shared', BUSY_MS);
    try {
      return lock ? open(store, look) : busy;
    } finally {
      lock?.release();
    }
  } catch (error) {
    const failure = sqliteFailure(error);
    if (failure === 'busy') return busy;
    if (failure === 'damaged' || failure === 'other') throw store.damaged(path, errorMessage(error));
    if (error instanceof Problem || !errorCode(error)) throw error;
    throw new Problem(store.unavailable, {
      cause: `${path} cannot be opened: ${errorMessage(error)}.`,
      remedy: 'Check its permissions, those of its folder, and the free space.',
    });
  }
}

/** For checks of what the ledger holds. That the ledger itself is in trouble is the finding of one check only. */
export function inspectContents(home: Home, look: (db: Database) => Verdict[]): Verdict[] {
  const store = ledgerOf(home);
  if (!store.exists) return [unchecked('there is no ledger yet')];
  let isOpen = false;
  try {
    return inspect(store, (db) => {
      isOpen = true;
      return look(db);
    });
  } catch (error) {
    if (isOpen || !(error instanceof Problem)) throw error;
    return [unchecked(`the ledger cannot be read (${error.code})`)];
  }
}
