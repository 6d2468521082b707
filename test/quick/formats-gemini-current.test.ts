// Gemini CLI 0.72: patches, compression and what it sends in the user's name. The records are synthetic, in its shapes.
import { describe, expect, test } from 'vitest';
import { conflictsIn, ofKind, outline, readBothWays, stored, textsOf, totalUsage } from '../support/formats.ts';
import { at, geminiHeader, uuid7 } from '../support/transcripts.ts';

const STAMP = { $set: { lastUpdated: at(0) } };
const REOPEN = { $set: { sessionId: 'g1' } };
const SUMMARY = '<state_snapshot>So far.</state_snapshot>';
const CALL = { id: 'write_file__write_file_1_0', name: 'write_file', args: { file_path: 'a.ts', content: 'a\n' } };
const RESULT = { functionResponse: { id: CALL.id, name: CALL.name, response: { output: 'ok' } } };

const blocks = (content) => [content].flat().map((block) => (typeof block === 'string' ? { text: block } : block));
const user = (id, content, more) => ({ id, type: 'user', content: blocks(content), ...more });
const copy = (id, content) => ({ id, type: 'gemini', content: blocks(content) });
const reply = (id, content, more) => ({ id, type: 'gemini', content, model: 'm', tokens: { input: 10 }, ...more });
const stamped = (...messages) => messages.flatMap((message) => [message, STAMP]);
const CONTEXT = user('d049', '<session_context>\n- **Workspace Directories:**\n  - /shop\n</session_context>');
const ACKNOWLEDGED = copy('ack', 'Got it. Thanks for the additional context!');
const REMOVED = { $patch: { removeIds: ['u1', 'm1', 'r1', 'm2'] } };

const TURN = stamped(
  user('u1', 'first'),
  reply('m1', '', { toolCalls: [{ ...CALL, status: 'success', result: [RESULT] }] }),
  user('r1', RESULT),
  reply('m2', 'done'),
);
const COPIES = [user('c1', 'first'), copy('c2', { functionCall: CALL }), user('c3', RESULT), copy('c4', 'done')];
const NEXT = stamped(user('u2', 'first'), reply('m3', 'again'));

const read = (...records) => stored(readBothWays('gemini', [geminiHeader(), ...stamped(CONTEXT), ...records]));
const added = (...records) => read(...TURN, ...records).slice(read(...TURN).length);

describe('a history that is written again', () => {
  test.each([
    ['a summary', SUMMARY],
    ['a summary with no tags', 'So far.'],
  ])('after %s gives one compaction, and nothing twice', (_, summary) => {
    const events = read(...TURN, REOPEN, user('s', summary), ACKNOWLEDGED, ...COPIES, REMOVED, STAMP, ...NEXT);
    expect(textsOf(events, 'prompt'), 'the prompts of a compressed session').toEqual(['first', 'first']);
    expect(outline(events).slice(-5)).toEqual(['usage', 'compaction', 'prompt', 'reply', 'usage']);
    expect(events.at(-4)).toMatchObject({ text: summary, range: { offset: 12 } });
    expect([textsOf(events, 'reply'), ofKind(events, 'edit').length]).toEqual([['done', 'again'], 1]);
    expect([totalUsage(events).input, conflictsIn(events)]).toEqual([30, []]);
  });

  test('with no summary adds nothing', () => {
    const copies = stamped({ ...CONTEXT, id: uuid7(1) }, ...COPIES);
    expect(outline(added(...copies, REMOVED, ...NEXT))).toEqual(['prompt', 'reply', 'usage']);
  });

  test.each(['<intent_summary>So far.</intent_summary>', '### [System Note: Conversation History Truncated]\nPrior'])(
    'without its start gives one compaction: %s',
    (note) => {
      for (const start of [[user('s', note)], [user('s', [note, 'first'])]])
        expect(outline(added(...stamped(...start, ...COPIES.slice(1)), REMOVED, ...NEXT))).toEqual([
          ...['compaction', 'prompt', 'reply', 'usage'],
        ]);
    },
  );

  test('loses no prompt if the client was killed before its end', () => {
    const cut = [REOPEN, user('s', SUMMARY), ACKNOWLEDGED, COPIES[0]];
    for (const rest of [NEXT, [REOPEN, ...NEXT]])
      expect(outline(added(...cut, ...rest))).toEqual(['compaction', 'prompt', 'reply', 'usage']);
  });

  test('is not seen in a prompt that follows a resume, or that quotes a summary', () => {
    const events = added(REOPEN, ...stamped(user('a', 'go on'), user('b', SUMMARY)));
    expect(textsOf(events, 'prompt')).toEqual(['go on', SUMMARY]);
  });

  test('in a patch adds only a new context or summary', () => {
    const updates = [
      { id: 'd049', content: blocks('<session_context>Tomorrow.</session_context>') },
      { id: 'm1', content: [{ functionCall: CALL }], toolCalls: [{ id: CALL.id, result: ['<tool_output_masked>'] }] },
      { id: 'u1', content: blocks(SUMMARY) },
      { id: 'm2', content: blocks('done') },
    ];
    expect(outline(added({ $patch: { updates, orderIds: ['m1'] } }))).toEqual(['context', 'compaction']);
  });
});

