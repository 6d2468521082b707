import { rmSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { bulk, CacheSandbox, rootsOf } from './support/cache.ts';
import { places, SHOP } from './support/sandbox.ts';

async function expectEqualToFresh(box, root) {
  for (const args of [
    ['callers', 'rate'],
    ['find', 'total'],
  ]) {
    const [shared, fresh] = [
      await box.ask(root, [...args, '--no-daemon']),
      await box.ask(root, [...args, '--no-daemon', '--db', box.at('fresh.db')]),
    ];
    expect(shared.result.total).toBeGreaterThan(0);
    expect([shared.result, shared.receipt.tree]).toEqual([fresh.result, fresh.receipt.tree]);
  }
  rmSync(box.at('fresh.db'));
}

test('a new worktree parses only what differs, and its removal harms no other', async () => {
  const box = new CacheSandbox();
  const repo = box.repo({ ...SHOP, ...bulk('common', 5) });
  const { entry } = await box.build(repo);
  const [same, changed] = [repo.addWorktree(box.at('same')), repo.addWorktree(box.at('changed'))];
  changed.write({
    'tax.ts': `\n${SHOP['tax.ts']}`,
    'order.ts': `\n\n${SHOP['cart.ts']}`,
    'common/0.ts': 'export const one = 1;\n',
  });
  expect(await box.build(same)).toMatchObject({ entry, parsed: 0, reused: 7 });
  expect(await box.build(changed)).toMatchObject({ entry, parsed: 3, reused: 5 });
  await expectEqualToFresh(box, changed);

  repo.git('worktree', 'remove', same.path);
  await box.cache('prune');
  expect(rootsOf(entry)).toEqual([repo.path, changed.path]);
  for (const root of [repo, changed]) expect(await box.build(root)).toMatchObject({ parsed: 0 });
  await expectEqualToFresh(box, repo);
});

test('another project that takes an old path gets nothing stale', async () => {
  const box = new CacheSandbox();
  await box.build(box.repo({ ...SHOP, 'old.ts': SHOP['cart.ts'] }));
  box.write({ shop: null });
  // The same names and sizes, and very likely the same inodes.
  const next = box.repo({
    'tax.ts': SHOP['cart.ts'].replace('tax', 'vat'),
    'vat.ts': SHOP['tax.ts'],
    'cart.ts': SHOP['cart.ts'].replaceAll('rate', 'levy'),
  });
  expect(places(await box.ask(next, ['callers', 'rate', '--no-daemon']))).toEqual(['tax.ts:3']);
  await expectEqualToFresh(box, next);
});

describe('content that a root no longer has', () => {
  async function switched() {
    const box = new CacheSandbox();
    const repo = box.repo(SHOP);
    repo.git('checkout', '-q', '-b', 'feature');
    const { entry } = await box.build(repo.write(bulk('feature')).commit());
    repo.git('checkout', '-q', 'main');
    await box.build(repo);
    const parsedOnReturn = async () => {
      repo.git('checkout', '-q', 'feature');
      return (await box.build(repo)).parsed;
    };
    return { box, repo, entry, parsedOnReturn };
  }

  test('is kept for a time, so that switching back parses nothing', async () => {
    const { box, parsedOnReturn } = await switched();
    expect((await box.cache('prune')).result).toMatchObject({ removed: [], freedBytes: 0 });
    expect(await parsedOnReturn()).toBe(0);
  });

  test('is collected once it is old, and the space comes back', async () => {
    const { box, repo, entry, parsedOnReturn } = await switched();
    const before = (await box.entries())[entry].bytes;
    box.configure({ cache: { keepDays: 0 } });
    const { result } = await box.cache('prune');
    expect(result.removed).toEqual([
      { path: entry, bytes: before - result.bytes, partial: true, roots: [], why: 'content that no root has any more' },
    ]);
    expect((await box.entries())[entry].bytes).toBeLessThan(before / 2);
    expect(await box.build(repo)).toMatchObject({ parsed: 0 });
    expect(await parsedOnReturn()).toBe(30);
  });

  test('goes early from an entry that is in use while the cache is over its bound', async () => {
    const { box, repo, entry, parsedOnReturn } = await switched();
    await box.ask(repo, ['status']);
    expect((await box.cache('prune', '--max-size', '1k', '--dry-run')).result.freedBytes).toBeGreaterThan(50_000);
    expect((await box.cache('prune', '--max-size', '1k')).result).toMatchObject({
      removed: [{ path: entry, partial: true }],
      kept: [{ path: entry }],
    });
    expect(await parsedOnReturn()).toBe(30);
  });
});

test('the facts of a build that is no longer run are collected', async () => {
  const box = new CacheSandbox();
  const repo = box.repo({ ...SHOP, ...bulk('common') });
  const cli = box.otherBuild({ edits: { 'src/code/parse/analyse.ts': [/LONG_LINE = \d+/, 'LONG_LINE = 2001'] } });
  const { entry } = await box.build(repo, { cli });
  expect(await box.build(repo)).toMatchObject({ entry, parsed: 32 });
  expect((await box.cache('prune')).result.removed).toEqual([]);
  box.configure({ cache: { keepDays: 0 } });
  expect((await box.cache('prune')).result.freedBytes).toBeGreaterThan(50_000);
  expect([(await box.build(repo)).parsed, (await box.build(repo, { cli })).parsed]).toEqual([0, 32]);
});

test('an index of an older schema is collected, and one of a newer schema is left alone', async () => {
  const box = new CacheSandbox();
  const repo = box.repo(SHOP);
  const cli = box.otherBuild({
    edits: { 'src/code/store/version.ts': [/SCHEMA_VERSION = \d+/, 'SCHEMA_VERSION = 999'] },
  });
  const [older, newer] = [(await box.build(repo)).entry, (await box.build(repo, { cli })).entry];
  expect((await box.cache('prune')).result).toMatchObject({ removed: [], failed: [] });
  const { result } = await box.ask(box, ['cache', 'prune'], { cli });
  expect(result).toMatchObject({
    removed: [{ path: older, why: 'it is an index of an older schema' }],
    kept: [{ path: newer }],
  });
});

test("another process's writes do not make a daemon's index look damaged", async () => {
  const box = new CacheSandbox();
  const repo = box.repo(SHOP);
  await box.ask(repo, ['index']);
  const worktree = repo.addWorktree(box.at('feature'));
  for (const seed of ['a', 'b', 'c', 'd', 'e']) {
    await box.ask(repo, ['find', 'rate']);
    await box.build(worktree.write(bulk(seed, 10)));
    const { result, receipt } = await box.ask(repo, ['index']);
    expect([result.parsed, receipt.notes]).toEqual([0, undefined]);
  }
});
