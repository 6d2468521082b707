// What any answer from the ledger may lack, whatever the question.
import type { Database } from '../platform/sqlite.ts';
import type { Gap } from '../protocol/receipt.ts';
import { counted } from '../protocol/render/words.ts';
import { hasFindingsTable } from './store/findings.ts';
import { describeUpgrade } from './upgrade/status.ts';

export function countUnscanned(db: Database, tables = ['listing', 'quarantine']): number {
  const count = (table: string): number =>
    db.value<number>(`SELECT count(*) FROM ${table} WHERE state = 'unscanned'`) as number;
  return tables.reduce((sum, table) => sum + count(table), 0);
}

export function countWithheld(db: Database, except: number[] = []): number {
  const sql = `SELECT count(*) FROM listing WHERE state = 'unscanned' AND place IS NULL
    AND position NOT IN (SELECT value FROM json_each(?))`;
  return db.value<number>(sql, JSON.stringify(except)) as number;
}

export function troublesOf(db: Database, path: string): Gap[] {
  const unscanned = countUnscanned(db);
  const quarantined = db.all<{ path: string; count: number }>(
    `SELECT path, count(*) AS count FROM quarantine JOIN sources ON sources.key = source
     WHERE quarantine.state <> 'erased' AND is_followed GROUP BY source ORDER BY path`,
  );
  // guard: upgrade-gap
  const upgrade = describeUpgrade(db);
  return [
    ...(upgrade ? [{ path, why: upgrade }] : []),
    ...(hasFindingsTable(db) ? [] : [{ path, why: 'its table of findings is missing; run `candor secrets --rescan`' }]),
    ...(unscanned > 0
      ? [{ path, why: `${counted(unscanned, 'secret scan')} failed; run \`candor secrets --rescan\`` }]
      : []),
    ...quarantined.map((source) => ({ path: source.path, why: `${counted(source.count, 'line')} quarantined` })),
  ];
}
