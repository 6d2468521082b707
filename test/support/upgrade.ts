// Opens a `misread-*` fixture in a sandbox, with its transcripts where the ledger looks for them.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { withLedgerFile } from './ledger.ts';
import { TRANSCRIPTS } from './misread.ts';
import { Folder, Sandbox } from './sandbox.ts';

/** Since the fixture was recorded, one exclusion was lifted, another added, and the user's own rule removed. */
export const EXCLUDE = ['/clients/payroll', '/clients/later'];

export function openMisread(name, settings) {
  const at = (file) => join(import.meta.dirname, '../fixtures', name, file);
  const box = new Sandbox();
  const transcripts = box.folder({ ...TRANSCRIPTS, 'gone.jsonl': null }, 'transcripts');
  box.configure({ ledger: { exclude: EXCLUDE, waitSeconds: 100, ...settings } });
  new Folder(box.home).write({ 'state/ledger.db': gunzipSync(readFileSync(at('ledger.db.gz'))) });
  withLedgerFile(box, (db) => {
    for (const table of ['sources', 'folders'])
      db.prepare(`UPDATE ${table} SET path = replace(path, '/tmp/fixture', ?)`).run(box.path);
    db.exec("DELETE FROM meta WHERE name GLOB 'folder *'");
  });
  return { box, transcripts, at, ledger: box.ledger() };
}

/** A session's events from sources and its totals, as a reader sees them. */
export async function conversation(ledger, id, options) {
  const { session, items } = (await ledger.session(id, { all: true, ...options })).result;
  const events = [];
  for (const { origin, kind, text, data, usage, model } of items)
    if (origin === 'source') events.push({ kind, text, data, usage, model });
  const { title, prompts, toolCalls, edits, tokens } = session;
  return { title, prompts, toolCalls, edits, tokens, events };
}
