// Codex 0.177: usage records, scripts and what it sends in the user's name. The records are synthetic, in its shapes.
import { describe, expect, test } from 'vitest';
import { ofKind, outline, readBothWays, totalUsage } from '../support/formats.ts';
import { codexHeader, codexLine as line, uuid7 } from '../support/transcripts.ts';

const event = (type, more) => line('event_msg', { type, ...more });
const item = (type, more) => line('response_item', { type, ...more });
const completed = (type, more) => event('item_completed', { item: { type, ...more } });
const said = (role, text, more) => item('message', { role, content: [{ type: 'input_text', text }], ...more });
const typed = (text) => [said('user', text), completed('UserMessage', { content: [{ type: 'text', text }] })];
const turn = (ms) => event('task_started', { turn_id: uuid7(ms) });
const tokens = (input_tokens) => ({ input_tokens });
const used = (response_id, model, input) => line('token_usage_record', { response_id, model, usage: tokens(input) });
const count = (total, last) =>
  event('token_count', { info: { total_token_usage: tokens(total), last_token_usage: tokens(last) } });

const readWith = (header, ...records) =>
  readBothWays('codex', [codexHeader({ history_mode: 'paginated', ...header }), ...records.flat()]).slice(1);
const read = (...records) => readWith({}, turn(1), ...records);

describe('tokens', () => {
  test('of a compaction count once, for the model that ran it', () => {
    const summary = { ...said('assistant', 'So far.'), metadata: { compaction_output: true } };
    const drafts = read(
      [line('turn_context', { model: 'old' }), used('a', 'old', 10), count(10, 10), event('task_complete')],
      [turn(2), count(10, 10), summary, used('b', 'small', 20), count(30, 20), line('compacted', { message: 'So' })],
      [line('turn_context', { model: 'new' }), count(30, 0), ...typed('go on'), used('c', 'new', 40), count(70, 40)],
    );
    const byModel = drafts.flatMap(({ model, usage }) => (usage ? `${model} ${usage.input}` : []));
    expect(byModel, 'the tokens of each model').toEqual(['old 10', 'small 20', 'new 40']);
    expect(outline(drafts)).toEqual(['usage', 'usage', 'compaction', 'prompt', 'usage']);
    expect(ofKind(drafts, 'prompt')[0].data.midTurn).toBeUndefined();
  });

  test.each([
    ['a usage record', used('b', 'm', 7)],
    ['a reply', said('assistant', 'ok')],
  ])('that a fork repeats from its parent’s file before %s are not its own', (_, response) => {
    const fork = { history_base: { thread_id: 'parent', end_ordinal_exclusive: 9 } };
    const drafts = readWith(fork, turn(1), count(30, 10), response, count(37, 7));
    expect(totalUsage(drafts).input, 'the tokens of a fork').toBe(7);
  });
});

describe('a script', () => {
  const patch = JSON.stringify('*** Begin Patch\n*** Add File: a.ts\n+a\n*** End Patch');
  const script = item('custom_tool_call', { call_id: 'c1', name: 'exec', input: `await tools.apply_patch(${patch})` });
  const ended = (output, call_id = 'c1') => item('custom_tool_call_output', { call_id, output });
  const applied = (id) =>
    completed('FileChange', { id, status: 'completed', changes: { '/shop/a.ts': { type: 'add', content: 'a\n' } } });
  const editsIn = (...records) => ofKind(read(script, used('a', 'm', 1), ...records), 'edit');

  test('gives one edit for each patch that it applied, even if it then fails or is waited for', () => {
    const wait = item('function_call', { call_id: 'c2', name: 'wait', arguments: '{}' });
    expect(editsIn(applied('exec-1'), ended('Script completed'))).toHaveLength(1);
    expect(editsIn(applied('exec-1'), applied('exec-2'), ended('Script failed'))).toHaveLength(2);
    expect(editsIn(ended('Script running'), wait, applied('exec-1'), ended('Script completed', 'c2'))).toHaveLength(1);
  });

  test('gives no edit for a patch that it held and did not apply', () => {
    expect(editsIn(ended('Script completed')), 'the edits of a patch that was not applied').toEqual([]);
    const caught = ended('Script completed\nOutput:\napply_patch verification failed');
    expect(ofKind(read(script, caught), 'edit')).toEqual([]);
  });
});

