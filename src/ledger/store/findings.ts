// The table of secret findings: an index of what events and quarantined lines hold.
import type { Database } from '../../platform/sqlite.ts';
import type { StoredFinding } from '../content.ts';
import { FINDINGS_TABLE } from './schema.ts';

export type Owner = { position: number; quarantine?: never } | { quarantine: number; position?: never };

export interface FindingRow extends StoredFinding {
  position: number | null;
  quarantine: number | null;
}

/** The part of a finding that the table holds. */
export const asListed = ({ id, rule, preview }: StoredFinding): StoredFinding => ({ id, rule, preview });

/** One statement, so that a failure leaves none of them. */
export function saveFindings(db: Database, { position, quarantine }: Owner, findings: StoredFinding[]): void {
  db.run(
    `INSERT INTO secret_findings
     SELECT ?, ?, value ->> 'id', value ->> 'rule', value ->> 'preview' FROM json_each(?)`,
    ...[position ?? null, quarantine ?? null, JSON.stringify(findings)],
  );
}

export function hasFindingsTable(db: Database): boolean {
  return db.value("SELECT 1 FROM sqlite_schema WHERE type = 'table' AND name = 'secret_findings'") !== undefined;
}

export function dropFindings(db: Database, { position, quarantine }: Owner): void {
  db.run('DELETE FROM secret_findings WHERE position IS ? AND quarantine IS ?', position ?? null, quarantine ?? null);
}

/** The rows that the table should have. It reads every content. */
const HELD_FINDINGS = `
  SELECT position, NULL AS quarantine, value ->> 'id' AS id, value ->> 'rule' AS rule, value ->> 'preview' AS preview
  FROM listing JOIN contents USING (position), json_each(CAST(body AS TEXT), '$.findings')
  WHERE state = 'scanned' AND instr(body, CAST('"findings":' AS BLOB))
  UNION ALL
  SELECT NULL, quarantine.key, value ->> 'id', value ->> 'rule', value ->> 'preview'
  FROM quarantine, json_each(body, '$.findings') WHERE state = 'scanned'`;

export function readFindings(db: Database): FindingRow[] {
  const stored = 'SELECT position, quarantine, secret AS id, rule, preview FROM secret_findings ORDER BY rowid';
  return db.all<FindingRow>(hasFindingsTable(db) ? stored : HELD_FINDINGS);
}

/** The last row that was read. A row's number is used again once it is deleted, so the secret's id goes with it. */
export interface FindingsCursor {
  row: number;
  id: string;
}

/** The findings that were added after `cursor`, or all of them if the table has changed there. */
export function findingsSince(
  db: Database,
  cursor: FindingsCursor | undefined,
): { findings: StoredFinding[]; cursor: FindingsCursor | undefined } {
  if (!hasFindingsTable(db)) return { findings: readFindings(db), cursor: undefined };
  const sql = 'SELECT rowid AS row, secret AS id, rule, preview FROM secret_findings WHERE rowid >= ? ORDER BY rowid';
  const findings = db.all<StoredFinding & FindingsCursor>(sql, cursor?.row ?? 0);
  if (cursor && findings[0]?.id !== cursor.id) return findingsSince(db, undefined);
  return { findings, cursor: findings.at(-1) };
}

export function rebuildFindings(db: Database): void {
  db.exec(`DROP TABLE IF EXISTS secret_findings; ${FINDINGS_TABLE} INSERT INTO secret_findings ${HELD_FINDINGS}`);
}
