// Which content leaves a machine, and how it is taken back.
import { expect, test } from 'vitest';
import { projectHashOf } from '../../src/ledger/formats/project-hash.ts';
import { ClaudeSession, CodexSession } from '../support/edits.ts';
import { note, outcomeOf } from '../support/history.ts';
import { command } from '../support/ledger.ts';
import { SHOP } from '../support/sandbox.ts';
import { SECRETS } from '../support/secrets.ts';
import { machine, relay, useCluster } from '../support/team.ts';
import { at, uuid7 } from '../support/transcripts.ts';

const team = useCluster();

/** A store whose URL leads through a tap, so that `wire()` is every byte that was sent to it. */
async function tapped() {
  const store = await team.store();
  const chunks = [];
  const reroute = await relay(team.cluster, (from, chunk) => from === 'client' && chunks.push(chunk));
  return { ...store, url: reroute(store.url('ada')), wire: () => Buffer.concat(chunks).toString() };
}

async function threeRepositories() {
  const { box, ledger } = machine();
  const [shop, diary, tools] = ['shop', 'diary', 'tools'].map((name) => box.repo({ ...SHOP, name }, name));
  tools.git('remote', 'add', 'origin', 'git@code.example:acme/tools.git');
  const worktree = shop.addWorktree(box.at('feature'));
  const straying = new ClaudeSession(box, worktree, 's1').ask('marmalade');
  straying.write('../diary/entry.md', 'private written words\n');
  straying.begin('Read', { file_path: diary.at('tax.ts') })(undefined, { content: 'private read words' });
  straying.write('jam.ts', 'makeJam();\n').save();
  new ClaudeSession(box, diary, 's2').ask('private thoughts', { gitBranch: 'private-branch' }).save();
  new ClaudeSession(box, tools, 's3').ask('hammer').save();
  await ledger.record(box.at('transcripts'));
  await note(ledger, 'mine', 'private note');
  return { box, ledger, shop, diary, tools };
}

test('content goes only for the repositories that are allowed, and the store still verifies', async () => {
  const { url: store, wire } = await tapped();
  const { box, ledger, shop, tools } = await threeRepositories();
  const { result } = await command(box, ['push', store, '--repo', shop.path, '--repo', tools.path]);
  expect(wire().match(/private.{9}|diary/g), 'content of another repository was sent').toBeNull();
  expect(result).toMatchObject({ pushed: 12, contents: 5, withheld: 7 });
  for (const word of ['marmalade', 'makeJam', 'hammer']) expect(wire()).toContain(word);
  expect((await ledger.session('s2', { store })).result.items).toMatchObject([
    { kind: 'prompt', text: null, data: null, withholding: { state: 'withheld' } },
  ]);
  expect(await ledger.search('private', { store })).toMatchObject({
    result: { total: 0 },
    receipt: { gaps: [{ why: 'the content of 7 events was not pushed' }] },
  });
  expect((await ledger.verify({ store })).result.machines).toMatchObject([{ events: 12, withheld: 7 }]);
});

const attach = (session, attachment) => session.add({ type: 'attachment', attachment });

test.for([
  [
    'an attached file',
    ({ box, shop, diary }) => {
      const session = new ClaudeSession(box, shop, 's1').ask('look');
      for (const [repo, content] of [
        [shop, 'public words'],
        [diary, 'private words'],
      ]) {
        const path = repo.at('tax.ts');
        attach(session, { type: 'file', filename: path, content: { file: { filePath: path, content } } });
        attach(session, { type: 'edited_text_file', filename: path, snippet: content });
        attach(session, { type: 'nested_memory', path, content: { path, content } });
      }
      session.save();
    },
  ],
  [
    'a file that was moved',
    ({ box, shop }) =>
      new CodexSession(box, shop, { id: uuid7(0) })
        .patch('../diary/entry.md', 'new\n', 'private words\n', 'entry.md')
        .patch('old.md', 'new\n', 'public words\n', 'new.md')
        .save(),
  ],
  [
    'the result of a call that has been erased',
    async ({ box, ledger, shop, diary }) => {
      const session = new ClaudeSession(box, shop, 's1').ask('public words');
      session.begin('Read', { file_path: diary.at('tax.ts') })(undefined, { content: 'private words' });
      await ledger.record(session.save());
      await ledger.erase((await ledger.session('s1', { kind: 'tool-call' })).result.items[0].id);
    },
  ],
  [
    'a path that starts at the home folder',
    ({ box, shop }) => {
      const session = new ClaudeSession(box, shop, 's1').ask('public words');
      session.begin('Read', { file_path: '~/diary/tax.ts' })(undefined, { content: 'private words' });
      session.save();
    },
  ],
  [
    'a path that leaves a folder which the transcript does not name',
    ({ box, shop }) => {
      const read = (id, path, output) => ({
        id,
        name: 'read_file',
        args: { file_path: path },
        status: 'success',
        result: [{ functionResponse: { id, name: 'read_file', response: { output } } }],
      });
      const toolCalls = [read('a', 'tax.ts', 'public words'), read('b', '../diary/tax.ts', 'private words')];
      const messages = [{ id: 'm1', timestamp: at(1), type: 'gemini', content: '', toolCalls }];
      const chat = { sessionId: 'g1', projectHash: projectHashOf(shop.path), startTime: at(0), messages };
      box.write({ 'transcripts/session-g1.json': JSON.stringify(chat, null, 2) });
    },
  ],
])("another repository's text does not leave as %s", async ([, write]) => {
  const { url: store, wire } = await tapped();
  const { box, ledger } = machine();
  const [shop, diary] = ['shop', 'diary'].map((name) => box.repo({ ...SHOP, name }, name));
  await write({ box, ledger, shop, diary });
  await ledger.record(box.at('transcripts'));
  expect((await ledger.search('"private words"')).result.total).toBeGreaterThan(0);
  await ledger.push(store, { repo: [shop.path] });
  expect(wire().includes('private words')).toBe(false);
  const totals = [undefined, store].map(async (url) => (await ledger.search('public', { store: url })).result.total);
  expect(await totals[1]).toBe(await totals[0]);
});

