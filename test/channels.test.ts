import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, rmSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { gunzipSync } from 'node:zlib';
import { DatabaseSync } from '@photostructure/sqlite';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { PROJECT } from './support/build.ts';
import { command, filesHolding } from './support/ledger.ts';
import { Folder, Sandbox, SHOP } from './support/sandbox.ts';

const LIBRARY = pathToFileURL(join(PROJECT, 'dist/channels.js')).href;
const { openChannels, CandorError } = await import(LIBRARY);

const storeOf = (box) => join(box.home, 'state/channels.db');
const channel = (box, ...args) => command(box, ['channel', ...args]);

function open(box) {
  const channels = openChannels({ home: box.home });
  box.closers.push(() => channels.close());
  return channels;
}

/** The arguments for a Node process in which `channels` is open. */
const program = (box, code) => [
  '--input-type=module',
  '-e',
  `import { openChannels } from '${LIBRARY}'; const channels = openChannels({ home: ${JSON.stringify(box.home)} }); ${code}`,
];
const inProcess = async (box, code) => (await promisify(execFile)(process.execPath, program(box, code))).stdout;

function sql(box, statements) {
  const db = new DatabaseSync(storeOf(box), { timeout: 30_000 });
  db.exec(statements);
  db.close();
}

async function withProjects(...names) {
  const box = new Sandbox();
  const channels = open(box);
  for (const [at, name] of names.entries()) await channels.addProject(name, box.folder({}, `p${at}`).path);
  const say = async (text, options) => (await channels.route('slack', 'C1', text, options)).result;
  return { box, channels, say };
}

