// Looks into a sandbox's ledger from outside, as another program could.
import { spawnSync } from 'node:child_process';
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

/** Runs grep on Candor's files. Reading them in this process would drop its own locks on them. */
export function grepHome(box, ...args) {
  const options = { env: { ...process.env, LC_ALL: 'C' }, encoding: 'utf8', maxBuffer: 1 << 28 };
  const { status, stdout, stderr } = spawnSync('grep', ['-ra', ...args, box.home], options);
  if (status !== 0 && status !== 1) throw new Error(`grep failed: ${stderr}`);
  return stdout.split('\n').filter(Boolean);
}

/** Candor's files that hold this text, in any case. */
export const filesHolding = (box, text) => grepHome(box, '-liF', '-e', text);

/** A ledger command through the CLI, with `--json`. It starts no cleanup of the cache. */
export const command = (box, args, options) => box.ask(options?.cwd ?? box, ['--no-daemon', ...args], options);

export const logText = (box, session, text, ...flags) =>
  command(box, ['log', '--session', session, '--kind', 'other', ...flags], { input: text });
