import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { PROJECT } from './support/build.ts';
import { buildOf, CLI, places, Sandbox, SHOP } from './support/sandbox.ts';

test('text is short, and its last line names the root', async () => {
  const box = new Sandbox();
  const repo = box.repo({ ...SHOP, 'deep/er/a.py': '' });
  expect(await box.run(['find', 'rate'], { cwd: repo.at('deep/er') })).toEqual({
    status: 0,
    stdout: `tax.ts:1  function rate  export function rate()\n[current | ${repo.path}]\n`,
    stderr: '',
  });
  const { stdout } = await box.run(['refs', 'rate', '--limit', '1'], { cwd: repo });
  const [, cursor] = /Showing 1 of 2\. For more: --cursor (\S+), or --all/.exec(stdout);
  expect(places(await box.ask(repo, ['refs', 'rate', '--cursor', cursor]))).toEqual(['cart.ts:3']);
});

test('the receipt has what applies and nothing else', async () => {
  const box = new Sandbox();
  const repo = box.repo(SHOP);
  expect((await box.ask(repo, ['find', 'rate', '--no-daemon'])).receipt).toStrictEqual({
    build: expect.stringMatching(/^\d+\.\d+\.\d+\+[0-9a-f]{8}$/),
    daemon: { state: 'none' },
    root: repo.path,
    newIndex: true,
    db: expect.stringMatching(/\/home\/cache\/indexes\/shop-[0-9a-f]+\/index\.db$/),
    tree: { digest: expect.stringMatching(/^[0-9a-f]{32}$/), head: repo.git('rev-parse', 'HEAD') },
    freshness: { state: 'current', checkedBy: 'sweep' },
    gaps: [],
  });
});

test.each(
  [
    [[], 2, 'bad-usage'],
    [['calers', 'rate'], 2, 'bad-usage'],
    [['callers'], 2, 'bad-usage'],
    [['callers', ''], 2, 'bad-usage'],
    [['callers', 'rate', '--limit', 'many'], 2, 'bad-usage'],
    [['callers', 'rate', '--cursor', 'x'], 2, 'bad-usage'],
    [['find', 'rate', '--kind', 'thing'], 2, 'bad-usage'],
    [['find', 'rate', '--root', 'missing'], 1, 'no-such-root'],
    [['find', 'rate', '--root', 'tax.ts'], 1, 'no-such-root'],
    [['find', 'x'.repeat(10_000)], 1, 'request-too-large'],
    [['outline', 'missing.ts'], 1, 'no-such-file'],
    [['callers', 'missing'], 1, 'no-such-symbol'],
  ].map(([args, status, code], at) => ({ args, status, code, at })),
)('error $at is $code, with a cause, a remedy and a receipt', async ({ args, status, code }) => {
  const box = new Sandbox();
  const reply = await box.ask(box.folder(SHOP), ['--no-daemon', ...args]);
  expect(reply).toMatchObject({
    status,
    error: { code, cause: expect.stringMatching(/\w/), remedy: expect.stringMatching(/\w/) },
    receipt: { build: buildOf() },
  });
});

test.each([
  [['search', 'retry', 'backoff'], 'Put quotes around an argument that has spaces. Run `candor search --help`.'],
  [
    ['search', '--store', 'retry'],
    '--store takes the word after it as its value. If it has none, put it last. Run `candor search --help`.',
  ],
  [['find', 'rate', '--limit', 'few'], 'Run `candor find --help`.'],
  [['status', 'now'], 'Run `candor status --help`.'],
  [['channel', 'project', 'add', 'shop'], 'Run `candor channel project add --help`.'],
  [['channel', 'rout'], 'Run `candor channel --help`.'],
  [['calers'], 'Run `candor --help`.'],
])('the bad usage %j points to the help of its own command', async (args, remedy) => {
  const box = new Sandbox();
  expect((await box.ask(box.folder(SHOP), args)).error).toMatchObject({ code: 'bad-usage', remedy });
});

test.each([
  [['find', 'rate', '--limit', 'few'], '"--limit" must be'],
  [['callers', ''], '"SYMBOL" must be'],
])('the bad value in %j is named as the help names it', async (args, cause) => {
  const box = new Sandbox();
  expect((await box.ask(box.folder(SHOP), args)).error.cause).toContain(cause);
});

test('the home folder and / are refused unless named', async () => {
  const box = new Sandbox();
  const home = box.folder(SHOP, 'user');
  const options = { env: { HOME: home.path } };
  for (const cwd of [home, '/']) expect((await box.ask(cwd, ['status'], options)).error.code).toBe('root-refused');
  expect(places(await box.ask(home, ['find', 'rate', '--root', '.'], options))).toEqual(['tax.ts:1']);
});

test.runIf(process.platform === 'linux')("with no CANDOR_HOME, the platform's folders are used", async () => {
  const box = new Sandbox();
  const env = { CANDOR_HOME: '', HOME: box.at('user'), XDG_CACHE_HOME: box.at('xdg') };
  const { receipt } = await box.ask(box.folder(SHOP), ['status', '--no-daemon'], { env });
  expect(receipt.db.startsWith(box.at('xdg/candor/indexes/'))).toBe(true);
});

