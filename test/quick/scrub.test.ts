import { statSync } from 'node:fs';
import { expect, test } from 'vitest';
import { releasingSpace } from '../../src/ledger/scrub.ts';
import { connect } from '../../src/ledger/store/file.ts';
import { Sandbox } from '../support/sandbox.ts';

test('a write that runs out of room gives back what it took', () => {
  const path = new Sandbox().at('test.db');
  const db = connect(path);
  // SQLite's own limit fails as a quota would, after pages have spilled to the write-ahead log.
  db.exec('PRAGMA journal_mode = WAL; PRAGMA cache_size = 5; PRAGMA max_page_count = 200; CREATE TABLE t (bytes)');
  const fill = () => db.transaction(() => db.exec('INSERT INTO t VALUES (zeroblob(50000));'.repeat(40)));
  expect(() => releasingSpace(db, fill)).toThrow('full');
  expect(statSync(`${path}-wal`).size, 'the log keeps the space').toBe(0);
  db.close();
});
