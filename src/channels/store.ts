// A process's hold on the channel store. Nothing is kept in memory: each call is one transaction on the file that is there.
import { chmodSync, renameSync, type Stats, statSync } from 'node:fs';
import { join } from 'node:path';
import {
  checkVersion,
  connectDurably,
  emptyWal,
  migrateStore,
  moveStore,
  storeVersion,
  useWal,
} from '../platform/durable.ts';
import { errorCode, errorMessage } from '../platform/errors.ts';
import { ensurePrivateFolder, flush, isPresent, writeAtomically } from '../platform/files.ts';
import { tryLock } from '../platform/lock.ts';
import { readUnlocked } from '../platform/read-only.ts';
import { type Database, sqliteFailure } from '../platform/sqlite.ts';
import { clip } from '../platform/text.ts';
import { Problem } from '../protocol/problem.ts';
import { damaged, FORMAT } from './schema.ts';

const BUSY_MS = 30_000;
const PAGE_BYTES = 4096;
const WRONG_SHAPE = /no such (table|column)|has no column|has \d+ columns/;

export class ChannelStore {
  readonly name = 'channels.db';
  readonly path: string;
  /** It says that there has been a store, so that a missing or empty one is never taken for a new one. */
  private readonly mark: string;
  /** The mark can go with the store, when their folder does. */
  private wasOpened = false;
  private isDamaged = false;
  private open: { db: Database; stats: Stats } | undefined;

  constructor(private readonly folder: string) {
    this.path = join(folder, this.name);
    this.mark = join(folder, 'channels.begun');
  }

  /** Whether there is a store, or has been one. Throws if that cannot be told. */
  get exists(): boolean {
    // guard: unreadable-channels
    return this.wasOpened || this.explaining(this.path, () => isPresent(this.path) || isPresent(this.mark));
  }

  /** Before the first change, it reads an empty store and writes no file. */
  read<T>(work: (db: Database) => T): T {
    return this.explaining(this.path, () => {
      if (!this.open && !this.exists) return withStore(':memory:', work);
      const db = this.connection();
      return db.snapshot(() => {
        checkVersion(db, this.path, FORMAT);
        return work(db);
      });
    });
  }

  /** Returns only once what `work` did is on the disk. If it throws, none of it is. */
  write<T>(work: (db: Database) => T): T {
    return this.explaining(this.path, () => {
      for (;;) {
        const db = this.connection();
        // guard: commit-before-return
        const result = db.transaction(() => {
          checkVersion(db, this.path, FORMAT);
          return work(db);
        });
        // Otherwise a restoration moved the file meanwhile, and the change belongs in the one that took its place.
        if (this.stats()?.ino === this.open?.stats.ino) return result;
      }
    });
  }

  /** Leaves the whole store in its one file, unless others are using it. */
  close(): void {
    const { open } = this;
    if (!open) return;
    try {
      this.explaining(this.path, () => {
        // A file that has changed under it is left to the next process, which checks it first.
        const now = this.stats();
        if (this.isAsOpened(open.stats, now) && now.mtimeMs === open.stats.mtimeMs && !this.isDamaged)
          emptyWal(open.db, 0);
      });
    } finally {
      this.drop();
    }
  }

  /** For a backup. */
  copyTo(path: string): void {
    this.explaining(this.path, () => {
      try {
        this.connection().run('VACUUM INTO ?', path);
      } catch (error) {
        const { db, hasChanged, close } = readUnlocked(this.path, error);
        try {
          db.run('VACUUM INTO ?', path);
        } finally {
          close();
        }
        if (hasChanged()) throw unavailable(this.path, 'it is read-only here, and was changed while it was being read');
      }
      checkCopy(path, this.path);
    });
  }

  /** Checks a copy from the backup called `name`. */
  check(path: string, name: string): void {
    this.explaining(name, () => checkCopy(path, name));
  }

  /** How many chats a checked copy would bind otherwise. Null if this store cannot be read. */
  countChanges(path: string): number | null {
    const bindingsOf = (db: Database): string[] =>
      db
        .all('SELECT channel, chat, max(revision), session, project FROM revisions GROUP BY channel, chat')
        .map((row) => JSON.stringify(row));
    const restored = new Set(this.explaining(path, () => withStore(path, bindingsOf)));
    try {
      return this.read(bindingsOf).filter((binding) => !restored.has(binding)).length;
    } catch (error) {
      if (error instanceof Problem) return null;
      throw error;
    }
  }