describe('routing', () => {
  test('a first message binds the chat, and later ones change nothing', async () => {
    const { box, channels } = await withProjects();
    expect(await channels.get('slack', 'C1')).toMatchObject({ result: null, receipt: { channel: { revision: 0 } } });
    expect(existsSync(box.home), 'a read made files').toBe(false);
    const { result, receipt } = await channels.route('slack', 'C1', '  hello\n');
    const binding = {
      channel: 'slack',
      chat: 'C1',
      session: expect.stringMatching(/^[\da-f-]{36}$/),
      project: null,
      revision: 1,
    };
    expect(result).toEqual({ ...binding, command: null, message: '  hello\n', reply: null });
    expect(receipt).toMatchObject({
      db: storeOf(box),
      channel: { channel: 'slack', chat: 'C1', revision: 1 },
      daemon: { state: 'none' },
    });
    expect(await channel(box, 'route', 'slack', 'C1', '  hello\n')).toEqual({ status: 0, result, receipt });
    expect((await channel(box, 'route', 'slack', 'C1')).result).toEqual({ ...result, message: null });
    expect(statSync(storeOf(box)).mode & 0o077).toBe(0);
  });

  test.for([
    ['/new', 'new', null],
    [' \t/New  ', 'new', null],
    ['/NEW@my_bot fix it', 'new', 'fix it'],
    ['／new\u3000修复\n第二行 ', 'new', '修复\n第二行'],
    ['\u200b/new /status', 'new', '/status'],
    ['/Status@bot ', 'status', null],
    ['/new，你好', 'new', '你好'],
    ['/new\u200b', 'new', null],
    ['/switch-project <shop>', 'switch-project', null],
    ['/PROJECTS', 'projects', null],
    ['/switch_project   shop ', 'switch-project', null],
    ...['/newer', '/new-feature', '/new/file.ts', 'say /new', '/status?', '//new', 'new', 'a\0b'].map((text) => [
      text,
      null,
      text,
    ]),
  ])('%j is the command %s', async ([text, expected, message]) => {
    const { say } = await withProjects('shop');
    const before = await say('hi');
    const after = await say(text);
    const changes = expected === 'new' || expected === 'switch-project';
    expect(after).toMatchObject({
      command: expected,
      message,
      revision: changes ? 2 : 1,
      reply: expected && expect.any(String),
    });
    expect(after.session !== before.session).toBe(changes);
  });

  test('/new keeps the project, and the replies say where the chat is', async () => {
    const { box, channels, say } = await withProjects('blog', 'shop');
    const switched = await say('/switch-project shop');
    expect(switched).toMatchObject({
      project: box.at('p1'),
      revision: 1,
      reply: 'Switched to shop, in a new session.',
    });
    const renewed = await say('/new');
    expect(renewed).toMatchObject({ project: box.at('p1'), reply: 'Started a new session in shop.' });
    expect((await say('/projects')).reply).toBe('Projects:\n- blog\n- shop (current)');
    expect((await say('/status')).reply).toBe(`Session: ${renewed.session}\nProject: shop (${box.at('p1')})`);
    expect((await channels.history('slack', 'C1')).result.items).toMatchObject([
      { revision: 1, cause: 'switch-project', session: switched.session },
      { revision: 2, cause: 'new', session: renewed.session },
    ]);
  });

  test('a project is matched exactly, else in any case, else by a unique part', async () => {
    const { box, say } = await withProjects('Shop', 'shop', 'shop-viz', 'My Blog', 'Café');
    for (const [typed, folder] of Object.entries({
      shop: 'p1',
      Shop: 'p0',
      'SHOP-VIZ': 'p2',
      VIZ: 'p2',
      'my  blog': 'p3',
      'cafe\u0301': 'p4',
    }))
      expect((await say(`/switch-project ${typed}`)).project, typed).toBe(box.at(folder));
  });

  test('an ambiguous, unknown or deleted project, or a path, changes nothing and lists candidates', async () => {
    const { box, say } = await withProjects('shop-api', 'shop-web', 'old');
    const { session, project, revision } = await say('/switch-project api');
    rmSync(box.at('p2'), { recursive: true });
    const all = ['old', 'shop-api', 'shop-web'];
    for (const [typed, candidates] of [
      ['shop', all.slice(1)],
      ['', all],
      ['old', all],
      [box.at('p1'), all],
      ['../p1', all],
      ['%', all],
      ['@everyone', all],
    ]) {
      const result = await say(`/switch-project ${typed}`);
      expect(result, typed).toMatchObject({ session, project, revision, candidates });
      for (const name of candidates) expect(result.reply).toContain(`- ${name}`);
      expect(result.reply).not.toContain('@everyone');
    }
    rmSync(project, { recursive: true });
    expect((await channel(box, 'get', 'slack', 'C1')).receipt.gaps).toEqual([
      { path: project, why: "the project's folder does not exist" },
    ]);
  });

  test('odd ids stay distinct, and unfit ones get a named error', async () => {
    const { box, channels } = await withProjects();
    const pairs = [
      ['a', 'b:c'],
      ['a:b', 'c'],
      ['a', '__proto__'],
      ['__proto__', 'a'],
      ['a', 'constructor'],
      ['a', '../x'],
      ['a', 'x'],
      ['a', 'X'],
      ['a', 'x '],
      ['a', '1'],
      ['a', '01'],
      ['a', '1.0'],
      ['a', "'; --"],
      ['a', 'é'],
      ['a', 'e\u0301'],
    ];
    const sessions = [];
    for (const pair of pairs) sessions.push((await channels.route(...pair, 'hi')).result.session);
    expect(new Set(sessions).size).toBe(pairs.length);
    for (const [at, pair] of pairs.entries())
      expect((await channels.get(...pair)).result).toMatchObject({ chat: pair[1], session: sessions[at] });
    expect((await channel(box, 'route', 'telegram', '-1001234', '--', '--json')).result).toMatchObject({
      chat: '-1001234',
      message: '--json',
    });

    for (const [chat, code] of [
      ['', 'bad-usage'],
      [7, 'bad-usage'],
      ['a\0b', 'bad-usage'],
      ['x'.repeat(257), 'bad-id'],
      ['a\nb', 'bad-id'],
      ['\ud800', 'bad-id'],
      ['x'.repeat(9000), 'request-too-large'],
    ])
      await expect(channels.route('a', chat, 'hi')).rejects.toMatchObject({ code });
    await expect(channels.route('a', 'b', 'hi', { messageId: '' })).rejects.toBeInstanceOf(CandorError);
    await expect(channels.bind('a', 'b', { session: '' })).rejects.toMatchObject({ code: 'bad-id' });
    expect((await channels.list()).result.total).toBe(pairs.length + 1);
    expect((await channels.list('a:b')).result.items).toMatchObject([{ chat: 'c' }]);
  });
});

