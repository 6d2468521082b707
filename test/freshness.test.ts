import { renameSync, statSync, utimesSync } from 'node:fs';
import { expect, test } from 'vitest';
import { isUnchanged, stampOf } from '../src/platform/stamp.ts';
import { BARRIERS, sandboxWith } from './support/barriers.ts';
import { places, Sandbox, SHOP } from './support/sandbox.ts';

const caller = (from, padding = 0) => `import { rate } from '${from}';\n${'\n'.repeat(padding)}rate();\n`;

test.for(BARRIERS)('200 rounds of change-then-ask through MCP are all correct, by %s', async (barrier) => {
  const box = sandboxWith(barrier);
  const checks = new Set();
  const repo = box.repo({ 'tax.ts': SHOP['tax.ts'], 'use.ts': caller('./tax') });
  const { call } = await box.mcp(repo);
  let truth = { 'use.ts': 2 };
  repo.git('checkout', '-q', '-b', 'other');
  repo.write({ 'use.ts': null, 'branch.ts': caller('./tax', 1) }).commit();
  repo.git('checkout', '-q', 'main');

  const changes = [
    (round) => repo.write({ 'new.ts': caller('./tax', round) }) && { ...truth, 'new.ts': 2 + round },
    (round) => repo.write({ 'use.ts': caller('./tax', round) }) && { ...truth, 'use.ts': 2 + round },
    (round) =>
      repo.write({ 'a/b/c/deep.ts': caller('../../../tax', round) }) && { ...truth, 'a/b/c/deep.ts': 2 + round },
    () => {
      renameSync(repo.at('a'), repo.at('z'));
      const { 'a/b/c/deep.ts': line, ...rest } = truth;
      return { ...rest, 'z/b/c/deep.ts': line };
    },
    () => repo.write({ z: null, 'new.ts': null }) && { 'use.ts': truth['use.ts'] },
    () => repo.git('checkout', '-q', '--', '.') || { 'use.ts': 2 },
    () => repo.git('checkout', '-q', 'other') || { 'branch.ts': 3 },
    () => repo.git('checkout', '-q', 'main') || { 'use.ts': 2 },
  ];
  for (let round = 0; round < 200; round++) {
    truth = changes[round % changes.length](round);
    const reply = await call('callers', { symbol: 'rate' });
    const expected = Object.entries(truth).map(([path, line]) => `${path}:${line}`);
    expect(reply.places, `a stale answer in round ${round}`).toEqual(expected.sort());
    expect(reply.receipt).toMatchObject({ freshness: { state: 'current' }, daemon: { state: 'matched' }, gaps: [] });
    checks.add(reply.receipt.freshness.checkedBy);
  }
  expect([...checks].at(-1)).toBe(barrier);
});

test.for(BARRIERS)('an edit that keeps size and mtime is seen, by %s', async (barrier) => {
  const box = sandboxWith(barrier);
  const repo = box.repo({ 'a.ts': 'export function aaa() {}\n' });
  utimesSync(repo.at('a.ts'), 1e9, 1e9);
  await repo.aged('a.ts');
  for (let time = 0; time < 2; time++) expect(places(await box.ask(repo, ['find', 'aaa']))).toEqual(['a.ts:1']);

  const before = statSync(repo.at('a.ts'));
  repo.write({ 'a.ts': 'export function bbb() {}\n' });
  utimesSync(repo.at('a.ts'), 1e9, 1e9);
  expect(statSync(repo.at('a.ts'))).toMatchObject({ size: before.size, mtimeMs: before.mtimeMs, ino: before.ino });
  // By a new process, from the stored manifest, and by the daemon.
  expect(places(await box.ask(repo, ['find', 'bbb', '--no-daemon'])), 'the edit was missed').toEqual(['a.ts:1']);
  expect(places(await box.ask(repo, ['find', 'bbb']))).toEqual(['a.ts:1']);
});

// No file system lets a test give two writes the same ctime, so this case is forced on the rule itself.
test('a stamp taken within a clock tick of the write is never trusted', () => {
  const stats = (ctimeMs) => ({ size: 1, ino: 1, mtimeMs: 0, ctimeMs });
  expect(isUnchanged(stampOf(stats(5000.5), 5004), stats(5000.5)), 'a fresh stamp was trusted').toBe(false);
  expect(isUnchanged(stampOf(stats(5000.5), 6000), stats(5000.5))).toBe(true);
  expect(isUnchanged(stampOf(stats(5000), 6900), stats(5000))).toBe(false);
  expect(isUnchanged(stampOf(stats(5000), 9000), stats(5000))).toBe(true);
});

test.for(BARRIERS)('the digest follows source and config, and head the commit, by %s', async (barrier) => {
  const box = sandboxWith(barrier);
  const repo = box.repo(SHOP);
  const index = box.index(repo);
  const tree = async () => (await index.status()).receipt.tree;
  const first = await tree();
  expect(first.head).toBe(repo.git('rev-parse', 'HEAD'));
  expect((await box.index(box.folder(SHOP, 'plain')).status()).receipt.tree).toEqual({
    digest: first.digest,
    head: null,
  });

  repo.write({ 'notes.md': 'x', 'tax.ts': SHOP['tax.ts'] }).commit();
  repo.git('pack-refs', '--all');
  expect(await tree()).toEqual({ digest: first.digest, head: repo.git('rev-parse', 'HEAD') });
  repo.write({ 'tsconfig.json': '{}' });
  expect((await tree()).digest).not.toBe(first.digest);
  repo.write({ 'tsconfig.json': null });
  expect((await tree()).digest).toBe(first.digest);
});

test('an answer that could not wait for analysis says that it is behind', async () => {
  const box = new Sandbox();
  const folder = box.folder(SHOP);
  await box.ask(folder, ['outline', 'tax.ts', '--no-daemon']);
  box.configure({ index: { waitSeconds: 0.001 } });
  const reply = await box.ask(folder, ['callers', 'rate', '--no-daemon']);
  expect(reply.receipt.freshness).toMatchObject({
    state: 'behind',
    pending: 1,
    why: expect.stringContaining('time allowed'),
  });
  expect(reply.status).toBe(3);
});
