// Holds docs/ledger-format.md to what the product writes.
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from '@photostructure/sqlite';
import canonicalize from 'canonicalize';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { utf8 } from '../src/ledger/bytes.ts';
import { digestOf, encodeHeader, timeText } from '../src/ledger/header.ts';
import { PROJECT } from './support/build.ts';
import { eventsOf, note, prompts, writeRecords } from './support/history.ts';
import { withLedgerFile } from './support/ledger.ts';
import { Sandbox } from './support/sandbox.ts';
import { SECRETS } from './support/secrets.ts';
import { claudeChain, claudeEdit } from './support/transcripts.ts';
import { accountedFor, verifyBundle, verifyRows } from './support/verifier.ts';

const PAGE = readFileSync(join(PROJECT, 'docs/ledger-format.md'), 'utf8');
const [EVENTS, KEYS] = PAGE.match(/^SELECT .*;$/gm);

async function history() {
  const box = new Sandbox();
  const ledger = box.ledger();
  const shop = box.repo({ a: 'a' });
  const write = { file_path: shop.at('b'), content: 'b\n' };
  const edit = claudeEdit('Write', write, { type: 'create', filePath: write.file_path, content: write.content });
  const texts = ['late4711', SECRETS.npm.text, '日本語 \u2028 \ud800 \0 \x9b 😀', ...'abcdefghijklmnopqrstuvwxyz'];
  await ledger.record([
    writeRecords(box, 'a.jsonl', prompts('sé', texts, { gitBranch: 'main' })),
    writeRecords(box, 'b.jsonl', claudeChain(...edit.map((record) => ({ ...record, cwd: shop.path })))),
  ]);
  for (const session of ['x', 'y', 'x']) await note(ledger, session, 'claimed');
  await ledger.erase({ session: 'x' });
  await ledger.erase((await eventsOf(ledger, 'sé')).slice(5, 8).map(({ id }) => id));
  box.configure({ secrets: { rules: { late: 'late\\d+' } } });
  await ledger.secrets({ rescan: true });
  const old = (await ledger.checkpoint()).result;
  const present = (await ledger.checkpoint({ newOrigin: true })).result;
  return { box, ledger, old, present, rows: withLedgerFile(box, (db) => db.prepare(EVENTS).all()) };
}

test('a verifier written from the page agrees on a ledger, its backup and its bundles', async () => {
  const { box, ledger, old, present, rows } = await history();
  const { events, erased } = (await ledger.verify()).result;
  expect(erased).toBe(6);
  expect((await box.run(['verify'])).stdout).toContain('6 of them erased or replaced by a rescan');
  for (const { note, key } of [old, present]) expect(verifyRows(rows, note, key)).toEqual({ events, erased });
  expect([...accountedFor(rows.map(({ header }) => header))].sort((a, b) => a - b)).toEqual(
    rows.filter(({ body }) => !body).map(({ position }) => position),
  );
  expect(() => verifyRows(rows.with(1, { ...rows[1], body: null }), old.note, old.key)).toThrow('content');

  await ledger.backup(box.at('backup'));
  const backup = new DatabaseSync(box.at('backup'));
  const keys = backup
    .prepare(KEYS)
    .all()
    .map(({ verifier }) => verifier);
  expect(keys).toEqual([old.key, present.key]);
  const { checkpoint } = backup.prepare('SELECT checkpoint FROM backup').get();
  expect(verifyRows(backup.prepare(EVENTS).all(), checkpoint, keys[1])).toEqual({ events, erased });
  backup.close();

  for (const session of ['sé', 's1', 'x', 'y', 'candor:ledger']) {
    const { text, key } = (await ledger.export(session, { format: 'bundle' })).result;
    const { result } = await ledger.verify({ bundle: box.write({ bundle: text }).at('bundle'), key });
    expect(result).toMatchObject(verifyBundle(text, key));
    expect(() => verifyBundle(text, old.key)).toThrow('signature');
  }
});

test('the page names every stored field, and headers and fingerprints are as it says', async () => {
  const { box, ledger, rows } = await history();
  const sorted = (_key, value) =>
    value?.constructor === Object
      ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
      : value;
  const fields = new Set();
  for (const row of rows) {
    const [header, content] = [row.header, row.body ?? '{}'].map((bytes) => JSON.parse(Buffer.from(bytes)));
    expect(Buffer.from(row.header).toString()).toBe(JSON.stringify(header, sorted));
    const edit = header.kind === 'edit' ? { ...content.data, ...content.data.hunks[0] } : {};
    for (const field of Object.keys({ ...header, ...header.source, ...content, ...edit })) fields.add(field);
  }
  expect([...fields].filter((field) => !new RegExp(`[\`{ ]${field}[\`,}]`).test(PAGE))).toEqual([]);

  const { value } = withLedgerFile(box, (db) =>
    db.prepare("SELECT value FROM meta WHERE name = 'fingerprint key'").get(),
  );
  const keyed = (bytes, ...parts) =>
    createHash('sha256')
      .update(Buffer.from(value).toString('hex'))
      .update(JSON.stringify(parts))
      .digest('hex')
      .slice(0, bytes * 2);
  expect((await ledger.secrets()).result.items.map(({ id }) => id)).toContain(keyed(6, 'secret', SECRETS.npm.secret));
});

test('the agent of an event outlives its content', async () => {
  const { ledger } = await history();
  const erased = (await eventsOf(ledger, 'sé')).filter(({ withholding }) => withholding.state === 'erased');
  expect(erased.map(({ agent }) => agent)).toEqual(['claude', 'claude', 'claude']);
});

test('a header is encoded as a general RFC 8785 encoder would', () => {
  const [count, text] = [fc.maxSafeNat(), fc.string({ unit: 'binary' })];
  const hex = fc.stringMatching(/^[0-9a-f]{64}$/);
  const fields = {
    ...Object.fromEntries(
      Object.entries({
        v: 1,
        kind: 'edit',
        origin: 'source',
        agent: 'claude',
        capture: 'partial',
        detection: 'found',
        withholding: 'none',
      }).map(([key, value]) => [key, fc.constant(value)]),
    ),
    position: count,
    session: text,
    time: fc.date({ noInvalidDate: true }).map((date) => date.toISOString()),
    source: fc.option(fc.record({ id: text, generation: count, offset: count, length: count, fingerprint: hex })),
    previous: fc.option(hex),
    content: hex,
    erases: fc.option(fc.array(fc.tuple(count, count)), { nil: undefined }),
    supersedes: fc.option(count, { nil: undefined }),
  };
  fc.assert(
    fc.property(fc.record(fields), (header) => encodeHeader(header).toString() === canonicalize(header)),
    { seed: 8785 },
  );
});

test('a time is written as `toISOString` writes it', () => {
  const agrees = (ms) => timeText(ms) === new Date(ms).toISOString();
  const start = fc.integer({ min: -8e15, max: 8e15 });
  fc.assert(
    fc.property(start, fc.nat(4e6), (ms, later) => [ms, ms + later, later + 0.5].every(agrees)),
    { seed: 8601 },
  );
});

test('content of any size keeps its bytes and its digest while more is encoded', () => {
  const texts = ['', 'a', '語', '😀', '\ud800'].flatMap((unit) =>
    [1, 5000, 21_845, 21_846, 65_520, 65_521].map((count) => unit.repeat(count)),
  );
  const salt = Buffer.alloc(16, 7);
  const all = [...texts, ...texts, ...texts];
  expect(all.map(utf8).map((bytes) => digestOf(salt, bytes))).toEqual(
    all.map((text) => createHash('sha256').update(salt).update(text).digest('hex')),
  );
});
