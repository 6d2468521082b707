// Recording as a user meets it: what is read and when, where it was done, what is kept out, and following live.
import { spawn, spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { appendFileSync, existsSync, readdirSync, readFileSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { command, filesHolding, ledgerPath, withLedgerFile } from './support/ledger.ts';
import { daemonsOf } from './support/processes.ts';
import {
  claudeSession,
  claudeWrite,
  codexPatch,
  codexSession,
  eventsIn,
  expectVerified,
  geminiDocument,
  geminiMessages,
  lines,
  textsIn,
  zstd,
} from './support/recording.ts';
import { CLI, Folder, Sandbox, SHOP } from './support/sandbox.ts';
import { claudeEdit, geminiHeader, uuid7 } from './support/transcripts.ts';

const containing = (text) => expect.stringContaining(text);
const claude = (...given) => lines(claudeSession(...given));
const CLAUDE = '.claude/projects/-shop/s1.jsonl';
const CODEX = '.codex/sessions/2026/01/01/rollout-1.jsonl';
const GEMINI = '.gemini/tmp/shop/chats/session-1.json';

/** A sandbox in which the CLI has a home folder of its own, for the agents' folders. */
class AgentSandbox extends Sandbox {
  user = new Folder(this.at('user'));
  library = this.ledger();

  env(more) {
    return super.env({ HOME: this.user.path, ...more });
  }

  withEveryAgent() {
    this.user.write({
      [CLAUDE]: claude('s1', '/shop', 'to claude'),
      [CODEX]: lines(codexSession({}, 'to codex')),
      [GEMINI]: geminiDocument('to gemini'),
    });
    return this;
  }

  async record(...args) {
    const reply = await command(this, ['record', ...args]);
    expect(reply.error).toBeUndefined();
    return reply.result;
  }

  /** Records a new file of these records. */
  async take(records) {
    this.files = (this.files ?? 0) + 1;
    this.write({ [`${this.files}.jsonl`]: lines(records) });
    return (await this.library.record(this.at(`${this.files}.jsonl`))).result;
  }

  async prompts() {
    return (await textsIn(this.library)).sort();
  }

  /** Read from outside, since a question would catch up by itself. */
  storedPrompts() {
    return withLedgerFile(this, (db) => db.prepare("SELECT count(*) AS n FROM listing WHERE kind = 'prompt'").get().n);
  }
}

describe('what is read', () => {
  test('is nothing before `record`, and then only what was named', async () => {
    const box = new AgentSandbox().withEveryAgent();
    const before = await command(box, ['sessions']);
    expect(before.result.total, 'transcripts were read unasked').toBe(0);
    expect(before.receipt.notes).toEqual([containing('candor record')]);
    expect(existsSync(ledgerPath(box))).toBe(false);

    await box.record(box.user.at(CLAUDE));
    box.user.write({ '.claude/projects/-shop/s2.jsonl': claude('s2', '/shop', 'a neighbour') });
    expect((await command(box, ['sessions'])).result.items, 'more than was named was read').toMatchObject([
      { id: 's1' },
    ]);
    await box.record('--format', 'codex');
    expect(await box.prompts()).toEqual(['to claude', 'to codex']);
  });

  test('is, with no path, the transcripts in the agents’ folders and no other file there', async () => {
    const box = new AgentSandbox().withEveryAgent();
    const stray = claude('stray', '/shop', 'stray');
    box.user.write({
      '.claude/history.jsonl': stray,
      '.claude/projects/-shop/s1/tool-results/out.jsonl': stray,
      '.codex/sessions/index.jsonl': stray,
      '.gemini/tmp/shop/logs.json': stray,
    });
    expect((await box.record()).items.map(({ format }) => format)).toEqual(['claude', 'codex', 'gemini']);
    expect(await box.prompts()).toEqual(['to claude', 'to codex', 'to gemini']);
  });

  test('follows the agents’ environment variables, also in later calls that lack them', async () => {
    const box = new AgentSandbox().withEveryAgent();
    const env = { CLAUDE_CONFIG_DIR: box.at('c'), CODEX_HOME: box.at('x'), GEMINI_CLI_HOME: box.at('g') };
    box.write({ 'c/projects/p/s.jsonl': claude('s', '/shop', 'c'), [`g/${GEMINI}`]: geminiDocument('g') });
    expect((await command(box, ['record'], { env })).result.total).toBe(2);
    box.write({ 'x/archived_sessions/rollout-1.jsonl': lines(codexSession({}, 'x')) });
    expect(await box.prompts()).toEqual(['c', 'g', 'x']);
  });

  test('is named when there is none of it', async () => {
    const box = new AgentSandbox();
    const { status, receipt } = await command(box, ['record']);
    expect([status, receipt.notes]).toEqual([0, [containing(box.user.at('.codex/sessions'))]]);
  });

  test('is each file once, through links that loop', async () => {
    const box = new AgentSandbox();
    const folder = box.folder({ 'a/s.jsonl': claude('s', '/shop', 'once') });
    symlinkSync(folder.path, folder.at('a/up'));
    symlinkSync(folder.at('a/s.jsonl'), folder.at('same.jsonl'));
    expect((await box.library.record(folder.path)).result).toMatchObject({ added: 1, total: 1 });
  });
});

describe('a question', () => {
  test('catches up first, or says that it is behind', async () => {
    const box = new AgentSandbox().withEveryAgent();
    await box.record();
    box.user.write({ [CLAUDE]: claude('s1', '/shop', 'to claude', 'about walruses') });
    box.configure({ ledger: { waitSeconds: 1e-9 } });
    const behind = await command(box, ['search', 'walruses']);
    expect(behind).toMatchObject({ status: 3, result: { total: 0 }, receipt: { freshness: { state: 'behind' } } });
    expect(behind.receipt.gaps).toContainEqual({ path: box.user.at(CLAUDE), why: containing('candor record') });
    box.configure({});
    expect(await command(box, ['search', 'walruses'])).toMatchObject({
      status: 0,
      result: { total: 1 },
      receipt: { freshness: { state: 'current' }, gaps: [] },
    });
  });

  test('names a file in an agent’s folder that is not understood', async () => {
    const box = new AgentSandbox();
    box.user.write({ [GEMINI]: '{"format":"of the future"}' });
    await box.record();
    const { gaps } = (await box.library.sessions()).receipt;
    expect(gaps).toEqual([{ path: box.user.at(GEMINI), why: containing('unrecognised') }]);
  });
});

describe('a transcript', () => {
  test('that is a document cut short is a gap, also in a named folder', async () => {
    const box = new Sandbox();
    const logs = box.folder({ 'session.json': geminiDocument('one').slice(0, -20), 'stray.json': '{"a":1}\n' }, 'logs');
    const { status, receipt } = await command(box, ['record', logs.path]);
    expect(receipt.gaps).toMatchObject([{ path: logs.at('session.json') }]);
    expect(await command(new Sandbox(), ['record', logs.at('session.json')])).toMatchObject({
      status,
      receipt: { gaps: receipt.gaps },
    });
  });

  test('that is rewritten starts a recorded generation, with nothing twice and nothing dropped', async () => {
    const box = new AgentSandbox();
    const [one, two, three] = claudeSession('s1', '/shop', 'one', 'two', 'three');
    box.user.write({ [CLAUDE]: lines([one, two]) });
    await box.record();
    box.user.write({ [CLAUDE]: lines([two, three]) });
    expect(await box.record()).toMatchObject({ added: 1, known: 1, items: [{ generation: 2, state: 'current' }] });
    expect((await eventsIn(box.library)).map(({ text, source }) => [text, source.generation])).toEqual([
      ['one', 1],
      ['two', 1],
      ['three', 2],
    ]);
    const { items } = (await box.library.session('candor:ledger')).result;
    expect(items.filter(({ data }) => data.type === 'generation')).toMatchObject([{ text: containing('rewrote') }]);
    await expectVerified(box.library);
  });

  test('stays one source as it is archived, compressed, expanded, resumed and deleted', async () => {
    const box = new AgentSandbox();
    const rollout = (...prompts) => lines(codexSession({}, ...prompts));
    const archived = '.codex/archived_sessions/rollout-1.jsonl';
    const packed = `${archived}.zst`;
    box.user.write({ [CODEX]: rollout('a') });
    const [{ id }] = (await box.record()).items;
    const steps = [
      [{ [CODEX]: null, [archived]: rollout('a', 'b') }, archived, 'current'],
      [{ [packed]: zstd(rollout('a', 'b')).subarray(0, 40) }, archived, 'current'],
      [{ [archived]: null, [packed]: zstd(rollout('a', 'b', 'c')) }, packed, 'current'],
      [{ [packed]: null, [archived]: rollout('a', 'b', 'c', 'a') }, archived, 'current'],
      [{ [archived]: null }, archived, 'missing'],
    ];
    for (const [step, [files, path, state]] of steps.entries()) {
      box.user.write(files);
      expect((await box.library.sessions()).receipt.gaps).toEqual([]);
      expect((await box.library.sources()).result.items, `step ${step}`).toMatchObject([
        { id, path: box.user.at(path), state, generation: 1 },
      ]);
    }
    expect(await textsIn(box.library)).toEqual(['a', 'b', 'c', 'a']);
  });

  test('that is expanded beside its compressed form adds only what is new', async () => {
    const box = new AgentSandbox();
    box.user.write({ [`${CODEX}.zst`]: zstd(lines(codexSession({}, 'a', 'a'))) });
    await box.record();
    for (const prompts of [['a'], ['a', 'a', 'b']]) {
      box.user.write({ [CODEX]: lines(codexSession({}, ...prompts)) });
      expect((await box.library.sessions()).receipt.gaps).toEqual([]);
    }
    expect(await textsIn(box.library)).toEqual(['a', 'a', 'b']);
  });

  test.each([[['one']], [[]]])('that goes before its end leaves a gap, after the prompts %j', async (whole) => {
    const box = new AgentSandbox();
    box.user.write({ [CLAUDE]: claude('s1', '/shop', ...whole, 'cut').slice(0, -20) });
    await box.record();
    box.user.write({ [CLAUDE]: null });
    expect((await box.library.sessions()).receipt.gaps).toMatchObject([{ why: containing('before all of it') }]);
    expect(await box.prompts()).toEqual(whole);
  });

  test('of Gemini CLI may be caught at any point of being written again', async () => {
    const box = new AgentSandbox();
    box.user.write({ [GEMINI]: geminiDocument('one') });
    await box.record();
    const next = geminiDocument('one', 'two');
    for (let length = 0; length < next.length; length += length < 4 ? 1 : 7) {
      box.user.write({ [GEMINI]: next.slice(0, length) });
      expect((await box.library.record(box.user.at(GEMINI))).result, `at ${length}`).toMatchObject({
        added: 0,
        quarantined: 0,
        items: [{ generation: 1, state: length === 0 ? 'current' : 'behind' }],
      });
    }
    box.user.write({ [GEMINI]: next });
    expect(await box.record()).toMatchObject({ added: 1, known: 1, items: [{ generation: 2, state: 'current' }] });
    box.user.write({ [`${GEMINI}l`]: lines([geminiHeader(), ...geminiMessages('one', 'two', 'three')]) });
    expect(await textsIn(box.library)).toEqual(['one', 'two', 'three']);
  });

  test('links each event to the one it follows, across passes and branches', async () => {
    const box = new AgentSandbox();
    const records = claudeSession('s1', '/shop', 'root', 'left', 'right');
    records[2].parentUuid = records[0].uuid;
    await box.take(records.slice(0, 2));
    appendFileSync(box.at('1.jsonl'), lines(records.slice(2)));
    const events = await eventsIn(box.library);
    expect(events.map(({ parent }) => parent)).toEqual([null, events[0].id, events[0].id]);
  });

  test('of a subagent is a session that names its parent', async () => {
    const box = new AgentSandbox();
    const side = claudeSession('side', '/shop', 'look around').map((record) => ({
      ...record,
      sessionId: 's1',
      isSidechain: true,
      agentId: 'a1',
    }));
    box.user.write({
      [CLAUDE]: claude('s1', '/shop', 'go', claudeEdit('Task', { prompt: 'look around' }, { agentId: 'a1' })),
      '.claude/projects/-shop/s1/subagents/agent-a1.jsonl': lines(side),
      [CODEX]: lines(codexSession({ source: { subagent: { thread_spawn: { parent_thread_id: 'x0' } } } }, 'look')),
      '.gemini/tmp/shop/chats/g0/g1.jsonl': lines([geminiHeader({ kind: 'subagent' }), ...geminiMessages('look')]),
    });
    await box.record();
    const { items } = (await box.library.sessions()).result;
    expect(Object.fromEntries(items.map(({ id, parent }) => [id, parent]))).toMatchObject({
      s1: null,
      's1/a1': 's1',
      [uuid7(0)]: 'x0',
      g1: 'g0',
    });
    expect((await box.library.session('s1', { kind: 'tool-result' })).result.items[0].data.child).toBe('s1/a1');
  });
});

describe('the repository of an event', () => {
  test('is the same in a worktree on an orphan branch, and in a clone', async () => {
    const box = new Sandbox();
    const shop = box.repo(SHOP);
    const root = shop.git('rev-parse', 'HEAD');
    const later = { ...process.env, GIT_COMMITTER_DATE: '2090-01-01T00:00:00Z' };
    const commit = ['-c', 'user.name=A', '-c', 'user.email=a@example.com', 'commit-tree', '-m', 'pages', 'HEAD^{tree}'];
    const orphan = spawnSync('git', commit, { cwd: shop.path, env: later, encoding: 'utf8' }).stdout.trim();
    shop.git('worktree', 'add', '-b', 'pages', box.at('pages'), orphan);
    shop.git('clone', '--branch', 'pages', shop.path, box.at('clone'));
    const folders = [box.at('pages'), shop.path, box.at('clone')];
    box.write({ 't.jsonl': folders.map((cwd, n) => claude(`s${n}`, cwd, 'hello')).join('') });
    await command(box, ['record', 't.jsonl']);
    expect((await eventsIn(box.ledger())).map(({ repository }) => repository.root)).toEqual([root, root, root]);
  });

  const REMOTE = 'example.com/acme/shop';
  function shop() {
    const box = new AgentSandbox();
    const repo = box.repo({ ...SHOP, 'src/a.ts': '' });
    const root = repo.git('rev-parse', 'HEAD');
    repo.commit().git('remote', 'add', 'origin', 'git@example.com:Acme/shop.git');
    return { box, repo, id: { root, remote: REMOTE } };
  }
  /** Records an edit made from `cwd`. */
  async function edited(box, cwd, file = join(cwd, 'src/new.ts')) {
    await box.take(claudeSession(`s${box.files}`, cwd, claudeWrite(file, 'x\n')));
    const { repository, data } = (await eventsIn(box.library)).at(-1);
    return { repository, path: data.path, of: data.repository };
  }
  const within = (id) => ({ repository: id, path: 'src/new.ts', of: id });

  test('is one for a checkout, a folder in it, a link, a worktree and clones', async () => {
    const { box, repo, id } = shop();
    symlinkSync(repo.path, box.at('link'));
    box.git('clone', '-q', repo.path, 'clone');
    box.git('clone', '-q', '--depth=1', `file://${repo.path}`, 'shallow');
    new Folder(box.at('shallow')).git('remote', 'set-url', 'origin', `https://me:hunter2@${REMOTE}`);
    expect(await edited(box, repo.path)).toEqual(within(id));
    expect(await edited(box, repo.at('src'), repo.at('src/new.ts'))).toEqual(within(id));
    expect(await edited(box, box.at('link'))).toEqual(within(id));
    expect(await edited(box, repo.addWorktree(box.at('tree')).path)).toEqual(within(id));
    expect(await edited(box, box.at('clone'))).toEqual(within({ root: id.root }));
    expect(await edited(box, box.at('shallow'))).toEqual(within({ remote: REMOTE }));
    await edited(box, box.repo({ 'other.ts': '' }, 'other').path);
    box.write({ tree: null, clone: null, shallow: null });
    expect((await box.library.sessions({ repo: repo.path })).result.total).toBe(6);
  });

  test('is found for a deleted worktree through its ancestor, or the cache', async () => {
    const { box, repo, id } = shop();
    expect(await edited(box, repo.at('.claude/worktrees/gone'))).toEqual(within(id));
    const tree = repo.addWorktree(box.at('tree'));
    for (const root of [repo, tree]) await command(box, ['index'], { cwd: root });
    repo.git('worktree', 'remove', tree.path);
    expect(await edited(box, tree.path)).toEqual(within(id));
  });

  test('is the transcript’s own remote when its folder has gone', async () => {
    const { box, repo } = shop();
    const header = { cwd: box.at('gone'), git: { repository_url: `https://${REMOTE}.git` } };
    await box.take([...codexSession(header, 'hi'), ...codexPatch('a.ts', 'x')]);
    expect((await eventsIn(box.library)).at(-1)).toMatchObject({
      repository: { remote: REMOTE },
      data: { absolutePath: box.at('gone/a.ts'), repository: { remote: REMOTE } },
    });
    expect((await box.library.sessions({ repo: repo.path })).result.total).toBe(1);
  });

  test('is unknown with no commit, in a plain folder and on another platform', async () => {
    const box = new AgentSandbox();
    const [fresh, plain] = [box.folder({}, 'fresh'), box.folder({}, 'plain')];
    fresh.git('init', '-q');
    expect(await edited(box, fresh.path)).toEqual({ path: 'src/new.ts' });
    expect(await edited(box, plain.path)).toEqual({ path: plain.at('src/new.ts') });
    expect(await edited(box, 'C:\\shop', 'C:\\shop\\a.ts')).toEqual({ path: 'C:\\shop\\a.ts' });
    const root = fresh.commit().git('rev-parse', 'HEAD');
    expect(await edited(box, fresh.path)).toEqual(within({ root }));
    expect((await box.library.sessions({ repo: fresh.path })).result.total).toBe(2);
    expect((await box.library.sessions({ repo: plain.path })).result.total).toBe(1);
  });

  test('is the file’s own for an edit made from another', async () => {
    const { box, repo, id } = shop();
    const other = box.repo({ 'other.ts': '' }, 'other');
    expect(await edited(box, other.path, repo.at('src/new.ts'))).toEqual({
      ...within(id),
      repository: { root: other.git('rev-parse', 'HEAD') },
    });
  });
});

describe('ledger.exclude', () => {
  test.for(['/work/*', 'github.com/acme/sho?'])('refuses the glob %s', async (entry) => {
    const box = new Sandbox();
    box.configure({ ledger: { exclude: [entry] } });
    box.write({ 't.jsonl': claude('s', '/work/shop', 'hello') });
    const { error } = await command(box, ['record', 't.jsonl']);
    expect(error).toMatchObject({ code: 'bad-config', cause: containing('no globs') });
  });

  const PRIVATE = 'zebracorn';
  const excluding = (box, ...exclude) => box.configure({ ledger: { exclude } });
  async function expectKeptOut(box) {
    await box.library.close();
    expect(filesHolding(box, PRIVATE), 'excluded text was stored').toEqual([]);
  }

  test('keeps all that was done in a folder out of every file', async () => {
    const box = new AgentSandbox();
    excluding(box, '~/client');
    const cwd = box.user.at('client/app');
    const title = { type: 'summary', summary: PRIVATE };
    box.user.write({
      [CLAUDE]: `{"torn":"${PRIVATE}\n${lines([title])}${claude('s1', cwd, PRIVATE)}{"torn":"${PRIVATE}\n`,
      '.claude/projects/-shop/s2.jsonl': claude('s2', box.user.at('client-two'), 'public'),
      [CODEX]: lines(codexSession({ cwd }, PRIVATE)),
      [GEMINI]: geminiDocument(PRIVATE),
      '.gemini/tmp/shop/.project_root': cwd,
    });
    const totals = await box.record();
    const prompts = await box.prompts();
    await expectKeptOut(box);
    expect([totals, prompts]).toMatchObject([{ added: 1, excluded: 5 }, ['public']]);
  });

  test('keeps out a repository with its worktrees and clones, and a remote', async () => {
    const box = new AgentSandbox();
    const [repo, hosted] = [box.repo(SHOP), box.repo({ 'a.ts': '' }, 'hosted')];
    hosted.git('remote', 'add', 'origin', 'git@example.com:acme/hosted.git');
    box.git('clone', '-q', repo.path, 'clone');
    excluding(box, repo.path, 'example.com/acme/hosted');
    for (const cwd of [repo.addWorktree(box.at('tree')).path, box.at('clone'), hosted.path])
      expect(await box.take(claudeSession('s', cwd, PRIVATE))).toMatchObject({ added: 0, excluded: 1 });
    const git = { repository_url: 'https://example.com/acme/hosted' };
    expect((await box.take(codexSession({ cwd: box.at('gone'), git }, PRIVATE))).added).toBe(0);
    await expectKeptOut(box);
  });

  test('keeps out an excluded file that is attached elsewhere', async () => {
    const box = new Sandbox();
    excluding(box, box.at('client'));
    const attachment = { type: 'file', filename: box.at('client/a.md'), content: { file: { content: PRIVATE } } };
    const records = claudeSession('s', box.at('shop'), 'public', { type: 'attachment', attachment });
    const { result } = await box.ledger().record(box.write({ 't.jsonl': lines(records) }).at('t.jsonl'));
    expect([result.added, filesHolding(box, PRIVATE)]).toEqual([1, []]);
  });

  test('keeps out a call on an excluded file from elsewhere, with its result, wherever a pass ends', async () => {
    const box = new AgentSandbox();
    const [client, cwd] = [box.at('client'), box.at('shop')];
    excluding(box, client);
    const read = claudeEdit('Read', { file_path: join(client, 'a.ts') }, {}, { content: PRIVATE });
    const sources = {
      'write.jsonl': claudeSession('w', cwd, 'before', claudeWrite(join(client, 'a.ts'), PRIVATE), 'after'),
      'read.jsonl': claudeSession('r', cwd, read),
      'patch.jsonl': [...codexSession({ cwd }), ...codexPatch(`../client/${PRIVATE}.ts`, PRIVATE)],
      'unplaced.jsonl': claudeSession('u', client, 'first', PRIVATE).map(({ cwd, ...rest }, n) =>
        n ? rest : { cwd, ...rest },
      ),
    };
    for (const [name, records] of Object.entries(sources)) {
      for (const record of records) {
        appendFileSync(box.at(name), lines([record]));
        await box.library.record(box.at(name));
      }
    }
    const prompts = await box.prompts();
    await expectKeptOut(box);
    expect(prompts).toEqual(['after', 'before']);
  });

  test('leaves files in an excluded folder unread, and they are no gap', async () => {
    const box = new AgentSandbox();
    const folder = box.folder({ 'client/a.jsonl': lines([{ PRIVATE }]), 'b.jsonl': lines([{}]) });
    excluding(box, folder.at('client'));
    const { result, receipt } = await box.library.record([folder.path, folder.at('client/a.jsonl')], {
      format: 'jsonl',
    });
    expect([result.added, receipt.notes]).toEqual([1, [containing('excluded')]]);
    expect((await box.library.sources()).receipt.gaps).toEqual([]);
    await expectKeptOut(box);
  });

  test('once lifted, lets a re-baseline record what was left out', async () => {
    const box = new AgentSandbox();
    excluding(box, '/client');
    const [{ id }] = (await box.take(claudeSession('s', '/client', 'late'))).items;
    excluding(box);
    expect(await box.prompts()).toEqual([]);
    await box.library.rebaseline(id);
    expect(await box.prompts()).toEqual(['late']);
  });

  test.each([
    ['is not a list', { ledger: { exclude: '/client' } }],
    ['holds a relative folder', { ledger: { exclude: ['client'] } }],
    ['is in a file that is not JSON', '{"ledger": {"exclude": ["/client"'],
  ])('stops recording if it %s', async (_, config) => {
    const box = new AgentSandbox();
    await box.take(claudeSession('s', '/shop', 'public'));
    appendFileSync(box.at('1.jsonl'), claude('t', '/client', PRIVATE));
    box.configure(config);
    expect(await command(box, ['record', '1.jsonl'])).toMatchObject({ status: 1, error: { code: 'bad-config' } });
    expect(await command(box, ['sessions'])).toMatchObject({ status: 3, result: { items: [{ id: 's' }] } });
    await expectKeptOut(box);
  });
});

test.runIf(process.platform === 'linux')('a long catch-up shows progress on a terminal, and only there', async () => {
  const box = new AgentSandbox().withEveryAgent();
  // A clock that runs fast makes the work long on any machine.
  box.write({ 'fast.cjs': 'let ms = 0; performance.now = () => (ms += 200);' });
  const env = { NODE_OPTIONS: `--require ${box.at('fast.cjs')}`, CANDOR_NO_DAEMON: '1', NODE: process.execPath, CLI };
  const options = { env: box.env(env), encoding: 'utf8' };
  const terminal = spawnSync('script', ['-qec', '"$NODE" "$CLI" record', '/dev/null'], options);
  expect(terminal.stdout).toMatch(/Recording \[#+ +\] .* of .*Recording \[#+\].*Added 4 events from 3 sources/s);
  const piped = await box.run(['--no-daemon', 'record'], { env: { ...env, CANDOR_HOME: box.at('other') } });
  expect(piped).toMatchObject({ stdout: containing('Added 4 events'), stderr: '' });
});

describe('a Gemini session that has only the hash of its folder', () => {
  const session = (sessionId, folder, ...more) =>
    lines([
      geminiHeader({ sessionId, projectHash: createHash('sha256').update(folder).digest('hex') }),
      ...geminiMessages(`hello ${sessionId}`),
      ...more,
    ]);
  const reads = (file_path) => ({
    id: 'r',
    type: 'gemini',
    toolCalls: [{ id: 'c', name: 'read_file', args: { file_path } }],
  });

  test('gets the folder from a tool call, keeps it in the next pass, and is found by --repo', async () => {
    const box = new Sandbox();
    const [shop, ledger] = [box.repo(SHOP), box.ledger()];
    box.write({
      'a.jsonl': session('a', shop.path),
      'b.jsonl': session('b', shop.at('src'), reads(shop.at('src/x/y.ts'))),
    });
    await ledger.record([box.at('a.jsonl'), box.at('b.jsonl')]);
    appendFileSync(box.at('b.jsonl'), lines([{ id: 'later', type: 'user', content: 'later' }]));
    expect((await ledger.session('b')).result.items.map(({ cwd }) => cwd)).toEqual([
      undefined,
      shop.at('src'),
      shop.at('src'),
    ]);
    expect((await ledger.search('hello', { repo: shop.path })).result.total).toBe(2);
    expect((await ledger.erase({ repo: shop.path })).result.erased).toBe(4);
    await expectVerified(ledger);
  });

  test('is excluded with that folder', async () => {
    const box = new Sandbox();
    box.configure({ ledger: { exclude: ['/work/payroll/'] } });
    box.write({ 'a.jsonl': session('a', '/work/payroll'), 'b.jsonl': session('b', '/work/shop') });
    const ledger = box.ledger();
    await ledger.record([box.at('a.jsonl'), box.at('b.jsonl')]);
    expect(await textsIn(ledger)).toEqual(['hello b']);
  });
});

describe('record --watch', () => {
  async function watch(box, ...args) {
    const child = spawn(process.execPath, [CLI, '--no-daemon', 'record', '--watch', ...args], { env: box.env() });
    const closed = once(child, 'close');
    box.closers.push(() => child.kill('SIGKILL'));
    const output = { stdout: '', stderr: '' };
    for (const stream of ['stdout', 'stderr']) child[stream].on('data', (text) => (output[stream] += text));
    const says = (text) => expect.poll(() => output.stderr).toContain(text);
    await says('Watching');
    const interrupt = async () => {
      child.kill('SIGINT');
      return { status: (await closed)[0], ...output };
    };
    return { says, interrupt };
  }

  test('follows new lines and new files, tells of trouble once, and ends at Ctrl-C', async () => {
    const box = new AgentSandbox();
    const { says, interrupt } = await watch(box);
    box.user.write({ [CLAUDE]: claude('s1', '/shop', 'one'), [CODEX]: 'Dear diary\n' });
    await says('Added 1 event.');
    appendFileSync(box.user.at(CLAUDE), `torn\n${claude('s2', '/shop', 'two', 'three')}`);
    await says('Added 2 events.');
    await says('1 line quarantined');
    const { status, stdout, stderr } = await interrupt();
    expect([status, stdout]).toEqual([0, containing('Added 3 events from 2 sources')]);
    expect(stderr.match(/unrecognised/g)).toHaveLength(1);
  });

  test('with --json prints one object, which counts what was written just before Ctrl-C', async () => {
    const box = new AgentSandbox().write({ 'a.log': lines([{ n: 1 }]) });
    const { interrupt } = await watch(box, '--json', box.at('a.log'), '--format', 'jsonl');
    appendFileSync(box.at('a.log'), lines([{ n: 2 }]));
    const { status, stdout } = await interrupt();
    expect({ status, ...JSON.parse(stdout) }).toMatchObject({
      status: 0,
      result: { added: 2, items: [{ state: 'current' }] },
      receipt: { freshness: { state: 'current' }, gaps: [] },
    });
  });

  test('takes nothing from a file that is refused under its source id', async () => {
    const box = new AgentSandbox().write({
      'a.jsonl': claude('a', '/shop', 'a'),
      'b.jsonl': claude('b', '/shop', 'b'),
    });
    await box.library.record(box.at('a.jsonl'), { source: 'one' });
    const { interrupt } = await watch(box, box.at('b.jsonl'), '--source', 'one');
    expect(await interrupt()).toMatchObject({ status: 1, stderr: containing('has changed as source one') });
    expect(await box.prompts()).toEqual(['a']);
  });

  test('heeds an exclusion that is set while it runs, to the last', async () => {
    const box = new AgentSandbox();
    const { interrupt } = await watch(box, '--json');
    box.configure({ ledger: { exclude: ['/client'] } });
    box.user.write({ [CLAUDE]: claude('s1', '/client', 'one') });
    expect(JSON.parse((await interrupt()).stdout).result).toMatchObject({ added: 0, excluded: 1 });
  });

  test('waits while a setting is broken', async () => {
    const box = new AgentSandbox();
    const { says, interrupt } = await watch(box);
    box.configure({ ledger: { exclude: 7 } });
    await says('ledger.exclude');
    box.user.write({ [CLAUDE]: claude('s1', '/shop', 'one') });
    box.configure({});
    await says('Added 1 event.');
    expect((await interrupt()).status).toBe(0);
  });
});

describe('record --background', () => {
  test("is noted in the status of a root's daemon", async () => {
    const box = new AgentSandbox();
    const shop = box.repo(SHOP);
    const notes = async () => (await box.ask(shop, ['daemon', 'status'])).receipt.notes;
    expect(await notes()).toBeUndefined();
    const { pid } = (await box.ask(box, ['record', '--background'])).result.recorder;
    expect(await notes()).toEqual([containing(`the recorder is running (pid ${pid})`)]);
  });

  const daemons = async (box, verb) => (await box.ask(box, ['daemon', verb, '--all'])).result.items;

  test('starts one recorder, which follows until it is stopped and leaves no process', async () => {
    const box = new AgentSandbox().withEveryAgent();
    const starts = await Promise.all([1, 2, 3].map(() => box.ask(box, ['record', '--background'])));
    const [pid, ...others] = new Set(starts.map(({ result, error }) => result?.recorder.pid ?? error));
    expect([pid, others]).toEqual([expect.any(Number), []]);
    await expect.poll(() => daemonsOf(box)).toEqual([pid]);
    expect(await daemons(box, 'status')).toMatchObject([{ db: ledgerPath(box), state: 'running', pid }]);
    appendFileSync(box.user.at(CLAUDE), claude('s2', '/shop', 'live'));
    await expect.poll(() => box.storedPrompts()).toBe(4);

    const [restarted] = await daemons(box, 'restart');
    await expect.poll(() => daemonsOf(box)).toEqual([restarted.pid]);
    expect(restarted.pid).not.toBe(pid);
    box.user.write({ [GEMINI]: geminiDocument('to gemini', 'again') });
    await expect.poll(() => box.storedPrompts()).toBe(5);

    expect(await daemons(box, 'stop')).toMatchObject([{ state: 'stopped' }]);
    await expect.poll(() => daemonsOf(box)).toEqual([]);
    expect(await box.prompts()).toEqual(['again', 'live', 'to claude', 'to codex', 'to gemini']);
    await expectVerified(box.library);
  });

  test('that has had nothing to record yet goes on when an upgrade takes its files away', async () => {
    const box = new AgentSandbox().withEveryAgent();
    const cli = box.otherBuild();
    await box.ask(box, ['record', '--background'], { cli });
    const dist = dirname(cli);
    for (const name of readdirSync(dist)) if (name.startsWith('daemon')) rmSync(join(dist, name));
    appendFileSync(box.user.at(CLAUDE), claude('s2', '/shop', 'live'));
    await expect.poll(() => box.storedPrompts(), { message: 'the prompts after an upgrade' }).toBe(4);
  });

  test('logs a bad source and goes on, also with what is named later', async () => {
    const box = new AgentSandbox().write({ 'spool.jsonl': lines([{ n: 1 }]), next: lines([{ n: 2 }]) });
    await box.ask(box, ['record', 'spool.jsonl', '--format', 'jsonl', '--background']);
    renameSync(box.at('next'), box.at('spool.jsonl'));
    const run = join(box.home, 'cache/run');
    const logs = () =>
      readdirSync(run).flatMap((name) => (name.endsWith('.log') ? readFileSync(join(run, name), 'utf8') : []));
    await expect.poll(() => logs().join()).toContain('spool.jsonl: changed');
    const { error } = await box.ask(box, ['record', '--background']);
    expect(error).toMatchObject({ code: 'source-changed', cause: containing('recorder') });
    box.withEveryAgent();
    await expect.poll(() => box.storedPrompts()).toBe(3);
  });

  test.each([[['--watch']], [['--no-daemon']]])('is refused with %j', async (flags) => {
    const box = new AgentSandbox();
    expect(await box.ask(box, ['record', '--background', ...flags])).toMatchObject({ status: 2 });
    expect(daemonsOf(box)).toEqual([]);
  });
});
