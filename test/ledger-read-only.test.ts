// A ledger in a folder that cannot be written.
import { execFileSync } from 'node:child_process';
import { appendFileSync, chmodSync, readdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { canMount } from './support/cache.ts';
import { jsonLines, note, prompts, writeRecords } from './support/history.ts';
import { command, ledgerPath } from './support/ledger.ts';
import { Sandbox } from './support/sandbox.ts';

/**
 * Makes the sandbox's home a copy of one with a signed prompt and then a logged event. If the copy is taken while the
 * ledger is open, as a crash would leave it, the events are only in the write-ahead log.
 */
async function copied({ isOpen = false, without = [] } = {}) {
  const box = new Sandbox({ home: 'first' });
  const ledger = box.ledger();
  await ledger.record(writeRecords(box, 'followed/t.jsonl', prompts('a', ['hello'])) && box.at('followed'));
  await ledger.checkpoint();
  await note(ledger, 'b', 'hello again');
  if (!isOpen) await ledger.close();
  // A URI must escape these.
  const home = box.at('copy #1? 100%');
  execFileSync('cp', ['-a', box.home, home]);
  box.home = home;
  for (const name of without) rmSync(join(home, 'state', name), { force: true });
  return box;
}

const protect = (box) => execFileSync('chmod', ['-R', 'a-w', box.home]);
const ask = (box, ...args) => command(box, args, { unprivileged: true });
const NO_LOG = ['ledger.db-wal', 'ledger.db-shm'];

describe('a read-only folder', () => {
  test('is searched, verified, exported and backed up, and takes no event', async () => {
    const box = await copied({ without: [...NO_LOG, 'ledger.lock'] });
    await command(box, ['channel', 'route', 'chat', '1']);
    rmSync(join(box.home, 'state/ledger.lock'), { force: true });
    protect(box);
    const before = readdirSync(join(box.home, 'state'));
    const found = await ask(box, 'search', 'hello');
    expect(found.error, 'a read-only ledger did not open').toBeUndefined();
    expect(found).toMatchObject({ status: 0, result: { total: 2 }, receipt: { freshness: { state: 'current' } } });
    expect(await ask(box, 'verify')).toMatchObject({ result: { events: 2 }, receipt: { gaps: [] } });
    const { key, text } = (await ask(box, 'export', 'a', '--format', 'bundle')).result;
    expect((await ask(box, 'export', 'b', '--format', 'bundle')).error.cause).toContain('after the first 1 cannot be');
    expect((await ask(box, 'backup', 'backup')).result).toMatchObject({ events: 2, channels: true });
    const logged = await command(box, ['log', '--session', 'b', '--kind', 'other'], { unprivileged: true, input: 'x' });
    expect(logged.error).toMatchObject({ code: 'ledger-unavailable', cause: expect.stringContaining('read-only') });
    expect(readdirSync(join(box.home, 'state'))).toEqual(before);

    const elsewhere = new Sandbox().ledger();
    expect((await elsewhere.restore(box.at('backup'))).result.events).toBe(2);
    expect((await elsewhere.verify({ bundle: box.write({ text }).at('text'), key })).result.session).toBe('a');
  });

  test('names the files that it could not record', async () => {
    const box = await copied({ without: NO_LOG });
    protect(box);
    appendFileSync(box.at('followed/t.jsonl'), jsonLines(prompts('a', ['hello', 'later']).slice(1)));
    writeRecords(box, 'followed/new.jsonl', prompts('c', ['later']));
    const { status, result, receipt } = await ask(box, 'search', 'later');
    expect([status, result.total, receipt.freshness.why]).toEqual([3, 0, expect.stringContaining('read-only')]);
    expect(receipt.gaps.map(({ path }) => path).sort(), 'the files that were not recorded').toEqual([
      box.at('followed/new.jsonl'),
      box.at('followed/t.jsonl'),
    ]);
  });

  test.each([
    ['with', []],
    ['without', ['ledger.db-shm']],
  ])('is read with its write-ahead log, %s the index of that', async (_name, without) => {
    const box = await copied({ isOpen: true, without });
    expect(statSync(`${ledgerPath(box)}-wal`).size).toBeGreaterThan(0);
    protect(box);
    expect((await ask(box, 'search', 'hello')).result?.total, 'events in the log were missed').toBe(2);
    expect((await ask(box, 'backup', 'backup')).result.events).toBe(2);
  });

  test('is refused if its write-ahead log cannot be read', async () => {
    const box = await copied({ isOpen: true, without: ['ledger.db-shm'] });
    protect(box);
    chmodSync(`${ledgerPath(box)}-wal`, 0);
    expect((await ask(box, 'search', 'hello')).error.code).toBe('ledger-unavailable');
  });
});

test.runIf(canMount)('a read-only mount is read, whatever the mode of its folder', async () => {
  const box = await copied({ without: NO_LOG });
  chmodSync(join(box.home, 'state'), 0o755);
  const mount = 'mount --bind "$0" "$0" && mount -o remount,ro,bind "$0" && exec "$@"';
  const under = ['unshare', '-rm', 'sh', '-c', mount, box.home];
  expect(await command(box, ['sessions'], { under })).toMatchObject({ status: 0, result: { total: 2 } });
});
