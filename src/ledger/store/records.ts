// Which records the ledger has had, by fingerprint. It outlives erasure, so that erased content does not come back.
// Fingerprints are random, so in one large table each new row would cost a page of its own. They go into a small one.
import type { Database } from '../../platform/sqlite.ts';
import { FINGERPRINT_BYTES, identityIn, VERSION_BYTES } from '../fingerprints.ts';

const LAST_VERSION = 'ff'.repeat(VERSION_BYTES);
const ALL_RECORDS = '(SELECT * FROM recent_records UNION ALL SELECT * FROM records)';
/** Twice a usual batch, which makes least the sum of the pages that batches and merges write. */
const MERGE_FACTOR = 8000;

/** Counts, for one transaction, how often this generation of a source has held each record that has no id. */
export class Meetings {
  private readonly counts = new Map<string, number>();

  constructor(
    private readonly db: Database,
    private readonly source: number,
  ) {}

  /** Returns the count, this meeting included. */
  meet(fingerprint: string): number {
    const sql = 'SELECT count FROM meetings WHERE source = ? AND fingerprint = unhex(?)';
    const count = (this.counts.get(fingerprint) ?? this.db.value<number>(sql, this.source, fingerprint) ?? 0) + 1;
    this.counts.set(fingerprint, count);
    return count;
  }

  save(): void {
    for (const [fingerprint, count] of this.counts)
      this.db.run('INSERT OR REPLACE INTO meetings VALUES (?, unhex(?), ?)', this.source, fingerprint, count);
  }
}

export function forgetMeetings(db: Database, source: number): void {
  db.run('DELETE FROM meetings WHERE source = ?', source);
}

/** The position of the latest version of the event. */
export function findRecord(db: Database, fingerprint: string, occurrence: number): number | undefined {
  const sql = `SELECT position FROM ${ALL_RECORDS} WHERE fingerprint = unhex(?) AND occurrence = ?`;
  const first = db.value<number>(sql, fingerprint, occurrence);
  return first === undefined ? undefined : latestVersion(db, first);
}

export function latestVersion(db: Database, position: number): number {
  const sql = `SELECT max(later.position) FROM listing AS given JOIN listing AS later USING (session, slot)
    WHERE given.position = ?`;
  return db.value<number>(sql, position) ?? position;
}

/** The id of an event with this identity, in any version. */
export function findIdentity(db: Database, identity: string): string | undefined {
  const sql = `SELECT lower(hex(id)) FROM ${ALL_RECORDS} JOIN events USING (position)
    WHERE fingerprint BETWEEN unhex(?) AND unhex(?) LIMIT 1`;
  return db.value<string>(sql, identity, identity + LAST_VERSION);
}

/** The records of one transaction. Most are new, and one query for all of them, in the tables' order, shows which. */
export class Arrivals {
  private readonly identities: Set<string>;
  private lastPosition: number | undefined;

  constructor(
    private readonly db: Database,
    fingerprints: string[],
  ) {
    const sql = `WITH given AS MATERIALIZED (SELECT value FROM json_each(?) ORDER BY value)
      SELECT value FROM given WHERE EXISTS
      (SELECT 1 FROM ${ALL_RECORDS} WHERE fingerprint BETWEEN unhex(value) AND unhex(value || '${LAST_VERSION}'))`;
    const found = db.all<{ value: string }>(sql, JSON.stringify(fingerprints.map(identityIn)));
    this.identities = new Set(found.map(({ value }) => value));
  }

  /** Whether the ledger has had no version of this record. */
  isNew(fingerprint: string): boolean {
    return !this.identities.has(identityIn(fingerprint));
  }

  save(fingerprint: string, occurrence: number, position: number): void {
    this.db.insert('recent_records', Buffer.from(fingerprint, 'hex'), occurrence, position);
    this.identities.add(identityIn(fingerprint));
    this.lastPosition = position;
  }

  /** Moves the recent records to the others, if they have become many. */
  finish(): void {
    const { db, lastPosition } = this;
    if (lastPosition === undefined) return;
    const mergedAt = db.value<number>("SELECT value FROM meta WHERE name = 'records merged at'") ?? 0;
    if (lastPosition - mergedAt < Math.sqrt(MERGE_FACTOR * lastPosition) || lastPosition < MERGE_FACTOR) return;
    db.run('INSERT OR IGNORE INTO records SELECT * FROM recent_records');
    db.run('DELETE FROM recent_records');
    db.run("INSERT OR REPLACE INTO meta VALUES ('records merged at', ?)", lastPosition);
  }
}

/** The fingerprints that the ledger should know for a stretch of positions. One pass over its tables checks them all. */
export class ExpectedRecords {
  private readonly fingerprints: Buffer;
  private readonly isUnseen: Uint8Array;

  constructor(
    private readonly start: number,
    length: number,
  ) {
    this.fingerprints = Buffer.alloc(length * FINGERPRINT_BYTES);
    this.isUnseen = new Uint8Array(length);
  }

  add(position: number, fingerprint: string): void {
    const at = position - this.start;
    this.fingerprints.write(String(fingerprint), at * FINGERPRINT_BYTES, FINGERPRINT_BYTES, 'hex');
    this.isUnseen[at] = 1;
  }

  /** The earliest position whose fingerprint the ledger does not know. */
  firstUnknown(db: Database): number | undefined {
    const { start, fingerprints, isUnseen } = this;
    // guard: fingerprint-fraction
    const sql = `SELECT json_group_array(position - ?1) FROM ${ALL_RECORDS} WHERE position >= ?1 AND position < ?2
      AND typeof(position) = 'integer'
      AND fingerprint = substr(?3, (position - ?1) * ${FINGERPRINT_BYTES} + 1, ${FINGERPRINT_BYTES})`;
    const seen: number[] = JSON.parse(db.value(sql, start, start + isUnseen.length, fingerprints) as string);
    for (const at of seen) isUnseen[at] = 0;
    return isUnseen.includes(1) ? start + isUnseen.indexOf(1) : undefined;
  }
}
