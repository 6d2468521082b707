// `why`: which request an edit is shown with, and what is said of the doubt.
import { describe, expect, test } from 'vitest';
import { promptFields } from '../src/ledger/attribution/prompt-fields.ts';
import { answeredPassage } from '../src/ledger/attribution/references.ts';
import { why as render } from '../src/protocol/render/why.ts';
import { ClaudeSession, CodexSession } from './support/edits.ts';
import { jsonLines } from './support/history.ts';
import { Sandbox } from './support/sandbox.ts';
import { at, geminiHeader, uuid7 } from './support/transcripts.ts';

const TASK = 'Add tax calculation by country, rounded to cents';
const code = (name) => `export const ${name.replace(/\W/g, '')} = computeTaxFor(country);\n`;
const slash = (name, args) => `<command-name>${name}</command-name>\n<command-args>${args}</command-args>`;
const OUTPUT = '<local-command-stdout>Done</local-command-stdout>';

class Session extends ClaudeSession {
  say(text) {
    return this.add({ type: 'assistant', message: { content: [{ type: 'text', text }] } });
  }
  queue(prompt) {
    return this.add({ type: 'attachment', attachment: { type: 'queued_command', commandMode: 'prompt', prompt } });
  }
  call(tool, input, content, more) {
    return this.begin(tool, input)(undefined, { content, ...more });
  }
  create(name) {
    return this.write(name, code(name));
  }
}

function shop() {
  const box = new Sandbox();
  const repo = box.repo({ 'README.md': 'Shop\n' });
  const ledger = box.ledger({ root: repo.path });
  const result = async (name) => (await ledger.why(name, { all: true })).result;
  const why = async (name) => (await result(name)).items[0];
  const record = (session) => ledger.record(session.save());
  return { box, repo, ledger, result, why, record, session: new Session(box, repo, 's1') };
}

