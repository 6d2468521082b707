import { spawn } from 'node:child_process';
import {
  chmodSync,
  copyFileSync,
  existsSync,
  lstatSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { connect, createServer } from 'node:net';
import { dirname, join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { childrenOf, daemonsOf, isRunning } from './support/processes.ts';
import { buildOf, places, Sandbox, SHOP } from './support/sandbox.ts';

const CALLERS = ['callers', 'rate'];

async function started(options, cli?) {
  const box = new Sandbox(options);
  const repo = box.repo(SHOP);
  const ask = async (args = [], more = {}) => {
    const reply = await box.ask(repo, [...CALLERS, ...args], more);
    expect(reply.error).toBeUndefined();
    expect(places(reply)).toEqual(['cart.ts:3']);
    return reply.receipt;
  };
  const receipt = await ask([], { cli: cli?.(box) });
  return { box, repo, ask, receipt, pid: receipt.daemon.pid };
}

function sockets(box) {
  const run = join(box.home, 'cache/run');
  return readdirSync(run).flatMap((name) => (name.endsWith('.sock') ? [join(run, name)] : []));
}

async function kill(pid) {
  process.kill(pid, 'SIGKILL');
  await expect.poll(() => isRunning(pid)).toBe(false);
}

/** Sends raw bytes to a socket and returns the last message. */
function sendRaw(socket, bytes) {
  return new Promise((resolve, reject) => {
    let text = '';
    const connection = connect(socket).on('error', reject).setEncoding('utf8');
    connection.on('data', (data) => {
      text += data;
    });
    connection.on('end', () => resolve(JSON.parse(text.trim().split('\n').at(-1)))).write(bytes);
  });
}

describe('lifecycle', () => {
  test('one daemon is started on demand, reused, and reachable by its user alone', async () => {
    const { box, ask, receipt, pid } = await started();
    expect(receipt.daemon).toEqual({ state: 'matched', build: buildOf(), pid });
    expect((await ask()).daemon.pid).toBe(pid);
    const [socket] = sockets(box);
    const modes = [box.home, dirname(socket), socket].map((path) => statSync(path).mode & 0o777);
    expect(modes).toEqual([0o700, 0o700, 0o600]);

    chmodSync(dirname(socket), 0o777);
    await ask();
    expect(statSync(dirname(socket)).mode & 0o777, 'other users can reach the socket').toBe(0o700);
  });

  test('status, restart and stop, for one database and for all', async () => {
    const { box, repo, receipt, pid } = await started();
    const other = box.repo(SHOP, 'other');
    const daemon = async (cwd, ...args) => (await box.ask(cwd, ['daemon', ...args])).result.items;
    expect(await daemon(other, 'status')).toEqual([]);
    expect(await daemon(repo, 'status')).toMatchObject([{ state: 'running', pid, db: receipt.db, roots: [repo.path] }]);

    const parsers = childrenOf(pid);
    expect(parsers).toHaveLength(1);
    const [next] = await daemon(repo, 'restart');
    expect([pid, ...parsers, next.pid].map(isRunning)).toEqual([false, false, true]);
    await box.ask(other, CALLERS);
    expect(await daemon(box, 'status', '--all')).toHaveLength(2);
    expect(await daemon(repo, 'stop')).toMatchObject([{ state: 'stopped', pid: next.pid }]);
    expect(await daemon(box, 'stop', '--all')).toHaveLength(1);
    await expect.poll(() => daemonsOf(box)).toEqual([]);
  });

  test('--no-daemon gives the same answers and leaves nothing running', async () => {
    const box = new Sandbox();
    const repo = box.repo(SHOP);
    const questions = [
      ['find', 'rat'],
      ['outline', 'cart.ts'],
      ['show', 'rate'],
      ['refs', 'rate'],
      CALLERS,
      ['callees', 'total'],
      ['grep', 'rate'],
      ['show', 'nope'],
    ];
    const alone = [];
    for (const args of questions) alone.push(await box.ask(repo, args, { env: { CANDOR_NO_DAEMON: '1' } }));
    expect(alone.map(({ receipt }) => receipt.daemon)).toEqual(questions.map(() => ({ state: 'none' })));
    expect(daemonsOf(box)).toEqual([]);
    rmSync(box.home, { recursive: true });
    for (const [at, args] of questions.entries()) {
      const reply = await box.ask(repo, args);
      const {
        daemon,
        freshness: { checkedBy },
      } = reply.receipt;
      const { receipt } = alone[at];
      expect(reply).toEqual({
        ...alone[at],
        receipt: { ...receipt, daemon, freshness: { ...receipt.freshness, checkedBy } },
      });
    }
  });

  test("a daemon follows its caller's git settings, not those of whoever started it", async () => {
    const { box, repo, ask, pid } = await started();
    repo.write({ 'mine.ts': SHOP['cart.ts'] });
    box.write({ excludes: 'mine.ts', gitconfig: `[core]\nexcludesFile = ${box.at('excludes')}\n` });
    expect((await ask([], { env: { GIT_CONFIG_GLOBAL: box.at('gitconfig') } })).daemon.pid).toBe(pid);
    expect(places(await box.ask(repo, CALLERS))).toEqual(['cart.ts:3', 'mine.ts:3']);
  });

  test('a daemon that idles out or is replaced under a client is respawned unnoticed', async () => {
    const box = new Sandbox();
    const repo = box.repo(SHOP);
    const { call } = await box.mcp(repo);
    const pid = async () => {
      const reply = await call('callers', { symbol: 'rate' });
      expect([reply.places, reply.receipt.daemon.state]).toEqual([['cart.ts:3'], 'matched']);
      return reply.receipt.daemon.pid;
    };
    const first = await pid();
    const restarted = (await box.ask(repo, ['daemon', 'restart'])).receipt.daemon.pid;
    expect(await pid()).toBe(restarted);
    box.configure({ daemon: { idleSeconds: 0.3 } });
    await expect.poll(() => daemonsOf(box)).toEqual([]);
    expect([first, restarted]).not.toContain(await pid());
  });

  test('32 clients that start at once, some through a link, share one daemon', async () => {
    const box = new Sandbox();
    const repo = box.repo(SHOP);
    symlinkSync(repo.path, box.at('link'));
    const roots = Array.from({ length: 32 }, (_, n) => (n % 2 ? repo.path : box.at('link')));
    const replies = await Promise.all(roots.map((root) => box.ask(box, [...CALLERS, '--root', root])));
    expect(replies.map((reply) => [places(reply), reply.receipt.root])).toEqual(
      roots.map(() => [['cart.ts:3'], repo.path]),
    );
    const [{ pid }] = replies.map(({ receipt }) => receipt.daemon);
    expect(replies.map(({ receipt }) => receipt.daemon)).toEqual(
      roots.map(() => ({ state: 'matched', build: buildOf(), pid })),
    );
    await expect.poll(() => daemonsOf(box)).toEqual([pid]);
  });

  test('a second daemon for one database gives way to the first', async () => {
    const { box, ask, receipt, pid } = await started();
    const home = {
      cache: join(box.home, 'cache'),
      state: join(box.home, 'state'),
      configFile: join(box.home, 'config.json'),
    };
    const { ino } = statSync(sockets(box)[0]);
    const second = spawn(process.execPath, [
      join(import.meta.dirname, '../dist/daemon.js'),
      receipt.db,
      JSON.stringify(home),
    ]);
    onTestFinished(() => second.kill());
    await expect.poll(() => second.exitCode === 0 || statSync(sockets(box)[0]).ino !== ino).toBe(true);
    expect((await ask()).daemon.pid, 'a second daemon took the address').toBe(pid);
  });

  test('after SIGKILL the socket is taken over, and whoever has the old pid gets no signal', async () => {
    const { box, repo, ask, pid } = await started();
    const [parser] = childrenOf(pid);
    await kill(pid);
    await expect.poll(() => isRunning(parser)).toBe(false);
    const [socket] = sockets(box);
    // The log is the only place where a pid is on record.
    const bystander = spawn('cat');
    onTestFinished(() => bystander.kill());
    const log = socket.replace(/sock$/, 'log');
    writeFileSync(log, readFileSync(log, 'utf8').replace(String(pid), String(bystander.pid)));

    expect((await box.ask(repo, ['daemon', 'stop'])).result.items).toEqual([]);
    expect((await ask()).daemon.state).toBe('matched');
    await box.ask(repo, ['daemon', 'restart']);
    expect(isRunning(bystander.pid)).toBe(true);
  });

  test("a daemon that exits late leaves its successor's socket alone", async () => {
    const { box, ask, pid } = await started();
    process.kill(pid, 'SIGSTOP');
    rmSync(join(box.home, 'cache/run'), { recursive: true });
    const successor = (await ask().finally(() => process.kill(pid, 'SIGCONT'))).daemon.pid;
    await expect.poll(() => daemonsOf(box)).toEqual([successor]);
    expect(sockets(box), "the successor's socket was removed").toHaveLength(1);
    expect((await ask()).daemon.pid).toBe(successor);
  });

  test('a frozen daemon costs a bounded wait, and the answer says so', async () => {
    const { box, repo, ask, pid } = await started();
    process.kill(pid, 'SIGSTOP');
    const both = Promise.all([ask(), box.ask(repo, ['daemon', 'stop'])]);
    const [receipt, stop] = await both.finally(() => process.kill(pid, 'SIGCONT'));
    expect(receipt.daemon).toEqual({ state: 'unknown', why: expect.stringMatching(/said nothing.*in process/) });
    expect(stop).toMatchObject({ status: 1, error: { code: 'daemon-unavailable' } });
  });

  test('a long, non-ASCII home has one daemon whatever TMPDIR is', async () => {
    const { box, ask, receipt } = await started({ home: `${'é'.repeat(60)}/${'x'.repeat(100)}` });
    expect(receipt.daemon.state).toBe('matched');
    expect((await ask([], { env: { TMPDIR: box.folder({}, 'tmp').path } })).daemon).toEqual(receipt.daemon);
    // Homes that differ only past the length of a socket path stay apart.
    const env = { CANDOR_HOME: `${box.home}2` };
    expect((await ask([], { env })).daemon.pid).not.toBe(receipt.daemon.pid);
    expect((await box.ask(box, ['daemon', 'stop', '--all'], { env })).result.total).toBe(1);
  });

  test('a malformed or oversized request is refused by name, and the daemon goes on', async () => {
    const { box, ask, receipt, pid } = await started();
    const code = async (bytes) => (await sendRaw(sockets(box)[0], bytes)).answer.error.code;
    const call = { operation: 'status', input: {}, root: receipt.root, db: receipt.db, folder: '', user: {} };
    expect(await code('not json\n')).toBe('bad-usage');
    expect(await code('null\n')).toBe('bad-usage');
    expect(await code(`${JSON.stringify({ ask: { ...call, operation: 'constructor' } })}\n`)).toBe('bad-usage');
    expect(await code(`${JSON.stringify({ ask: { ...call, db: box.at('other.db') } })}\n`)).toBe('wrong-database');
    for (const root of [box.at('gone'), box.at('shop/tax.ts'), `${receipt.root}\0`])
      expect(await code(`${JSON.stringify({ ask: { ...call, root } })}\n`)).toBe('no-such-root');
    expect(await code(`${JSON.stringify({ ask: { ...call, user: { HOME: '\0' } } })}\n`)).toBe('bad-usage');
    expect(await code('x'.repeat(2 * 1024 * 1024))).toBe('request-too-large');
    expect((await ask()).daemon.pid).toBe(pid);
  });
});

describe('builds', () => {
  test('another build of one version is answered and disclosed on every reply, over CLI and MCP', async () => {
    let other;
    const { box, repo, ask, receipt, pid } = await started({}, (sandbox) => {
      other = sandbox.otherBuild();
      return other;
    });
    const skewed = { state: 'skewed', build: buildOf(other), pid };
    expect(receipt.daemon).toEqual({ ...skewed, state: 'matched' });
    expect(buildOf(other).split('+')[0]).toBe(buildOf().split('+')[0]);
    expect(await ask(), 'the skew was not disclosed').toMatchObject({ build: buildOf(), daemon: skewed });
    expect((await box.ask(repo, ['show', 'nope'])).receipt.daemon).toEqual(skewed);

    const { call } = await box.mcp(repo);
    const reply = await call('callers', { symbol: 'rate' });
    expect(reply.receipt.daemon).toEqual(skewed);
    for (const text of [reply.text, (await box.run(CALLERS, { cwd: repo })).stdout]) {
      for (const part of [buildOf(), buildOf(other), `pid ${pid}`])
        expect(text.trim().split('\n').at(-1)).toContain(part);
    }
    await box.ask(repo, ['daemon', 'restart']);
    expect((await call('callers', { symbol: 'rate' })).text).not.toContain('skewed');
  });

  test('a higher version replaces the daemon, and a lower one does not', async () => {
    const { box, ask, pid } = await started();
    const cli = box.otherBuild({ version: '99.0.0' });
    const { daemon } = await ask([], { cli });
    expect(daemon).toMatchObject({ state: 'matched', build: buildOf(cli) });
    await expect.poll(() => isRunning(pid)).toBe(false);
    expect((await ask()).daemon).toEqual({ ...daemon, state: 'skewed' });
  });

  test('a daemon of another protocol is bypassed, naming both builds', async () => {
    const { box, ask, pid } = await started();
    const cli = box.otherBuild({ edits: { 'src/daemon/wire.ts': [/PROTOCOL = \d+/, 'PROTOCOL = 999'] } });
    const { daemon } = await ask([], { cli });
    expect(daemon.state).toBe('none');
    for (const part of [buildOf(), buildOf(cli), `pid ${pid}`]) expect(daemon.why).toContain(part);
  });

  test('an upgrade under a running server is disclosed, and no process loads code of another build', async () => {
    const box = new Sandbox();
    const repo = box.repo(SHOP);
    const cli = box.otherBuild();
    const old = buildOf(cli);
    const [served, alone] = [await box.mcp(repo, { cli }), await box.mcp(repo, { cli, args: ['--no-daemon'] })];
    const { pid } = (await served.call('callers', { symbol: 'rate' })).receipt.daemon;
    await alone.call('callers', { symbol: 'rate' });

    box.otherBuild();
    const before = await served.call('callers', { symbol: 'rate' });
    expect(before.receipt).toMatchObject({ build: old, installed: buildOf(cli), daemon: { state: 'matched', pid } });
    expect(before.text).toContain(`${buildOf(cli)} is installed`);

    // New content needs a new parser process, which would now be of the new build.
    for (const parser of childrenOf(pid)) await kill(parser);
    repo.write({ 'cart.ts': `\n${SHOP['cart.ts']}` });
    expect(await alone.call('callers', { symbol: 'rate' }), 'a parser of another build was used').toMatchObject({
      isError: true,
      text: expect.stringContaining('build-replaced'),
    });
    const after = await served.call('callers', { symbol: 'rate' });
    expect([after.places, after.receipt.daemon]).toMatchObject([
      ['cart.ts:4'],
      { state: 'skewed', build: buildOf(cli) },
    ]);
  });
});

describe('identity', () => {
  test("another database is never answered from the root's usual one, whose clients are unaffected", async () => {
    const { box, ask, receipt, pid } = await started();
    const scratch = await ask(['--db', box.at('scratch.db')]);
    expect(scratch.db).toBe(box.at('scratch.db'));
    expect(scratch.daemon.pid).not.toBe(pid);
    expect({ ...(await ask()), newIndex: true }).toEqual(receipt);
  });

  test('a daemon of another database at this address is refused, naming both and the pid', async () => {
    let other;
    const { box, repo, ask, receipt, pid } = await started({}, (sandbox) => {
      other = sandbox.otherBuild();
      return other;
    });
    const [usual] = sockets(box);
    const args = [...CALLERS, '--db', box.at('scratch.db')];
    await box.ask(repo, args);
    const address = sockets(box).find((socket) => socket !== usual);
    await box.ask(repo, ['daemon', 'stop', '--db', box.at('scratch.db')]);
    symlinkSync(usual, address);

    for (const reply of [await box.ask(repo, args), await box.ask(repo, args, { cli: other })]) {
      expect(reply, 'the wrong daemon was asked').toMatchObject({
        status: 1,
        error: { code: 'wrong-database' },
        receipt: { daemon: { state: 'unknown' } },
      });
      for (const part of [receipt.db, box.at('scratch.db'), `pid ${pid}`]) expect(reply.error.cause).toContain(part);
    }
    expect((await box.ask(repo, ['daemon', 'stop', '--db', box.at('scratch.db')])).error.code).toBe('wrong-database');
    expect((await ask()).daemon.pid).toBe(pid);
    rmSync(address);
  });

  test('a greeting with no build is unknown, and one with no database is refused', async () => {
    const { box, repo, ask, pid } = await started();
    const [socket] = sockets(box);
    // A relay in front of the real daemon drops one field of its greeting.
    const real = box.at('real.sock');
    const { db } = await ask(['--db', box.at('relayed.db')]);
    const address = sockets(box).find((each) => each !== socket);
    let dropped;
    const relay = createServer((client) => {
      const daemon = connect(address);
      client.on('error', () => daemon.destroy()).pipe(daemon);
      daemon.once('data', (line) => {
        client.write(`${JSON.stringify({ hello: { ...JSON.parse(line).hello, [dropped]: undefined } })}\n`);
        daemon.pipe(client);
      });
    });
    await new Promise((resolve) => relay.listen(real, resolve));
    onTestFinished(() => relay.close());
    const env = { CANDOR_HOME: box.at('second') };
    const second = join(box.at('second/cache/run'), address.split('/').at(-1));
    box.folder({}, 'second/cache/run');
    symlinkSync(real, second);

    dropped = 'build';
    expect((await ask(['--db', db], { env })).daemon).toMatchObject({
      state: 'unknown',
      why: 'it did not name its build',
    });
    dropped = 'db';
    const refused = await box.ask(repo, [...CALLERS, '--db', db], { env });
    expect(refused.error).toMatchObject({
      code: 'wrong-database',
      cause: expect.stringContaining('did not say which database'),
    });
    expect((await ask()).daemon.pid).toBe(pid);
  });
});

describe('the index file', () => {
  const garbage = (db) => Buffer.alloc(Math.max(statSync(db).size, 65536), 'garbage');

  test.each([
    ['deleted', (db) => rmSync(db)],
    ['deleted with its entry', (db) => rmSync(dirname(db), { recursive: true })],
    ['overwritten', (db) => writeFileSync(db, garbage(db))],
    ['cut short', (db) => writeFileSync(db, readFileSync(db).subarray(0, 5000))],
    ['replaced by another index', (db, other) => renameSync(other, db)],
  ])('%s under a live daemon, is rebuilt, and the reply says so', async (_how, damage) => {
    const { box, repo, ask, receipt } = await started();
    await box.ask(box.repo({ 'x.ts': 'export function rate() {}\n' }, 'other'), [
      'index',
      '--no-daemon',
      '--db',
      box.at('other.db'),
    ]);
    // A restart moves the journal into the file, so that the file is what answers.
    await box.ask(repo, ['daemon', 'restart']);
    const { pid } = (await ask()).daemon;
    damage(receipt.db, box.at('other.db'));
    expect(await ask()).toMatchObject({ daemon: { pid }, notes: [expect.stringContaining('the index was rebuilt')] });
    expect((await ask()).notes).toBeUndefined();
    expect((await box.ask(repo, ['index', '--no-daemon'])).result).toMatchObject({ parsed: 0, reused: 2 });
  });

  test('deleted with the whole cache, is started anew by a new daemon, and the reply says so', async () => {
    const { box, ask } = await started();
    expect((await ask()).newIndex).toBeUndefined();
    rmSync(join(box.home, 'cache'), { recursive: true });
    const { newIndex, daemon } = await ask();
    expect(newIndex).toBe(true);
    await expect.poll(() => daemonsOf(box)).toEqual([daemon.pid]);
  });

  test('a build that is killed is completed by the next', async () => {
    const box = new Sandbox();
    const many = Array.from({ length: 600 }, (_, n) => [
      `f${n}.ts`,
      `${SHOP['cart.ts']}${`export const v${n} = rate;\n`.repeat(40)}`,
    ]);
    const repo = box.repo({ ...SHOP, ...Object.fromEntries(many) });
    const { pid } = (await box.ask(repo, ['outline', 'tax.ts'])).receipt.daemon;
    const building = box.ask(repo, ['index']);
    await kill(pid);
    const { result, receipt } = await building;
    expect(result).toMatchObject({ files: 602, skipped: 0 });
    expect(receipt.daemon.pid).not.toBe(pid);
    expect((await box.ask(repo, CALLERS)).result).toMatchObject({ total: 601, certain: 601 });
  });

  test('a file named by --db that is not an index is refused and left untouched', async () => {
    const { box, repo, receipt } = await started();
    await box.ask(repo, ['daemon', 'stop']);
    const foreign = readFileSync(receipt.db).fill(0, 68, 72);
    const files = box.folder({ 'notes.txt': 'my notes', 'app.db': foreign }, 'files');
    for (const db of [files.at('notes.txt'), files.at('app.db'), files.path, join(box.home, 'state/ledger.db')]) {
      expect(
        (await box.ask(repo, [...CALLERS, '--db', db, '--no-daemon'])).error?.code,
        'a foreign file was used',
      ).toBe('not-an-index');
    }
    expect((await box.ask(repo, [...CALLERS, '--db', files.at('app.db')])).error.code).toBe('not-an-index');
    await expect.poll(() => daemonsOf(box)).toEqual([]);
    expect(readdirSync(files.path)).toEqual(['app.db', 'notes.txt']);
    expect([readFileSync(files.at('notes.txt'), 'utf8'), readFileSync(files.at('app.db'))]).toEqual([
      'my notes',
      foreign,
    ]);
  });

  test('an index of another schema named by --db is rebuilt', async () => {
    const { box, repo, ask, receipt } = await started();
    await box.ask(repo, ['daemon', 'stop']);
    copyFileSync(receipt.db, box.at('old.db'));
    writeFileSync(box.at('old.db'), readFileSync(box.at('old.db')).fill(0x7f, 63, 64));
    expect((await ask(['--db', box.at('old.db')])).notes).toEqual(['the index was rebuilt: it had another format']);
  });

  test('all worktrees share one entry, whose marker names each root', async () => {
    const { box, repo, receipt } = await started();
    const second = repo.addWorktree(box.at('second'));
    expect(await box.ask(second, ['index'])).toMatchObject({
      result: { parsed: 0 },
      receipt: { db: receipt.db, root: second.path },
    });
    const { roots } = JSON.parse(readFileSync(join(dirname(receipt.db), 'marker.json'), 'utf8'));
    expect(roots.map(({ path }) => path)).toEqual([repo.path, second.path]);
  });
});

describe('a sandbox', () => {
  test('with a read-only cache gets correct answers, and is told how', async () => {
    const { box, repo, ask, receipt } = await started();
    await box.ask(repo, ['daemon', 'stop']);
    const lock = (path) => {
      if (lstatSync(path).isDirectory()) for (const name of readdirSync(path)) lock(join(path, name));
      chmodSync(path, statSync(path).mode & 0o500);
    };
    lock(box.home);
    repo.write({ 'tax.ts': `\n${SHOP['tax.ts']}` });
    expect(await ask([], { unprivileged: true })).toMatchObject({
      daemon: { state: 'none', why: expect.stringMatching(/EACCES.*answered in process/) },
      freshness: { state: 'current' },
      notes: [expect.stringContaining(`facts are kept in memory: ${receipt.db} cannot be written`)],
    });
  });

  test('that denies sockets and signals gets correct answers, and is told how', async () => {
    const box = new Sandbox();
    const repo = box.repo(SHOP);
    box.write({
      'deny.cjs': `
        const denied = (call) => Object.assign(new Error(call + ' EPERM: operation not permitted'), { code: 'EPERM' });
        require('net').Server.prototype.listen = function () { process.nextTick(() => this.emit('error', denied('listen'))); return this; };
        require('child_process').ChildProcess.prototype.kill = function () { this.emit('error', denied('kill')); return false; };
        process.kill = () => { throw denied('kill'); };`,
    });
    const reply = await box.ask(repo, CALLERS, { env: { NODE_OPTIONS: `--require ${box.at('deny.cjs')}` } });
    expect([reply.status, places(reply)]).toEqual([0, ['cart.ts:3']]);
    expect(reply.receipt.daemon).toEqual({
      state: 'none',
      why: expect.stringMatching(/listen EPERM.*answered in process/),
    });
    expect(existsSync(reply.receipt.db)).toBe(true);
  });
});
