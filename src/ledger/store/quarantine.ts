// Lines that could not be read. Their text is kept, redacted, because the source may be gone before anyone looks.
// Whatever changes the table must be in this file, and keep the line's checksum.
import type { Database } from '../../platform/sqlite.ts';
import type { Quarantined } from '../../protocol/ledger-results.ts';
import type { Range } from '../../spool/frames.ts';
import type { StoredFinding } from '../content.ts';
import { needScrub } from './chain.ts';
import type { Standing } from './events.ts';
import { dropFindings, hasFindingsTable } from './findings.ts';
import { saveChecksum } from './quarantine-checksums.ts';

export interface QuarantineBody {
  text?: string;
  findings?: StoredFinding[];
  scanFailure?: string;
  /** Its text is scanned, and never stored. */
  isTextless?: boolean;
}

export interface QuarantineRow {
  key: number;
  source: number;
  generation: number;
  offset: number;
  length: number;
  why: string;
  fingerprint: Uint8Array;
  time: number;
  state: Exclude<Standing, 'superseded'> | 'oversized';
  /** A `QuarantineBody` as JSON. */
  body: string | null;
}

export const bodyIn = ({ body }: Pick<QuarantineRow, 'body'>): QuarantineBody => (body ? JSON.parse(body) : {});

/** Returns its key. It has no text until `fillQuarantine`. */
export function addQuarantine(db: Database, row: Omit<QuarantineRow, 'key' | 'state' | 'body'>): number {
  const { source, generation, offset, length, why, fingerprint, time } = row;
  const sql = "INSERT INTO quarantine VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, 'erased', NULL)";
  const { id: key } = db.run(sql, source, generation, offset, length, why, fingerprint, time);
  saveChecksum(db, key);
  return key;
}

export function fillQuarantine(db: Database, key: number, body: QuarantineBody): void {
  const state = body.scanFailure === undefined ? 'scanned' : 'unscanned';
  const kept = body.isTextless ? { ...body, text: undefined } : body;
  // guard: textless-line
  db.run('UPDATE quarantine SET state = ?, body = ? WHERE key = ?', state, JSON.stringify(kept), key);
  saveChecksum(db, key);
}

/** For a line that is too long to be read, and so can never be scanned. */
export function markOversized(db: Database, key: number): void {
  db.run("UPDATE quarantine SET state = 'oversized' WHERE key = ?", key);
  saveChecksum(db, key);
}

/** Forgetting a source is how a user accepts these. */
export function countOversized(db: Database): number {
  return db.value<number>(`SELECT count(*) FROM quarantine JOIN sources ON sources.key = source
    WHERE quarantine.state = 'oversized' AND is_followed`) as number;
}

/** Whether an earlier generation had this line, so that its text is held already or was erased. */
export function wasQuarantined(
  db: Database,
  source: number,
  generation: number,
  fingerprint: Buffer,
): number | undefined {
  const sql = 'SELECT key FROM quarantine WHERE fingerprint = ? AND source = ? AND generation < ?';
  return db.value<number>(sql, fingerprint, source, generation);
}

export function moveQuarantine(db: Database, key: number, generation: number, { offset, length }: Range): void {
  db.run('UPDATE quarantine SET generation = ?, offset = ?, length = ? WHERE key = ?', generation, offset, length, key);
  saveChecksum(db, key);
}

export function eraseQuarantine(db: Database, key: number): void {
  if (hasFindingsTable(db)) dropFindings(db, { quarantine: key });
  db.run("UPDATE quarantine SET state = 'erased', body = NULL WHERE key = ?", key);
  saveChecksum(db, key);
  needScrub(db);
}

export function releaseQuarantine(db: Database, key: number): void {
  if (hasFindingsTable(db)) dropFindings(db, { quarantine: key });
  db.run('DELETE FROM quarantine WHERE key = ?', key);
  saveChecksum(db, key);
}

/** Without their text. */
export function quarantinedLines(db: Database): (Omit<QuarantineRow, 'body'> & { id: string })[] {
  return db.all(`SELECT quarantine.key, source, id, quarantine.generation, quarantine.offset, length, quarantine.why,
      fingerprint, time, quarantine.state
    FROM quarantine JOIN sources ON sources.key = source ORDER BY quarantine.key`);
}

export function quarantineAt(db: Database, key: number): QuarantineRow | undefined {
  return db.first('SELECT * FROM quarantine WHERE key = ?', key);
}

export function toQuarantined(db: Database, line: ReturnType<typeof quarantinedLines>[number]): Quarantined {
  const { id, generation, offset, length, why, key } = line;
  return {
    source: id,
    generation,
    offset,
    length,
    why,
    text: bodyIn(quarantineAt(db, key) ?? { body: null }).text || null,
  };
}
