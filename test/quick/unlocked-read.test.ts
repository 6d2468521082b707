// A ledger that is read without a lock, because SQLite cannot create its log.
import { copyFileSync, rmSync, symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { LedgerFile } from '../../src/ledger/ledger-file.ts';
import { note } from '../support/history.ts';
import { ledgerPath, sql } from '../support/ledger.ts';
import { Sandbox } from '../support/sandbox.ts';

test('gives no answer if a writer changed it meanwhile', async () => {
  const box = new Sandbox();
  const ledger = box.ledger();
  await note(ledger, 'a', 'hello');
  await ledger.close();
  const copy = new Sandbox();
  const state = copy.folder({}, 'home/state');
  copyFileSync(ledgerPath(box), ledgerPath(copy));
  // This stops even root from creating the log.
  symlinkSync(copy.at('nowhere/log'), state.at('ledger.db-wal'));
  const file = new LedgerFile(state.path);
  const count = async (db) => db.value('SELECT count(*) FROM events');
  expect(await file.use(count)).toBe(1);
  const overtaken = file.use((db) => {
    rmSync(state.at('ledger.db-wal'));
    sql(copy, 'CREATE TABLE more AS SELECT zeroblob(100000)');
    return count(db);
  });
  expect(await overtaken.catch(({ code }) => code), 'a torn read was answered').toBe('ledger-unavailable');
});
