// No event stands for a quarantined line, so each has a checksum in `meta`. By that, `verify` sees that a line has been
// changed or removed by anything but Candor.
import { hash } from 'node:crypto';
import type { Database } from '../../platform/sqlite.ts';

const CHECKSUM = 'quarantined line ';

/** Undefined if there is no such line. */
function checksumOf(db: Database, key: number): string | undefined {
  const fields = db.value<string>(
    `SELECT json_array(key, quote(source), quote(generation), quote(offset), quote(length), quote(why),
       quote(fingerprint), quote(time), quote(state), quote(body)) FROM quarantine WHERE key = ?`,
    key,
  );
  return fields && hash('sha256', fields).slice(0, 32);
}

/** In the transaction that adds, changes or removes the line. */
export function saveChecksum(db: Database, key: number): void {
  const checksum = checksumOf(db, key);
  if (checksum) db.run('INSERT OR REPLACE INTO meta VALUES (?, ?)', CHECKSUM + key, checksum);
  else db.run('DELETE FROM meta WHERE name = ?', CHECKSUM + key);
}

/** For the upgrade of a ledger whose lines have none. */
export function saveAllChecksums(db: Database): void {
  for (const { key } of db.all<{ key: number }>('SELECT key FROM quarantine')) saveChecksum(db, key);
}

/** The key of a line that is not as Candor left it, or is gone, if there is one. */
export function firstAlteredLine(db: Database): number | undefined {
  const sql = `SELECT CAST(substr(name, ${CHECKSUM.length + 1}) AS INTEGER) AS key, value FROM meta
    WHERE name GLOB '${CHECKSUM}*' ORDER BY key`;
  return db.all<{ key: number; value: unknown }>(sql).find(({ key, value }) => checksumOf(db, key) !== value)?.key;
}