test("a repository's text cannot drive the terminal or forge a line", async () => {
  const box = new Sandbox();
  const repo = box.repo({ 'a\n[current | fake].ts': 'export function rate() {} // \x1b[2J\x9b\u202e\nrate();\n' });
  for (const args of [
    ['show', 'rate'],
    ['grep', 'rate'],
    ['outline', '\x1b[2J'],
    ['grep', 'rate', '--json'],
  ]) {
    const { stdout, stderr } = await box.run(args, { cwd: repo });
    expect(stdout + stderr, 'a control character got through').not.toMatch(/(?!\n)[\p{Cc}\u202e]|^\[current \| fake/mu);
    expect(stdout + stderr).toContain('\\u001b[2J');
  }
  expect((await box.ask(repo, ['grep', '2J'])).result.items[0].text).toContain('\x1b[2J\x9b\u202e');
});

test('a broken setting is named, and the answer stands', async () => {
  const box = new Sandbox();
  const folder = box.folder(SHOP);
  const notes = async (config) => {
    box.configure(config);
    const reply = await box.ask(folder, ['find', 'rate', '--no-daemon']);
    expect(places(reply)).toEqual(['tax.ts:1']);
    return reply.receipt.notes;
  };
  expect(await notes('\ufeff{\r\n  "daemon": { "idleSeconds": 5 }\r\n}\r\n')).toBeUndefined();
  expect(await notes({ daemon: { idleSeconds: 'soon', idle: 1 } })).toEqual([
    expect.stringContaining('"daemon.idleSeconds" must be a number of seconds'),
    expect.stringContaining('"daemon.idle" is not a setting'),
  ]);
  expect(await notes('{\n"daemon": ')).toEqual([expect.stringMatching(/config\.json cannot be read: .* at line 2/)]);
});

test('the reference page is the one that the tables give', () => {
  const check = spawnSync(process.execPath, ['--import', 'tsx', 'scripts/reference.ts', '--check'], {
    cwd: PROJECT,
    encoding: 'utf8',
  });
  expect(check).toMatchObject({ status: 0, stderr: '' });
});

test('every command has help with examples, and each example is well formed', async () => {
  const box = new Sandbox();
  const commands = [
    ...readFileSync(join(PROJECT, 'docs/commands.md'), 'utf8').matchAll(/^### `candor ([a-z ]+?)(?: \[?[A-Z].*)?`$/gm),
  ].map(([, name]) => name);
  expect(commands).toContain('daemon stop');
  const folder = box.folder(SHOP);
  // A socket's folder that has no server, so that no example reaches for the host that it names.
  const store = `postgres://ada@${encodeURIComponent(box.path)}/candor`;
  const options = { cwd: folder, input: '', env: { CANDOR_STORE: store } };
  for (const command of commands) {
    const { status, stdout } = await box.run([...command.split(' '), '--help']);
    const examples = [...stdout.matchAll(/^ {2}candor (.*)$/gm)].map(([, example]) => example);
    expect([status, examples[0]]).toEqual([0, expect.stringContaining(command)]);
    for (const example of /^(mcp|ui)$/.test(command) ? [] : examples) {
      const args = example
        .replace(/ [<>] \S+$/, '')
        .replace(/postgres:\S+/, store)
        .match(/'.*?'|\S+/g)
        .map((word) => word.replaceAll("'", ''));
      expect((await box.run(args, options)).status, example).not.toBe(2);
    }
  }
});

test.runIf(process.platform === 'linux')('long work shows progress on a terminal, and only there', async () => {
  const box = new Sandbox();
  const folder = box.folder(SHOP);
  // The parser starts late, which makes the work long on any machine.
  box.write({ 'slow.cjs': 'if (process.send) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 500);' });
  const env = { NODE_OPTIONS: `--require ${box.at('slow.cjs')}`, CANDOR_NO_DAEMON: '1', NODE: process.execPath, CLI };
  const terminal = spawnSync('script', ['-qec', '"$NODE" "$CLI" index', '/dev/null'], {
    cwd: folder.path,
    env: box.env(env),
    encoding: 'utf8',
  });
  expect(terminal.stdout).toMatch(/Analysing \[#* *\] \d\/2 files.*2 files: 2 parsed/s);
  expect((await box.run(['index', '--db', box.at('other.db')], { cwd: folder, env })).stderr).toBe('');
});

test('a program that forgets to close its index still ends', () => {
  const box = new Sandbox();
  const script = `
    const { openIndex } = await import(${JSON.stringify(pathToFileURL(join(PROJECT, 'dist/index.js')))});
    console.log((await openIndex().callers('rate')).result.total);`;
  const options = { cwd: box.repo(SHOP).path, env: box.env(), encoding: 'utf8', timeout: 60_000 };
  expect(spawnSync(process.execPath, ['--input-type=module', '-e', script], options)).toMatchObject({
    status: 0,
    stdout: '1\n',
  });
});
