// Rows that wait to share a statement must behave as if each had been written at once.
import { expect, test } from 'vitest';
import { Database } from '../../src/platform/sqlite.ts';

function withTable() {
  const db = new Database(':memory:', { busyMs: 0 });
  db.exec('CREATE TABLE numbers (n INTEGER PRIMARY KEY, square)');
  return { db, count: () => db.value('SELECT count(*) FROM numbers WHERE square = n * n') };
}

test.each([1, 31, 32, 33, 100])('%i waiting rows are seen by a query, and committed', (rows) => {
  const { db, count } = withTable();
  db.transaction(() => {
    for (let n = 0; n < rows; n++) db.insert('numbers', n, n * n);
    expect(count(), 'a query missed waiting rows').toBe(rows);
    db.insert('numbers', -1, 1);
  });
  expect(count()).toBe(rows + 1);
});

test('waiting rows go with a transaction that fails', () => {
  const { db, count } = withTable();
  const failing = () => {
    db.insert('numbers', 1, 1);
    throw new Error('stop');
  };
  expect(() => db.transaction(failing)).toThrow('stop');
  expect(count()).toBe(0);
});

test('a refused row ends the transaction, even if its error is caught', () => {
  const { db, count } = withTable();
  const swallowing = () => {
    db.insert('numbers', 1, 1, 'one too many');
    expect(count).toThrow('3 values');
  };
  expect(() => db.transaction(swallowing), 'it committed without the row').toThrow('no transaction');
});