  /** Puts a checked copy in the store's place, and what was there in the folder that `aside` makes. */
  replaceWith(path: string, aside: () => string): void {
    this.explaining(this.path, () =>
      this.locked('exclusive', () => {
        this.drop();
        if (this.exists) moveStore(this.path, join(aside(), this.name));
        flush(path);
        renameSync(path, this.path);
        writeAtomically(this.mark, '', { durable: true });
      }),
    );
  }

  private stats(): Stats | undefined {
    return statSync(this.path, { throwIfNoEntry: false });
  }

  /** A store never shrinks. One that has was cut short, which a connection would not see through its cache. */
  private isAsOpened(opened: Stats, now = this.stats()): now is Stats {
    return now?.ino === opened.ino && now.size >= opened.size;
  }

  private drop(): void {
    this.open?.db.close();
    this.open = undefined;
  }

  private connection(): Database {
    const now = this.stats();
    if (this.open && this.isAsOpened(this.open.stats, now)) {
      // Something has written to the file. If that was not SQLite, only reading it anew shows it.
      if (now.mtimeMs !== this.open.stats.mtimeMs) this.open.db.exec('PRAGMA shrink_memory');
      this.open.stats = now;
      return this.open.db;
    }
    if (this.open && now?.ino === this.open.stats.ino) throw damaged(this.path, 'it has been cut short');
    this.drop();
    return this.locked('shared', () => this.connect());
  }

  private connect(): Database {
    const { path, mark } = this;
    // Read first: the mark is made only after the tables are, so tables that are missing after it have been lost.
    const isMarked = isPresent(mark);
    // guard: damaged-store
    const hasBegun = isMarked || this.wasOpened;
    const { size = 0 } = this.stats() ?? {};
    // Opening an empty file would also discard its write-ahead log.
    if (hasBegun && size === 0) throw damaged(path, 'it is missing or empty');
    if (size % PAGE_BYTES !== 0) throw damaged(path, 'it is cut short, or is no database');
    const db = connectDurably(path, BUSY_MS);
    try {
      if (storeVersion(db, path, FORMAT) === 0) {
        if (hasBegun) throw damaged(path, 'it has lost its tables');
        chmodSync(path, 0o600);
      }
      useWal(db);
      migrateStore(db, path, FORMAT);
      if (!isMarked) writeAtomically(mark, '', { durable: true });
      this.open = { db, stats: statSync(path) };
      [this.wasOpened, this.isDamaged] = [true, false];
      return db;
    } catch (error) {
      db.close();
      throw error;
    }
  }

  /** Keeps opening and replacing apart. */
  private locked<T>(mode: 'shared' | 'exclusive', work: () => T): T {
    ensurePrivateFolder(this.folder);
    const lock = tryLock(join(this.folder, 'channels.lock'), mode, BUSY_MS);
    if (!lock) throw unavailable(this.path, `another process has held it for ${BUSY_MS / 1000} s`);
    try {
      return work();
    } finally {
      lock.release();
    }
  }

  private explaining<T>(path: string, work: () => T): T {
    try {
      return work();
    } catch (error) {
      const failure = sqliteFailure(error);
      const why = clip(errorMessage(error), 200);
      if (failure === 'damaged' || (failure && WRONG_SHAPE.test(why))) {
        this.isDamaged = true;
        throw damaged(path, why);
      }
      throw failure || /^E[A-Z]+$/.test(errorCode(error) ?? '') ? unavailable(path, why) : error;
    }
  }
}

function unavailable(path: string, why: string): Problem {
  return new Problem('channels-unavailable', {
    cause: `${path} cannot be used: ${why}. Nothing was changed.`,
    remedy: 'Check the free space, the permissions and other processes, and send the call again.',
  });
}

function withStore<T>(path: string, work: (db: Database) => T, name = path): T {
  const db = connectDurably(path, BUSY_MS);
  try {
    migrateStore(db, name, FORMAT);
    return work(db);
  } finally {
    db.close();
  }
}

function checkCopy(path: string, name: string): void {
  const verdict = withStore(path, (db) => db.value<string>('PRAGMA integrity_check(1)'), name);
  if (verdict !== 'ok') throw damaged(name, String(verdict).replace(/\s+/g, ' '));
}
