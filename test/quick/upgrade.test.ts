// Ledgers in which released versions leaked and misread things. See ../fixtures/README.md and ../support/misread.ts.
import { readFileSync, renameSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { jsonLines, outcomeOf, textsOf } from '../support/history.ts';
import { filesHolding, sql, withLedgerFile } from '../support/ledger.ts';
import { PASSWORD, TRANSCRIPTS } from '../support/misread.ts';
import { Sandbox } from '../support/sandbox.ts';
import { conversation, EXCLUDE, openMisread } from '../support/upgrade.ts';

const ERASED = ['erasedTask', 'erasedBySession', 'erasedByShell', 'erasedCommand'];
const holding = (box, words) => words.filter((word) => filesHolding(box, word).length > 0);

async function upgraded(name, settings) {
  const opened = openMisread(name, settings);
  const { receipt } = await opened.ledger.sessions();
  expect(receipt.freshness.state).toBe('current');
  return { ...opened, receipt };
}

async function expectAsFresh(ledger) {
  const box = new Sandbox();
  box.configure({ ledger: { exclude: EXCLUDE }, secrets: { rules: { pin: 'PIN (?<secret>\\d{6})' } } });
  const fresh = box.ledger();
  await fresh.record(box.folder(TRANSCRIPTS, 'transcripts').path);
  for (const id of ['main', 'main/a1', 'gemini'])
    expect(await conversation(ledger, id), `session ${id} after the upgrade`).toEqual(await conversation(fresh, id));
}

describe.for(['misread-1', 'misread-2', 'misread-3'])('%s', (name) => {
  test('reads as a new recording does, and its earlier checkpoint and bundle verify', async () => {
    const { ledger, at } = await upgraded(name);
    await expectAsFresh(ledger);
    expect(await conversation(ledger, 'main')).toMatchObject({ prompts: 1, edits: 1 });
    expect(await textsOf(ledger, 'main')).toContain('--- PASS: TestRoundsHalfUp2 (0.00s)');
    expect((await conversation(ledger, 'gemini')).prompts).toBe(2);
    expect((await ledger.session('plan')).result.history).toEqual([{ session: 'main', state: 'stored' }]);
    const key = readFileSync(at('key.txt'), 'utf8').trim();
    expect((await ledger.verify({ checkpoint: at('checkpoint.txt') })).result.anchoredEvents).toBe(46);
    expect((await ledger.verify({ bundle: at('bundle.txt'), key })).result.session).toBe('gemini');
  });

  test('loses its secrets and excluded text, also where the file has gone', async () => {
    const { box, ledger } = await upgraded(name);
    const leaks = [PASSWORD, 'salaryOfMain', 'salaryOfGone', 'salaryOfLine'];
    expect(holding(box, leaks), 'what the upgrade left').toEqual([]);
    expect(await textsOf(ledger, 'gone')).toEqual([expect.stringMatching(/-p\[redacted:/), null, null, 'keptOfGone']);
  });

  test('brings back nothing that was erased, now or from a copy of the file', async () => {
    const { box, ledger, transcripts } = await upgraded(name);
    expect(holding(box, ERASED), 'erased text that is back').toEqual([]);
    expect((await ledger.search('keptBesideAnErasure')).result.items).toMatchObject([{ kind: 'edit' }]);
    transcripts.write({ 'copy-1.jsonl': TRANSCRIPTS['erased.jsonl'], 'copy-2.jsonl': TRANSCRIPTS['partly.jsonl'] });
    expect((await ledger.record(transcripts.path)).result.added, 'events from a copy').toBe(0);
    await ledger.verify();
  });

  test("leaves what the user's earlier settings decided", async () => {
    const { box, ledger } = await upgraded(name);
    expect(holding(box, ['135790', 'leftOutAtTheTime']), 'what was kept out before').toEqual([]);
    expect(await textsOf(ledger, 'earlier'), 'what was recorded before').toEqual(['recordedBeforeItsExclusion']);
  });
});

test('each answer says that the upgrade is not done, until it is, and then nothing more is added', async () => {
  const { box, ledger } = openMisread('misread-2', { waitSeconds: 1e-6 });
  const before = await ledger.verify();
  expect(before.receipt.gaps.map(({ why }) => why).join(), 'the gaps before the upgrade').toMatch(/not yet rescanned/);
  expect((await ledger.secrets({ check: true })).result.passed).toBe(false);
  let steps = 0;
  for (; (await ledger.sessions()).receipt.gaps.some(({ why }) => /not yet rescanned/.test(why)); steps++) {
    expect(steps).toBeLessThan(30);
    await ledger.verify();
  }
  expect(steps).toBeGreaterThan(3);
  box.configure({ ledger: { exclude: EXCLUDE, waitSeconds: 100 } });
  await expectAsFresh(ledger);
  const { receipt } = await ledger.sessions();
  expect([receipt.freshness.state, (await ledger.sessions()).receipt.ledger]).toEqual(['current', receipt.ledger]);
});

test('two callers upgrade at once, and a file that has moved or grown is read where it is', async () => {
  const { box, ledger, transcripts } = openMisread('misread-2');
  renameSync(transcripts.at('main.jsonl'), transcripts.at('moved.jsonl'));
  const more = { type: 'user', uuid: 'new', parentUuid: 'partly-4', sessionId: 'partly', cwd: '/shop' };
  const line = JSON.stringify({ ...more, message: { role: 'user', content: 'One more' } });
  transcripts.write({ 'partly.jsonl': `${TRANSCRIPTS['partly.jsonl']}${line}\n` });
  await Promise.all([ledger.sessions(), box.ledger().sessions()]);
  await expectAsFresh(ledger);
  expect((await textsOf(ledger, 'partly')).at(-1)).toBe('One more');
  await ledger.verify();
});

test('a file that was rewritten brings back nothing erased, and its new records are kept', async () => {
  const { box, ledger, transcripts } = openMisread('misread-2');
  const more = { type: 'user', uuid: 'new', parentUuid: null, sessionId: 'erased', timestamp: '2026-02-01T00:00:00Z' };
  const line = JSON.stringify({ ...more, cwd: '/shop', message: { role: 'user', content: 'Afterwards' } });
  transcripts.write({ 'erased.jsonl': `${TRANSCRIPTS['erased.jsonl']}${line}\n`.replaceAll('\n', '\r\n') });
  expect((await ledger.search('Afterwards')).result.total).toBe(1);
  expect(holding(box, ERASED)).toEqual([]);
  await ledger.verify();
});

test('a late event is found at its place, is proved by a new bundle, and cannot be moved', async () => {
  const box = new Sandbox();
  const { ledger, box: old } = await upgraded('misread-2');
  const { items } = (await ledger.session('main')).result;
  const index = items.findIndex(({ kind }) => kind === 'edit');
  expect(items[index].position).toBeGreaterThan(items[index + 3].position);
  expect((await ledger.session(items[index].id)).result.index).toBe(index);

  const { key } = (await ledger.checkpoint({ newOrigin: true })).result;
  await ledger.export('main', { format: 'bundle', out: box.at('bundle') });
  expect((await ledger.verify({ bundle: box.at('bundle'), key })).result.session).toBe('main');
  sql(old, 'UPDATE insertions SET precedes = 0');
  expect((await outcomeOf(ledger.verify())).code).toBe('ledger-tampered');
});

describe('what an earlier version erased stays erased when its records come', () => {
  const files = ['erased.jsonl', 'partly.jsonl'];
  async function expectErased({ box, ledger }) {
    expect((await ledger.sessions()).receipt.freshness.state).toBe('current');
    expect(holding(box, ERASED), 'erased text that is back').toEqual([]);
    await ledger.verify();
  }

  test('from a copy of a forgotten file', async () => {
    const opened = openMisread('misread-2');
    const { ledger, transcripts } = opened;
    for (const name of files) await ledger.forget(transcripts.at(name));
    await ledger.sessions();
    for (const name of files) transcripts.write({ [`copy-${name}`]: TRANSCRIPTS[name] });
    await expectErased(opened);
  });

  test('from a file that is re-baselined first', async () => {
    const opened = openMisread('misread-2');
    for (const name of files) await opened.ledger.rebaseline(opened.transcripts.at(name));
    await expectErased(opened);
    expect((await opened.ledger.search('keptBesideAnErasure')).result.items).toMatchObject([{ kind: 'edit' }]);
  });

  test('from a fork that is recorded late, which keeps its own records', async () => {
    const opened = openMisread('misread-2');
    const { ledger, transcripts } = opened;
    await ledger.forget(transcripts.at('erased.jsonl'));
    const shared = TRANSCRIPTS['erased.jsonl'].replaceAll('"sessionId":"erased"', '"sessionId":"fork"');
    const own = { type: 'user', uuid: 'own', sessionId: 'fork', cwd: '/shop', timestamp: '2026-01-01T00:00:01Z' };
    const line = JSON.stringify({ ...own, message: { role: 'user', content: 'Only in the fork' } });
    transcripts.write({ 'fork.jsonl': `${shared}${line}\n` });
    await expectErased(opened);
    expect(await textsOf(ledger, 'fork')).toEqual(['Only in the fork']);
  });
});

test('a backup from before the upgrade brings back no misread copy of what was erased since', async () => {
  const { box, ledger, transcripts } = openMisread('misread-2');
  await ledger.backup(box.at('backup'));
  await ledger.erase({ session: 'gemini' });
  transcripts.write({ 'gemini.jsonl': null });
  await ledger.restore(box.at('backup'));
  expect((await ledger.search('Rounded')).result.total, 'erased text that is back').toBe(0);
  await ledger.verify();
});

test('the id of a retracted event is refused by erase, since its text may be in another', async () => {
  const { box, ledger } = await upgraded('misread-2');
  const retracted = `SELECT lower(hex(id)) AS id FROM listing JOIN events USING (position)
    WHERE position IN (SELECT max(position) FROM listing GROUP BY slot) AND state = 'superseded'`;
  const { id } = withLedgerFile(box, (db) => db.prepare(retracted).get());
  expect((await outcomeOf(ledger.erase([id]))).code).toBe('no-such-event');
});

test('a call that a lifted exclusion kept out stays out, also where its record gave other events', async () => {
  const { box, ledger } = openMisread('misread-2');
  sql(box, `UPDATE replays SET states = json_set(states, '$.sieve.calls', json('["make"]'))`);
  expect((await ledger.search('madeByTheShell')).result.total).toBe(0);
});

test('beside an earlier erasure, a rewritten file still gives what it has gained since the upgrade', async () => {
  const { ledger, transcripts } = await upgraded('misread-2');
  const line = (content) =>
    jsonLines([
      {
        type: 'user',
        uuid: content,
        sessionId: 'erased',
        cwd: '/shop',
        timestamp: '2026-02-01T00:00:00Z',
        message: { role: 'user', content },
      },
    ]);
  transcripts.write({ 'erased.jsonl': TRANSCRIPTS['erased.jsonl'] + line('Later') });
  await ledger.sessions();
  transcripts.write({ 'erased.jsonl': TRANSCRIPTS['erased.jsonl'] + line('Between') + line('Later') });
  expect((await ledger.search('Between')).result.total).toBe(1);
});
