import type { Database } from '../../platform/sqlite.ts';
import { TERM_PUNCTUATION } from '../facts/terms.ts';
import { SCHEMA_VERSION } from './version.ts';

/** "Cndr", in the file's header. It tells an index from any other database. */
export const APPLICATION_ID = 0x436e6472;

const TABLES = `
  -- One row for each distinct content that has been analysed. Ids are never reused.
  CREATE TABLE contents (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    extractor TEXT NOT NULL,
    hash BLOB NOT NULL,
    dialect TEXT NOT NULL,
    gap TEXT,
    failed INTEGER NOT NULL,
    UNIQUE (extractor, hash, dialect)
  ) STRICT;
  CREATE TABLE facts (content INTEGER PRIMARY KEY, packed BLOB NOT NULL) STRICT;
  -- From a term to the contents that have it.
  CREATE VIRTUAL TABLE terms USING fts5(
    term, content='', contentless_delete=1, detail=none, tokenize="ascii tokenchars '${TERM_PUNCTUATION}'"
  );
  CREATE VIRTUAL TABLE vocabulary USING fts5vocab(terms, row);

  -- When each version of the extractor was last in use, to the hour.
  CREATE TABLE extractors (version TEXT PRIMARY KEY, used INTEGER NOT NULL) STRICT, WITHOUT ROWID;

  -- A worktree is a manifest of paths.
  CREATE TABLE roots (id INTEGER PRIMARY KEY AUTOINCREMENT, path TEXT NOT NULL UNIQUE) STRICT;
  CREATE TABLE files (
    root INTEGER NOT NULL,
    path TEXT NOT NULL,
    hash BLOB NOT NULL,
    dialect TEXT NOT NULL,
    encoded INTEGER NOT NULL,
    size INTEGER NOT NULL,
    mtime REAL NOT NULL,
    ctime REAL NOT NULL,
    inode REAL NOT NULL,
    settled INTEGER NOT NULL,
    PRIMARY KEY (root, path)
  ) STRICT, WITHOUT ROWID;
  -- When a root stopped having a content. It is kept for a time, so that going back to a branch parses nothing.
  CREATE TABLE released (
    root INTEGER NOT NULL,
    hash BLOB NOT NULL,
    dialect TEXT NOT NULL,
    at INTEGER NOT NULL,
    PRIMARY KEY (root, hash, dialect)
  ) STRICT, WITHOUT ROWID;
`;

/** Creates the tables in an empty database. Says whether the database now has this build's schema. */
export function ensureSchema(database: Database): boolean {
  const isEmpty = (): boolean => database.value('SELECT count(*) FROM sqlite_schema') === 0;
  if (isEmpty()) {
    database.exec('PRAGMA auto_vacuum = INCREMENTAL');
    // Committed before the switch to WAL, so that the file's own header says what it is from the first write.
    database.transaction(() => {
      if (isEmpty())
        database.exec(`PRAGMA application_id = ${APPLICATION_ID}; PRAGMA user_version = ${SCHEMA_VERSION}; ${TABLES}`);
    });
  }
  const fits = hasCurrentSchema(database);
  // A power cut may lose the last commits, which a cache can afford, but cannot damage the file.
  if (fits)
    database.exec('PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA journal_size_limit = 4194304');
  return fits;
}

export function hasCurrentSchema(database: Database): boolean {
  return (
    database.value('PRAGMA application_id') === APPLICATION_ID &&
    database.value('PRAGMA user_version') === SCHEMA_VERSION
  );
}