describe('a message in the user’s name', () => {
  const shown = (content) => ({ displayContent: blocks(content) });
  const steering = 'User steering update:\n<user_input>\nuse cents\n</user_input>\nInternal instruction: Re-evaluate.';

  test.each([
    ['hook-feedback', user('x', 'Tests fail.', shown('first'))],
    ['hook-feedback', user('x', 'Tests fail.', shown(RESULT))],
    ['context', user('x', 'Please continue.', shown('first'))],
    ['context', user('x', 'System: Potential loop detected. Details: none.')],
    ['context', user('x', "Here is the user's editor context as a JSON object.")],
    ['context', user('x', 'User has manually exited Plan Mode. Switching to Default mode.')],
    ['context', user('x', [RESULT, 'the rest of a file'])],
    ['command', user('x', '/model flash')],
  ])('is %s and no prompt: %j', (type, message) => {
    expect(outline(added(message)), 'what the client sent by itself').toEqual([type]);
  });

  test.each([
    ['use cents', user('x', [steering, RESULT])],
    ['fix it', user('x', ['fix it', '<hook_context>Be brief.</hook_context>'])],
    ['first', user('x', ['first', '<hook_context>Be brief.</hook_context>'], shown('first'))],
    ['/srv/app.log is empty', user('x', '/srv/app.log is empty')],
  ])('is the prompt %j', (text, message) => {
    expect(added(message)).toMatchObject([{ kind: 'prompt', text, data: { author: 'human' } }]);
    expect(added(message)[0].data.midTurn).toBe(text === 'use cents' || undefined);
  });

  test('is a prompt each time that a custom command is run', () => {
    const run = (id) => user(id, `Review this diff:\n${id}`, shown('/review'));
    expect(textsOf(added(run('a'), run('b')), 'prompt')).toEqual(['/review', '/review']);
  });
});

test.each([
  ['ask_user', '{"answers":{"1":"By country"}}', ['How is tax set? → By country']],
  ['ask_user', 'User dismissed ask_user dialog without answering.', []],
  ['exit_plan_mode', 'Plan rejected. User feedback: Too big.\n\nThe plan is stored at: /p.md', ['Too big.']],
  ['exit_plan_mode', 'Plan approved. Switching to Default mode.', []],
])('what the user gave in the dialog of %s is feedback: %s', (name, output, texts) => {
  const args = { questions: [{ question: 'Round?' }, { question: 'How is tax set?' }] };
  const call = { id: 'c', name, args, status: 'success', result: [{ functionResponse: { response: { output } } }] };
  const events = added(reply('x', '', { toolCalls: [call] })).filter(({ data }) => data.author === 'human');
  expect(events).toMatchObject(texts.map((text) => ({ kind: 'system', text, data: { type: 'feedback' } })));
});

test('an unknown record or block is typed by its first key', () => {
  const events = added({ $move: 1 }, { $patch: { novel: 1 } }, copy('x', [{ novel: 1 }, { thoughtSignature: 'c2ln' }]));
  expect(events.map(({ kind, data }) => `${kind} ${data.type}`)).toEqual([
    'other $move',
    'other $patch',
    'other novel',
  ]);
});

test('a subagent keeps its parent when their folder is copied elsewhere', () => {
  const parentOf = (kind) =>
    readBothWays('gemini', [geminiHeader({ kind }), user('a', 'look')], { path: `/backup/${uuid7(0)}/g1.jsonl` })[0]
      .setting.parentSession;
  expect([parentOf('subagent'), parentOf('main')]).toEqual([uuid7(0), undefined]);
});