describe('a redelivery', () => {
  test('gives the same result and makes no second session', async () => {
    const { box, channels, say } = await withProjects();
    const first = await channels.route('slack', 'C1', '/new quinceword', { messageId: 'm1' });
    const plain = await say('hello', { messageId: 'm2' });
    const later = await say('/new', { messageId: 'm3' });
    const again = await channel(box, 'route', 'slack', 'C1', '/new quinceword', '--message-id', 'm1');
    expect(again.result, 'the result of a redelivery').toEqual(first.result);
    expect([first.receipt.redelivered, again.receipt.redelivered]).toEqual([undefined, true]);
    expect(await say('hello', { messageId: 'm2' })).toEqual(plain);
    expect((await channels.get('slack', 'C1')).result).toMatchObject({ session: later.session, revision: 2 });
    expect((await channels.route('slack', 'C2', '/new', { messageId: 'm1' })).receipt.redelivered).toBeUndefined();
    expect(filesHolding(box, 'quinceword')).toEqual([]);
  });

  test('to several processes at once makes one session', async () => {
    const box = new Sandbox();
    const replies = await Promise.all(
      Array.from({ length: 8 }, () => channel(box, 'route', 'slack', 'C1', '/new', '--message-id', 'm')),
    );
    expect(new Set(replies.map(({ result }) => result.session)).size).toBe(1);
    expect(replies.filter(({ receipt }) => !receipt.redelivered)).toHaveLength(1);
  });

  test('is known for seven days, and then forgotten', async () => {
    const { channels } = await withProjects();
    onTestFinished(() => vi.useRealTimers());
    const send = async (messageId) => (await channels.route('slack', 'C1', 'hi', { messageId })).receipt.redelivered;
    const start = Date.now();
    await send('old');
    for (const [days, isKnown] of [
      [6.99, true],
      [7.01, undefined],
    ]) {
      vi.setSystemTime(start + days * 86_400_000);
      for (let at = 0; at < 130; at++) await send(`${days}-${at}`);
      expect(await send('old')).toBe(isKnown);
    }
  });
});

describe('bind', () => {
  test('changes only what is given, and only at the revision that is given', async () => {
    const { box, channels } = await withProjects('shop');
    const bind = (...flags) => channel(box, 'bind', 'slack', 'C1', ...flags);
    expect((await bind('--session', 's1', '--if-revision', '0')).result).toMatchObject({
      session: 's1',
      project: null,
      revision: 1,
    });
    expect((await bind('--project', 'shop')).result).toMatchObject({
      session: 's1',
      project: box.at('p0'),
      revision: 2,
    });
    for (const stale of ['0', '1', '3']) {
      const reply = await bind('--session', 's2', '--if-revision', stale);
      expect(reply.error?.code, 'a stale revision').toBe('revision-conflict');
      expect(reply).toMatchObject({ status: 1, receipt: { channel: { revision: 2 } } });
    }
    expect((await bind('--project', '.', '--if-revision', '2')).result.project).toBe(box.path);
    expect((await bind('--project', 'shpo')).error.code).toBe('no-such-project');
    expect((await bind()).status).toBe(2);
    expect((await channels.bind({ channel: 'slack', chat: 'C1', project: null })).result).toMatchObject({
      session: 's1',
      project: null,
      revision: 4,
    });
  });

  test('projects are added once, listed and removed', async () => {
    const { box, channels, say } = await withProjects('shop');
    await say('/switch-project shop');
    expect((await channel(box, 'project', 'add', 'shop', 'p0')).status).toBe(0);
    expect((await channel(box, 'project', 'add', 'shop', '.')).error.code).toBe('project-exists');
    expect((await channel(box, 'project', 'add', 'blog', 'nowhere')).error.code).toBe('no-such-project');
    expect((await channel(box, 'project', 'list')).result).toEqual({
      items: [{ name: 'shop', path: box.at('p0') }],
      total: 1,
    });
    await channels.removeProject('shop');
    await expect(channels.removeProject('shop')).rejects.toMatchObject({ code: 'no-such-project' });
    expect(await say('/projects')).toMatchObject({ project: box.at('p0'), reply: 'No projects have been set up.' });
  });
});

