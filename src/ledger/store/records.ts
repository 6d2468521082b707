// Which records the ledger has had, by fingerprint. It outlives erasure, so that erased content does not come back.
// Fingerprints are random, so in one large table each new row would cost a page of its own. They go into a small one.
import type { Database } from '../../platform/sqlite.ts';
import { FINGERPRINT_BYTES, identityIn, VERSION_BYTES } from '../fingerprints.ts';
import type { Header } from '../header.ts';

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

/** For an upgrade, which may give a record to another event than it had. */
export function addRecord(db: Database, fingerprint: string, occurrence: number, position: number): void {
  db.run('DELETE FROM records WHERE fingerprint = unhex(?) AND occurrence = ?', fingerprint, occurrence);
  db.run('INSERT OR REPLACE INTO recent_records VALUES (unhex(?), ?, ?)', fingerprint, occurrence, position);
}

/** For a retracted event. Its row stays if a later repetition of the record is counted from it. */
export function forgetRecord(db: Database, fingerprint: string, position: number): void {
  const last = `(SELECT max(occurrence) FROM ${ALL_RECORDS} WHERE fingerprint = unhex(?1))`;
  for (const table of ['recent_records', 'records'])
    db.run(
      `DELETE FROM ${table} WHERE fingerprint = unhex(?1) AND position = ?2 AND occurrence = ${last}`,
      fingerprint,
      position,
    );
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

/** The position of a record that both tables hold, or that counts as a repetition of one that neither does. */
export function firstMiscounted(db: Database): number | undefined {
  const inBoth =
    'SELECT recent_records.position FROM recent_records CROSS JOIN records USING (fingerprint, occurrence)';
  const repeated = `SELECT position FROM ${ALL_RECORDS} AS later WHERE occurrence <> 1 AND (occurrence < 1 OR NOT EXISTS
    (SELECT 1 FROM ${ALL_RECORDS} WHERE fingerprint = later.fingerprint AND occurrence = later.occurrence - 1))`;
  return db.value<number>(`${inBoth} UNION ALL ${repeated} ORDER BY 1 LIMIT 1`);
}

/**
 * What the tables must hold for a position. A keyed call of `log` has a fingerprint, which its header does not give,
 * and a retracted event need have none. An erased one also stands for what an upgrade would have made of its record.
 */
const [NONE, OWN, AT_MOST_ONE, OWN_AND_MORE] = [0, 1, 2, 3];

/** The fingerprints that the ledger should know for a stretch of positions. One pass over its tables checks them all. */
export class ExpectedRecords {
  private readonly fingerprints: Buffer;
  private readonly wanted: Uint8Array;
  private end: number;

  constructor(
    private readonly start: number,
    length: number,
  ) {
    this.fingerprints = Buffer.alloc(length * FINGERPRINT_BYTES);
    this.wanted = new Uint8Array(length);
    this.end = start;
  }

  /** For each position in turn, with what became of the event's latest version. */
  add({ position, origin, source, supersedes }: Header, fate: 'superseded' | 'erased' | undefined): void {
    const at = position - this.start;
    this.end = position + 1;
    // A later version of an event has the fingerprint of the first.
    if (origin === 'candor' || supersedes !== undefined) return;
    this.wanted[at] = !source || fate === 'superseded' ? AT_MOST_ONE : fate === 'erased' ? OWN_AND_MORE : OWN;
    if (source) this.fingerprints.write(String(source.fingerprint), at * FINGERPRINT_BYTES, FINGERPRINT_BYTES, 'hex');
  }

  /** The earliest position whose fingerprint the ledger does not know, or for which it holds one too many. */
  firstFault(db: Database): { position: number; isUnknown: boolean } | undefined {
    const { start, end, fingerprints, wanted } = this;
    // guard: fingerprint-fraction
    const sql = `SELECT json_group_array(iif(fingerprint = substr(?3, (position - ?1) * ${FINGERPRINT_BYTES} + 1, ${FINGERPRINT_BYTES}),
        position - ?1, ?1 - position - 1))
      FROM ${ALL_RECORDS} WHERE position >= ?1 AND position < ?2
      AND typeof(position) = 'integer'`;
    const [isKnown, counts] = [new Uint8Array(wanted.length), new Uint8ClampedArray(wanted.length)];
    // A row with the expected fingerprint comes as its index, and any other as the complement of that.
    for (const found of JSON.parse(db.value(sql, start, end, fingerprints) as string) as number[]) {
      const at = found < 0 ? ~found : found;
      counts[at] = (counts[at] as number) + 1;
      if (found >= 0) isKnown[at] = 1;
    }
    const isUnknown = (at: number): boolean => (wanted[at] === OWN || wanted[at] === OWN_AND_MORE) && !isKnown[at];
    const hasTooMany = (at: number): boolean =>
      wanted[at] !== OWN_AND_MORE && (counts[at] as number) > Number(wanted[at] !== NONE);
    const at = wanted.findIndex((_, at) => isUnknown(at) || hasTooMany(at));
    return at < 0 ? undefined : { position: start + at, isUnknown: isUnknown(at) };
  }
}
