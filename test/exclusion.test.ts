// What `ledger.exclude` and the limits of MCP keep from being recorded or shown.
import { appendFileSync, symlinkSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { readConfig } from '../src/app/config.ts';
import { projectHashOf } from '../src/ledger/formats/project-hash.ts';
import { ClaudeSession } from './support/edits.ts';
import { claudeFork } from './support/families.ts';
import { prompts, writeRecords } from './support/history.ts';
import { command, filesHolding } from './support/ledger.ts';
import { claudeSession, geminiMessages, lines, textsIn } from './support/recording.ts';
import { Sandbox, SHOP } from './support/sandbox.ts';
import { at, claudeEdit, geminiHeader, uuid7 } from './support/transcripts.ts';

const PRIVATE = 'zebracorn';

describe('recording', () => {
  function excluding() {
    const box = new Sandbox();
    box.configure({ ledger: { exclude: ['/work/payroll'] } });
    return { box, ledger: box.ledger() };
  }

  test('leaves out a call with the result that names the place, and a torn line that does, and says so', async () => {
    const { box, ledger } = excluding();
    const search = claudeEdit('Grep', { pattern: PRIVATE, path: '/work' }, {}, { content: `payroll/a:${PRIVATE}` });
    const torn = `{"path":"/work/payroll/a","text":"${PRIVATE}\n`;
    box.write({ 't.jsonl': lines(claudeSession('s', '/work/shop', 'before', search, 'after')) + torn });
    expect((await command(box, ['record', 't.jsonl'])).result).toMatchObject({ added: 2, excluded: 2 });
    expect(filesHolding(box, PRIVATE)).toEqual([]);
    expect((await ledger.session('s')).receipt.notes).toEqual([expect.stringContaining('left 3 events')]);
  });

  test.for([
    ['/work/payroll', []],
    ['/work/shop', [PRIVATE]],
  ])('waits until a transcript names its folder, here %s', async ([cwd, texts]) => {
    const { box, ledger } = excluding();
    const said = (text) => ({ type: 'message', role: 'user', content: [{ type: 'input_text', text }] });
    const git = { repository_url: 'https://example.com/acme/shop' };
    box.write({ 't.jsonl': lines([{ id: uuid7(0), timestamp: at(0), instructions: PRIVATE, git }, said(PRIVATE)]) });
    const { receipt } = await ledger.record(box.at('t.jsonl'));
    expect(filesHolding(box, PRIVATE), 'text was stored before its folder was known').toEqual([]);
    expect(receipt.gaps).toMatchObject([{ why: expect.stringContaining('names no folder') }]);
    appendFileSync(box.at('t.jsonl'), lines([said(`<environment_context><cwd>${cwd}</cwd></environment_context>`)]));
    expect(await textsIn(ledger), 'the first prompts').toEqual(texts);
    expect((await ledger.sessions()).receipt.gaps).toEqual([]);
  });

  test('leaves out all of a Gemini session whose folder shows only in a later call', async () => {
    const { box, ledger } = excluding();
    const toolCalls = [{ id: 'c', name: 'read_file', args: { file_path: '/work/payroll/app/a' } }];
    const header = geminiHeader({ projectHash: projectHashOf('/work/payroll/app') });
    box.write({ 't.jsonl': lines([header, ...geminiMessages(PRIVATE), { id: 'r', type: 'gemini', toolCalls }]) });
    expect((await ledger.record(box.at('t.jsonl'))).result).toMatchObject({ added: 0, excluded: 2 });
  });

  test('does not put an edit down to the prompt before one that was left out', async () => {
    const { box } = excluding();
    const shop = box.repo(SHOP);
    const session = new ClaudeSession(box, shop, 's1').ask('An earlier and unrelated wish');
    session.ask(`Do as in /work/payroll/${PRIVATE}`).write('jam.ts', 'makeJam(strawberries);\n');
    const ledger = box.ledger({ root: shop.path });
    await ledger.record(session.save());
    expect(JSON.stringify((await ledger.why('jam.ts')).result)).not.toContain('unrelated');
    expect(filesHolding(box, PRIVATE)).toEqual([]);
  });

  test('refuses to log a text that names the place', async () => {
    const logged = excluding().ledger.log({ session: 's', kind: 'reply', text: 'cat /work/payroll/a' });
    await expect(logged).rejects.toMatchObject({ code: 'excluded' });
  });
});

describe('config.json', () => {
  const stopsAll = (path) => readConfig(path).faults.some((fault) => fault.stopsRecording && fault.stopsPushing);

  test('stops recording and pushing in each form that would drop an exclusion', () => {
    const box = new Sandbox();
    const ignored = [
      '{"ledger": {"exclude": ["/a"]}, "ledger": {"waitSeconds": 2}}',
      '{"ledger": {"exclude": ["/a"], "exclude": ["/b"]}}',
      '{"ledger": {"exclude": ["/a"]}, "ledger.exclude": []}',
      '{"secrets": {"rules": {"a": "x", "\\u0061": "y"}}}',
      '{"leger": {"exclude": ["/a"]}}',
      '{"ledger": {"excludes": ["/a"]}}',
      '{"ledger": [{"exclude": ["/a"]}]}',
      '{"daemon": {"ledger": {"exclude": ["/a"]}}}',
      '{"store": {"exclude": ["/a"]}}',
      ...['$HOME/a', '/home/$USER/a', '~ada/a', '~/{a,b}', 'file:///a/b'].map((entry) =>
        JSON.stringify({ ledger: { exclude: [entry] } }),
      ),
      'null',
    ].filter((text) => !stopsAll(box.write({ 'config.json': text }).at('config.json')));
    expect(ignored, 'recording would go on').toEqual([]);
  });

  test('is not taken for absent where it, or its folder, is a link that leads nowhere', () => {
    const box = new Sandbox();
    for (const name of ['config.json', 'folder']) symlinkSync(box.at('gone'), box.at(name));
    const paths = ['config.json', 'folder/config.json', 'none/config.json'].map((name) => box.at(name));
    expect(paths.map(stopsAll), 'which of them stop recording').toEqual([true, true, false]);
  });
});

describe('over MCP', () => {
  test('a session that moved shows nothing of its other repository', async () => {
    const box = new Sandbox();
    const [shop, payroll] = ['shop', PRIVATE].map((name) => box.repo({ name }, name));
    const inner = box.repo({ inner: '' }, 'shop/inner');
    const there = claudeSession('s1', payroll.path, PRIVATE).map((record) => ({ ...record, gitBranch: PRIVATE }));
    const summary = { type: 'user', isCompactSummary: true, message: { content: PRIVATE } };
    const [, ...here] = claudeSession('s1', shop.path, '', 'fix the cart', summary);
    const asides = [
      { type: 'ai-title', aiTitle: PRIVATE },
      { type: 'new', text: PRIVATE },
    ];
    box.write({
      't.jsonl': lines([...there, ...here, ...asides]),
      'u.jsonl': lines(claudeSession('s2', inner.path, PRIVATE)),
    });
    await box.ledger().record([box.at('t.jsonl'), box.at('u.jsonl')]);
    const { call } = await box.mcp(shop, { args: ['--no-daemon'] });
    const texts = [];
    for (const input of [{}, { id: 's1' }, { root: 'inner' }]) texts.push((await call('history_session', input)).text);
    expect(texts.join(), 'text of another repository').not.toContain(PRIVATE);
    expect(texts[0]).toMatch(/1 prompt,.*fix the cart/s);
    const { text: found } = await call('history_search', { text: PRIVATE });
    expect(found.replaceAll(box.path, ''), 'text of another repository').not.toContain('s1');
  });

  test('a fork shows neither the session nor the title of a history in another repository', async () => {
    const box = new Sandbox();
    const [shop, payroll] = ['shop', 'payroll'].map((name) => box.repo({ name }, name));
    const original = prompts(PRIVATE, ['plan'], { cwd: payroll.path });
    const own = [...prompts('fork', ['go on'], { cwd: shop.path }), { type: 'ai-title', aiTitle: PRIVATE }];
    const fork = claudeFork('fork', original, own);
    for (const [name, records] of Object.entries({ original, fork }))
      await box.ledger().record(writeRecords(box, `${name}.jsonl`, records));
    const { call } = await box.mcp(shop, { args: ['--no-daemon'] });
    const { text } = await call('history_session', { id: 'fork' });
    expect(text, 'a session of another repository').not.toContain(PRIVATE);
    expect(text).toContain('earlier history from outside this repository');
  });

  test('root opens no ignored folder', async () => {
    const box = new Sandbox();
    const plain = box.folder({ '.gitignore': 'secrets/\nhidden/\n', 'secrets/deep/a.env': `key=${PRIVATE}` }, 'plain');
    box.repo({ 'a.env': `key=${PRIVATE}` }, 'plain/hidden/repo');
    const open = box.repo({ 'a.env': 'key=public' }, 'plain/open');
    const { call } = await box.mcp(plain, { args: ['--no-daemon'] });
    const grep = (root) => call('grep', { pattern: 'key', root });
    for (const root of ['secrets', 'secrets/deep', 'hidden/repo'])
      expect((await grep(root)).text, 'an ignored file was read').not.toContain(PRIVATE);
    expect(await grep('open')).toMatchObject({ text: expect.stringContaining('public'), receipt: { root: open.path } });
  });
});