describe('durability', () => {
  test('1,000 rounds of saving and then replacing the instance give no stale read', async () => {
    const { box, channels: standing } = await withProjects('a', 'b');
    let channels = openChannels({ home: box.home });
    for (let round = 1; round <= 1000; round++) {
      const { session, project } = (await channels.route('slack', 'C1', `/switch-project ${round % 2 ? 'a' : 'b'}`))
        .result;
      // The old instance is still open, as after a hot reload.
      const [old, replacement] = [channels, openChannels({ home: box.home })];
      for (const reader of [replacement, standing])
        expect((await reader.get('slack', 'C1')).result, `round ${round}`).toMatchObject({
          session,
          project,
          revision: round,
        });
      if (round % 200 === 0)
        expect((await channel(box, 'get', 'slack', 'C1')).result).toMatchObject({ session, project });
      await old.close();
      channels = replacement;
    }
    await channels.close();
  });

  test('50 kills right after an acknowledgement lose nothing', async () => {
    const box = new Sandbox();
    const code = `const { writeSync } = await import('node:fs');
      writeSync(1, (await channels.route('slack', 'C1', '/new')).result.session);
      process.kill(process.pid, 'SIGKILL');`;
    for (let round = 1; round <= 50; round++) {
      const { signal, stdout: session } = await inProcess(box, code).catch((error) => error);
      expect(signal).toBe('SIGKILL');
      const channels = openChannels({ home: box.home });
      expect((await channels.get('slack', 'C1')).result, 'an acknowledged session was lost').toMatchObject({
        session,
        revision: round,
      });
      await channels.close();
    }
  });

  test('a kill in the middle of switching leaves project and session together', async () => {
    const { box, channels } = await withProjects('a', 'b');
    for (let round = 0; round < 8; round++) {
      const code = `for (let at = 0; ; at++) console.log((await channels.route('slack', 'C${round}', '/switch-project ' + 'ab'[at % 2], { messageId: 'm' + at })).result.session);`;
      const child = spawn(process.execPath, program(box, code));
      await once(child.stdout, 'data');
      child.kill('SIGKILL');
      await once(child, 'exit');
      const { items } = (await channels.history('slack', `C${round}`, { all: true })).result;
      expect(items.map(({ project }) => project)).toEqual(items.map((_, at) => box.at(`p${at % 2}`)));
      expect(new Set(items.map(({ session }) => session)).size).toBe(items.length);
      // The memory of a message commits with its change.
      const redeliver = async (at) =>
        (await channels.route('slack', `C${round}`, 'x', { messageId: `m${at}` })).receipt.redelivered;
      expect([await redeliver(items.length - 1), await redeliver(items.length)]).toEqual([true, undefined]);
    }
  });

  test('two processes that write 1,000 bindings each lose none, on their own chats or on one', async () => {
    const box = new Sandbox();
    const write = (name) =>
      inProcess(
        box,
        `for (let at = 0; at < 1000; at++) for (const chat of ['${name}' + at, 'shared']) await channels.bind('slack', chat, { session: '${name}' + at });`,
      );
    await Promise.all([write('a'), write('b')]);
    const channels = open(box);
    const { items } = (await channels.list({ all: true })).result;
    expect(items.filter(({ chat, session }) => chat === session)).toHaveLength(2000);
    const history = (await channels.history('slack', 'shared', { all: true })).result.items;
    expect(history.map(({ revision }) => revision)).toEqual(Array.from({ length: 2000 }, (_, at) => at + 1));
    expect(new Set(history.map(({ session }) => session)).size).toBe(2000);
  });

  test('a write that fails is reported, and the old state stands', async () => {
    const box = new Sandbox();
    const { result } = await channel(box, 'route', 'slack', 'C1', 'hi');
    // Past a limit on the size of files, a write fails as it does on a full disk.
    const code = `process.on('SIGXFSZ', () => 0); let last;
      try { for (;;) last = (await channels.route('slack', 'C1', '/new')).result; }
      catch ({ code, cause }) { console.log(JSON.stringify({ code, cause, last, now: (await channels.get('slack', 'C1')).result })); }`;
    const { stdout } = await promisify(execFile)('sh', [
      '-c',
      'ulimit -f 200; exec "$@"',
      'sh',
      process.execPath,
      ...program(box, code),
    ]);
    const { last, now, ...error } = JSON.parse(stdout);
    expect(error).toEqual({ code: 'channels-unavailable', cause: expect.stringContaining('Nothing was changed') });
    expect(last.session).not.toBe(result.session);
    for (const binding of [now, (await channel(box, 'get', 'slack', 'C1')).result]) expect(last).toMatchObject(binding);
  });
});

