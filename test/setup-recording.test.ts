import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from '@photostructure/sqlite';
import { describe, expect, test } from 'vitest';
import { FILES, User } from './support/installation.ts';
import { daemonsOf, isRunning } from './support/processes.ts';
import { claudeSession, codexSession, lines } from './support/recording.ts';

const transcript = (id, ...prompts) => lines(claudeSession(id, '/shop', ...prompts));
const TRANSCRIPT = '.claude/projects/shop/s1.jsonl';

const connect = ({ box }, name) => new DatabaseSync(join(box.home, 'state', name), { timeout: 10_000 });

/** Read from the file, because any question would itself record what is new. */
function recordedBytes(user) {
  const db = connect(user, 'ledger.db');
  try {
    return db.prepare('SELECT total("offset") AS bytes FROM sources').get().bytes;
  } finally {
    db.close();
  }
}

const sessionsOf = async (user) =>
  (await user.ask(['--no-daemon', 'sessions'])).result.items.map(({ id }) => id).sort();

describe('after setup', () => {
  test('the registered server has the recorder follow a growing transcript, in a folder that is new', async () => {
    const user = new User({ [FILES.claude]: '{}' });
    await user.setup();
    expect(daemonsOf(user.box)).toEqual([]);
    await user.startAgent('claude');
    const [first, second] = claudeSession('s1', '/shop', 'one', 'two').map((record) => lines([record]));
    user.write({ [TRANSCRIPT]: first });
    await expect.poll(() => recordedBytes(user)).toBe(first.length);
    appendFileSync(user.at(TRANSCRIPT), second);
    await expect.poll(() => recordedBytes(user)).toBe(first.length + second.length);
  });

  test('a recorder that cannot start is reported in receipts and by doctor, and is tried again', async () => {
    const user = new User({ [FILES.claude]: '{}' });
    await user.setup();
    user.box.write({ 'home/cache/run': 'in the way' });
    const client = await user.startAgent('claude', user.box.repo({}).path);
    const notes = async () => {
      const { _meta } = await client.callTool({ name: 'history_search', arguments: { text: 'x' } });
      return String(_meta['candor/receipt'].notes);
    };
    const recorder = async () => (await user.ask(['doctor'])).result.items.find(({ check }) => check === 'recorder');
    await expect.poll(notes).toContain('not being recorded live');
    expect(await recorder()).toMatchObject({ state: 'broken', detail: expect.stringContaining('failed to start it') });
    user.box.write({ 'home/cache/run': null });
    await expect.poll(notes, { interval: 250 }).not.toContain('not being recorded live');
    expect(await recorder()).toMatchObject({ state: 'ok', detail: expect.stringContaining('is running') });
  });

  test('the history is left to the recorder', async () => {
    const user = new User({ [TRANSCRIPT]: transcript('s1', 'one') });
    await user.setup();
    expect(recordedBytes(user)).toBe(0);
    expect(await sessionsOf(user)).toEqual(['s1']);
  });

  test('no server starts a recorder once recording is off, or with daemon.autoRecord off', async () => {
    const user = new User({ [FILES.claude]: '{}', [FILES.cursor]: '{}' });
    const recordersAfterServing = async () => {
      // The server waits for its attempt before it exits.
      const input = `${JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'ping' })}\n`;
      expect((await user.run(['mcp'], { input })).status).toBe(0);
      return daemonsOf(user.box).length;
    };
    await user.setup();
    await user.setup(['claude', '--remove']);
    expect(await recordersAfterServing(), 'recorders without consent').toBe(0);
    await user.setup();
    user.box.configure({ daemon: { autoRecord: false } });
    expect(await recordersAfterServing()).toBe(0);
    user.box.configure({});
    expect(await recordersAfterServing()).toBe(1);
  });

  test('a broken exclusion keeps recording off, and the exit status says so', async () => {
    const user = new User({ [FILES.claude]: '{}' });
    user.box.configure({ ledger: { exclude: ['*'] } });
    expect(await user.setup()).toMatchObject({
      status: 1,
      result: { items: [{ change: 'add' }], recording: { change: 'none', error: { code: 'bad-config' } } },
    });
    expect(await user.followed()).toEqual([]);
  });
});

describe('--remove', () => {
  test('stops the recorder with the last agent, reads no more, and leaves the ledger', async () => {
    const user = new User({ [TRANSCRIPT]: transcript('s1', 'one'), [FILES.codex]: '' });
    const { pid } = (await user.ask(['setup', '--yes'])).result.recording.recorder;
    expect(await sessionsOf(user)).toEqual(['s1']);
    await user.ask(['setup', 'claude', '--remove', '--yes']);
    expect(isRunning(pid)).toBe(true);
    const { result } = await user.ask(['setup', '--remove', '--yes']);
    expect(result.recording).toMatchObject({ agents: ['codex'], recorder: { state: 'stopped', pid } });
    await expect.poll(() => isRunning(pid)).toBe(false);

    const before = recordedBytes(user);
    user.write({
      [TRANSCRIPT]: transcript('s1', 'one', 'two'),
      '.claude/projects/shop/s2.jsonl': transcript('s2', 'x'),
    });
    expect(await sessionsOf(user)).toEqual(['s1']);
    expect(recordedBytes(user), 'bytes read after --remove').toBe(before);
    await user.setup();
    expect((await user.ask(['search', 'two'])).result.total).toBe(1);
  });

  test('in the middle of a pass leaves none of its sources followed', async () => {
    const user = new User({ [TRANSCRIPT]: transcript('s1', 'one') });
    await user.setup();
    // Stands for a pass that began before the removal: it holds the ledger's lock, and stores a followed source late.
    await sessionsOf(user);
    const [lock, db] = ['ledger.lock', 'ledger.db'].map((name) => connect(user, name));
    lock.exec('BEGIN; SELECT count(*) FROM sqlite_schema');
    const removal = user.setup(['--remove']);
    const followed = () => db.prepare('SELECT total(is_followed) AS count FROM sources').get().count;
    await expect.poll(followed).toBe(0);
    db.exec('UPDATE sources SET is_followed = 1');
    lock.close();
    expect((await removal).status).toBe(0);
    expect(followed(), 'sources still followed').toBe(0);
    db.close();
  });

  test.each(['before', 'after'])('leaves what record turned on %s setup', async (when) => {
    const user = new User({
      [TRANSCRIPT]: transcript('s1', 'one'),
      '.codex/sessions/rollout-1.jsonl': lines(codexSession({}, 'hello')),
    });
    if (when === 'after') await user.ask(['setup', '--yes']);
    await user.ask(['record', user.at(TRANSCRIPT)]);
    const { pid } = (await user.ask(['record', '--format', 'codex', '--background'])).result.recorder;
    await user.ask(['setup', '--yes']);
    expect(await user.followed()).toHaveLength(3);
    const { result } = await user.ask(['setup', '--remove', '--yes']);
    expect([result.recording.recorder, isRunning(pid)], "the user's recorder").toEqual([undefined, true]);
    expect(await user.followed()).toEqual([user.at('.codex/archived_sessions'), user.at('.codex/sessions')]);
    user.write({ [TRANSCRIPT]: transcript('s1', 'one', 'two') });
    expect((await user.ask(['search', 'two'])).result.total, "the user's source").toBe(1);
  });
});