describe('a message in the user’s name', () => {
  const labelled = (kind) => ({ internal_chat_message_metadata_passthrough: { content_item_kinds: [kind] } });
  const byHuman = (drafts) => drafts.filter(({ data }) => data.author === 'human');

  test.each([
    ['context', said('user', 'Time is short.', labelled('budget.reminder'))],
    ['prompt', said('user', 'Time is short.', labelled('user.text'))],
    ['prompt', said('user', 'Time is short.', labelled('unknown'))],
    [
      'hook-feedback',
      [said('user', '<hook_prompt hook_run_id="1">Tests fail.</hook_prompt>'), completed('HookPrompt')],
    ],
    ['notification', event('user_message', { message: '<heartbeat>Check the build.</heartbeat>' })],
  ])('is %s: %j', (type, records) => expect(outline(read(records))).toEqual([type]));

  test('is a prompt without what the editor put before it', () => {
    const context = '# Context from my IDE setup:\n\n## Active file: a.ts';
    expect(read(typed(`${context}\n\n## My request for Codex:\nfix it\n`))).toMatchObject([
      { kind: 'prompt', text: 'fix it', data: { context } },
    ]);
  });

  test('is marked if it was typed while the model worked', () => {
    const drafts = read(typed('a'), said('assistant', 'x'), typed('b'), event('task_complete'), turn(2), typed('c'));
    expect(ofKind(drafts, 'prompt').map(({ data }) => data.midTurn)).toEqual([undefined, true, undefined]);
  });

  test('is the user’s goal only if the user set it', () => {
    const goal = (objective, more) => event('thread_goal_updated', { goal: { objective, status: 'active' }, ...more });
    const internal = (source, text) =>
      said('user', `<codex_internal_context source="${source}">\n${text}\n</codex_internal_context>`);
    const pursued = internal('goal', 'Go on.\n<objective>\nkeep a &lt; b\n</objective>');
    const users = { kind: 'system', text: 'keep a < b', data: { type: 'goal' } };
    for (const set of [goal('keep a < b'), internal('user_goal', 'User set the goal: "keep a < b"')])
      expect(byHuman(read(set, turn(2), pursued))).toMatchObject([users, users]);
    expect(byHuman(read(goal('keep a < b', { turnId: 't' }), turn(2), pursued))).toEqual([]);
  });

  test('is feedback if it answers a question, as a call’s output is', () => {
    const question = 'How is tax set?';
    const replies = JSON.stringify([{ question, answer: 'By country' }]);
    const questions = JSON.stringify({ questions: [{ id: 'tax', question }] });
    for (const records of [
      typed(`<send_user_message_question_reply>\n${replies}\n</send_user_message_question_reply>`),
      [
        item('function_call', { call_id: 'c', name: 'request_user_input', arguments: questions }),
        item('function_call_output', { call_id: 'c', output: '{"answers":{"tax":{"answers":["By country"]}}}' }),
      ],
    ])
      expect(byHuman(read(records))).toMatchObject([{ text: `${question} → By country`, data: { type: 'feedback' } }]);
  });
});

test('the client’s bookkeeping gives no event, and its own messages are understood', () => {
  const drafts = read(
    item('additional_tools', { tools: [] }),
    line('inter_agent_communication_metadata', { trigger_turn: true }),
    event('dynamic_tool_call_request', { callId: 'c' }),
    event('dynamic_tool_call_response', { call_id: 'c' }),
    completed('DynamicToolCall', { id: 'exec-1' }),
    line('inter_agent_communication', { content: 'Write it.' }),
    event('warning', { message: 'Slow.' }),
  );
  expect(outline(drafts)).toEqual(['script-step', 'agent-message', 'notice']);
});

test.each([
  ['the thread that spawned it', { parent_thread_id: 'parent', session_id: 'root' }, []],
  ['the root of its family', { session_id: 'parent' }, []],
  ['the header of the history that it copied', {}, [line('session_meta', { id: 'parent' })]],
])('a subagent’s parent is %s', (_, header, copied) => {
  const drafts = readWith({ source: { subagent: 'review' }, ...header }, copied, turn(1), typed('look'));
  expect(drafts.at(-1)).toMatchObject({ data: { author: 'agent' }, setting: { parentSession: 'parent' } });
});

test('a voice conversation is speech, and what it hands to the agent is a prompt', () => {
  const voice = (type, more) => line('realtime_item', { id: type, realtime_session_id: 'v', type, ...more });
  const request = '<input>Fix a &amp; b</input>\n<transcript_delta>user: fix them</transcript_delta>';
  const drafts = read(
    [voice('realtime_session_started'), voice('transcript_segment', { role: 'user', text: 'Fix them' })],
    voice('frame', { channels: { voice_transcript: { role: 'assistant', text: 'On it' } } }),
    event('user_message', { message: `<realtime_delegation>\n${request}\n</realtime_delegation>` }),
    [voice('bem_item_promoted'), voice('realtime_session_closed', { outcome: 'ended' }), voice('novel')],
  );
  expect(outline(drafts)).toEqual(['speech', 'speech', 'prompt', 'other']);
  expect(drafts.slice(0, 3).map(({ text, data }) => [data.name, text])).toEqual([
    ['user', 'Fix them'],
    ['assistant', 'On it'],
    [undefined, 'Fix a & b'],
  ]);
});
