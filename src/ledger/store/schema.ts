// The ledger's tables. A released migration never changes: add the next one, a fixture written by it, and
// its stand-ins.
import { randomBytes } from 'node:crypto';
import type { Database } from '../../platform/sqlite.ts';
import { saveAllChecksums } from './quarantine-checksums.ts';
import { scheduleUpgrade } from './upgrade-state.ts';

/** "CdrL". */
export const APPLICATION_ID = 0x4364724c;

/** It is an index of what events and quarantined lines hold, so a rescan can make it anew. */
export const FINDINGS_TABLE = `
  CREATE TABLE secret_findings (
    position INTEGER, quarantine INTEGER, secret TEXT NOT NULL, rule TEXT NOT NULL, preview TEXT NOT NULL
  );
  CREATE INDEX findings_by_position ON secret_findings (position);`;

const FIRST = `
  CREATE TABLE meta (name TEXT PRIMARY KEY, value) WITHOUT ROWID;
  CREATE TABLE origins (number INTEGER PRIMARY KEY, verifier TEXT NOT NULL);

  -- The record itself. All other tables about events follow from these two.
  CREATE TABLE events (position INTEGER PRIMARY KEY, id BLOB NOT NULL, header BLOB NOT NULL);
  -- In blocks of positions, so that a commit changes a few pages of it and not one for each event.
  CREATE INDEX events_by_id ON events (position >> 12, substr(id, 1, 6));
  CREATE TABLE contents (position INTEGER PRIMARY KEY, salt BLOB NOT NULL, body BLOB NOT NULL);

  CREATE TABLE tree (level INTEGER, number INTEGER, hash BLOB NOT NULL, PRIMARY KEY (level, number)) WITHOUT ROWID;
  CREATE TABLE sessions (
    key INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, agent TEXT NOT NULL, is_sourced INTEGER NOT NULL,
    first INTEGER NOT NULL, last BLOB, started INTEGER, ended INTEGER, summary TEXT
  );
  CREATE TABLE places (key INTEGER PRIMARY KEY, place TEXT NOT NULL UNIQUE);
  CREATE TABLE listing (
    position INTEGER PRIMARY KEY, session INTEGER NOT NULL, slot INTEGER NOT NULL, kind TEXT NOT NULL,
    time INTEGER NOT NULL, state TEXT NOT NULL, place INTEGER, edited INTEGER
  );
  CREATE INDEX listing_by_session ON listing (session, slot);
  CREATE INDEX listing_by_place ON listing (place, session);
  CREATE INDEX listing_by_time ON listing (time) WHERE state IN ('scanned', 'unscanned');
  CREATE INDEX listing_unscanned ON listing (position) WHERE state = 'unscanned';
  CREATE VIRTUAL TABLE search USING fts5 (
    words, content = '', contentless_delete = 1, tokenize = 'unicode61 remove_diacritics 2'
  );
  -- Fewer and larger merges, which are most of what the index costs to write.
  INSERT INTO search (search, rank) VALUES ('automerge', 16), ('crisismerge', 64), ('hashsize', 8000000), ('pgsz', 8100);
  ${FINDINGS_TABLE}

  CREATE TABLE records (
    fingerprint BLOB, occurrence INTEGER, position INTEGER NOT NULL, PRIMARY KEY (fingerprint, occurrence)
  ) WITHOUT ROWID;
  CREATE TABLE meetings (
    source INTEGER, fingerprint BLOB, count INTEGER NOT NULL, PRIMARY KEY (source, fingerprint)
  ) WITHOUT ROWID;
  CREATE TABLE sources (
    key INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, is_named INTEGER NOT NULL, is_followed INTEGER NOT NULL,
    revision INTEGER NOT NULL, path TEXT NOT NULL, format TEXT, generation INTEGER NOT NULL,
    offset INTEGER NOT NULL, state TEXT NOT NULL, why TEXT, is_gap INTEGER NOT NULL, stamp TEXT, opening TEXT
  );
  CREATE INDEX sources_by_path ON sources (path);
  CREATE INDEX sources_by_opening ON sources (opening);
  CREATE TABLE replays (source INTEGER PRIMARY KEY, time INTEGER, states TEXT, hashes BLOB NOT NULL);
  CREATE TABLE left_copies (path TEXT PRIMARY KEY, stamp TEXT NOT NULL) WITHOUT ROWID;
  CREATE TABLE folders (path TEXT PRIMARY KEY, agent TEXT, format TEXT) WITHOUT ROWID;
  CREATE TABLE quarantine (
    key INTEGER PRIMARY KEY, source INTEGER NOT NULL, generation INTEGER NOT NULL, offset INTEGER NOT NULL,
    length INTEGER NOT NULL, why TEXT NOT NULL, fingerprint BLOB NOT NULL, time INTEGER NOT NULL,
    state TEXT NOT NULL, body TEXT
  );
  CREATE INDEX quarantine_by_fingerprint ON quarantine (fingerprint);`;

/** New rows of `records` wait here: see `records.ts`. */
const SECOND = `
  CREATE TABLE recent_records (
    fingerprint BLOB, occurrence INTEGER, position INTEGER NOT NULL, PRIMARY KEY (fingerprint, occurrence)
  ) WITHOUT ROWID;`;

const THIRD = `
  -- The header field "precedes", by the event's slot.
  CREATE TABLE insertions (slot INTEGER PRIMARY KEY, precedes INTEGER NOT NULL);
  -- The sources that an earlier version read, and that are yet to be read again.
  CREATE TABLE stale_sources (source INTEGER PRIMARY KEY);
  -- Finds the events that name a subagent: see spawns.ts.
  CREATE INDEX contents_by_child ON contents (json_extract(CAST(body AS TEXT), '$.data.child'))
    WHERE instr(body, CAST('"child":' AS BLOB)) AND json_valid(CAST(body AS TEXT));`;

/** What lets the tables of an earlier version be read as they are. SQLite looks here only for a name that the file lacks. */
export const STAND_INS = `
  CREATE VIEW IF NOT EXISTS stand_ins.recent_records (fingerprint, occurrence, position) AS
    SELECT NULL, NULL, NULL WHERE 0;
  CREATE VIEW IF NOT EXISTS stand_ins.insertions (slot, precedes) AS SELECT NULL, NULL WHERE 0;`;

/** All that are due run in one transaction. The ledger's version is how many have run. */
export const MIGRATIONS: ((db: Database) => void)[] = [
  (db) => {
    db.exec(FIRST);
    db.run("INSERT INTO meta VALUES ('fingerprint key', ?)", randomBytes(32));
  },
  (db) => db.exec(SECOND),
  (db) => {
    db.exec(THIRD);
    saveAllChecksums(db);
    // guard: upgrade-scheduled
    scheduleUpgrade(db);
  },
];