test('what has been excluded since it was recorded does not leave, until that is lifted', async () => {
  const { url: store, wire } = await tapped();
  const { box, ledger, diary } = await threeRepositories();
  const search = new ClaudeSession(box, box.folder({}, 'plain'), 's4').ask('quince');
  search.begin('Bash', { command: 'cd .. && grep -r private .' })(undefined, { content: './diary/a:private words' });
  await ledger.record(search.save());
  box.configure({ ledger: { exclude: [diary.path] } });
  await ledger.push(store, { allRepos: true });
  expect(wire().match(/private(?! note).{9}|diary/g), 'excluded content was sent').toBeNull();
  for (const word of ['marmalade', 'makeJam', 'hammer', 'quince']) expect(wire()).toContain(word);
  box.configure({});
  expect((await ledger.push(store, { allRepos: true })).result).toMatchObject({ pushed: 0, contents: 8 });
});

test('with nothing allowed only headers go, and what is allowed later follows', async () => {
  const { url: store, wire } = await tapped();
  const { box, ledger } = await threeRepositories();
  expect(await ledger.push(store)).toMatchObject({
    result: { pushed: 12, contents: 0 },
    receipt: { notes: [expect.stringContaining('only headers were sent')] },
  });
  expect(wire()).not.toMatch(/marmalade|hammer|private|feature/);
  box.configure({ store: { url: store, repos: ['code.example/acme/tools'] } });
  expect((await ledger.push()).result).toMatchObject({ pushed: 0, contents: 1 });
  expect((await command(box, ['search', 'hammer', '--store'])).result.total).toBe(1);
  expect(wire()).not.toMatch(/marmalade|private/);

  box.configure({ store: { url: store, allRepo: false } });
  expect(await outcomeOf(ledger.push({ allRepos: true }))).toMatchObject({ code: 'bad-config' });
  box.configure({ store: { url: store, allRepos: true } });
  expect((await ledger.push()).result.contents).toBe(11);
  expect((await ledger.verify({ store })).result.machines).toMatchObject([{ withheld: 0 }]);
});

test('neither a secret nor unscanned text is sent, and the store does not read as clean', async () => {
  const { url: store, wire } = await tapped();
  const { box, ledger, say } = machine();
  const check = () => command(box, ['secrets', '--check', '--store', store]);
  box.configure({ secrets: { rules: { slow: '(z+)+!' }, scanSeconds: 0.2 } });
  await say('s1', [SECRETS.github.text, `unscannable ${'z'.repeat(60)}`]);
  await ledger.push(store);
  expect(await check()).toMatchObject({ status: 1, result: { total: 0, unscanned: 1, withheld: 1 } });
  await ledger.push(store, { allRepos: true });
  expect(await check()).toMatchObject({ status: 1, result: { total: 1, unscanned: 1, withheld: 0 } });
  for (const text of [SECRETS.github.secret, 'unscannable']) expect(wire()).not.toContain(text);

  box.configure({});
  await ledger.secrets({ rescan: true });
  await ledger.push(store, { allRepos: true });
  expect((await check()).result).toMatchObject({ total: 1, unscanned: 0 });
  expect((await ledger.session('s1', { store })).result.items).toMatchObject(
    (await ledger.session('s1')).result.items.map(({ id, text }) => ({ id, text })),
  );
  expect(await ledger.verify({ store })).toMatchObject({ receipt: { gaps: [] } });
});

test('an erasure deletes the content in the store, also once its repository is no longer allowed', async () => {
  const { url: store, sql } = await tapped();
  const { ledger, say } = machine();
  await say('s1', ['regretted words', 'kept words']);
  await ledger.push(store, { allRepos: true });
  await ledger.erase((await ledger.search('regretted')).result.items[0].id);
  await ledger.push(store);
  const tables = await sql('admin', "SELECT tablename FROM pg_tables WHERE schemaname = 'candor'");
  const rows = await Promise.all(tables.map(({ tablename }) => sql('admin', `TABLE candor.${tablename}`)));
  const stored = rows.flat().flatMap((row) => Object.values(row).map((value) => `${value} ${JSON.stringify(value)}`));
  expect([stored.join().includes('kept'), stored.join().includes('regretted')]).toEqual([true, false]);
  expect((await ledger.session('s1', { store })).result.items).toMatchObject([
    { text: null, withholding: { state: 'erased' } },
    { text: 'kept words' },
    { kind: 'system' },
  ]);
  expect(await ledger.verify({ store })).toMatchObject({ result: { events: 3, erased: 1 }, receipt: { gaps: [] } });
});
