import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, copyFileSync, rmSync, statSync } from 'node:fs';
import { DatabaseSync } from '@photostructure/sqlite';
import { describe, expect, test } from 'vitest';
import { codexThread, forkedFrom, spawnedBy } from './support/families.ts';
import { eventsOf, jsonLines, note, outcomeOf, prompts, textsOf, writeRecords } from './support/history.ts';
import { command, filesHolding, grepHome, ledgerPath, sql } from './support/ledger.ts';
import { CLI, Sandbox } from './support/sandbox.ts';
import { randomText, SECRETS } from './support/secrets.ts';
import { claudeChain, claudeEdit, uuid7 } from './support/transcripts.ts';

const daysAgo = (days) => new Date(Date.now() - days * 86_400_000).toISOString();

function expectGone(box, ...words) {
  for (const word of words) expect(filesHolding(box, word), 'erased bytes are still in a file').toEqual([]);
}

async function recorded(files) {
  const box = new Sandbox();
  const ledger = box.ledger();
  for (const [name, records] of Object.entries(files)) await ledger.record(writeRecords(box, name, records));
  return { box, ledger };
}

describe('erasing', () => {
  test('an event destroys its bytes, records that, and keeps every proof', async () => {
    const { box, ledger } = await recorded({ 't.jsonl': prompts('s', [`zebrafish ${SECRETS.npm.text}`, 'kept']) });
    const [doomed, kept] = await eventsOf(ledger, 's');
    const { note: saved, key } = (await ledger.checkpoint()).result;
    await ledger.export('s', { format: 'bundle', out: box.at('before') });
    expect(filesHolding(box, 'zebrafish')).not.toEqual([]);

    const { status, result } = await command(box, ['erase', doomed.id.slice(0, 8), '--yes']);
    expect([status, result.erased]).toEqual([0, 1]);
    expectGone(box, 'zebrafish');
    expect(await eventsOf(ledger, 's')).toMatchObject([
      { id: doomed.id, text: null, data: null, detection: { state: 'found' }, withholding: { state: 'erased' } },
      kept,
      { id: result.events[0], origin: 'candor', data: { type: 'erasure', reason: 'request', events: 1 } },
    ]);
    expect((await ledger.search('zebrafish')).result.total).toBe(0);
    expect((await ledger.secrets()).result.total).toBe(0);
    expect((await ledger.sessions()).result.items).toMatchObject([{ title: 'kept' }]);

    const checkpoint = box.write({ saved }).at('saved');
    expect((await ledger.verify({ checkpoint })).result).toMatchObject({ events: 3, anchored: true, erased: 1 });
    await ledger.export('s', { format: 'bundle', out: box.at('after') });
    expect((await ledger.verify({ bundle: box.at('before'), key })).result).toMatchObject({ events: 2, erased: 0 });
    expect((await ledger.verify({ bundle: box.at('after'), key })).result).toMatchObject({ events: 3, erased: 1 });
    expect((await ledger.erase(doomed.id)).result).toEqual({ erased: 0, events: [] });
  });

  test('a session takes its title, folder, subagents, unread records and quarantined lines', async () => {
    const place = { cwd: '/work/okapi', gitBranch: 'quokka' };
    const [first, unread] = prompts('s', ['zebrafish', 'narwhal'], place);
    const { box, ledger } = await recorded({
      't.jsonl': [first, { type: 'summary', summary: 'axolotl', leafUuid: first.uuid }],
      'sub.jsonl': prompts('sub', ['pangolin'], { ...place, sessionId: 's', isSidechain: true, agentId: 'a1' }),
      'other.jsonl': prompts('s2', ['kept']),
    });
    appendFileSync(box.at('t.jsonl'), `{wombat\n${jsonLines([unread])}`);
    expect((await ledger.erase({ session: 's' })).result.erased).toBe(4);
    await ledger.record();
    await ledger.quarantine({ retry: true });
    expectGone(box, 'zebrafish', 'narwhal', 'axolotl', 'pangolin', 'wombat', 'okapi', 'quokka');
    expect(await textsOf(ledger, 's2')).toEqual(['kept']);
    await ledger.verify();
  });

  test('a repository takes what was done in any worktree of it, and edits to it from elsewhere', async () => {
    const { box, ledger } = await recorded({});
    const [shop, other] = [box.repo({ 'src/a.txt': 'a' }), box.repo({ b: 'b' }, 'other')];
    const write = { file_path: shop.at('new.txt'), content: 'narwhal\n' };
    const edit = claudeEdit('Write', write, { type: 'create', filePath: write.file_path, content: write.content });
    await ledger.record([
      writeRecords(box, 'a.jsonl', prompts('a', ['zebrafish'], { cwd: shop.at('src') })),
      writeRecords(box, 'b.jsonl', prompts('b', ['okapi'], { cwd: shop.addWorktree(box.at('tree')).path })),
      writeRecords(box, 'c.jsonl', prompts('c', ['kept'], { cwd: other.path })),
      writeRecords(box, 'd.jsonl', claudeChain(...edit.map((record) => ({ ...record, cwd: other.path })))),
    ]);
    expect(await outcomeOf(ledger.erase({ repo: shop.at('src') }))).toMatchObject({ code: 'bad-usage' });
    expect((await ledger.sessions({ repo: shop.path })).result.items.map(({ id }) => id)).toContain('s1');
    expect((await ledger.search('narwhal', { repo: shop.path })).result.items).toMatchObject([{ kind: 'edit' }]);
    const { call } = await box.mcp(shop);
    expect((await call('history_search', { text: 'narwhal' })).text).toMatch(/^No matches/);
    expect((await call('history_session', {})).text).not.toContain(other.path);
    await ledger.erase({ repo: shop.path });
    expect((await eventsOf(ledger, 's1')).filter(({ origin, data }) => origin === 'source' && data)).toEqual([]);
    expectGone(box, 'zebrafish', 'okapi', 'narwhal', shop.git('rev-parse', 'HEAD'));
    expect((await eventsOf(ledger, 's1')).find(({ kind }) => kind === 'edit').withholding.state).toBe('erased');
    expect(await textsOf(ledger, 'c')).toEqual(['kept']);
    await ledger.verify();
  });

  test.for(['shop', 'outer/shop'])('a repository that was deleted from %s is found by its path', async (name) => {
    const { box, ledger } = await recorded({});
    const [outer, shop] = [box.repo({ b: 'b' }, 'outer'), box.repo({ a: 'a' }, name)];
    const records = [
      ...prompts('a', ['zebrafish'], { cwd: shop.path }),
      ...prompts('b', ['kept'], { cwd: outer.path }),
    ];
    await ledger.record(writeRecords(box, 't.jsonl', records));
    rmSync(shop.path, { recursive: true });
    expect((await ledger.sessions({ repo: shop.path })).result.items).toMatchObject([{ id: 'a' }]);
    expect((await ledger.erase({ repo: shop.path })).result.erased).toBe(1);
    expectGone(box, 'zebrafish');
    await ledger.verify();
  });

  test('a repository leaves what another did at its path, and says so, as it does when nothing matches', async () => {
    const box = new Sandbox();
    const shop = box.repo({ a: 'a' });
    await command(box, ['record', writeRecords(box, 't.jsonl', prompts('a', ['zebrafish'], { cwd: shop.path }))]);
    shop.git('commit', '--amend', '-m', 'another root');
    for (const args of [['sessions'], ['erase', '--yes']]) {
      const { result, receipt } = await command(box, [...args, '--repo', shop.path]);
      expect(result.total ?? result.erased).toBe(0);
      expect(receipt.notes.join()).toContain(`as another repository (${shop.path})`);
      const missed = await command(box, [...args, '--repo', box.at('nowhere')]);
      expect(missed.receipt.notes.join()).toContain('no recorded event has its place in');
    }
    for (const root of [shop, box.folder({ a: 'a' }, '.')]) {
      const { call } = await box.mcp(root);
      expect(JSON.stringify(await call('history_session', {})), 'another repository is shown').not.toMatch(
        /zebrafish|another repository/,
      );
    }
  });

  test("a repository takes its sessions' withheld events, so that a rescan does not fill them in", async () => {
    const { box, ledger } = await recorded({});
    box.configure({ secrets: { rules: { slow: '(z+)+!' }, scanSeconds: 0.2 } });
    const hangs = `narwhal ${'z'.repeat(60)}`;
    await ledger.record(
      writeRecords(box, 't.jsonl', [...prompts('s', ['one', hangs]), ...prompts('t', ['z'.repeat(60)])]),
    );
    box.configure({});
    const { receipt } = await ledger.erase({ repo: '/shop' });
    expect(receipt.notes.join()).toContain('1 withheld event of no known folder');
    await ledger.secrets({ rescan: true });
    expectGone(box, 'narwhal');
  });

  test('by date takes only what is older, and conditions narrow each other', async () => {
    const dated = (session, word) =>
      prompts(session, [`${word} old`, 'new']).map((record, n) => ({
        ...record,
        timestamp: `2026-0${n + 1}-01T00:00:00Z`,
      }));
    const { box, ledger } = await recorded({ 'a.jsonl': dated('a', 'zebrafish'), 'b.jsonl': dated('b', 'okapi') });
    expect((await ledger.erase({ session: 'a', before: '2026-02-01' })).result.erased).toBe(1);
    expect(await textsOf(ledger, 'b')).toEqual(['okapi old', 'new']);
    expect((await ledger.erase({ before: '2026-02-01' })).result.erased).toBe(1);
    expect([await textsOf(ledger, 'a'), await textsOf(ledger, 'b')]).toEqual([
      [null, 'new'],
      [null, 'new'],
    ]);
    expectGone(box, 'zebrafish', 'okapi');
    await ledger.verify();
  });

  test('past the retention happens at the next question, and to old records as they arrive', async () => {
    const aged = (session, word, days) => prompts(session, [word], { timestamp: daysAgo(days) });
    const { box, ledger } = await recorded({ 'a.jsonl': aged('a', 'zebrafish', 40), 'b.jsonl': aged('b', 'kept', 20) });
    box.configure({ ledger: { retentionDays: 30 } });
    const { result, receipt } = await ledger.search('zebrafish');
    expect([result.total, receipt.notes]).toEqual([0, ['1 event erased, past "ledger.retentionDays"']]);
    await ledger.record(writeRecords(box, 'c.jsonl', aged('c', 'okapi', 50)));
    expectGone(box, 'zebrafish', 'okapi');
    expect((await eventsOf(ledger, 'a')).at(-1).data).toMatchObject({ reason: 'retention' });
    expect(await textsOf(ledger, 'b')).toEqual(['kept']);
    expect((await ledger.verify()).result).toMatchObject({ events: 5, erased: 2 });
  });

  test('erases nothing when a name is wrong, empty or missing', async () => {
    const { ledger } = await recorded({ 't.jsonl': prompts('s', ['kept']) });
    const [{ id }] = await eventsOf(ledger, 's');
    const codeOf = async (input) => (await outcomeOf(ledger.erase(input))).code;
    expect(await codeOf({ events: [id, 'nonsense'] })).toBe('no-such-event');
    expect(await codeOf({ session: 'nobody' })).toBe('no-such-session');
    for (const input of [{}, { events: [] }, { session: '' }, { repo: '' }, { before: '01/02/2030' }])
      expect(await codeOf(input)).toBe('bad-usage');
    expect(await textsOf(ledger, 's')).toEqual(['kept']);
  });
});

