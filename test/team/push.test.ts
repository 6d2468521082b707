// Pushing: whatever stops it, nothing is lost or doubled, and the store is a witness.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { note, outcomeOf, textsOf } from '../support/history.ts';
import { command } from '../support/ledger.ts';
import { CLI } from '../support/sandbox.ts';
import { machine, numbered, relay, useCluster } from '../support/team.ts';

const team = useCluster();
const ALL = { allRepos: true };

const COUNTS = `SELECT count(*)::integer AS events, count(DISTINCT id)::integer AS distinct,
  (SELECT count(*)::integer FROM candor.contents) AS contents FROM candor.events`;
const expectOnce = async ({ sql }, events) =>
  expect(await sql('admin', COUNTS)).toEqual([{ events, distinct: events, contents: events }]);

test('a first push makes the store, and a second sends only what is new', async () => {
  const url = (await team.cluster.database('ada'))('ada');
  const { box, ledger, say } = machine();
  await say('s1', ['one', 'two']);
  const first = await command(box, ['push', '--all-repos'], { env: { CANDOR_STORE: url } });
  expect(first).toMatchObject({ status: 0, result: { pushed: 2, contents: 2, withheld: 0, size: 2 } });
  expect((await ledger.push(url, ALL)).result.pushed).toBe(0);
  await note(ledger, 'mine', 'three');
  expect((await box.run(['push', url, '--all-repos'])).stdout).toMatch(
    /^Pushed 1 event to postgres:\/\/ada@127\.0\.0\.1:\d+\/store\d+; 1 content sent\. It has 3 from /,
  );
  expect((await ledger.verify({ store: url })).result).toMatchObject({ events: 3, anchored: true });
});

test('eight machines push at once into an empty database, are killed, and leave every event once', async () => {
  const url = await team.cluster.database('ada');
  const machines = Array.from({ length: 8 }, machine);
  for (const [at, { say }] of machines.entries()) await say(`s${at}`, numbered(`machine${at}`, 4100));
  const kills = await Promise.all(
    machines.map(async ({ box }, at) => {
      let child;
      let chunksLeft;
      const reroute = await relay(team.cluster, () => --chunksLeft === 0 && child.kill('SIGKILL'));
      // Each try gets further: into the greeting, the migration, the middle of a batch and past its commit.
      for (let killed = 0; ; killed++) {
        chunksLeft = 3 + at + 11 * killed;
        const env = box.env({ CANDOR_STORE: reroute(url('ada')) });
        child = spawn(process.execPath, [CLI, 'push', '--all-repos', '--no-daemon'], { env, cwd: box.path });
        const [said, [status, signal]] = await Promise.all([child.stderr.toArray(), once(child, 'close')]);
        if (signal) continue;
        expect(status, said.join('')).toBe(0);
        return killed;
      }
    }),
  );
  expect(Math.min(...kills)).toBeGreaterThanOrEqual(2);
  const { result } = await machines[0].ledger.verify({ store: url('ada') });
  expect(result.machines.map(({ events }) => events)).toEqual(Array(8).fill(4100));
  await expectOnce({ sql: (_, text) => team.cluster.sql(url(), text) }, 8 * 4100);
}, 300_000);

test('pushes of one machine that race send each event once', async () => {
  const store = await team.store();
  const { box, say } = machine();
  await say('s1', numbered('word', 4500));
  const replies = await Promise.all([1, 2, 3].map(() => command(box, ['push', store.url('ada'), '--all-repos'])));
  expect(replies.map(({ error, receipt }) => error ?? receipt.notes)).toEqual([undefined, undefined, undefined]);
  expect(replies.reduce((sum, { result }) => sum + result.pushed, 0)).toBe(4500);
  await expectOnce(store, 4500);
});

test.for([
  ['a batch is on its way', 'client', 2000],
  ["a batch's commit is being acknowledged", 'server', 4000],
])('a connection cut while %s is an error, and the next push resumes', async ([, side, kept]) => {
  const store = await team.store();
  const { ledger, say } = machine();
  await say('s1', numbered('word', 4500));
  let batches = 0;
  const reroute = await relay(team.cluster, (from, chunk, cut) => {
    if (from === 'client' && chunk.includes('candor.append(')) batches++;
    if (batches === 2 && from === side && (side === 'client' || chunk.includes('Z\0\0\0\x05I'))) cut();
  });
  expect(await outcomeOf(ledger.push(reroute(store.url('ada')), ALL))).toMatchObject({ code: 'store-unavailable' });
  expect((await ledger.verify({ store: store.url('ada') })).result.events).toBe(kept);
  expect((await ledger.push(store.url('ada'), ALL)).result.pushed).toBe(4500 - kept);
  await expectOnce(store, 4500);
});

