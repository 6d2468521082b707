// Locks that the kernel releases when their holder dies, however it dies.
//
// They are SQLite's locks on an empty file. POSIX drops a process's locks on a file when it closes any
// descriptor of that file, so nothing else in Candor may ever open a lock file.
import { statSync } from 'node:fs';
import { unlessMissing } from './errors.ts';
import { Database, sqliteFailure } from './sqlite.ts';

export interface Lock {
  /** False once the file was deleted or replaced: the lock then excludes nobody. */
  isInForce(): boolean;
  release(): void;
}

const TAKE = {
  shared: 'BEGIN; SELECT count(*) FROM sqlite_schema',
  exclusive: 'PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE',
};

/** Takes the lock, or returns `undefined` if another holder stands in the way for `waitMs`. */
export function tryLock(path: string, mode: keyof typeof TAKE, waitMs = 0): Lock | undefined {
  const inodeAtPath = (): number | undefined => unlessMissing(() => statSync(path).ino);
  for (;;) {
    const inode = inodeAtPath();
    const database = new Database(path, { busyMs: waitMs });
    try {
      database.exec(TAKE[mode]);
    } catch (error) {
      database.close();
      if (sqliteFailure(error) === 'busy') return undefined;
      throw error;
    }
    const lock: Lock = {
      isInForce: () => inode !== undefined && inodeAtPath() === inode,
      release: () => database.close(),
    };
    if (lock.isInForce()) return lock;
    // The file was only now created, or the holder that we waited for deleted it. Lock the one that is there.
    lock.release();
  }
}
