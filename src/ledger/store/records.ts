// Which records the ledger has had, by fingerprint. It outlives erasure, so that erased content does not come back.
import type { Database } from '../../platform/sqlite.ts';
import { VERSION_BYTES } from '../fingerprints.ts';

const LAST_VERSION = Buffer.alloc(VERSION_BYTES, 0xff);

/** Counts a record that has no id, and says how often this generation of the source has held it so far. */
export function meet(db: Database, source: number, fingerprint: Buffer): number {
  const sql = 'INSERT INTO meetings VALUES (?, ?, 1) ON CONFLICT DO UPDATE SET count = count + 1 RETURNING count';
  return db.value<number>(sql, source, fingerprint) as number;
}

export function forgetMeetings(db: Database, source: number): void {
  db.run('DELETE FROM meetings WHERE source = ?', source);
}

/** The position of the latest version of the event. */
export function findRecord(db: Database, fingerprint: Buffer, occurrence: number): number | undefined {
  const sql = 'SELECT position FROM records WHERE fingerprint = ? AND occurrence = ?';
  const first = db.value<number>(sql, fingerprint, occurrence);
  return first === undefined ? undefined : latestVersion(db, first);
}

export function latestVersion(db: Database, position: number): number {
  const sql = `SELECT max(later.position) FROM listing AS given JOIN listing AS later USING (session, slot)
    WHERE given.position = ?`;
  return db.value<number>(sql, position) ?? position;
}

/** The id of an event with this identity, in any version. */
export function findIdentity(db: Database, identity: Buffer): string | undefined {
  return db.value<string>(
    'SELECT lower(hex(id)) FROM records JOIN events USING (position) WHERE fingerprint BETWEEN ? AND ? LIMIT 1',
    identity,
    Buffer.concat([identity, LAST_VERSION]),
  );
}

export function saveRecord(db: Database, fingerprint: Buffer, occurrence: number, position: number): void {
  db.run('INSERT INTO records VALUES (?, ?, ?)', fingerprint, occurrence, position);
}
