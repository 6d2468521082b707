// Whether the disks have room to rewrite a ledger, which is how erased bytes are cleared from it.
import { accessSync, constants, statfsSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname } from 'node:path';
import { errorCode } from '../platform/errors.ts';
import type { Database } from '../platform/sqlite.ts';

/** Left for other programs, and for what the write-ahead log adds to each page. */
const SPARE_BYTES = 256 * 1024;
const SPARE_SHARE = 0.02;

export interface Shortage {
  folder: string;
  neededBytes: number;
  freeBytes: number;
}

function isWritableFolder(path: string): boolean {
  try {
    accessSync(path, constants.W_OK | constants.X_OK);
    return statSync(path).isDirectory();
  } catch (error) {
    if (errorCode(error) === undefined) throw error;
    return false;
  }
}

/** Where SQLite puts its work file: https://sqlite.org/tempfiles.html#temporary_file_storage_locations */
function temporaryFolder(): string | undefined {
  const { SQLITE_TMPDIR = '', TMPDIR = '' } = process.env;
  const folders = process.platform === 'win32' ? [tmpdir()] : [SQLITE_TMPDIR, TMPDIR, '/var/tmp', '/usr/tmp', '/tmp'];
  return folders.find(isWritableFolder);
}

function shortageIn(folder: string, bytes: number): Shortage | undefined {
  const { blocks, bavail, bfree, bsize } = statfsSync(folder);
  const freeBytes = (process.getuid?.() === 0 ? bfree : bavail) * bsize;
  const neededBytes = Math.ceil(bytes * (1 + SPARE_SHARE)) + SPARE_BYTES;
  // Some network file systems state no size at all.
  return blocks > 0 && freeBytes < neededBytes ? { folder, neededBytes, freeBytes } : undefined;
}

const pathOf = (db: Database): string =>
  db.value("SELECT file FROM pragma_database_list WHERE name = 'main'") as string;
const bytesAt = (path: string): number => statSync(path, { throwIfNoEntry: false })?.size ?? 0;

/** What the file gains when the pages in its write-ahead log are moved there. */
function growthOf(db: Database): number {
  const bytes = db.value<number>('SELECT page_count * page_size FROM pragma_page_count, pragma_page_size') ?? 0;
  return Math.max(0, bytes - bytesAt(pathOf(db)));
}

export function hasRoomToEmptyWal(db: Database): boolean {
  const [path, growth] = [pathOf(db), growthOf(db)];
  // A ledger in memory has no path.
  return !path || growth === 0 || shortageIn(dirname(path), growth) === undefined;
}

/**
 * A rewrite first makes a new search index within the file. Then it copies every page to a work file, as far as they
 * do not fit in the cache, and from there to the write-ahead log. A quota is not seen here.
 */
export function shortageOfSpace(db: Database): Shortage | undefined {
  const number = (sql: string): number => db.value<number>(sql) ?? 0;
  const path = pathOf(db);
  const folder = dirname(path);
  const copyBytes = (number('PRAGMA page_count') - number('PRAGMA freelist_count')) * number('PRAGMA page_size');
  const writtenBytes = copyBytes + number('SELECT sum(length(block)) FROM search_data');
  // The log's present space is used again.
  const besideBytes = growthOf(db) + Math.max(0, writtenBytes - bytesAt(`${path}-wal`));
  // The ledger sets the cache's size in kibibytes, which SQLite writes as a negative number.
  const workBytes = copyBytes + number('PRAGMA cache_size') * 1024;
  const temporary = workBytes > 0 ? temporaryFolder() : undefined;
  if (temporary === undefined) return shortageIn(folder, besideBytes);
  if (statSync(temporary).dev === statSync(folder).dev) return shortageIn(folder, besideBytes + workBytes);
  return shortageIn(folder, besideBytes) ?? shortageIn(temporary, workBytes);
}