describe('a damaged store', () => {
  async function stored() {
    const box = new Sandbox();
    await inProcess(
      box,
      `for (let at = 0; at < 200; at++) await channels.bind('slack', 'C' + at, { session: 's' + at }); await channels.close();`,
    );
    return box;
  }
  const cut = (by) => (box) => truncateSync(storeOf(box), statSync(storeOf(box)).size - by);
  const DAMAGE = {
    emptied: (box) => truncateSync(storeOf(box), 0),
    deleted: (box) => rmSync(storeOf(box)),
    'cut by a page': cut(4096),
    'cut by a byte': cut(1),
    'overwritten with JSON': (box) => writeFileSync(storeOf(box), '{"activeByChatId":{}}'),
    'overwritten with noise': (box) => writeFileSync(storeOf(box), Buffer.alloc(8192, 'noise')),
    "another program's database": (box) => sql(box, 'PRAGMA application_id = 1'),
    'without a table': (box) => sql(box, 'DROP TABLE revisions'),
  };

  test.each(Object.keys(DAMAGE))('is refused and kept when %s', async (how) => {
    const box = await stored();
    DAMAGE[how](box);
    const bytes = () => existsSync(storeOf(box)) && readFileSync(storeOf(box), 'base64');
    const before = bytes();
    for (const args of [
      ['route', 'slack', 'C1', 'hi'],
      ['get', 'slack', 'C1'],
      ['list'],
      ['bind', 'slack', 'new', '--session', 's'],
    ]) {
      const { status, error } = await channel(box, ...args);
      expect([status, error?.code], 'a damaged store was used').toEqual([1, 'channels-damaged']);
    }
    expect(bytes()).toBe(before);
  });

  test.each(['emptied', 'deleted', 'cut by a page'])('is noticed by a running bot when %s', async (how) => {
    const box = await stored();
    const channels = open(box);
    await channels.list();
    await promisify(execFile)(
      ...(how === 'deleted'
        ? ['rm', [storeOf(box)]]
        : ['truncate', ['-s', how === 'emptied' ? '0' : '-4096', storeOf(box)]]),
    );
    await expect(channels.route('slack', 'C1', 'hi')).rejects.toMatchObject({ code: 'channels-damaged' });
  });

  test('is noticed by a running bot when it is overwritten in place, or goes with its folder', async () => {
    const box = await stored();
    const channels = open(box);
    await channels.route('slack', 'C1', '/new');
    const noise = `head -c ${statSync(storeOf(box)).size} /dev/zero | tr '\\0' x > "$0"`;
    await promisify(execFile)('sh', ['-c', noise, storeOf(box)]);
    await expect(channels.route('slack', 'C150', '/new')).rejects.toMatchObject({ code: 'channels-damaged' });
    rmSync(join(box.home, 'state'), { recursive: true });
    for (const call of [channels.get, channels.route, channels.get])
      await expect(call('slack', 'C1')).rejects.toMatchObject({ code: 'channels-damaged' });
  });

  test('of a later version is refused, also by a running bot', async () => {
    const box = await stored();
    const channels = open(box);
    await channels.list();
    sql(box, 'PRAGMA user_version = 99');
    await expect(channels.route('slack', 'C1', '/new')).rejects.toMatchObject({ code: 'channels-too-new' });
    expect((await channel(box, 'list')).error.code).toBe('channels-too-new');
  });

  test('comes back from a backup under a running bot, with or without the ledger', async () => {
    const box = await stored();
    const channels = open(box);
    const ledger = box.ledger();
    expect((await command(box, ['backup', 'saved'])).result.channels).toBe(true);
    await channels.route('slack', 'C1', '/new');
    await ledger.log({ session: 's', kind: 'other', text: 'after the backup' });
    const session = async () => (await channels.get('slack', 'C1')).result.session;

    const { result } = await command(box, ['restore', 'saved', '--only', 'channels']);
    expect(result).toMatchObject({ events: null, channels: true, chatsRolledBack: 1 });
    expect(readdirSync(result.setAside)).toContain('channels.db');
    expect([await session(), (await ledger.verify()).result.events]).toEqual(['s1', 1]);

    await channels.bind('slack', 'C1', { session: 'later' });
    await command(box, ['restore', 'saved', '--only', 'ledger']);
    expect([await session(), (await ledger.verify()).result.events]).toEqual(['later', 0]);

    await promisify(execFile)('truncate', ['-s', '0', storeOf(box)]);
    expect((await command(box, ['backup', 'other'])).error.code).toBe('channels-damaged');
    expect((await command(box, ['backup', 'other', '--only', 'ledger'])).result.channels).toBe(false);
    await command(box, ['restore', 'saved']);
    expect(await session()).toBe('s1');
  });
});

