// Reading the ledger: sessions, events and search, on the CLI, in the library and over MCP. All records are synthetic.
import { appendFileSync, existsSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { command, logText } from './support/ledger.ts';
import { Sandbox, SHOP } from './support/sandbox.ts';
import { claudeUser, codexHeader, codexLine } from './support/transcripts.ts';

const lines = (records) => records.map((record) => `${JSON.stringify(record)}\n`).join('');

const reply = (text) => ({
  type: 'assistant',
  message: {
    id: `m-${text}`,
    model: 'model-1',
    content: [{ type: 'text', text }],
    usage: { input_tokens: 3, output_tokens: 4 },
  },
});

function claude(sessionId, cwd, day, messages, from = 0) {
  return lines(
    messages.map((message, at) => ({
      uuid: `${sessionId}-${from + at}`,
      parentUuid: from + at ? `${sessionId}-${from + at - 1}` : null,
      sessionId,
      cwd,
      gitBranch: 'main',
      timestamp: new Date(Date.UTC(2026, 0, day, 0, 0, from + at)).toISOString(),
      ...(typeof message === 'string' ? claudeUser(message) : message),
    })),
  );
}

/** Two repositories, with a Claude session in each and a Codex one in a worktree of the first. */
async function history() {
  const box = new Sandbox();
  const shop = box.repo(SHOP);
  const diary = box.repo({ 'a.md': 'dear diary' }, 'diary');
  const worktree = shop.addWorktree(box.at('feature'));
  const logs = box.folder(
    {
      'a.jsonl': claude('aaa-shop', shop.path, 5, [
        'Fix retryWithBackoff in net_client',
        reply('The connection reset is handled'),
      ]),
      'b.jsonl': claude('aab-diary', diary.path, 9, ['A private retryWithBackoff', reply('reset the connection')]),
      'c.jsonl': lines([
        codexHeader({ id: 'ccc-codex', cwd: worktree.path }),
        codexLine('event_msg', { type: 'user_message', message: '请修复数据库连接池的问题 retryWithBackoff Café' }, 1),
      ]),
    },
    'logs',
  );
  const ledger = box.ledger();
  await ledger.record(logs.path);
  return { box, shop, diary, worktree, logs, ledger };
}

const ids = ({ result }) => result.items.map(({ id }) => id);
const sessionsOf = ({ result }) => result.items.map(({ session }) => session);

test('a question before any recording says so, and writes nothing', async () => {
  const box = new Sandbox();
  const { status, result, receipt } = await command(box, ['sessions']);
  expect({ status, result }).toEqual({ status: 0, result: { items: [], total: 0 } });
  expect(receipt.notes).toEqual([expect.stringContaining('nothing has been recorded yet')]);
  expect(existsSync(box.home)).toBe(false);
});

describe('sessions', () => {
  test('are listed newest first with their totals, the same on the CLI and in the library', async () => {
    const { box, shop, ledger } = await history();
    const listed = await command(box, ['sessions']);
    expect(ids(listed)).toEqual(['aab-diary', 'aaa-shop', 'ccc-codex']);
    expect(listed.result.items[1]).toMatchObject({
      agent: 'claude',
      title: 'Fix retryWithBackoff in net_client',
      cwd: shop.path,
      branch: 'main',
      parent: null,
      startedAt: '2026-01-05T00:00:00.000Z',
      prompts: 1,
      toolCalls: 0,
      edits: 0,
      tokens: 7,
      models: ['model-1'],
    });
    expect(listed.receipt).toMatchObject({
      db: box.at('home/state/ledger.db'),
      ledger: { size: 6, rootHash: expect.stringMatching(/^[0-9a-f]{64}$/) },
      freshness: { state: 'current' },
      gaps: [],
    });
    expect(await ledger.sessions()).toEqual({ result: listed.result, receipt: listed.receipt });
  });

  test('are filtered by repository across worktrees, by agent and by date', async () => {
    const { box, shop, worktree, ledger } = await history();
    expect(ids(await command(box, ['sessions', '--repo', '.'], { cwd: worktree }))).toEqual(['aaa-shop', 'ccc-codex']);
    expect(ids(await ledger.sessions({ repo: shop.path, agent: 'codex' }))).toEqual(['ccc-codex']);
    expect((await ledger.sessions({ agent: 'claude-code' })).receipt.notes).toEqual([
      expect.stringContaining('is not among the agents: claude,'),
    ]);
    expect(ids(await ledger.sessions({ since: '2026-01-05', until: '2026-01-06' }))).toEqual(['aaa-shop']);
    expect(ids(await ledger.sessions({ since: '2026-01-09T01:00+02:00' }))).toEqual(['aab-diary']);
    const typo = await ledger.sessions({ repo: box.at('shpo') });
    expect(typo.receipt.notes).toEqual([
      `${box.at('shpo')} does not exist`,
      `no recorded event has its place in ${box.at('shpo')}`,
    ]);
    for (const since of ['yesterday', '2026-02-30', '01/02/2026', ''])
      expect(await command(box, ['sessions', '--since', since])).toMatchObject({
        status: 2,
        error: { code: 'bad-usage' },
      });
  });
});

describe('a session', () => {
  test('is named by a unique start of its id, and an event by its own', async () => {
    const { box, ledger } = await history();
    const { result } = await ledger.session('aaa');
    const [prompt, answer] = result.items;
    expect(prompt).toMatchObject({
      session: 'aaa-shop',
      parent: null,
      kind: 'prompt',
      origin: 'source',
      source: { generation: 1, offset: 0 },
      capture: { state: 'complete' },
      detection: { state: 'clean' },
      withholding: { state: 'none' },
    });
    expect(answer).toMatchObject({ kind: 'reply', parent: prompt.id, model: 'model-1' });
    expect((await ledger.session(answer.id.slice(0, 8))).result.items).toEqual([answer]);
    expect((await ledger.session('aaa', { kind: 'reply' })).result.items).toEqual([answer]);
    expect((await command(box, ['session', 'aa'])).error).toMatchObject({
      code: 'ambiguous-id',
      cause: expect.stringContaining('aaa-shop, aab-diary'),
    });
    expect(await command(box, ['session', '%'])).toMatchObject({ status: 1, error: { code: 'no-such-session' } });
  });

  test('is paged without a skip or a repeat while it grows', async () => {
    const box = new Sandbox();
    box.write({ 't.jsonl': claude('s', box.path, 1, ['word 0', 'word 1', 'word 2']) });
    const ledger = box.ledger();
    await ledger.record(box.at('t.jsonl'));
    const first = {
      session: await ledger.session('s', { limit: 2 }),
      search: await ledger.search('word', { limit: 2 }),
    };
    appendFileSync(box.at('t.jsonl'), claude('s', box.path, 1, ['word 3'], 3));
    const texts = ({ result }) => result.items.map(({ text }) => text);
    expect(texts(await ledger.session('s', { cursor: first.session.result.next }))).toEqual(['word 2']);
    expect(texts(first.search)).toEqual(['word 2', 'word 1']);
    expect(texts(await ledger.search('word', { cursor: first.search.result.next }))).toEqual(['word 0']);
    expect((await ledger.search('word')).result.total).toBe(4);
    await expect(ledger.session('s', { cursor: 'x' })).rejects.toMatchObject({ code: 'bad-usage' });
  });
});

describe('search', () => {
  test('finds words after escapes in a record that is kept as JSON, and leaves claimed text as it is', async () => {
    const box = new Sandbox();
    const ledger = box.ledger();
    box.write({ 's.jsonl': lines([{ out: 'one\nzebrafish\tokapi C:\\new' }]) });
    await ledger.record(box.at('s.jsonl'), { format: 'jsonl' });
    await ledger.log({ session: 'notes', kind: 'other', text: 'C:\\temp' });
    for (const text of ['zebrafish okapi new', 'temp']) expect((await ledger.search(text)).result.total).toBe(1);
  });

  test('finds identifiers, phrases and CJK text, with filters', async () => {
    const { shop, ledger } = await history();
    const found = async (text, options) => sessionsOf(await ledger.search(text, options));
    expect(await found('retrywithbackoff')).toEqual(['aab-diary', 'aaa-shop', 'ccc-codex']);
    expect(await found('net_client')).toEqual(['aaa-shop']);
    expect(await found('connection reset')).toEqual(['aab-diary', 'aaa-shop']);
    expect(await found('"connection reset"')).toEqual(['aaa-shop']);
    expect(await found('连接池')).toEqual(['ccc-codex']);
    expect(await found('池连')).toEqual([]);
    expect(await found('cafe')).toEqual(['ccc-codex']);
    expect(await found('retryWithBackoff', { repo: shop.path })).toEqual(['aaa-shop', 'ccc-codex']);
    expect(await found('retryWithBackoff', { agent: 'claude', until: '2026-01-06' })).toEqual(['aaa-shop']);
    expect(await found('connection', { kind: 'prompt' })).toEqual([]);
  });

  test('takes operators as text', async () => {
    const ledger = new Sandbox().ledger();
    for (const text of ['apples OR pears', 'apples', 'NEAR(a b) words:x -y ^z', 'nul\0here \x1b[31mred\x1b[0m'])
      await ledger.log({ session: 's', kind: 'other', text });
    const found = async (text) => (await ledger.search(text)).result.items.map((hit) => hit.text);
    expect(await found('apples OR pears')).toEqual(['apples OR pears']);
    expect(await found('appl*')).toEqual([]);
    for (const text of ['NEAR(a b)', 'words:x', '-y ^z', '"NEAR(a', "z'; --"])
      expect(await found(text)).toEqual(['NEAR(a b) words:x -y ^z']);
    expect(await found('here red')).toHaveLength(1);
    await expect(ledger.search('*"')).rejects.toMatchObject({ code: 'bad-usage' });
  });

  test('shows the text around the match', async () => {
    const ledger = new Sandbox().ledger();
    await ledger.log({
      session: 's',
      kind: 'other',
      text: `${'filler '.repeat(500)}the Needle_Eye\nis here${' more'.repeat(500)}`,
    });
    const [{ snippet }] = (await ledger.search('needle_eye')).result.items;
    expect(snippet).toMatch(/^….*the Needle_Eye is here more.*…$/);
    expect(snippet.length).toBeLessThan(210);
  });
});

describe('log', () => {
  test('cannot pose as a subagent, nor hide a session unnoticed', async () => {
    const { box, ledger } = await history();
    expect((await logText(box, 'aaa-shop/abc', 'x')).error.code).toBe('session-from-source');
    for (const session of ['aaa', 'aaa/mine']) await logText(box, session, 'x');
    expect((await ledger.session('aaa')).receipt.notes).toEqual([
      'this id is also the start of 1 other session, such as aaa-shop',
    ]);
    expect((await ledger.session('aaa-shop')).receipt.notes).toBeUndefined();
  });

  test('keeps its text exactly, and a key makes a repeat a no-op through any front end', async () => {
    const box = new Sandbox();
    const text = 'one\r\ntwo\0 \u2028 😀\n';
    const first = await logText(box, 'mine', text, '--key', 'k');
    expect(first).toMatchObject({ status: 0, result: { session: 'mine', text, origin: 'cli', source: null } });
    const again = await box.ledger().log({ session: 'mine', kind: 'other', text, key: 'k' });
    expect(again.result).toEqual({ ...first.result, repeated: true });
    const other = await logText(box, 'mine', 'something else', '--key', 'k');
    expect(other.result).toMatchObject({ text: 'something else', conflictsWith: first.result.id });
    await logText(box, 'mine', text);
    expect((await logText(box, 'mine', text)).receipt.ledger.size).toBe(4);
  });

  test('refuses what is missing, too long or unfit for a header', async () => {
    const box = new Sandbox();
    expect((await command(box, ['log', '--kind', 'other'], { input: 'x' })).status).toBe(2);
    for (const session of ['', 'x'.repeat(257), 'a\nb', 'candor:ledger'])
      expect((await logText(box, session, 'x')).status).toBe(2);
    expect((await logText(box, 's', 'x'.repeat(64 * 2 ** 20 + 1))).error.code).toBe('request-too-large');
    expect((await command(box, ['verify'])).result.events).toBe(0);
  });
});

describe('over MCP', () => {
  test("history is this repository's alone, in every worktree", async () => {
    const { box, diary, worktree, logs, ledger } = await history();
    const [hidden] = (await ledger.session('aab')).result.items;
    logs.write({ 'diary-notes.jsonl': '{"what":"else"}\n' });
    const { call } = await box.mcp(worktree);

    const found = await call('history_search', { text: 'retryWithBackoff' });
    expect(found.text.match(/(?<=session )\S+/g), 'sessions that MCP can see').toEqual(['aaa-shop', 'ccc-codex']);
    expect(found.receipt).toMatchObject({
      root: worktree.path,
      freshness: { state: 'current' },
      gaps: [{ why: expect.stringContaining('1 source') }],
    });
    expect(JSON.stringify(found)).not.toContain('diary');
    expect((await call('history_session', {})).text.match(/^\S+(?= {2}2026)/gm)).toEqual(['aaa-shop', 'ccc-codex']);
    expect((await call('history_session', { id: 'aa' })).text).toContain('The connection reset is handled');
    for (const id of ['aab-diary', hidden.id])
      expect((await call('history_session', { id })).text).toContain('no-such-session');
    expect((await call('history_search', { text: 'private', repo: diary.path })).text).toContain('root-refused');
    expect((await call('history_search', { text: 'private', root: diary.path })).text).toContain('root-refused');
  });

  test('the part of a session that was spent in another repository is left out, and counted', async () => {
    const { box, shop, diary, logs } = await history();
    appendFileSync(logs.at('a.jsonl'), claude('aaa-shop', diary.path, 5, ['confidential'], 2));
    const { call } = await box.mcp(shop);
    const { text } = await call('history_session', { id: 'aaa' });
    expect(text).not.toContain('confidential');
    expect(text).toContain('1 event from outside this repository left out');
    expect((await call('history_search', { text: 'confidential' })).text).toMatch(/^No matches/);
  });

  test('an event of one long line is clipped to the budget', async () => {
    const box = new Sandbox();
    const shop = box.repo(SHOP);
    box.write({ 't.jsonl': claude('s', shop.path, 1, ['title', 'and so on '.repeat(900)]) });
    const ledger = box.ledger();
    await ledger.record(box.at('t.jsonl'));
    const [, { id }] = (await ledger.session('s')).result.items;
    const { text } = await (await box.mcp(shop)).call('history_session', { id });
    expect(text).toMatch(/(and so on ){100}.*\n… cut\. For all of it: budget=/);
    expect(text.length).toBeLessThanOrEqual(2000);
  });

  test('a long session comes in pages that fit the budget', async () => {
    const box = new Sandbox();
    const shop = box.repo(SHOP);
    box.write({
      't.jsonl': claude(
        's',
        shop.path,
        1,
        Array.from({ length: 60 }, (_, at) => `prompt-${at} ${'and so on '.repeat(40)}`),
      ),
    });
    await box.ledger().record(box.at('t.jsonl'));
    const { call } = await box.mcp(shop);
    const seen = [];
    for (let cursor, page = 0; page === 0 || cursor; page++) {
      const { text } = await call('history_session', { id: 's', cursor });
      expect(text.length).toBeLessThanOrEqual(2000);
      seen.push(...text.match(/(?<=prompt\n {4}prompt-)\d+/g).map(Number));
      cursor = /cursor="(.*?)"/.exec(text)?.[1];
    }
    expect(seen).toEqual([...Array(60).keys()]);
  });

  test('`log` is a tool only with --tools all, and nothing destructive ever is', async () => {
    const box = new Sandbox();
    const shop = box.repo(SHOP);
    const names = async ({ client }) => (await client.listTools()).tools.map(({ name }) => name);
    const [usual, all] = [await box.mcp(shop), await box.mcp(shop, { args: ['--tools', 'all'] })];
    const offered = await names(usual);
    expect((await names(all)).filter((name) => !offered.includes(name))).toEqual([
      'log',
      ...['route', 'get', 'bind', 'list', 'history', 'project_add', 'project_list', 'import'].map(
        (name) => `channel_${name}`,
      ),
    ]);
    await expect(usual.call('log', { session: 's', kind: 'other', text: 'x' })).rejects.toThrow('no tool');
    await expect(all.call('erase', { session: 's', yes: true })).rejects.toThrow('no tool');

    const logged = await all.call('log', { session: 'notes', kind: 'system', text: `decided ${'x'.repeat(20_000)}` });
    expect(logged.text).toMatch(/^Logged .*\[claimed by mcp\]/);
    expect((await usual.call('history_search', { text: 'decided' })).text).toContain('session notes');
  });
});
