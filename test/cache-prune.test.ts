import { spawn } from 'node:child_process';
import {
  chmodSync,
  cpSync,
  existsSync,
  linkSync,
  readdirSync,
  rmSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { userInfo } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { bulk, CacheSandbox, canMount, contentsOf, editMarker, rootsOf } from './support/cache.ts';
import { daemonsOf, isRunning, prunersOf } from './support/processes.ts';
import { CLI, Folder, places, SHOP } from './support/sandbox.ts';

const pathsOf = (list) => list.map(({ path }) => path);

/** Three projects, least recently used first. */
async function threeEntries() {
  const box = new CacheSandbox();
  const roots = ['a', 'b', 'c'].map((name) => box.folder(SHOP, name));
  const entries = [];
  for (const root of roots) entries.push((await box.build(root)).entry);
  return { box, roots, entries, size: (await box.entries())[entries[0]].bytes };
}

describe('a root that is gone', () => {
  test('loses its manifest and its own content, and the entry goes with the last root', async () => {
    const box = new CacheSandbox();
    const repo = box.repo(SHOP);
    const { entry } = await box.build(repo);
    const alone = (await box.entries())[entry].bytes;
    const worktree = repo.addWorktree(box.at('feature'));
    // Both what it has and what it once had.
    for (const files of [bulk('first'), { first: null, ...bulk('second') }]) await box.build(worktree.write(files));
    const both = (await box.entries())[entry].bytes;
    expect(both).toBeGreaterThan(3 * alone);
    box.write({ feature: null });
    expect((await box.entries())[entry]).toMatchObject({
      inUse: false,
      roots: [{ state: 'present' }, { path: worktree.path, state: 'gone' }],
    });

    const before = contentsOf(entry);
    expect((await box.cache('prune', '--dry-run')).result).toMatchObject({
      dryRun: true,
      removed: [{ path: entry, roots: [worktree.path] }],
    });
    expect(contentsOf(entry)).toEqual(before);

    const { result } = await box.cache('prune');
    expect(result).toMatchObject({
      failed: [],
      freedBytes: both - result.bytes,
      kept: [{ path: entry, why: `present: ${repo.path}` }],
    });
    expect((await box.entries())[entry].bytes).toBe(result.bytes);
    expect(result.bytes).toBeLessThan(1.2 * alone);
    expect(await box.build(repo)).toMatchObject({ parsed: 0 });

    box.write({ shop: null });
    expect((await box.cache('prune')).result).toMatchObject({
      removed: [{ path: entry, why: `gone: ${repo.path}` }],
      bytes: 0,
    });
    expect(['indexes', 'staging'].flatMap((name) => readdirSync(join(box.home, 'cache', name)))).toEqual([]);
  });

  test.each([
    ['the CLI', (box, root) => box.ask(root, ['daemon', 'status'])],
    ['the MCP server', (box, root) => box.mcp(root)],
    ['the library', (box, root) => box.index(root).find('rate')],
  ])('is pruned when %s starts, and nothing else is', async (_client, start) => {
    const box = new CacheSandbox();
    const roots = [box.repo(SHOP, 'shop'), box.repo(SHOP, 'shop-viz'), box.repo(SHOP, 'sho')];
    const worktree = roots[0].addWorktree(box.at('shop-feature'));
    const entries = [];
    for (const root of [...roots, worktree]) entries.push((await box.build(root)).entry);
    box.write({ sho: null, 'shop-feature': null });
    await start(box, roots[0]);
    await expect.poll(async () => (await box.cache('list')).result.lastCleanup).toMatchObject({ failed: [] });
    expect(entries.slice(0, 3).map((entry) => existsSync(entry) && rootsOf(entry))).toEqual([
      [roots[0].path],
      [roots[1].path],
      false,
    ]);
  });

  test('is not pruned under --no-daemon, by cache commands, twice in a row, or when that is turned off', async () => {
    const { box, roots, entries } = await threeEntries();
    const left = async (...args) => {
      await box.ask(roots[2], args);
      await box.quiet();
      return entries.filter((entry) => existsSync(entry)).length;
    };
    const makeDue = () => utimesSync(join(box.home, 'cache/run/prune.started'), 1, 1);
    box.write({ a: null });
    expect([
      await left('find', 'rate', '--no-daemon'),
      await left('cache', 'list'),
      await left('find', 'rate'),
    ]).toEqual([3, 3, 2]);
    box.write({ b: null });
    expect(await left('find', 'rate')).toBe(2);
    makeDue();
    box.configure({ cache: { autoPrune: false } });
    expect(await left('find', 'rate')).toBe(2);
    makeDue();
    box.configure({});
    expect(await left('find', 'rate')).toBe(1);
  });

  test('does not delay a client, even if the cleanup never ends', async () => {
    const { box, roots } = await threeEntries();
    box.write({ 'hang.cjs': "if (process.argv[1].endsWith('pruner.js')) process.kill(process.pid, 'SIGSTOP');" });
    const options = { env: { NODE_OPTIONS: `--require ${box.at('hang.cjs')}` }, waitsForCleanup: false };
    expect(places(await box.ask(roots[0], ['callers', 'rate'], options))).toEqual(['cart.ts:3']);
    const pruners = prunersOf(box);
    for (const pid of pruners) process.kill(pid, 'SIGKILL');
    expect(pruners).toHaveLength(1);
  });

  test('is pruned by its running daemon, which leaves with the last one', async () => {
    const box = new CacheSandbox();
    const repo = box.repo(SHOP);
    const worktree = repo.addWorktree(box.at('feature'));
    const { receipt } = await box.ask(repo, ['index']);
    const entry = dirname(receipt.db);
    for (let round = 0; round < 2; round++) {
      // The second time, it comes back at the same path.
      await box.ask(worktree.write(bulk('own', 3)), ['index']);
      expect(rootsOf(entry)).toEqual([repo.path, worktree.path]);
      await box.ask(repo, ['find', 'rate']);
      repo.git('worktree', 'remove', '--force', worktree.path);
      await expect.poll(() => rootsOf(entry)).toEqual([repo.path]);
      await box.quiet();
      const reply = await box.ask(repo, ['callers', 'rate']);
      expect([places(reply), reply.receipt.daemon.pid, reply.receipt.notes], 'the prune harmed a live index').toEqual([
        ['cart.ts:3'],
        receipt.daemon.pid,
        undefined,
      ]);
      repo.addWorktree(worktree.path);
    }
    // A new daemon watches the roots that it has not been asked about, too.
    await box.ask(worktree, ['index']);
    await box.ask(repo, ['daemon', 'restart']);
    box.write({ feature: null });
    await expect.poll(() => rootsOf(entry)).toEqual([repo.path]);
    box.write({ shop: null });
    await expect.poll(() => [existsSync(entry), daemonsOf(box)]).toEqual([false, []]);
  });
});

describe('a root that is not proven gone', () => {
  async function expectKeptAsUnknown(box, entry, why, options?) {
    const { result } = await box.ask(box, ['cache', 'prune'], options);
    expect(result.removed, 'a root that is not proven gone was pruned').toEqual([]);
    expect(result.kept).toMatchObject([{ path: entry, why: expect.stringContaining('unknown') }]);
    const [listed] = (await box.ask(box, ['cache', 'list'], options)).result.items;
    expect(listed.roots).toMatchObject([{ state: 'unknown', why: expect.stringContaining(why) }]);
  }

  test('is kept when its nearest folder is on another volume than was recorded', async () => {
    const box = new CacheSandbox();
    const { entry } = await box.build(box.folder(SHOP));
    editMarker(entry, ({ roots: [{ volume }] }) => Object.assign(volume, { id: '1:1' }));
    box.write({ shop: null });
    await expectKeptAsUnknown(box, entry, 'may be unmounted');
  });

  test.runIf(canMount).each([
    ['a disk', 'mount -t tmpfs none disk && cp -r shop disk', 'disk/shop'],
    ['a disk that is itself the root', 'mount -t tmpfs none disk && cp shop/* disk', 'disk'],
    ['a bind mount of the same disk', 'mount --bind . disk', 'disk/shop'],
  ])('is kept when %s is unmounted, with its mount point empty or removed', async (_what, mount, root) => {
    const box = new CacheSandbox();
    box.folder(SHOP);
    box.folder({}, 'disk');
    // The mount exists only for this one command.
    const under = ['unshare', '-rm', 'sh', '-c', `${mount} && cd ${root} && exec "$@"`, 'sh'];
    const { entry, parsed } = await box.build(box, { under });
    expect(parsed).toBe(2);
    await expectKeptAsUnknown(box, entry, 'may be unmounted');
    box.write({ disk: null });
    await expectKeptAsUnknown(box, entry, 'may be unmounted');
  });

  test.runIf(canMount)('is kept when another disk is mounted in the place of its own', async () => {
    const box = new CacheSandbox();
    box.folder(SHOP);
    box.folder({}, 'disk');
    const first = 'mount -t tmpfs none disk && cp -r shop disk && "$1" "$2" index --no-daemon --root disk/shop >&2';
    const under = [
      'unshare',
      '-rm',
      'sh',
      '-c',
      `${first} && umount disk && mount -t tmpfs none disk && exec "$@"`,
      'sh',
    ];
    const { result } = await box.ask(box, ['cache', 'prune'], { under });
    expect(result).toMatchObject({ removed: [], kept: [{ why: expect.stringContaining('unknown') }] });
  });

  test('is kept when it cannot be checked, or a link to nowhere has taken its place', async () => {
    const box = new CacheSandbox();
    const { entry } = await box.build(box.folder(SHOP, 'private/shop'));
    chmodSync(box.at('private'), 0);
    await expectKeptAsUnknown(box, entry, 'EACCES', { unprivileged: true });
    chmodSync(box.at('private'), 0o700);
    box.write({ private: null });
    symlinkSync('/media/away', box.at('private'));
    await expectKeptAsUnknown(box, entry, 'link');
  });
});

describe('markers', () => {
  test.each([
    ['missing', (entry) => rmSync(join(entry, 'marker.json'))],
    ['cut short', (entry) => writeFileSync(join(entry, 'marker.json'), '{"version":1,"roo')],
    [
      'of the wrong shape',
      (entry) => writeFileSync(join(entry, 'marker.json'), '{"version":1,"schema":1,"roots":"all"}'),
    ],
    ['of a later version', (entry) => editMarker(entry, (marker) => Object.assign(marker, { version: 2 }))],
    ['holding a NUL', (entry) => editMarker(entry, ({ roots: [root] }) => Object.assign(root, { path: '/a\0b' }))],
  ])('an entry whose marker is %s is kept, sized, listed as unattributed, and still answers', async (_how, damage) => {
    const box = new CacheSandbox();
    const folder = box.folder(SHOP);
    const { entry } = await box.build(folder);
    damage(entry);
    expect(places(await box.ask(folder, ['callers', 'rate', '--no-daemon']))).toEqual(['cart.ts:3']);
    box.write({ shop: null });
    const { result, status } = await box.cache('prune', '--max-size', '0');
    expect([status, result]).toMatchObject([
      0,
      { removed: [], kept: [{ path: entry, why: expect.stringContaining('unattributed') }] },
    ]);
    expect(result.overBytes).toBeGreaterThan(10_000);
    expect((await box.entries())[entry]).toMatchObject({ unattributed: true, bytes: result.overBytes, roots: [] });
    expect((await box.cache('remove', entry)).result).toEqual({ path: entry, freedBytes: result.overBytes });
    expect(existsSync(entry)).toBe(false);
  });

  test('a failed or killed build adds no root and leaves no unmarked entry', async () => {
    const box = new CacheSandbox();
    const repo = box.repo(SHOP);
    box.write({
      'fail.cjs': 'if (process.send) process.exit(1);',
      'kill.cjs': "if (process.send) process.kill(process.ppid, 'SIGKILL');",
    });
    const broken = (root, how) =>
      box.run(['index', '--no-daemon'], { cwd: root, env: { NODE_OPTIONS: `--require ${box.at(how)}` } });
    expect((await broken(repo, 'fail.cjs')).stderr).toContain('tool-failed');
    await broken(box.repo(SHOP, 'killed'), 'kill.cjs');
    expect((await box.ask(box, ['index', '--root', 'never', '--no-daemon'])).error.code).toBe('no-such-root');
    const listed = Object.values(await box.entries());
    expect(
      listed.map(({ roots, unattributed }) => [roots, unattributed]),
      'a root was added for a failure',
    ).toEqual([
      [[], undefined],
      [[], undefined],
    ]);
    expect((await box.cache('prune')).result).toMatchObject({
      bytes: 0,
      removed: [{ why: 'it holds no root' }, { why: 'it holds no root' }],
    });

    const { entry } = await box.build(repo);
    await broken(repo.addWorktree(box.at('feature')).write(bulk('own', 1)), 'fail.cjs');
    expect(rootsOf(entry)).toEqual([repo.path]);
  });

  test("--db naming another project's index adds a root and replaces none", async () => {
    const { box, roots, entries } = await threeEntries();
    await box.ask(roots[1], ['index', '--no-daemon', '--db', join(entries[0], 'index.db')]);
    expect(rootsOf(entries[0])).toEqual([roots[0].path, roots[1].path]);
    box.write({ b: null });
    await box.cache('prune');
    expect(rootsOf(entries[0])).toEqual([roots[0].path]);
    expect(await box.build(roots[0])).toMatchObject({ parsed: 0 });
  });

  test('worktrees that join at once are all in the marker', async () => {
    const box = new CacheSandbox();
    const repo = box.repo(SHOP);
    const worktrees = Array.from({ length: 8 }, (_, n) => repo.addWorktree(box.at(`w${n}`)));
    const [{ entry }] = await Promise.all(worktrees.map((worktree) => box.build(worktree)));
    expect(rootsOf(entry).sort()).toEqual(pathsOf(worktrees));
  });
});

describe('the boundary', () => {
  test('pruning cannot reach state, anything outside the cache, or the home folder', async () => {
    const { box, roots, entries } = await threeEntries();
    const indexes = dirname(entries[0]);
    const user = box.at('user');
    const state = join(box.home, 'state');
    // Each place looks just like an entry that is due to go.
    const precious = [state, join(state, 'inner'), user, box.at('outside')];
    for (const place of precious) cpSync(entries[0], place, { recursive: true });
    await box.ask(roots[0], ['index', '--no-daemon', '--db', box.at('outside/index.db')]);
    for (const [at, place] of precious.entries()) {
      symlinkSync(place, join(indexes, `link${at}`));
      symlinkSync(place, join(entries[0], `link${at}`));
      symlinkSync(place, join(box.home, `cache/staging/link${at}~removed-1`));
    }
    // Entries that stay, whose database is a link to one outside.
    for (const [entry, link] of [
      [entries[1], symlinkSync],
      [entries[2], linkSync],
    ]) {
      rmSync(join(entry, 'index.db'));
      link(box.at('outside/index.db'), join(entry, 'index.db'));
    }
    box.write({ a: null });
    const before = precious.map(contentsOf);
    const cache = (...args) => box.ask(box, ['cache', ...args], { env: { HOME: user } });

    for (const path of [
      ...precious,
      box.home,
      indexes,
      join(indexes, '..'),
      join(indexes, 'link0/inner'),
      `${indexes}/../../state`,
    ]) {
      // Every path is inside the sandbox, so that a broken boundary can do no harm.
      expect((await cache('remove', path)).error?.code, `${path} could be removed`).toBe('outside-cache');
    }
    const { result, status } = await cache('prune');
    expect([status, pathsOf(result.failed)]).toEqual([1, entries.slice(1)]);
    await cache('prune', '--max-size', '0');
    expect(readdirSync(indexes)).toEqual(['link0', 'link1', 'link2', 'link3']);
    await cache('remove', join(indexes, 'link0'));
    expect(readdirSync(indexes)).toHaveLength(3);

    rmSync(indexes, { recursive: true });
    symlinkSync(state, indexes);
    for (const args of [
      ['prune', '--max-size', '0'],
      ['remove', 'inner'],
    ])
      expect((await cache(...args)).error.code).toBe('outside-cache');
    expect(precious.map(contentsOf)).toEqual(before);
  });

  test('an entry that holds the state folder is refused', async () => {
    const { box, entries } = await threeEntries();
    new Folder(join(entries[0], 'state')).write({ 'ledger.db': 'precious' });
    symlinkSync(join(entries[0], 'state'), join(box.home, 'state'));
    expect(pathsOf((await box.cache('prune', '--max-size', '0')).result.failed)).toEqual([entries[0]]);
    expect(readdirSync(join(box.home, 'state'))).toEqual(['ledger.db']);
  });

  test('with no CANDOR_HOME, a test still cannot reach the real home folder of whoever runs it', async () => {
    const box = new CacheSandbox();
    const options = { env: { CANDOR_HOME: '' } };
    const { entry } = await box.build(box.folder(SHOP), options);
    expect(process.env.HOME).not.toBe(userInfo().homedir);
    expect(entry.startsWith(`${process.env.HOME}/`)).toBe(true);
    box.write({ shop: null });
    expect((await box.ask(box, ['cache', 'prune'], options)).result).toMatchObject({
      removed: [{ path: entry }],
      kept: [],
      failed: [],
    });
  });
});

describe('the size bound', () => {
  test('evicts the least recently used first, and a read counts as use', async () => {
    const { box, roots, entries, size } = await threeEntries();
    expect((await box.cache('list')).result).toMatchObject({ total: 3, maxBytes: 5e9 });
    await box.ask(roots[0], ['find', 'rate', '--no-daemon']);
    box.configure(`\ufeff{\r\n"cache": { "maxSize": "${Math.ceil(size * 0.0025)}k" }\r\n}\r\n`);
    expect(pathsOf((await box.cache('prune', '--dry-run', '--max-size', String(size + 100))).result.removed)).toEqual([
      entries[1],
      entries[2],
    ]);
    const { result } = await box.cache('prune');
    expect(result).toMatchObject({
      overBytes: 0,
      removed: [{ path: entries[1], why: expect.stringContaining('least recently used') }],
    });
    expect(entries.map((entry) => existsSync(entry))).toEqual([true, false, true]);
  });

  test('never evicts an entry in use, with or without a daemon, and says that it is still over', async () => {
    const { box, roots, entries } = await threeEntries();
    await box.ask(roots[0], ['find', 'rate']);
    const reader = await box.mcp(roots[1], { args: ['--no-daemon'] });
    await reader.call('find', { name: 'rate' });
    for (const entry of entries.slice(0, 2))
      expect((await box.cache('remove', entry)).error?.code, 'an entry in use was removed').toBe('entry-in-use');
    expect(Object.values(await box.entries()).map(({ inUse }) => inUse)).toEqual([true, true, false]);

    const { stdout, status } = await box.run(['cache', 'prune', '--max-size', '0']);
    expect([status, stdout]).toEqual([
      0,
      expect.stringMatching(
        /^removed +\d+ kB .*least recently used.*\n(kept +[\d.]+ kB .*\(in use; present: .*\n){2}Freed \d+ kB.*\nStill over by \d+ kB/,
      ),
    ]);
    expect(await reader.call('callers', { symbol: 'rate' })).toMatchObject({ places: ['cart.ts:3'] });
    await reader.client.close();
    expect((await box.cache('remove', basename(entries[1]))).status).toBe(0);
    expect((await box.cache('remove', entries[1])).error.code).toBe('no-such-entry');
  });

  test('two cleanups at once remove each entry once', async () => {
    const { box, entries } = await threeEntries();
    const replies = await Promise.all([1, 2].map(() => box.cache('prune', '--max-size', '0')));
    expect(replies.flatMap(({ result }) => [...pathsOf(result.removed), ...result.failed]).sort()).toEqual(entries);
  });

  test('a cleanup that is killed while deleting leaves nothing to be served, and the next finishes it', async () => {
    const { box, roots, entries } = await threeEntries();
    box.write({
      'stop.cjs': `
        const fs = require('fs');
        const { rmSync } = fs;
        fs.rmSync = (path, options) => {
          if (!options?.recursive) return rmSync(path, options);
          fs.truncateSync(path + '/index.db', 5000);
          fs.writeFileSync(${JSON.stringify(box.at('halfway'))}, '');
          process.kill(process.pid, 'SIGSTOP');
        };
        require('module').syncBuiltinESMExports();`,
    });
    const pruner = spawn(
      process.execPath,
      ['--require', box.at('stop.cjs'), CLI, 'cache', 'prune', '--max-size', '0'],
      { env: box.env() },
    );
    onTestFinished(() => pruner.kill('SIGKILL'));
    await expect.poll(() => existsSync(box.at('halfway'))).toBe(true);
    const reply = await box.ask(roots[0], ['callers', 'rate', '--no-daemon']);
    expect([places(reply), reply.receipt.notes]).toEqual([['cart.ts:3'], undefined]);
    pruner.kill('SIGKILL');
    await expect.poll(() => isRunning(pruner.pid)).toBe(false);

    // As a process that died while making an entry leaves it, long ago and just now.
    const staging = join(box.home, 'cache/staging');
    for (const name of ['old~new-abc', 'young~new-abc']) new Folder(join(staging, name));
    utimesSync(join(staging, 'old~new-abc'), 1, 1);
    const { result } = await box.cache('prune');
    expect([result.removed.length, pathsOf(result.kept), readdirSync(staging)]).toEqual([
      2,
      entries,
      ['young~new-abc'],
    ]);
  });

  test('answers stay right while cleanups take content from under a reader', async () => {
    const box = new CacheSandbox();
    const repo = box.repo(SHOP);
    box.configure({ cache: { keepDays: 0 } });
    const { call } = await box.mcp(repo);
    let cleanups = 0;
    const cleaning = (async () => {
      for (; cleanups < 8; cleanups++) expect((await box.cache('prune')).result.failed).toEqual([]);
    })().finally(() => {
      cleanups = 8;
    });
    for (let round = 0; cleanups < 8; round++) {
      repo.write({ 'cart.ts': '\n'.repeat(round % 5) + SHOP['cart.ts'] });
      const { places: found, receipt } = await call('callers', { symbol: 'rate' });
      expect([found, receipt.freshness.state, receipt.notes]).toEqual([
        [`cart.ts:${3 + (round % 5)}`],
        'current',
        undefined,
      ]);
    }
    await cleaning;
  });
});

describe('a cleanup that fails', () => {
  test('for a broken setting names the key, removes nothing, and fails no query', async () => {
    const { box, roots, entries } = await threeEntries();
    box.write({ a: null });
    box.configure({ cache: { maxSize: 'plenty' } });
    const message = expect.stringContaining('"cache.maxSize" must be');
    expect(await box.cache('prune')).toMatchObject({ status: 1, error: { code: 'bad-config', cause: message } });
    expect(await box.ask(roots[1], ['callers', 'rate'])).toMatchObject({
      status: 0,
      result: { total: 1 },
      receipt: { notes: [message] },
    });
    expect((await box.cache('list')).result).toMatchObject({
      total: entries.length,
      lastCleanup: { failed: [{ why: message }] },
    });
    expect((await box.cache('prune', '--max-size', 'lots')).status).toBe(2);
  });

  test('on one entry goes on to the others, fails no query, and shows in cache list', async () => {
    const { box, roots, entries } = await threeEntries();
    linkSync(join(entries[0], 'index.db'), box.at('linked.db'));
    box.write({ c: null });
    expect((await box.ask(roots[1], ['callers', 'rate'])).status).toBe(0);
    expect(existsSync(entries[2])).toBe(false);
    expect((await box.run(['cache', 'list'])).stdout).toMatch(
      new RegExp(`The cleanup at .* failed on ${entries[0]}: .*is a link`),
    );
  });
});

test('a damaged index that nobody uses is removed, and a setting of another section stops nothing', async () => {
  const { box, entries } = await threeEntries();
  writeFileSync(join(entries[0], 'index.db'), 'garbage'.repeat(1000));
  box.configure({ $schema: 'x', daemon: { idleSeconds: 'soon' } });
  expect(await box.cache('prune')).toMatchObject({
    status: 0,
    result: { removed: [{ path: entries[0], why: 'its index is damaged' }] },
    receipt: { notes: [expect.stringContaining('daemon.idleSeconds')] },
  });
});

test('a root that joins while a cleanup is under way keeps its data', async () => {
  const box = new CacheSandbox();
  const [first, last] = [box.repo(SHOP, 'a'), box.repo(SHOP, 'z')];
  for (const root of [first, last]) await box.build(root);
  // The cleanup stops after its survey, at the first thing that it deletes.
  box.write({
    a: null,
    'stop.cjs': `
      const fs = require('fs');
      const { renameSync } = fs;
      fs.renameSync = (...paths) => {
        fs.writeFileSync(${JSON.stringify(box.at('surveyed'))}, '');
        while (!fs.existsSync(${JSON.stringify(box.at('go'))})) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 10);
        return renameSync(...paths);
      };
      require('module').syncBuiltinESMExports();`,
  });
  const cleanup = box.ask(box, ['cache', 'prune'], { env: { NODE_OPTIONS: `--require ${box.at('stop.cjs')}` } });
  const worktree = last.addWorktree(box.at('feature')).write(bulk('own', 3));
  try {
    await expect.poll(() => existsSync(box.at('surveyed'))).toBe(true);
    await box.build(worktree);
  } finally {
    box.write({ go: '' });
  }
  expect((await cleanup).result.removed).toHaveLength(1);
  expect(await box.build(worktree)).toMatchObject({ parsed: 0 });
});

test('any database inside an entry keeps it in use, and old locks go only when nobody holds them', async () => {
  const box = new CacheSandbox();
  const folder = box.folder(SHOP);
  const run = join(box.home, 'cache/run');
  await box.ask(folder, ['index', '--no-daemon', '--db', box.at('scratch.db')]);
  const [unheld] = readdirSync(run);
  await box.ask(folder, ['index', '--db', join(box.home, 'cache/indexes/mine/x.db')]);
  const before = readdirSync(run);
  for (const name of before) utimesSync(join(run, name), 1, 1);
  await box.cache('prune');
  expect(readdirSync(run)).toEqual(before.filter((name) => name !== unheld));
  expect((await box.cache('remove', 'mine')).error.code).toBe('entry-in-use');
  expect((await box.cache('remove', 'nothing')).error.code).toBe('no-such-entry');
});

test('an empty cache is listed and pruned without being created', async () => {
  const box = new CacheSandbox();
  expect((await box.run(['cache', 'list'])).stdout).toMatch(/^0 entries, 0 B of 5 GB\n/);
  expect((await box.cache('prune')).result).toMatchObject({ removed: [], kept: [], failed: [], freedBytes: 0 });
  expect(existsSync(box.home)).toBe(false);
});