describe('import', () => {
  const imported = (box, name, state, ...flags) => {
    box.write({ [name]: typeof state === 'string' || Buffer.isBuffer(state) ? state : JSON.stringify(state) });
    return channel(box, 'import', name, ...flags);
  };
  const bound = async (box) =>
    (await channel(box, 'list')).result.items.map(
      (each) => `${each.channel} ${each.chat} ${each.session} ${each.project}`,
    );

  test('reads all three shapes, however they were saved', async () => {
    const box = new Sandbox();
    const feishu =
      '{"activeByChatId":{"oc_1":"feishu:chat=oc_1:general","__proto__":"p"},\r\n"projectByChatId":{"oc_1":"/srv/shop"},"v":2}';
    const first = await imported(box, 'feishu.state.json', `\ufeff${feishu}`);
    expect(first).toMatchObject({
      result: { channel: 'feishu', imported: 2 },
      receipt: { notes: ['fields that were not read: v'] },
    });
    await imported(
      box,
      'qq.state.json',
      Buffer.from(`\ufeff${JSON.stringify({ activeByChatKey: { '群:7': 'qq:s_1' } })}`, 'utf16le'),
    );
    await imported(
      box,
      'copy.json',
      { activeByChatId: { dm: 'w1' }, projectByScopeKey: { dm: '/srv/blog/' } },
      '--channel',
      'wecom',
    );
    expect(await bound(box)).toEqual([
      'feishu __proto__ p null',
      'feishu oc_1 feishu:chat=oc_1:general /srv/shop',
      'qq 群:7 qq:s_1 null',
      'wecom dm w1 /srv/blog',
    ]);
    expect((await imported(box, 'feishu.state.json', feishu)).result).toMatchObject({
      imported: 0,
      unchanged: 2,
      kept: 0,
    });
    const lone = await imported(box, 'x.state.json', { activeByChatId: {}, projectByChatId: { c: '/srv/shop' } });
    expect(lone).toMatchObject({
      result: { imported: 1 },
      receipt: { notes: [expect.stringContaining('no session')] },
    });
  });

  test('never overwrites a newer binding', async () => {
    const box = new Sandbox();
    await imported(box, 'slack.state.json', { activeByChatId: { moved: 'm1', idle: 'i1' } });
    const { session } = (await channel(box, 'route', 'slack', 'moved', '/new')).result;
    const again = await imported(box, 'slack.state.json', { activeByChatId: { moved: 'm2', idle: 'i2', fresh: 'f' } });
    expect(again.result).toMatchObject({ imported: 1, kept: 2, keptChats: ['moved', 'idle'] });
    expect(await bound(box)).toEqual(['slack fresh f null', 'slack idle i1 null', `slack moved ${session} null`]);
  });

  test('takes nothing from a file that is cut short or wrong anywhere', async () => {
    const box = new Sandbox();
    const channels = open(box);
    const whole = JSON.stringify({ activeByChatId: { a: 's', b: 't' } });
    const wrong = [
      [],
      null,
      {},
      { activeByChatId: [] },
      { projectByChatId: {} },
      ...[7, null, '', 'x'.repeat(300)].map((b) => ({ activeByChatId: { a: 's', b } })),
      { activeByChatId: { a: 's', '': 't' } },
      { activeByChatId: { a: 's' }, projectByChatId: { a: '../x' } },
      { activeByChatId: { a: 's' }, activeByChatKey: { a: 't' } },
    ];
    for (const text of [
      ...Array.from(whole, (_, at) => whole.slice(0, at)),
      ...wrong.map((each) => JSON.stringify(each)),
    ]) {
      box.write({ 'x.state.json': text });
      await expect(channels.import(box.at('x.state.json')), text).rejects.toMatchObject({ code: 'bad-import' });
      expect(readFileSync(box.at('x.state.json'), 'utf8')).toBe(text);
    }
    expect((await imported(box, 'state.json', whole)).error.remedy).toContain('--channel');
    expect((await channel(box, 'import', 'gone.state.json')).error.code).toBe('no-such-file');
    expect(await bound(box)).toEqual([]);
  });
});

