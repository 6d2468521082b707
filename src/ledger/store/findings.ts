// The table of secret findings: an index of what events and quarantined lines hold.
import type { Database } from '../../platform/sqlite.ts';
import type { StoredFinding } from '../content.ts';
import { FINDINGS_TABLE } from './schema.ts';

export type Owner = { position: number; quarantine?: never } | { quarantine: number; position?: never };

export interface FindingRow extends StoredFinding {
  position: number | null;
  quarantine: number | null;
}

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

export function rebuildFindings(db: Database): void {
  db.exec(`DROP TABLE IF EXISTS secret_findings; ${FINDINGS_TABLE} INSERT INTO secret_findings ${HELD_FINDINGS}`);
}
