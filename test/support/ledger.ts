// Looks into a sandbox's ledger from outside, as another program could.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from '@photostructure/sqlite';

export const ledgerPath = (box) => join(box.home, 'state/ledger.db');

export function withLedgerFile(box, work) {
  const db = new DatabaseSync(ledgerPath(box), { timeout: 30_000 });
  try {
    return work(db);
  } finally {
    db.close();
  }
}

export const sql = (box, statements) => withLedgerFile(box, (db) => db.exec(statements));

/** Candor's files that hold this text, in any case. Reading them drops this process's own locks on them. */
export function filesHolding(box, text) {
  const wanted = Buffer.from(text).toString('latin1').toLowerCase();
  return readdirSync(box.home, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name))
    .filter((path) => readFileSync(path, 'latin1').toLowerCase().includes(wanted));
}

/** A ledger command through the CLI, with `--json`. It starts no cleanup of the cache. */
export const command = (box, args, options) => box.ask(options?.cwd ?? box, ['--no-daemon', ...args], options);

export const logText = (box, session, text, ...flags) =>
  command(box, ['log', '--session', session, '--kind', 'other', ...flags], { input: text });
