import { chmodSync, existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { DatabaseSync } from '@photostructure/sqlite';
import { describe, expect, test } from 'vitest';
import { FILES, snapshot, User } from './support/installation.ts';
import { daemonsOf, isRunning } from './support/processes.ts';
import { claudeSession, lines } from './support/recording.ts';
import { buildOf, SHOP } from './support/sandbox.ts';

/** The report, with `of(check)` as lines of `state: detail`. Every finding must have its remedy. */
async function examine(user, options) {
  const { status, result } = await user.ask(['doctor'], options);
  const findings = result.items.filter(({ state }) => state === 'warning' || state === 'broken');
  for (const { remedy } of findings) expect(remedy).toMatch(/\w/);
  const of = (name) =>
    result.items.flatMap(({ check, state, detail }) => (check === name ? `${state}: ${detail}` : []));
  return {
    status,
    of,
    remedies: findings.map(({ remedy }) => remedy),
    troubled: [...new Set(findings.map(({ check }) => check))],
  };
}

const like = (...patterns) => patterns.map((pattern) => expect.stringMatching(pattern));
const stateFile = ({ box }, name) => join(box.home, 'state', name);
const transcript = (id, ...prompts) => lines(claudeSession(id, '/shop', ...prompts));
const registering = (candor) => JSON.stringify({ mcpServers: { candor } });

function alter(path, sql) {
  const db = new DatabaseSync(path);
  db.exec(`${sql}; PRAGMA wal_checkpoint(TRUNCATE)`);
  db.close();
}

async function withStores() {
  const user = new User({ 't.jsonl': transcript('s1', 'one') });
  await user.ask(['--no-daemon', 'record', 't.jsonl']);
  await user.ask(['--no-daemon', 'channel', 'route', 'chat', '1', 'hello']);
  return user;
}

test('on a new machine, from the home folder, it finds nothing and makes nothing', async () => {
  const user = new User();
  const { status, of, troubled } = await examine(user);
  expect(existsSync(user.box.home), 'doctor made files').toBe(false);
  expect([status, troubled, snapshot(user.path)]).toEqual([0, [], {}]);
  expect(of('sources')).toEqual(['unchecked: there is no ledger yet']);
  const { stdout } = await user.run(['doctor']);
  expect(stdout).toMatch(/^not checked +scans +there is no ledger yet$/m);
  expect(stdout).toContain('0 broken, 0 warnings, 6 not checked.');
});

test('after setup it starts each command, and leaves no process and no change', async () => {
  const user = await withStores();
  for (const agent of Object.keys(FILES)) await user.setup([agent]);
  const kept = () => Object.entries(snapshot(user.box.path)).filter(([name]) => !/-(shm|wal)$/.test(name));
  const before = kept();
  const { status, of, troubled } = await examine(user);
  expect([status, troubled]).toEqual([0, []]);
  for (const agent of Object.keys(FILES)) expect(of(agent)).toEqual(like(/^ok: .* starts, and is this build/));
  expect(of('ledger')).toEqual(like(/^ok: 1 event .*`candor verify` is the full check/));
  expect(kept()).toEqual(before);
  expect(daemonsOf(user.box)).toEqual([]);
});

describe('a registered command', () => {
  test('that is gone, fails or is unreadable is broken, and the other checks still run', async () => {
    const user = new User({
      [FILES.claude]: registering({ command: '/gone/node', args: ['/gone/dist/cli.cjs', 'mcp'] }),
      [FILES.gemini]: registering({ command: process.execPath, args: ['/gone/dist/cli.cjs', 'mcp'] }),
      [FILES.codex]: 'key = "hunter2',
      [FILES.cursor]: '{}',
    });
    const { status, of, troubled } = await examine(user);
    expect([status, troubled]).toEqual([1, ['claude', 'codex', 'gemini', 'cursor']]);
    expect(of('claude')).toEqual(like(/^broken: .*\/gone\/node cannot be run \(ENOENT\)/));
    expect(of('gemini')).toEqual(like(/^broken: .*status 1: Error: Cannot find module/));
    expect(of('codex')).toEqual(like(/^broken: (?!.*hunter2).*at line 1/));
    expect(of('cursor')).toEqual(like(/^warning: Candor is not registered/));
    user.write({ [FILES.codex]: '' });
    await user.setup();
    expect(await examine(user)).toMatchObject({ status: 0, troubled: [] });
  });

  test("that fails on the user's own arguments is not sent to setup, which keeps them", async () => {
    const args = ['mcp', '--tools', 'most'];
    const user = new User({ [FILES.cursor]: registering({ command: 'candor', args }) });
    expect((await examine(user)).remedies).toEqual(['Run `candor setup cursor`.']);
    await user.setup();
    const { of, remedies } = await examine(user);
    expect([...of('cursor'), ...remedies]).toEqual(like(/^broken: .*'most' is invalid/, /^Correct the arguments/));
  });

  test('that has gone from a file under other variables has remedies that reach that file', async () => {
    const user = new User();
    await user.setup(['codex'], { env: { CODEX_HOME: user.at('work') } });
    await user.setup(['codex']);
    user.write({ work: null });
    expect((await examine(user)).remedies).toEqual(like(/with CODEX_HOME as it was.*codex --remove` and then/));
    await user.setup(['codex', '--remove']);
    await user.setup(['codex']);
    expect((await examine(user)).troubled).toEqual([]);
  });

  test("that Gemini CLI's lists of servers keep from starting is a warning", async () => {
    const user = new User();
    await user.setup(['gemini']);
    const warningsWith = async (mcp) => {
      user.write({ [FILES.gemini]: JSON.stringify({ ...JSON.parse(user.read(FILES.gemini)), mcp }) });
      return (await examine(user)).of('gemini').filter((line) => !line.startsWith('ok'));
    };
    expect(await warningsWith({ allowed: ['other'], excluded: ['Candor'] }), 'the lists that block it').toEqual(
      like(/^warning: "mcp.allowed"/, /^warning: "mcp.excluded"/),
    );
    expect(await warningsWith({ allowed: ['other', 'candor'], excluded: ['other'] })).toEqual([]);
  });

  /** An executable named `candor` on the PATH. */
  function standIn(user, script) {
    user.bin.write({ candor: `#!${process.execPath}\n${script}` });
    chmodSync(user.bin.at('candor'), 0o755);
  }

  test('gets its own variables and no leave to start a daemon, and another build is named', async () => {
    const env = { BUILD: '9.0.0+abc' };
    const user = new User({ [FILES.cursor]: registering({ command: 'candor', args: ['mcp'], env, disabled: true }) });
    standIn(
      user,
      `const version = process.env.BUILD + (process.env.CANDOR_NO_DAEMON ? '' : ' with daemons');
      console.log(JSON.stringify({ id: 1, result: { serverInfo: { name: 'candor', version } } }));`,
    );
    const { status, of } = await examine(user);
    expect(of('cursor')[0], 'started with daemons').not.toContain('with daemons');
    expect(of('cursor')).toEqual(like(/build 9.0.0\+abc, and/, /on its PATH/, /CANDOR_HOME/, /is disabled/));
    expect(status).toBe(0);
  });

  test('that hangs is given up, and ended with what it started', async () => {
    const user = new User({ [FILES.cursor]: registering({ command: 'candor', args: ['mcp'] }) });
    standIn(
      user,
      `const child = require('node:child_process').spawn(process.execPath, ['-e', 'setTimeout(() => {}, 90000)']);
      require('node:fs').writeFileSync('pids', JSON.stringify([process.pid, child.pid]));`,
    );
    expect((await examine(user)).of('cursor')).toEqual(like(/^broken: .*did not answer within 10 s/));
    await expect.poll(() => JSON.parse(user.read('pids')).filter(isRunning)).toEqual([]);
  });

  test("that is not Candor's is not run", async () => {
    const script = 'require("node:fs").writeFileSync("ran", "")';
    const user = new User({ [FILES.cursor]: registering({ command: process.execPath, args: ['-e', script, 'mcp'] }) });
    expect((await examine(user)).of('cursor')).toEqual(like(/^unchecked: .*was not started/));
    expect(existsSync(user.at('ran'))).toBe(false);
  });

  test('for which setup failed to turn recording on is a warning', async () => {
    const user = new User();
    user.box.configure({ ledger: { exclude: 1 } });
    expect((await user.setup(['claude'])).result.recording.error.code).toBe('bad-config');
    user.box.configure({});
    expect((await examine(user)).of('claude')).toEqual(like(/^ok/, /^warning: .*recording is not on/));
    await user.setup(['claude']);
    expect((await examine(user)).of('claude')).toEqual(like(/^ok/));
  });

  test('whose transcripts are no longer followed is a warning', async () => {
    const user = new User();
    await user.setup(['claude']);
    await user.ask(['--no-daemon', 'sources', 'forget', '.claude/projects']);
    expect((await examine(user)).of('claude')).toEqual(like(/^ok/, /^warning: .*projects is not followed/));
  });
});

describe('stores', () => {
  test.each([
    ['overwritten', (path) => writeFileSync(path, 'x'.repeat(8192)), /is damaged/],
    ['emptied', (path) => writeFileSync(path, ''), /missing or empty/],
    ['damaged within', (path) => writeFileSync(path, readFileSync(path).fill(7, 8192, 16384)), /is damaged/],
    ['too new', (path) => alter(path, 'PRAGMA user_version = 99'), /version 99/],
  ])('that are %s are broken and untouched, and what they hold is not checked', async (name, harm, detail) => {
    const user = await withStores();
    const paths = ['ledger.db', 'channels.db'].map((file) => stateFile(user, file));
    for (const path of paths) harm(path);
    const before = paths.map((path) => readFileSync(path, 'latin1'));
    const { status, of } = await examine(user);
    for (const check of ['ledger', 'channels']) expect(of(check)).toEqual([expect.stringMatching(detail)]);
    expect([status, of('cache')]).toEqual([1, like(/^ok/)]);
    if (name !== 'damaged within') expect(of('key')).toEqual(like(/^unchecked: the ledger cannot be read/));
    expect(paths.map((path) => readFileSync(path, 'latin1'))).toEqual(before);
  });

  test('a lost key, open permissions, a broken setting and a missing git are each found', async () => {
    const user = await withStores();
    const key = readdirSync(stateFile(user, '')).find((name) => name.endsWith('.key'));
    user.box.write({ [`home/state/${key}`]: null, 'bin/git': null, 'home/state/setup.json': '[' });
    chmodSync(stateFile(user, 'ledger.db'), 0o644);
    chmodSync(stateFile(user, 'setup.json'), 0o600);
    user.box.configure({ ledger: { exclude: 1 }, index: { watch: 1 } });
    const { of, troubled } = await examine(user);
    expect(troubled).toEqual(['config', 'git', 'setup', 'permissions', 'key']);
    expect(of('config')).toEqual(like(/^broken: .*nothing is recorded/, /^warning: .*index.watch/));
    expect(of('permissions')).toEqual(like(/^warning: .*ledger.db is open to other users/));
  });

  test('that cannot be made, because a file is in the way, are broken', async () => {
    const user = new User({ taken: '' });
    const { status, of } = await examine(user, { env: { CANDOR_HOME: user.at('taken') } });
    expect([status, ...of('permissions')]).toEqual([1, `broken: ${user.at('taken')} is not a folder`]);
  });

  test('whose making was cut short are not taken for damaged', async () => {
    const user = new User();
    user.box.write({ 'home/state/ledger.db': '', 'home/state/channels.db': '' });
    const { status, of } = await examine(user);
    expect([status, ...of('ledger'), ...of('channels')]).toEqual([0, ...like(/no tables yet/, /no tables yet/)]);
  });

  test('that cannot be opened are broken', async () => {
    const user = await withStores();
    chmodSync(stateFile(user, 'ledger.db'), 0);
    const { of } = await examine(user, { unprivileged: true });
    expect([...of('permissions'), ...of('ledger')]).toEqual(like(/^broken: .*EACCES/, /^broken: .*cannot be opened/));
  });
});

test('sources in trouble, quarantine and failed scans are found, and nothing is recorded', async () => {
  const user = new User({
    'in/behind.jsonl': transcript('s1', 'one'),
    'in/bad.jsonl': `${transcript('s2', 'one')}{oops\n`,
    'in/odd.jsonl': '{"what":1}\n',
    'spool.jsonl': '{"a":1}\n',
    'gone.jsonl': '{"b":1}\n',
  });
  await user.ask(['--no-daemon', 'record', 'in']);
  await user.ask(['--no-daemon', 'record', 'spool.jsonl', 'gone.jsonl', '--format', 'jsonl']);
  user.write({
    'in/behind.jsonl': transcript('s1', 'one', 'two'),
    'in/new.jsonl': transcript('s3', 'one'),
    'spool.jsonl': '{"a":2}\n',
    'gone.jsonl': null,
  });
  alter(stateFile(user, 'ledger.db'), "DROP TABLE secret_findings; UPDATE quarantine SET state = 'unscanned'");
  const before = readFileSync(stateFile(user, 'ledger.db'));
  const { status, of } = await examine(user);
  expect(of('sources')).toEqual(
    like(/^broken: .*changed.*spool/, /is behind.*behind/, /unrecognised.*odd/, /missing.*gone/, /not been read.*new/),
  );
  expect(of('quarantine')).toEqual(like(/^warning: .*bad.jsonl \(1 line quarantined\)/));
  expect(of('scans')).toEqual(like(/^broken: the table of findings/, /^broken: 1 event or line is unscanned/));
  expect([status, readFileSync(stateFile(user, 'ledger.db')).equals(before)]).toEqual([1, true]);
});

test('the cache is judged, and no cleanup is started', async () => {
  const user = new User();
  const { box } = user;
  const { receipt } = await box.ask(box.repo(SHOP), ['--no-daemon', 'index']);
  const failed = [{ path: '/stuck', why: 'EBUSY' }];
  box.write({ shop: null, 'home/cache/indexes/stray/x': 'x', 'home/cache/run/prune.json': JSON.stringify({ failed }) });
  box.configure({ cache: { maxSize: 1 } });
  const { status, of } = await examine(user);
  expect(existsSync(join(box.home, 'cache/run/prune.started')), 'a cleanup was started').toBe(false);
  expect(of('cache')).toEqual(like(/over its bound/, /unattributed.*stray/, /root is gone.*shop/, /cleanup.*EBUSY/));
  expect([status, existsSync(dirname(receipt.db))]).toEqual([0, true]);
});

test('daemons of another build and one that is frozen are found, and left running', async () => {
  const user = new User({ 't.jsonl': transcript('s1', 'one') });
  const { box } = user;
  const cli = box.otherBuild();
  const { pid } = (await box.ask(box.repo(SHOP), ['status'], { cli })).receipt.daemon;
  await user.ask(['record', 't.jsonl', '--background'], { cli });
  const skewed = await examine(user);
  for (const check of ['daemons', 'recorder'])
    expect(skewed.of(check)).toEqual([expect.stringContaining(`runs build ${buildOf(cli)}, and this is build`)]);
  process.kill(pid, 'SIGSTOP');
  box.closers.push(() => process.kill(pid, 'SIGCONT'));
  const frozen = await examine(user);
  expect([skewed.status, frozen.status, frozen.of('daemons')]).toEqual([
    0,
    1,
    like(/^broken: a daemon does not answer/),
  ]);
  expect(daemonsOf(box)).toHaveLength(2);
});
