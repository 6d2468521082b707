import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { notePush } from '../../src/ledger/team/last-push.ts';
import { codexThread, forkedFrom, recordedInOrder, spawnedBy } from '../support/families.ts';
import { eventsOf, prompts, writeRecords } from '../support/history.ts';
import { filesHolding } from '../support/ledger.ts';
import { claudeSession, geminiMessages } from '../support/recording.ts';
import { at, claudeEdit, codexLine, geminiHeader, uuid7 } from '../support/transcripts.ts';

const found = async (ledger, word) => (await ledger.search(word)).result.total;

describe("a session's erasure", () => {
  test("takes Codex subagents at any depth, and leaves forks and a fork's subagents", async () => {
    const output = (ms) =>
      codexLine('response_item', {
        type: 'function_call_output',
        call_id: `call-${ms}`,
        output: JSON.stringify({ agent_id: uuid7(ms) }),
      });
    const reply = codexLine('event_msg', { type: 'agent_message', message: 'zebrafish' }, 30_001);
    const { box, ledger } = await recordedInOrder({
      'main.jsonl': codexThread(0, {}, 'zebrafish', output(40_000), output(80_000)),
      'child.jsonl': codexThread(10_000, { ...spawnedBy(0), ...forkedFrom(0) }, 'zebrafish'),
      'review.jsonl': codexThread(
        20_000,
        { source: { subagent: 'review' }, parent_thread_id: uuid7(10_000) },
        'zebrafish',
      ),
      'no-prompt.jsonl': codexThread(30_000, spawnedBy(20_000), reply),
      'child-of-unrecorded.jsonl': codexThread(50_000, spawnedBy(40_000), 'zebrafish'),
      'fork.jsonl': codexThread(60_000, forkedFrom(0), 'kept'),
      'child-of-fork.jsonl': codexThread(70_000, spawnedBy(60_000), 'kept'),
      'only-named.jsonl': codexThread(80_000, {}, 'kept'),
    });
    await ledger.erase({ session: uuid7(0) });
    expect(filesHolding(box, 'zebrafish'), 'a subagent is left').toEqual([]);
    expect(await found(ledger, 'kept'), "the user's fork is erased").toBe(3);
    await ledger.verify();
  });

  test('takes Gemini CLI subagents, by their folder or by the call that spawned them', async () => {
    const chat = (sessionId, text, ...more) => [geminiHeader({ sessionId }), ...geminiMessages(text), ...more];
    const call = { id: 'c1', name: 'invoke_agent', args: {}, status: 'success', result: 'done', agentId: 'moved' };
    const { ledger } = await recordedInOrder({
      'chats/session-1.jsonl': chat('main', 'zebrafish', {
        id: 'r',
        timestamp: at(1),
        type: 'gemini',
        toolCalls: [call],
      }),
      'chats/main/child.jsonl': chat('child', 'zebrafish'),
      'chats/child/nested.jsonl': chat('nested', 'zebrafish'),
      'moved.jsonl': chat('moved', 'zebrafish'),
      'chats/session-2.jsonl': chat('other', 'kept'),
    });
    await ledger.erase({ session: 'main' });
    expect([await found(ledger, 'zebrafish'), await found(ledger, 'kept')]).toEqual([0, 1]);
  });

  test('of a Claude Code subagent takes those that it spawned, and names the parent that stays', async () => {
    const spawn = (agentId) => claudeEdit('Agent', { prompt: 'work' }, { agentId });
    const subagent = (agentId, ...records) =>
      claudeSession(agentId, '/shop', ...records).map((each) => ({
        ...each,
        sessionId: 's',
        isSidechain: true,
        agentId,
      }));
    const { ledger } = await recordedInOrder({
      'main.jsonl': claudeSession('s', '/shop', 'kept', spawn('a'), spawn('sibling')),
      'a.jsonl': subagent('a', 'zebrafish', spawn('nested'), spawn('sibling')),
      'nested.jsonl': subagent('nested', 'zebrafish'),
      'sibling.jsonl': subagent('sibling', 'kept'),
    });
    const { receipt } = await ledger.erase({ session: 's/a' });
    expect([await found(ledger, 'zebrafish'), await found(ledger, 'kept')]).toEqual([0, 2]);
    expect(receipt.notes).toEqual([expect.stringContaining('session s stays')]);
  });
});

describe("a repository's erasure", () => {
  test('names a subagent that worked elsewhere', async () => {
    const { ledger } = await recordedInOrder({
      'main.jsonl': codexThread(0, {}, 'zebrafish'),
      'child.jsonl': codexThread(10_000, { ...spawnedBy(0), cwd: '/scratch' }, 'task'),
    });
    expect((await ledger.erase({ repo: '/shop' })).receipt.notes).toEqual([expect.stringContaining(uuid7(10_000))]);
  });

  test('lists the events from elsewhere that name its files, and erasing those leaves nothing', async () => {
    const { box, ledger } = await recordedInOrder({});
    const [shop, payroll] = [box.repo({ a: 'a' }), box.repo({ 's.csv': 's' }, 'payroll')];
    const clone = payroll.addWorktree(box.at('copy'));
    const uses = (id, name, input, content) => claudeSession(id, shop.path, claudeEdit(name, input, {}, { content }));
    await ledger.record(
      writeRecords(box, 't.jsonl', [
        ...prompts('inside', ['hello'], { cwd: payroll.path }),
        ...uses('read', 'Read', { file_path: payroll.at('s.csv') }, 'zebrafish'),
        ...uses('clone', 'Read', { file_path: clone.at('s.csv') }, 'zebrafish'),
        ...uses('shell', 'Bash', { command: 'cat ../payroll/s.csv' }, 'zebrafish'),
        ...uses('decoy', 'Read', { file_path: box.at('payroll-docs/a') }, 'kept'),
      ]),
    );
    const { result, receipt } = await ledger.erase({ repo: payroll.path });
    expect(receipt.notes, 'a file read from elsewhere stays in silence').toEqual([
      expect.stringMatching(/^6 events from elsewhere .* read, clone, shell/),
    ]);
    await ledger.erase(result.remaining);
    expect([filesHolding(box, 'zebrafish'), await found(ledger, 'kept')]).toEqual([[], 1]);
  });
});

test("an erasure names the team's store for as long as that may have a copy", async () => {
  const { box, ledger } = await recordedInOrder({ 't.jsonl': prompts('s', ['pushed', 'not pushed']) });
  const pushed = (size) =>
    notePush(join(box.home, 'state'), { store: 'postgres://team/candor', ledger: 'l' }, { size });
  const notesOn = async ({ id }) => (await ledger.erase(id)).receipt.notes;
  const [first, second] = await eventsOf(ledger, 's');
  pushed(1);
  expect(await notesOn(second)).toBeUndefined();
  const named = [expect.stringMatching(/postgres:\/\/team\/candor .*candor push/)];
  expect(await notesOn(first), "the store's copy stays in silence").toEqual(named);
  expect(await notesOn(first)).toEqual(named);
  pushed(4);
  expect(await notesOn(first)).toBeUndefined();
});
