// The only module that knows which SQLite driver is in use.
import { DatabaseSync, type DatabaseSyncInstance, type StatementSyncInstance } from '@photostructure/sqlite';
import { errorCode, errorMessage } from './errors.ts';

/** The driver cuts bound strings at NUL, so text that may hold one must be bound as bytes. */
export type Parameter = string | number | Uint8Array | null;

const ROWS_IN_A_STATEMENT = 32;

/** Rows that wait for one table, with their values in one list. */
interface Waiting {
  width: number;
  values: Parameter[];
}

export class Database {
  /** How long it waits for another process's lock. */
  readonly busyMs: number;
  private readonly connection: DatabaseSyncInstance;
  private readonly statements = new Map<string, StatementSyncInstance>();
  private readonly waiting = new Map<string, Waiting>();

  constructor(path: string, { busyMs, readOnly = false }: { busyMs: number; readOnly?: boolean }) {
    this.busyMs = busyMs;
    this.connection = new DatabaseSync(path, { timeout: busyMs, readOnly });
  }

  exec(sql: string): void {
    for (const table of this.waiting.keys()) this.flush(table);
    this.connection.exec(sql);
  }

  /**
   * Adds a whole row within `transaction`, at about half the cost of `run`, because rows share a statement. They are
   * written before any SQL that names their table runs, so no view, trigger or foreign key may read the table. A
   * row that is refused ends the transaction, with an error from whichever call wrote it.
   */
  insert(table: string, ...row: Parameter[]): void {
    const waiting = this.waiting.get(table);
    if (!waiting) this.waiting.set(table, { width: row.length, values: row });
    else if (waiting.values.push(...row) === waiting.width * ROWS_IN_A_STATEMENT) this.flush(table);
  }

  run(sql: string, ...parameters: Parameter[]): { changes: number; id: number } {
    const { changes, lastInsertRowid } = this.prepare(sql).run(...parameters);
    return { changes: Number(changes), id: Number(lastInsertRowid) };
  }

  all<Row>(sql: string, ...parameters: Parameter[]): Row[] {
    return this.prepare(sql).all(...parameters) as Row[];
  }

  /** For more rows than should be in memory at once. */
  each<Row>(sql: string, ...parameters: Parameter[]): Iterable<Row> {
    return this.prepare(sql).iterate(...parameters) as Iterable<Row>;
  }

  first<Row>(sql: string, ...parameters: Parameter[]): Row | undefined {
    return this.all<Row>(sql, ...parameters)[0];
  }

  /** The first column of the first row. */
  value<T>(sql: string, ...parameters: Parameter[]): T | undefined {
    const [row] = this.all<Record<string, T>>(sql, ...parameters);
    return row && Object.values(row)[0];
  }

  /** Runs `work` under the write lock. All of it is committed on return, or none. */
  transaction<T>(work: () => T): T {
    this.exec('BEGIN IMMEDIATE');
    try {
      const result = work();
      this.exec('COMMIT');
      return result;
    } finally {
      this.rollBack();
    }
  }

  /** Runs `work` on one state of the database, whatever others commit meanwhile. */
  snapshot<T>(work: () => T): T {
    if (this.isInTransaction) return work();
    this.exec('BEGIN');
    try {
      return work();
    } finally {
      this.rollBack();
    }
  }

  get isInTransaction(): boolean {
    return this.connection.isTransaction;
  }

  /** Ends any transaction. After some errors, SQLite has done so already. */
  rollBack(): void {
    this.waiting.clear();
    if (this.isInTransaction) this.exec('ROLLBACK');
  }

  /** The driver cannot finalise statements, so SQLite keeps the file open until they are garbage collected. */
  close(): void {
    this.statements.clear();
    if (this.connection.isOpen) this.connection.close();
  }

  private flush(table: string): void {
    const { width, values } = this.waiting.get(table) as Waiting;
    this.waiting.delete(table);
    // Two statements for a table, and not one for each number of rows.
    const rows = values.length === width * ROWS_IN_A_STATEMENT ? ROWS_IN_A_STATEMENT : 1;
    try {
      const row = `(${'?,'.repeat(width - 1)}?)`;
      // Where a failure undoes only the statement, SQLite first copies each page that the statement changes.
      const statement = this.prepare(`INSERT OR ROLLBACK INTO ${table} VALUES ${`${row},`.repeat(rows - 1)}${row}`);
      while (values.length > 0) statement.run(...values.splice(0, width * rows));
    } catch (error) {
      // guard: refused-row
      this.rollBack();
      throw error;
    }
  }

  private prepare(sql: string): StatementSyncInstance {
    // guard: waiting-rows
    for (const table of this.waiting.keys()) if (sql.includes(table)) this.flush(table);
    let statement = this.statements.get(sql);
    if (!statement) {
      statement = this.connection.prepare(sql);
      this.statements.set(sql, statement);
    }
    return statement;
  }
}

export type SqliteFailure = 'busy' | 'damaged' | 'unwritable' | 'other';

// Told by SQLite's fixed messages, because the driver gives no result code for an error met while reading rows.
const FAILURES: [SqliteFailure, RegExp][] = [
  ['busy', /is locked|locking protocol/],
  ['damaged', /malformed|not a database|corrupt|unsupported file format/],
  ['unwritable', /readonly database|disk is full|disk I\/O error|unable to open|permission denied/],
];

/** What kind of SQLite failure this is, or `undefined` for any other error. */
export function sqliteFailure(error: unknown): SqliteFailure | undefined {
  if (errorCode(error) !== 'ERR_SQLITE_ERROR') return undefined;
  return FAILURES.find(([, pattern]) => pattern.test(errorMessage(error)))?.[0] ?? 'other';
}

/** A blob that was read, as a `Buffer` over the same memory. */
export function bufferOf(blob: Uint8Array): Buffer {
  return Buffer.from(blob.buffer, blob.byteOffset, blob.byteLength);
}