describe('the question before an erasure', () => {
  test('is refused off a terminal, whatever standard input says', async () => {
    const { box, ledger } = await recorded({ 't.jsonl': prompts('s', ['kept']) });
    expect(await command(box, ['erase', '--session', 's'], { input: 'y\n' })).toMatchObject({
      status: 1,
      error: { code: 'not-confirmed', cause: expect.stringContaining('1 event in 1 session') },
    });
    expect(await textsOf(ledger, 's')).toEqual(['kept']);
  });

  test('counts the subagents and names the forks, as the erasure then does', async () => {
    const { box } = await recorded({
      'main.jsonl': codexThread(0, {}, 'one'),
      'child.jsonl': codexThread(10_000, spawnedBy(0), 'two'),
      'fork.jsonl': codexThread(20_000, forkedFrom(0), 'three'),
    });
    const asked = await command(box, ['erase', '--session', uuid7(0)]);
    expect(asked.error.cause).toContain(`4 events in 2 sessions. The erasure includes 1 subagent: ${uuid7(10_000)}.`);
    expect(asked.receipt.notes).toEqual([expect.stringContaining(uuid7(20_000))]);
    expect(await command(box, ['erase', '--session', uuid7(0), '--yes'])).toMatchObject({
      result: { erased: 4 },
      receipt: { notes: asked.receipt.notes },
    });
  });

  test.skipIf(process.platform !== 'linux').each([
    ['y\n', 0, null],
    ['\n', 1, 'text'],
    ['\x04', 1, 'text'],
  ])('takes %j on a terminal', async (answer, status, text) => {
    const { box, ledger } = await recorded({ 't.jsonl': prompts('s', ['text']) });
    const terminal = spawn('script', ['-qec', '"$NODE" "$CLI" --no-daemon erase --session s', '/dev/null'], {
      env: box.env({ NODE: process.execPath, CLI }),
    });
    box.closers.push(() => terminal.kill());
    let shown = '';
    terminal.stdout.on('data', (data) => (shown += data));
    await expect.poll(() => shown).toContain('Destroy the content of 1 event in 1 session for good? [y/N]');
    terminal.stdin.write(answer);
    expect((await once(terminal, 'exit'))[0]).toBe(status);
    expect(await textsOf(ledger, 's')).toEqual([text]);
  });
});

