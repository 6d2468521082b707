// The least that any client must do to put a store's rows into PostgreSQL: they are in memory, and nothing is checked.
import { addressOf } from '../../src/ledger/team/address.ts';
import { binaryArray, Connection } from '../../src/ledger/team/connection.ts';
import { timeMs } from './timing.ts';

const TABLES = ['events', 'contents'];
const BATCH_ROWS = 2000;

type Statement = [sql: string, ...values: unknown[]];

function parameterOf(type: string, values: unknown[]): unknown {
  if (type === 'bytea') return binaryArray('BYTEA', values as Buffer[]);
  if (type !== 'text') return values;
  return binaryArray(
    'TEXT',
    values.map((text) => Buffer.from(text as string)),
  );
}

async function insertsOf(source: Connection, table: string): Promise<Statement[]> {
  const columns = await source.all<{ name: string; type: string }>(
    `SELECT column_name AS name, data_type AS type FROM information_schema.columns
     WHERE table_schema = 'candor' AND table_name = $1 AND is_generated = 'NEVER' ORDER BY ordinal_position`,
    table,
  );
  const names = columns.map(({ name }) => name).join(', ');
  const rows = await source.all<Record<string, unknown>>(`SELECT ${names} FROM candor.${table} ORDER BY position`);
  const sql = `INSERT INTO ${table} (${names}) SELECT * FROM unnest(${columns.map(({ type }, at) => `$${at + 1}::${type}[]`)})`;
  return Array.from({ length: Math.ceil(rows.length / BATCH_ROWS) }, (_, at) => {
    const batch = rows.slice(at * BATCH_ROWS, (at + 1) * BATCH_ROWS);
    const column = (name: string): unknown[] => batch.map((row) => row[name]);
    return [sql, ...columns.map(({ name, type }) => parameterOf(type, column(name)))];
  });
}

/** Into copies of the store's two tables, which are dropped again: as they are, and with no index and no `tsvector`. */
export function timeBareInserts(url: string): Promise<{ sameMs: number; plainMs: number }> {
  return Connection.use(addressOf(url), async (store) => {
    const inserts: Statement[] = [];
    for (const table of TABLES) inserts.push(...(await insertsOf(store, table)));
    const timeInto = async (including: string, change = ''): Promise<number> => {
      const copies = TABLES.map((table) => `CREATE TABLE ${table} (LIKE candor.${table} INCLUDING ${including});`);
      await store.all(copies.join('') + change);
      await store.all('CHECKPOINT');
      const ms = await timeMs(async () => {
        for (const insert of inserts) await store.all(...insert);
      });
      await store.all(`DROP TABLE ${TABLES}`);
      return ms;
    };
    return { sameMs: await timeInto('ALL'), plainMs: await timeInto('COMPRESSION', 'ALTER TABLE contents DROP terms') };
  });
}
