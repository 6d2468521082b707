// Clears the bytes of destroyed content from the ledger's files. Each step leaves a mark, so any later call can finish.
import { emptyWal } from '../platform/durable.ts';
import { errorMessage } from '../platform/errors.ts';
import { formatSize } from '../platform/sizes.ts';
import { type Database, sqliteFailure } from '../platform/sqlite.ts';
import { Problem } from '../protocol/problem.ts';
import { hasRoomToEmptyWal, shortageOfSpace } from './disk-space.ts';
import { rewrite, write } from './store/file.ts';
import { purgeWords } from './store/search-index.ts';

const READERS_WAIT_MS = 5000;
/** For a call that only finishes another's work, and would otherwise be slow for as long as the reader stays. */
const SHORT_WAIT_MS = 500;

/** The first is set by `needScrub`. A mark is cleared only by a call that has seen its very value. */
type Mark = 'scrub' | 'scrub wal';

const markOf = (db: Database, name: Mark): string | undefined =>
  db.value<string>('SELECT value FROM meta WHERE name = ?', name);

function clear(db: Database, name: Mark, value: string): void {
  db.run('DELETE FROM meta WHERE name = ? AND value = ?', name, value);
}

function incomplete(why: string, remedy: string): Problem {
  return new Problem('erase-incomplete', {
    cause: `Erased content can no longer be read through Candor, but ${why}.`,
    remedy: `${remedy} and run the command again. The next \`candor record\` also finishes this.`,
  });
}

/**
 * Runs a write that may fill the disk, and gives the space back if it fails. A failed write leaves its pages in the
 * write-ahead log, and emptying the log needs room for whatever was committed there before. So it is emptied first too.
 */
export function releasingSpace<T>(db: Database, work: () => T): T {
  if (hasRoomToEmptyWal(db)) emptyWal(db, 0);
  try {
    return work();
  } catch (error) {
    // guard: space-released
    if (sqliteFailure(error) === 'unwritable') emptyWal(db, SHORT_WAIT_MS);
    throw error;
  }
}

/** `secure_delete` is not enough: a row that SQLite once moved between pages leaves copies in their unused space. */
function rewriteFile(db: Database, mark: string): void {
  // Trying regardless would fill the disk under other programs, at each question until there is room.
  const shortage = shortageOfSpace(db);
  if (shortage)
    throw incomplete(
      `its bytes are still in the file. Rewriting that needs ${formatSize(shortage.neededBytes)} in ${shortage.folder}, where ${formatSize(shortage.freeBytes)} is free`,
      'Make room there',
    );
  releasingSpace(db, () => write(db, () => purgeWords(db)));
  // guard: scrub-rewrite
  releasingSpace(db, () => rewrite(db));
  write(db, () => {
    clear(db, 'scrub', mark);
    db.run("INSERT OR REPLACE INTO meta VALUES ('scrub wal', ?)", mark);
  });
}

function clearFiles(db: Database): void {
  const inFile = markOf(db, 'scrub');
  if (inFile !== undefined) rewriteFile(db, inFile);
  const inWal = markOf(db, 'scrub wal');
  if (inWal === undefined) return;
  if (!emptyWal(db, inFile === undefined ? SHORT_WAIT_MS : READERS_WAIT_MS))
    throw incomplete(
      'another process is reading the ledger, so its bytes are still in the files',
      'Close that process',
    );
  write(db, () => clear(db, 'scrub wal', inWal));
}

export function scrub(db: Database): void {
  try {
    clearFiles(db);
  } catch (error) {
    if (sqliteFailure(error) !== 'unwritable') throw error;
    throw incomplete(
      `its bytes may still be in the file, which could not be rewritten: ${errorMessage(error)}`,
      'Make room for a copy of the ledger, both beside it and in the temporary folder,',
    );
  }
}