describe('an erasure that cannot finish', () => {
  test('says that a reader holds it up, and the next call after the reader finishes it', async () => {
    const { box, ledger } = await recorded({ 't.jsonl': prompts('s', ['zebrafish']) });
    const reader = new DatabaseSync(ledgerPath(box));
    reader.exec('BEGIN; SELECT count(*) FROM contents');
    const reply = await command(box, ['erase', '--session', 's', '--yes']);
    expect(reply).toMatchObject({ status: 1, error: { code: 'erase-incomplete' } });
    const walBytes = () => statSync(`${ledgerPath(box)}-wal`).size;
    const before = walBytes();
    const { result, receipt } = await ledger.search('zebrafish');
    expect([result.total, receipt.notes]).toEqual([0, [expect.stringContaining('another process is reading')]]);
    // A catch-up may store a source's settled stamp, which is a few pages.
    expect(walBytes() - before, 'the file was rewritten again').toBeLessThan(statSync(ledgerPath(box)).size / 2);
    reader.exec('ROLLBACK');
    reader.close();
    expect((await ledger.record()).receipt.notes).toBeUndefined();
    expectGone(box, 'zebrafish');
  });

  test('leaves no word in a backup, and is finished later', async () => {
    const { box, ledger } = await recorded({ 't.jsonl': prompts('s', ['zebrafish', 'kept']) });
    const [{ id }] = await eventsOf(ledger, 's');
    // It hides the mark from this one call, as if the call had been killed after its commit.
    sql(box, 'CREATE TRIGGER hide BEFORE INSERT ON meta BEGIN SELECT RAISE(IGNORE); END');
    await ledger.erase(id);
    sql(box, "DROP TRIGGER hide; INSERT INTO meta VALUES ('scrub', 'left')");
    await ledger.backup(box.at('backup'));
    expect(filesHolding({ home: box.at('backup') }, 'zebrafish')).toEqual([]);
    await ledger.sessions();
    expectGone(box, 'zebrafish');
  });
});