test('what a push has acknowledged survives a crash of the server', async () => {
  const store = await team.store();
  await store.sql('admin', 'ALTER ROLE bob SET synchronous_commit = off');
  const { ledger, say } = machine();
  await say('s1', ['one', 'two']);
  await ledger.push(store.url('bob'), ALL);
  await team.cluster.stop();
  await team.cluster.start();
  await expectOnce(store, 2);
});

describe('the store as a witness', () => {
  /** A machine that pushed three events, and has been put back to the first by a copy of its whole home. */
  async function rolledBack() {
    const store = await team.store();
    const { box, ledger } = machine();
    const url = store.url('ada');
    await note(ledger, 'mine', 'first');
    await ledger.close();
    cpSync(box.home, box.at('copy'), { recursive: true });
    const later = box.ledger();
    for (const text of ['second', 'third']) await note(later, 'mine', text);
    await later.push(url, { ...ALL, machine: 'laptop' });
    await later.close();
    rmSync(box.home, { recursive: true });
    cpSync(box.at('copy'), box.home, { recursive: true });
    const texts = async () =>
      (await box.ledger().session('mine', { store: url, machine: 'laptop' })).result.items.map(({ text }) => text);
    return { ...store, url, box, ledger: box.ledger(), texts };
  }

  test('refuses a restored backup that diverges, names both checkpoints, and overwrites nothing', async () => {
    const { box, url, sql, ledger, texts } = await rolledBack();
    const [{ note: witnessed }] = await sql('admin', 'SELECT note FROM candor.checkpoints ORDER BY size DESC');
    // Shorter than the store's history, as long, and longer.
    for (const text of ['other', 'another', 'a longer one']) {
      await note(ledger, 'mine', text);
      const { status, error } = await command(box, ['push', url, '--all-repos']);
      expect([status, error?.code], 'a diverged ledger was accepted').toEqual([1, 'store-diverged']);
      const { size, rootHash } = (await ledger.sessions()).receipt.ledger;
      expect(error.cause).toContain(`size ${size} and root ${Buffer.from(rootHash, 'hex').toString('base64')}`);
      expect(error.cause).toContain(`size 3 and root ${witnessed.split('\n')[2]}`);
    }
    expect(await texts()).toEqual(['first', 'second', 'third']);
    const verified = await command(box, ['verify', '--store', url]);
    expect(verified.receipt.gaps).toMatchObject([{ why: expect.stringContaining('does not extend') }]);
  });

  test('after `restore`, takes the ledger only as a new machine, as its remedy says', async () => {
    const store = await team.store();
    const { box, ledger } = machine();
    const url = store.url('ada');
    await note(ledger, 'mine', 'first');
    await ledger.backup(box.at('backup'));
    await note(ledger, 'mine', 'second');
    await ledger.push(url, ALL);
    await ledger.restore(box.at('backup'));
    await note(ledger, 'mine', 'other');
    expect(await outcomeOf(ledger.push(url, ALL))).toMatchObject({ code: 'store-diverged' });
    await ledger.checkpoint({ newOrigin: true });
    expect(await outcomeOf(ledger.push(url, ALL))).toMatchObject({ code: 'store-diverged' });
    await ledger.push(url, { ...ALL, machine: 'restored' });
    const { id } = await note(ledger, 'mine', 'later');
    expect((await ledger.push(url, ALL)).result).toMatchObject({ machine: 'restored', pushed: 1 });
    expect((await ledger.search('second', { store: url })).result.total).toBe(1);

    // An erasure reaches the copy under the old name too.
    const [first] = (await ledger.search('first')).result.items;
    await ledger.erase([first.id, id]);
    await ledger.push(url, ALL);
    expect((await ledger.search('first', { store: url })).result.total).toBe(0);
    expect(await ledger.verify({ store: url })).toMatchObject({ result: { erased: 3 }, receipt: { gaps: [] } });
  });

  test('refuses another key for a machine, until an administrator pins it', async () => {
    const { url, sql } = await team.store();
    const { ledger } = machine();
    await note(ledger, 'mine', 'first');
    await ledger.push(url('ada'), { ...ALL, machine: 'laptop' });
    await ledger.checkpoint({ newOrigin: true });
    const refusal = await outcomeOf(ledger.push(url('ada'), ALL));
    expect(refusal.code, 'another key was accepted').toBe('key-not-pinned');

    const impostor = machine().ledger;
    await note(impostor, 'mine', 'forged');
    expect(await outcomeOf(impostor.push(url('ada'), { machine: 'laptop' }))).toMatchObject({ code: 'key-not-pinned' });

    await sql('keeper', /INSERT .*?\);/.exec(refusal.remedy)[0]);
    await note(ledger, 'mine', 'second');
    expect((await ledger.push(url('ada'), ALL)).result.machine).toBe('laptop');
    expect((await ledger.verify({ store: url('ada') })).result.machines).toHaveLength(1);
  });

  test('a store that has lost events is filled again, and that is said', async () => {
    const database = await team.cluster.database('ada');
    const { box, ledger, say } = machine();
    await say('s1', ['one', 'two']);
    await ledger.push(database('ada'), ALL);
    box.write({ checkpoint: (await box.run(['checkpoint'])).stdout });
    await team.cluster.sql(database(), 'DROP SCHEMA candor CASCADE');
    await ledger.push(database('ada'), { schemaOnly: true });
    const anchored = () => outcomeOf(ledger.verify({ store: database('ada'), checkpoint: box.at('checkpoint') }));
    expect(await anchored()).toMatchObject({ code: 'ledger-tampered' });
    expect((await ledger.verify({ store: database('ada') })).receipt.gaps).toMatchObject([
      { why: expect.stringContaining('acknowledged 2 events and held 0') },
    ]);
    const { result, receipt } = await ledger.push(database('ada'), { ...ALL, machine: 'laptop' });
    expect([result.pushed, receipt.notes]).toEqual([2, [expect.stringContaining('has lost some')]]);
    expect(await anchored()).toMatchObject({ result: { events: 2 } });

    await note(ledger, 'mine', 'three');
    box.write({ checkpoint: (await box.run(['checkpoint'])).stdout });
    expect(await anchored()).toMatchObject({
      cause: 'The checkpoint is of 3 events, and the store has 2 from laptop.',
    });
  });

  test('a ledger that replaces a damaged one has not been pushed, and the store has lost nothing', async () => {
    const url = (await team.store()).url('ada');
    const { box, ledger, say } = machine();
    await say('s1', ['one', 'two', 'three']);
    await ledger.push(url, ALL);
    await ledger.close();
    writeFileSync(join(box.home, 'state/ledger.db'), 'damaged');
    await command(box, ['checkpoint', '--new-origin']);
    await note(box.ledger(), 'mine', 'anew');
    const { items } = (await box.ask(box, ['doctor'])).result;
    expect(items.find(({ check }) => check === 'push').detail).toContain('has not been pushed to');
    expect((await command(box, ['push', url, '--all-repos'])).receipt.notes).toBeUndefined();
  });
});

test('NUL, half a surrogate pair, a long word and a huge text arrive as they are', async () => {
  const { url } = await team.store();
  const { ledger, say } = machine();
  const texts = [
    'before\0after',
    'half \ud83d pair',
    `long ${'w'.repeat(5000)}`,
    numbered('huge', 150_000).join(' '),
    `'); DROP SCHEMA candor; -- {"\\u0000"} % _ \\`,
  ];
  await say('s1', texts, { gitBranch: 'a\0b', cwd: '/a\0b' });
  await say('s2', ['odd id'], { sessionId: 'a\0b' });
  await ledger.push(url('ada'), ALL);
  const { items } = (await ledger.session('s1', { store: url('ada') })).result;
  expect(items.map(({ text }) => text)).toEqual(await textsOf(ledger, 's1'));
  expect(items[0].text).toBe(texts[0]);
  for (const text of ['after', 'pair', 'w'.repeat(5000), 'number149999', '"huge number77"', 'DROP candor'])
    expect((await ledger.search(text, { store: url('ada') })).result.total, text.slice(0, 20)).toBe(1);
  expect((await ledger.verify({ store: url('ada') })).result.events).toBe(6);
});
