// A process's hold on the ledger: it opens the file, notices when it has been replaced, and names every failure.
import { chmodSync, existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { emptyWal, useWal } from '../platform/durable.ts';
import { errorCode, errorMessage, unlessMissing } from '../platform/errors.ts';
import { ensurePrivateFolder } from '../platform/files.ts';
import { type Lock, tryLock } from '../platform/lock.ts';
import { isWriteDenied, readUnlocked, type UnlockedRead } from '../platform/read-only.ts';
import { type Database, sqliteFailure } from '../platform/sqlite.ts';
import { Problem } from '../protocol/problem.ts';
import type { Remarks } from './context.ts';
import { BadProof } from './proof/bad-proof.ts';
import { logFile, reportFailure } from './report.ts';
import { addOrigin, hasSigned, obstacleToSigning, signHead } from './signing.ts';
import { BUSY_MS, connect, damaged, ledgerFile, migrate, migrateIfWritable, versionOf } from './store/file.ts';

/** What a sound ledger never causes. */
const BROKEN_TABLES = /no such (table|column)|already exists|has no column|constraint failed|vtable constructor|fts5/i;

export class LedgerFile {
  readonly path: string;
  private open: { db: Database; inode: number | undefined } | undefined;

  constructor(readonly folder: string) {
    this.path = ledgerFile(folder);
  }

  /** Whether there is a ledger, or has been one. */
  get exists(): boolean {
    return this.inode() !== undefined || hasSigned(this.folder);
  }

  /** Runs `work` on the ledger, which is made if there is none. It cannot be replaced meanwhile. */
  use<T>(work: (db: Database) => Promise<T>): Promise<T> {
    return this.locked('shared', () => {
      let db: Database;
      try {
        db = this.connection();
      } catch (error) {
        return this.useUnlocked(readUnlocked(this.path, error), work);
      }
      return work(db);
    });
  }

  /** Runs `work` on an empty ledger, for questions asked before anything has been recorded. It writes no file. */
  async useEmpty<T>(work: (db: Database) => Promise<T>): Promise<T> {
    const db = connect(':memory:');
    try {
      migrate(db, this.path);
      return await work(db);
    } finally {
      db.close();
    }
  }

  /** Runs `work`, which may move the files, while no call of any process is using them. */
  alone<T>(work: () => Promise<T>): Promise<T> {
    return this.locked('exclusive', () => {
      this.close();
      return work();
    });
  }

  /** Within `alone`, once the old file has been moved away. */
  begin(): Database {
    return this.connection({ isSuccessor: true });
  }

  /** Leaves the whole ledger in its one file, unless others are using it. The driver's own `close` does not. */
  close(): void {
    const { open } = this;
    this.open = undefined;
    try {
      if (open && open.inode === this.inode()) emptyWal(open.db, 0);
    } catch (error) {
      // All that was acknowledged is in the write-ahead log, which stays.
      if (isWriteDenied(error)) return;
      reportFailure(
        { folder: this.folder, remarks: { notes: [], gaps: [], fileGaps: [] } },
        'storage',
        'closing the ledger',
        error,
      );
    } finally {
      open?.db.close();
    }
  }

  /** Whatever was thrown, as an error with a cause and a remedy. */
  explain(error: unknown, remarks: Remarks, path = this.path): Problem {
    if (error instanceof Problem) return error;
    const cause = reportFailure({ folder: this.folder, remarks }, 'storage', path, error);
    const failure = sqliteFailure(error);
    if (failure === 'damaged' || error instanceof BadProof || (failure && BROKEN_TABLES.test(cause)))
      return damaged(path, cause);
    if (isWriteDenied(error) && /readonly|EROFS/.test(errorMessage(error))) {
      return new Problem('ledger-unavailable', {
        cause: `${path} is read-only: ${cause}.`,
        remedy: 'Make it and its folder writable, and try again. It can be read, verified and backed up as it is.',
      });
    }
    if (failure === 'busy' || failure === 'unwritable' || /^E[A-Z]+$/.test(errorCode(error) ?? '')) {
      return new Problem('ledger-unavailable', {
        cause: `${path} cannot be used: ${cause}.`,
        remedy: 'Check the free space, the permissions and other processes, and try again. Nothing is half stored.',
      });
    }
    return new Problem('internal', {
      cause,
      remedy: `Run \`candor verify\`. If it passes, report this and ${logFile(this.folder)} as a bug.`,
    });
  }

  private inode(): number | undefined {
    return unlessMissing(() => statSync(this.path).ino);
  }

  /** For a ledger in a folder that cannot be written. */
  private async useUnlocked<T>(
    { db, hasChanged, close }: UnlockedRead,
    work: (db: Database) => Promise<T>,
  ): Promise<T> {
    const { path } = this;
    const read = async (): Promise<T> => {
      if (versionOf(db, path) === 0) throw damaged(path, 'it has lost its tables');
      migrateIfWritable(db, path);
      return work(db);
    };
    // Also after an error, which would otherwise call a sound ledger damaged.
    return read().finally(() => {
      close();
      // guard: read-only-changed
      if (!hasChanged()) return;
      throw new Problem('ledger-unavailable', {
        cause: `${path} is read-only here, and another process changed it while it was being read.`,
        remedy: 'Try again.',
      });
    });
  }

  private lock(mode: 'shared' | 'exclusive'): Pick<Lock, 'release'> | undefined {
    const path = join(this.folder, 'ledger.lock');
    try {
      ensurePrivateFolder(this.folder);
      return tryLock(path, mode, BUSY_MS);
    } catch (error) {
      if (mode === 'exclusive' || !isWriteDenied(error) || !existsSync(this.path)) throw error;
      // A read-only folder keeps its mode. If it lacks the lock's file, nobody has been using the ledger in it.
      return existsSync(path) ? tryLock(path, mode, BUSY_MS) : { release: () => undefined };
    }
  }

  private async locked<T>(mode: 'shared' | 'exclusive', work: () => Promise<T>): Promise<T> {
    const lock = this.lock(mode);
    if (!lock) {
      throw new Problem('ledger-unavailable', {
        cause: `Another process has been using ${this.path} for ${BUSY_MS / 1000} s.`,
        remedy: 'Let it finish, or stop the recorder with `candor daemon stop --all`, and try again.',
      });
    }
    try {
      return await work();
    } finally {
      lock.release();
    }
  }

  private connection({ isSuccessor = false } = {}): Database {
    const { path, folder } = this;
    const stats = unlessMissing(() => statSync(path));
    if (this.open && this.open.inode !== stats?.ino) this.close();
    if (this.open) {
      // The connection would go on from its cache, and acknowledge events that no other process could read.
      if (stats?.size === 0) throw damaged(path, 'it is missing or empty');
      migrateIfWritable(this.open.db, path);
      return this.open.db;
    }
    // Read first: the mark is made only after the tables are, so tables that are missing after it have been lost.
    const hasBegun = !isSuccessor && hasSigned(folder);
    // Opening an empty file would also discard its write-ahead log.
    if (hasBegun && !unlessMissing(() => statSync(path).size)) throw damaged(path, 'it is missing or empty');
    const db = connect(path);
    try {
      if (versionOf(db, path) === 0) {
        if (hasBegun) throw damaged(path, 'it has lost its tables');
        db.exec('PRAGMA page_size = 8192');
        // SQLite gives the write-ahead log the same mode.
        chmodSync(path, 0o600);
      }
      useWal(db);
      let newKey: string | undefined;
      migrateIfWritable(db, path, () => {
        newKey = addOrigin(db, folder);
      });
      // Whoever made the tables may have been killed before signing, or may not have got that far yet.
      if (newKey || (!hasBegun && !obstacleToSigning(db, folder))) signHead(db, folder, newKey);
    } catch (error) {
      db.close();
      throw error;
    }
    this.open = { db, inode: this.inode() };
    return db;
  }
}