describe('erased content does not come back', () => {
  test('when its transcript grows, is rewritten, copied, re-baselined or rescanned', async () => {
    const [first, second, third] = prompts('s', ['zebrafish', 'two', 'three']);
    const { box, ledger } = await recorded({ 't.jsonl': [first] });
    const path = box.at('t.jsonl');
    await ledger.erase({ session: 's' });
    const steps = [
      () => appendFileSync(path, jsonLines([second])),
      () => writeRecords(box, 't.jsonl', [second, first, third]),
      () => ledger.rebaseline(path),
      () => ledger.secrets({ rescan: true }),
      () => copyFileSync(path, box.at('copy.jsonl')),
      () => ledger.record(box.at('copy.jsonl')),
      () => ledger.record(writeRecords(box, 'resumed.jsonl', [{ ...first, sessionId: 'resumed' }])),
    ];
    for (const step of steps) {
      await step();
      await ledger.record(path);
      expectGone(box, 'zebrafish');
    }
    expect(await textsOf(ledger, 's')).toEqual([null, 'two', 'three']);
  });

  test('when a spool without ids is re-baselined', async () => {
    const { box, ledger } = await recorded({});
    const lines = '"zebrafish"\n{okapi\n"zebrafish"\n';
    const path = box.write({ spool: lines }).at('spool');
    await ledger.record(path, { format: 'jsonl', source: 'spool' });
    await ledger.erase({ session: 'spool' });
    box.write({ spool: `"new"\n${lines}` });
    await ledger.rebaseline('spool');
    expect((await ledger.record(path)).result).toMatchObject({ added: 1, quarantined: 0 });
    expectGone(box, 'zebrafish', 'okapi');
  });

  test('when a call of log is repeated with its key', async () => {
    const { box, ledger } = await recorded({});
    const { id } = await note(ledger, 's', 'zebrafish', 'k');
    await ledger.erase(id);
    expect(await note(ledger, 's', 'zebrafish', 'k')).toMatchObject({ id, text: null, repeated: true });
    expectGone(box, 'zebrafish');
  });
});