describe('the prompt', () => {
  test('is a command that sets a task, and not one that sets the client', async () => {
    const { session, record, why } = shop();
    session.ask('Delete the scratch folder').say('Deleted').ask(slash('/goal', TASK)).ask(OUTPUT).create('goal');
    session.ask(slash('/goal', 'clear')).ask(OUTPUT).ask(slash('/compact', 'keep the list of files')).ask(OUTPUT);
    for (const content of [slash('/model', 'fast'), OUTPUT])
      session.add({ type: 'system', subtype: 'local_command', content });
    session.create('settings').ask(slash('/tidy', '')).ask('Tidy the code', { isMeta: true }).create('skill');
    await record(session.ask(slash('/novel', 'round the totals too')).ask(OUTPUT).create('novel'));
    const goal = `/goal ${TASK}`;
    expect(await why('goal')).toMatchObject({ prompt: goal, promptKind: 'command' });
    expect([(await why('settings')).prompt, (await why('settings')).promptWhy]).toEqual([goal, undefined]);
    expect(await why('skill')).toMatchObject({ prompt: '/tidy', earlierPrompt: goal });
    expect((await why('novel')).promptWhy).toMatch(/client answered this command itself/);
  });

  test('stays the task after an aside or a hook, and is then in doubt', async () => {
    const { box, repo, session, record, why } = shop();
    session.ask(TASK).write('tax', code('before')).queue('Which Python is this?');
    session.edit('tax', code('before'), code('before') + code('after')).say('Done');
    await record(session.ask('Stop hook feedback:\nfirst').queue('Stop hook feedback:\nsecond').create('hooked'));
    expect(await why('hooked'), 'an aside replaces the task').toMatchObject({
      prompt: TASK,
      promptWhy: expect.stringMatching(/typed while the agent worked.*a hook/),
      followUps: [{ kind: 'aside' }, { kind: 'hook', text: 'Stop hook feedback:\nsecond' }],
    });
    const { stdout } = await box.run(['why', 'tax'], { cwd: repo });
    expect(stdout).toMatch(
      /cents\ntax:2 .*\n {2}Same prompt as tax:1.\n {2}Not sure: .*\n {2}Typed meanwhile:\n {4}Which Python is this\?\n/,
    );
  });

  test('is in doubt after the end of a background task that an earlier prompt began', async () => {
    const { session, record, why } = shop();
    const { lastCall } = session.ask(TASK).call('Bash', { command: 'make rates' }, 'Started');
    const ended = `<task-notification><tool-use-id>${lastCall}</tool-use-id></task-notification>`;
    await record(session.ask(ended).create('own').ask('What time is it?').say('Noon').ask(ended).create('other'));
    expect((await why('own')).promptWhy).toBeUndefined();
    expect(await why('other')).toMatchObject({ followUps: [{ kind: 'task', text: TASK }] });
  });

  test("reaches a subagent that stands in its parent's progress records, or in its own file beside them", async () => {
    const { box, repo, session, record, why } = shop();
    const finish = session.ask(TASK).begin('Agent', { prompt: 'Write it' });
    const subagent = new Session(box, repo, 's1', 'a1').ask('Write it').create('tax');
    for (const { type, uuid, message, timestamp } of subagent.records)
      session.add({ type: 'progress', data: { agentId: 'a1', message: { type, uuid, message, timestamp } } });
    await record(finish({ agentId: 'a1' }));
    expect(await why('tax')).toMatchObject({ state: 'recorded', session: 's1/a1', model: 'model-1', prompt: TASK });
    expect((await record(subagent)).result.added).toBe(0);

    // Now that its file is there, the parent's gives only its own prompt, call and result.
    const beside = new Sandbox().ledger();
    expect((await beside.record(session.save())).result.added).toBe(3);
  });

  test('is an answer, an approved plan or a refusal, with the task', async () => {
    const { session, record, why, result } = shop();
    const answered = 'User has answered your questions: "Which?"="By country". You can now continue with them.';
    session.ask(TASK).call('AskUserQuestion', {}, answered).create('answer');
    session.call('ExitPlanMode', { plan: 'Draft' }, 'User has approved your plan.\n\n## Approved Plan:\n# Use a table');
    const refused = "The user doesn't want to proceed. To tell you how to proceed, the user said:\nUse a map";
    await record(session.create('plan').call('ExitPlanMode', {}, refused, { is_error: true }).create('refusal'));
    expect(await why('answer')).toMatchObject({ prompt: '"Which?"="By country"', earlierPrompt: TASK });
    expect(await why('refusal')).toMatchObject({ promptKind: 'feedback', prompt: 'Use a map' });
    const lines = ["  Approved the agent's plan:", '    # Use a table', '  Asked before that:', `    ${TASK}`];
    expect(render(await result('plan')).slice(1, -1)).toEqual(lines);
  });

  test('is not taken from a file or an output that reads like an answer', async () => {
    const { session, record, why } = shop();
    session.ask(TASK).call('Read', {}, 'User has answered your questions: "Which?"="None"');
    await record(session.call('Bash', {}, 'User has approved your plan.').create('tax'));
    expect((await why('tax')).prompt, "a tool's output is taken for a person's").toBe(TASK);
  });

  test('comes with what it chose from, or with the task that it interrupted', async () => {
    const { session, record, why } = shop();
    session.ask(TASK).say('Shall I look?').ask('yes').say('1. A table\n2. A service').ask('2').create('choice');
    const correction = 'The rates should come from the accounting database instead';
    session.ask(TASK).create('plain').ask('[Request interrupted by user]');
    await record(session.ask(correction).create('correction'));
    expect(await why('choice')).toMatchObject({ inReplyTo: '1. A table\n2. A service', earlierPrompt: TASK });
    expect(await why('correction')).toMatchObject({ prompt: correction, earlierPrompt: TASK });
    expect((await why('plain')).earlierPrompt).toBeUndefined();
  });

  test('that changes a choice comes with the same options, and with the task', async () => {
    const { session, record, why } = shop();
    session.ask(TASK).say('a) A table\nb) A service').ask('I do a').say('Adding a table');
    await record(session.ask('[Request interrupted by user]').ask('or no, do b').create('tax'));
    expect(await why('tax')).toMatchObject({ inReplyTo: 'a) A table\nb) A service', earlierPrompt: TASK });
  });

  test.each([
    ['2', '1. A table\n2. **A service**\n@', '2. **A service**'],
    ['do 1 and 3', '@\n### 1. One\n### 2. Two\n### 3. Three', '### 1. One\n### 3. Three'],
    ['go with B', '**Option A:** a table\n**Option B:** a service\n@', '**Option B:** a service'],
    ['b', 'Shall I (a) wait or (b) retry. @', '(b) retry'],
    ['Implement the plan.', '<proposed_plan>\n# Use a table\n@', /^# Use a table/],
    ['yes, add a test', 'a) One\n@ Shall I go on?', /^….*Shall I go on\?$/],
  ])('"%s" is shown with the part of a long reply that it answers', (prompt, reply, passage) => {
    const shown = answeredPassage(reply.replace('@', 'Some more words. '.repeat(40)), prompt);
    expect(shown).toEqual(typeof passage === 'string' ? passage : expect.stringMatching(passage));
  });

  test('is shown with its end, where the request follows a pasted log', () => {
    const range = { path: 'a', from: 1, to: 1, state: 'recorded', event: 'e', time: at(0) };
    const items = [{ ...range, prompt: `${'a line of the log\n'.repeat(60)}Why does this fail?` }];
    const [, shown] = render({ items, lines: { recorded: 1, possible: 0, unrecorded: 0 } });
    expect(shown).toMatch(/^ {4}a line.{250,300}….{50,120}Why does this fail\?$/);
  });

  test('comes with no text from an event that the caller may not see', () => {
    const [prompt, event] = ['seen', 'hidden'].map((id) => ({ id, header: { session: 's1' } }));
    const quote = { event, text: 'elsewhere' };
    const prompts = {
      behind: () => ({ prompt, text: 'yes', kind: 'prompt', followUps: [{ kind: 'aside', ...quote }] }),
      contextOf: () => ({ earlier: quote, reply: quote }),
    };
    const fields = promptFields(prompts, prompt, ({ id }) => id === 'seen');
    expect(JSON.stringify(fields), 'hidden text is shown').not.toContain('elsewhere');
    expect(fields).toMatchObject({ prompt: 'yes', promptWhy: expect.stringContaining('more was typed') });
  });

  test('of Codex may be a goal or an answer, and stays after steering or a hook', async () => {
    const { box, repo, record, why } = shop();
    const session = new CodexSession(box, repo, { id: uuid7(0) });
    const item = (payload) => session.add('response_item', payload);
    const inject = (text) => item({ type: 'message', role: 'user', content: [{ type: 'input_text', text }] });
    const call = (name, input, output) => {
      item({ type: 'function_call', name, call_id: name, arguments: JSON.stringify(input) });
      return item({ type: 'function_call_output', call_id: name, output });
    };
    inject(`<codex_internal_context source="goal">\n<objective>\n${TASK}\n</objective>\n</codex_internal_context>`);
    call('exec_command', { cmd: 'ls' }, 'a').ask('Which Python is this?');
    inject('<hook_prompt hook_run_id="stop:1">Tests fail</hook_prompt>').patch('goal', code('goal'));
    const answers = JSON.stringify({ answers: { fix: { answers: ['By country'] } } });
    call('request_user_input', { questions: [{ id: 'fix', question: 'Which?' }] }, answers);
    await record(session.patch('answer', code('answer')));
    expect(await why('goal')).toMatchObject({
      prompt: `/goal ${TASK}`,
      followUps: [{ text: 'Which Python is this?' }, { kind: 'hook', text: 'Tests fail' }],
    });
    expect(await why('answer')).toMatchObject({ promptKind: 'answer', prompt: 'Which? → By country' });
  });

  test('of Codex is a goal that the user set, and a new turn after one that was killed', async () => {
    const { box, repo, record, why } = shop();
    const session = new CodexSession(box, repo, { id: uuid7(0) });
    const event = (type, more) => session.add('event_msg', { type, ...more });
    event('thread_goal_updated', { goal: { objective: TASK } });
    event('task_started').patch('goal', code('goal'));
    await record(event('task_started').ask('Now something else').patch('resumed', code('resumed')));
    expect(await why('goal')).toMatchObject({ promptKind: 'command', prompt: `/goal ${TASK}` });
    expect(await why('resumed')).toMatchObject({ prompt: 'Now something else' });
    for (const name of ['goal', 'resumed']) expect((await why(name)).promptWhy).toBeUndefined();
  });

  test('of Gemini CLI may be a command, an answer or a plan, and stays after a hint', async () => {
    const { box, repo, ledger, why } = shop();
    const user = (content) => ({ type: 'user', content });
    const call = (name, args, output) => {
      const result = [{ functionResponse: { name, response: { output } } }];
      return { type: 'gemini', content: '', toolCalls: [{ id: name, name, args, status: 'success', result }] };
    };
    const write = (name) =>
      call('write_file', { file_path: repo.write({ [name]: code(name) }).at(name), content: code(name) }, 'Created');
    const messages = [
      ...[user('/tax by country'), user('User hints:\n<user_input>\nUse cents\n</user_input>'), write('command')],
      ...[call('ask_user', { questions: [{ question: 'Which?' }] }, '{"answers":{"0":"By country"}}'), write('answer')],
      ...[call('exit_plan_mode', {}, 'Plan approved. It is stored at: plan.md'), write('plan')],
      call('exit_plan_mode', {}, 'Plan rejected. User feedback: Too big\n\nThe plan is stored at: plan.md'),
      write('refusal'),
    ].map((message, n) => ({ id: `m${n}`, timestamp: at(n), ...message }));
    await ledger.record(box.write({ 'g.jsonl': jsonLines([geminiHeader(), ...messages]) }).at('g.jsonl'));
    expect(await why('command')).toMatchObject({ prompt: '/tax by country', followUps: [{ text: 'Use cents' }] });
    expect(await why('answer')).toMatchObject({ promptKind: 'answer', prompt: 'Which? → By country' });
    expect(await why('refusal')).toMatchObject({ promptKind: 'feedback', prompt: 'Too big' });
    expect(await why('plan')).toMatchObject({ promptKind: 'plan', earlierPrompt: '/tax by country' });
  });
});
