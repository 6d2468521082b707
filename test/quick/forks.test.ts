import { appendFileSync, copyFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { claudeFork, codexThread, forkedFrom, recordedInOrder, spawnedBy } from '../support/families.ts';
import { eventsOf, jsonLines, outcomeOf, prompts } from '../support/history.ts';
import { geminiMessages } from '../support/recording.ts';
import { at, geminiHeader, uuid7 } from '../support/transcripts.ts';

const original = prompts('original', ['plan', 'more', 'after the fork']);
const shared = original.slice(0, 2);
const [goOn] = prompts('fork', ['go on']);
const linked = { ...goOn, parentUuid: shared[1].uuid };
const thread = codexThread(0, {}, 'plan');

/** The holder of the history, the session that shares it, and their files. */
const FORKS = {
  'a Claude Code fork': ['original', 'fork', original, claudeFork('fork', shared, [linked])],
  'a Claude Code fork with no link': ['original', 'fork', original, claudeFork('fork', shared, [goOn])],
  'an original that is recorded after its fork': ['fork', 'original', claudeFork('fork', shared, [linked]), original],
  'a Claude Code session that continues another': ['original', 'fork', original, [...shared, linked]],
  'a Codex fork with a copy': [uuid7(0), uuid7(5000), thread, codexThread(5000, forkedFrom(0), thread, 'go on')],
  'a Codex fork with a reference': [uuid7(0), uuid7(5000), thread, codexThread(5000, forkedFrom(0), 'go on')],
  'a Gemini CLI session resumed under a new id': [
    'gemini-old',
    'gemini-new',
    [
      geminiHeader({ sessionId: 'gemini-old' }),
      ...geminiMessages('plan'),
      { $set: { sessionId: 'gemini-new' } },
      { id: 'later', timestamp: at(9), type: 'user', content: 'go on' },
    ],
  ],
};

describe.each(Object.entries(FORKS))('%s', (_name, [holder, fork, ...files]) => {
  const recorded = () => recordedInOrder(Object.fromEntries(files.map((records, n) => [`${n}.jsonl`, records])));

  test('says where its history is, and has a gap once that is erased', async () => {
    const { ledger } = await recorded();
    const { result, receipt } = await ledger.session(fork);
    expect(result.history, 'the shared history is not named').toEqual([{ session: holder, state: 'stored' }]);
    expect(receipt).toMatchObject({ gaps: [], notes: [expect.stringContaining(holder)] });
    expect((await ledger.session(holder)).result.history).toBeUndefined();
    for (const format of ['markdown', 'html', 'jsonl', 'bundle']) {
      const exported = (await ledger.export(fork, { format })).result;
      expect(exported.history).toEqual(result.history);
      // A bundle holds only events, and these sessions have none that names the other.
      if (format !== 'bundle' || !/continues|Gemini/.test(_name)) expect(exported.text, format).toContain(holder);
    }

    const erasure = await ledger.erase({ session: holder });
    expect(erasure.receipt.notes).toEqual([expect.stringMatching(`^forks lose .*${fork}$`)]);
    for (const reply of [await ledger.session(fork), await ledger.export(fork)])
      expect(reply.receipt.gaps, 'erased history is no gap').toMatchObject([
        { why: `earlier history, under session ${holder}, is erased` },
      ]);
    await ledger.verify();
  });

  test('is erased without its history, and says so', async () => {
    const { ledger } = await recorded();
    const { receipt } = await ledger.erase({ session: fork });
    expect(receipt.notes, 'the history stays in silence').toEqual([
      expect.stringContaining(`shared history stays, because it is stored under session ${holder}`),
    ]);
    expect((await ledger.search('plan')).result.total).toBe(1);
  });
});

test('only the erasure of an event that a fork shares is a gap in it', async () => {
  const { ledger } = await recordedInOrder({ 'a.jsonl': original, 'b.jsonl': claudeFork('fork', shared, [linked]) });
  const [first, , later] = await eventsOf(ledger, 'original');
  await ledger.erase(later.id);
  expect((await ledger.session('fork')).receipt.gaps).toEqual([]);
  await ledger.erase(first.id);
  expect((await ledger.session('fork')).result.history).toEqual([{ session: 'original', state: 'partly-erased' }]);
});

test('a Codex fork of a fork names both, and an original that is not recorded is a gap', async () => {
  const { ledger } = await recordedInOrder({
    'a.jsonl': codexThread(5000, forkedFrom(0), 'one'),
    'b.jsonl': codexThread(9000, forkedFrom(5000), 'two'),
    'c.jsonl': codexThread(12_000, spawnedBy(5000), 'a task, with no copy of the history'),
  });
  const { result, receipt } = await ledger.session(uuid7(9000));
  expect(result.history).toEqual([
    { session: uuid7(5000), state: 'stored' },
    { session: uuid7(0), state: 'unrecorded' },
  ]);
  expect(receipt.gaps).toMatchObject([{ why: expect.stringContaining('is not recorded') }]);
  expect((await ledger.session(uuid7(12_000))).result.history).toBeUndefined();
});

test('a fork with nothing of its own points to its original, and later gets one note', async () => {
  const { box, ledger } = await recordedInOrder({ 'a.jsonl': original, 'b.jsonl': claudeFork('fork', shared) });
  expect((await ledger.sessions()).result.total).toBe(1);
  for (const ask of [
    () => ledger.session('fork'),
    () => ledger.export('fork'),
    () => ledger.erase({ session: 'fork' }),
  ])
    expect(await outcomeOf(ask())).toMatchObject({ cause: expect.stringContaining('under session original') });

  appendFileSync(box.at('b.jsonl'), jsonLines([{ ...goOn, timestamp: at(60_000) }]));
  await ledger.record(box.at('b.jsonl'));
  expect((await ledger.session('fork')).result.history).toMatchObject([{ session: 'original' }]);
  copyFileSync(box.at('b.jsonl'), box.at('copy.jsonl'));
  await ledger.record(box.at('copy.jsonl'));
  const { session, items } = (await ledger.session('fork')).result;
  expect(items).toMatchObject([{ text: 'go on' }, { origin: 'candor', data: { from: 'original', runs: [[0, 1]] } }]);
  expect(session).toMatchObject({ agent: 'claude', startedAt: at(60_000), endedAt: at(60_000) });
  await ledger.verify();
});