test('no erased word survives rounds of appends and partial erasures of rows of mixed sizes', async () => {
  const { box, ledger } = await recorded({});
  let draws = 0;
  const below = (limit) => Number(randomText(`erasure ${draws++}`, 6, '0123456789')) % limit;
  const WORD = 'zq[0-9]{6}qz';
  let held = [];
  for (let round = 0; round < 6; round++) {
    const records = Array.from({ length: 300 }, (_, n) => {
      const word = `zq${String(round * 300 + n).padStart(6, '0')}qz`;
      const text = `${word} `.repeat([1, 5, 30, 150, 900][below(5)] + below(9));
      const [record] = prompts(`s${round}-${n % 30}`, [text], { cwd: `/work/${word}` });
      return { ...record, uuid: `u${round}-${n}` };
    });
    await ledger.record(writeRecords(box, `${round}.jsonl`, records));
    for (let n = 0; n < 30; n++) held.push(...(await eventsOf(ledger, `s${round}-${n}`)));
    const doomed = held.filter(() => below(100) < 35);
    await ledger.erase(doomed.map(({ id }) => id));
    held = held.filter((event) => !doomed.includes(event));
    const kept = new Set(held.map(({ text }) => text.slice(0, 10)));
    const stale = grepHome(box, '-ohE', WORD).filter((word) => !kept.has(word));
    expect([...new Set(stale)], 'erased bytes are left in unused space').toEqual([]);
  }
  // The index shares the starts of words, so the bytes alone would not show each one.
  const db = new DatabaseSync(ledgerPath(box));
  db.exec("CREATE VIRTUAL TABLE temp.words USING fts5vocab (main, search, 'row')");
  expect(db.prepare("SELECT count(*) AS n FROM words WHERE term LIKE 'zq%'").get().n).toBe(held.length);
  expect(db.prepare('SELECT count(*) AS n FROM search_data WHERE id >> 37 >= 65536').get().n, 'tombstones').toBe(0);
  db.close();
  await ledger.verify();
});