test('MCP has the same operations with --tools all, from any folder', async () => {
  const box = new Sandbox();
  const shop = box.folder(SHOP);
  const { call } = await box.mcp({ path: '/' }, { args: ['--tools', 'all'] });
  expect((await call('channel_get', { channel: 'slack', chat: 'C1' })).text).toContain('no binding');
  await call('channel_project_add', { name: 'shop', dir: shop.path });
  const routed = await call('channel_route', {
    channel: 'slack',
    chat: 'C1',
    text: '/switch-project shop',
    messageId: 'm',
  });
  expect(routed.text).toContain('Reply:\n    Switched to shop');
  expect(routed.text.split('\n').at(-1)).toBe(`[current | revision 1 in ${storeOf(box)}]`);
  expect(await call('channel_bind', { channel: 'slack', chat: 'C1', session: 's', ifRevision: 0 })).toMatchObject({
    isError: true,
    receipt: { channel: { revision: 1 } },
  });
  for (let at = 0; at < 100; at++) await call('channel_bind', { channel: 'slack', chat: `D${at}`, session: 's' });
  const { text } = await call('channel_list', {});
  expect(text.length).toBeLessThanOrEqual(2000);
  expect(text).toMatch(/Showing \d+ of 101/);
});

test('the library loads only SQLite, and starts no process', async () => {
  const reached = new Set(['channels.js']);
  const packages = new Set();
  for (const file of reached) {
    const code = readFileSync(join(PROJECT, 'dist', file), 'utf8');
    // The bundler makes its `require` from node:module in a shared chunk, so what is required counts too.
    for (const [, specifier] of code.matchAll(/(?:from|import\(?|require(?:\(\))?\()\s*["`]([\w@./:-]+)["`]/g))
      (specifier.startsWith('./') ? reached : packages).add(specifier.replace('./', ''));
  }
  expect([...packages].filter((name) => !/^node:(crypto|fs|os|path|url|buffer|process|module)$/.test(name))).toEqual([
    '@photostructure/sqlite',
  ]);
  expect((await import(pathToFileURL(join(PROJECT, 'dist/index.js')).href)).CandorError).toBe(CandorError);
});

test('the example bot routes a chat, asks its project, and logs into its session', async () => {
  const box = new Sandbox();
  const shop = box.repo(SHOP);
  await channel(box, 'project', 'add', 'shop', shop.path);
  const bot = promisify(execFile)(process.execPath, [join(PROJECT, 'examples/bot.mjs')], {
    env: box.env(),
    cwd: box.path,
  });
  bot.child.stdin.end('/switch-project sh\nwhere is rate?\n');
  expect(await bot).toEqual({ stdout: 'Switched to shop, in a new session.\nrate is at tax.ts:1\n', stderr: '' });

  const { session, project } = (await channel(box, 'get', 'terminal', 'me')).result;
  await command(box, ['log', '--session', session, '--kind', 'system', '--root', project], { input: 'closed' });
  const { result } = await command(box, ['session', session]);
  expect(result.items.map(({ text }) => text)).toEqual(['where is rate?', 'rate is at tax.ts:1', 'closed']);
  expect((await command(box, ['sessions', '--repo', project])).result.total).toBe(1);
  expect((await command(box, ['callers', 'rate', '--root', project])).result.total).toBe(1);
});

const FIXTURES = join(import.meta.dirname, 'fixtures');

test.for(readdirSync(FIXTURES).filter((name) => name.startsWith('channels-')))(
  'the released store %s opens whole',
  async (name) => {
    const box = new Sandbox();
    new Folder(box.home).write({
      'state/channels.db': gunzipSync(readFileSync(join(FIXTURES, name, 'channels.db.gz'))),
    });
    const expected = JSON.parse(readFileSync(join(FIXTURES, name, 'expected.json'), 'utf8'));
    const channels = open(box);
    expect((await channels.list()).result).toMatchObject(expected.list);
    expect((await channels.listProjects()).result).toMatchObject(expected.projects);
    expect((await channels.history('slack', 'C1')).result).toMatchObject(expected.history);
    expect((await channels.route('slack', 'C1', '/new go', { messageId: 'm2' })).result).toMatchObject(
      expected.redelivery,
    );
    expect((await channels.route('slack', 'C1', '/new')).result.revision).toBe(expected.history.total + 1);
  },
);
