// Codex rollouts of shapes for which there is no real sample. All of them are synthetic.
import { describe, expect, test } from 'vitest';
import { conflictsIn, ofKind, outline, readBothWays, stored, textsOf, totalUsage } from '../support/formats.ts';
import { at, codexHeader as header, codexLine as line, PNG, uuid7 } from '../support/transcripts.ts';

const read = (...records) => readBothWays('codex', records);
const event = (type, more, ms) => line('event_msg', { type, ...more }, ms);
const item = (type, more, ms) => line('response_item', { type, ...more }, ms);
const completed = (type, more) => event('item_completed', { item: { type, ...more } });
const turn = (ms, writtenMs = ms) => event('task_started', { turn_id: uuid7(ms) }, writtenMs);
const said = (role, text, ms) => item('message', { role, content: [{ type: 'input_text', text }] }, ms);
const typed = (message, ms) => event('user_message', { message }, ms);

const call_id = 'call_0123456789abcdef';
const PATCH = '*** Begin Patch\n*** Update File: a.ts\n@@ f\n keep\n-old\n+"new"\n*** End Patch';
const changes = { '/shop/a.ts': { type: 'update', unified_diff: '@@ -4,2 +4,2 @@\n keep\n-old\n+"new"\n' } };
const custom = (name, input) => item('custom_tool_call', { call_id, name, input });
const called = (name, args) => item('function_call', { call_id, name, arguments: JSON.stringify(args) });
const output = (text) => item('function_call_output', { call_id, output: text });
const SUCCESS = output('Exit code: 0\nOutput:\nSuccess. Updated the following files:\nM a.ts\n');
const ENDED = event('patch_apply_end', { call_id, success: true, changes });
const SCRIPT = custom('exec', `const patch = ${JSON.stringify(PATCH)};\nawait tools.apply_patch(patch);`);
const SCRIPT_DONE = output([{ type: 'input_text', text: 'Script completed\nOutput:\n' }]);
const editsIn = (...records) => ofKind(read(header(), ...records), 'edit');

describe('synthetic Codex patches', () => {
  test('keep every section of a file, of which the outcome has only the last', () => {
    const twice = PATCH.replace('\n', '\n*** Update File: a.ts\n@@\n top\n+first\n');
    const edits = editsIn(custom('apply_patch', twice), ENDED, SUCCESS);
    expect(edits, 'a section is lost').toMatchObject([{ text: 'first\n"new"\n', data: { path: '/shop/a.ts' } }]);
    expect(edits[0].id).toBe(editsIn(custom('apply_patch', PATCH), ENDED)[0].id);
  });

  const heredoc = `apply_patch <<'EOF'\n${PATCH}\nEOF`;
  test.each([
    ['a custom tool', custom('apply_patch', PATCH), '/shop/a.ts'],
    ['a function', called('apply_patch', { input: PATCH }), '/shop/a.ts'],
    ['a command', called('shell', { command: ['applypatch', PATCH], workdir: '/lib' }), '/lib/a.ts'],
    ['a heredoc', called('shell', { command: ['bash', '-lc', `cd 'my src' && ${heredoc}`] }), '/shop/my src/a.ts'],
    ['a heredoc in a string', called('exec_command', { cmd: heredoc }), '/shop/a.ts'],
    ['a local shell', item('local_shell_call', { call_id, action: { command: ['apply_patch', PATCH] } }), '/shop/a.ts'],
  ])('are read from %s', (_, call, path) => {
    const hunks = [{ before: 'keep\n', removed: 'old\n', added: '"new"\n', after: '' }];
    expect(editsIn(call, SUCCESS)).toMatchObject([{ text: '"new"\n', data: { path, hunks } }]);
    expect(editsIn(call, output('apply_patch verification failed: no such lines'))).toEqual([]);
    expect(editsIn(call)).toEqual([]);
  });

  test('are read from a script’s outcome, or with a doubt from its text', () => {
    const outcome = (status) => completed('FileChange', { id: 'exec-1', status, changes });
    const certain = editsIn(SCRIPT, outcome('completed'), SCRIPT_DONE);
    expect(certain).toMatchObject([{ data: { callId: call_id, hunks: [{ line: 5 }] } }]);
    expect(certain[0].capture).toBeUndefined();
    expect(editsIn(SCRIPT, outcome('failed'), SCRIPT_DONE)).toEqual([]);
    expect(editsIn(SCRIPT, SCRIPT_DONE)).toMatchObject([{ text: '"new"\n', capture: { state: 'unknown' } }]);
    expect(editsIn(custom('exec', `tools.apply_patch(\`${PATCH.replace('new', '${x}')}\`)`), SCRIPT_DONE)).toEqual([]);
  });

  test('count once, whichever of the outcome and the output comes first', () => {
    expect(editsIn(custom('apply_patch', PATCH), ENDED, SUCCESS)).toHaveLength(1);
    expect(editsIn(custom('apply_patch', PATCH), SUCCESS, ENDED)).toHaveLength(1);
  });

  test('are not taken from a command that only prints one', () => {
    expect(editsIn(called('exec_command', { cmd: `cat <<EOF\n${PATCH}\nEOF` }), SUCCESS)).toEqual([]);
  });

  test('add, move and delete, under a Windows folder', () => {
    const patch =
      '*** Begin Patch\n*** Add File: src/n.ts\n+n\n\n  *** Delete File: ..\\d.ts\n' +
      '*** Update File: a.ts\n*** Move to: D:\\b.ts\n-same\n+same\n+more\n*** End of File\n*** End Patch';
    const edits = ofKind(read(header({ cwd: 'C:\\dev\\shop' }), custom('apply_patch', patch), SUCCESS), 'edit');
    expect(edits.map(({ text, data }) => [data.change, data.path, data.movedFrom, text])).toEqual([
      ['create', 'C:\\dev\\shop\\src\\n.ts', undefined, 'n\n'],
      ['delete', 'C:\\dev\\d.ts', undefined, ''],
      ['update', 'D:\\b.ts', 'C:\\dev\\shop\\a.ts', 'more\n'],
    ]);
  });
});

describe('synthetic Codex threads', () => {
  const tokens = (input_tokens) => ({ input_tokens, cached_input_tokens: 4, output_tokens: 2 });
  const count = (total, last) =>
    event('token_count', { info: { total_token_usage: tokens(total), last_token_usage: tokens(last) } });

  test('add nothing when migrated to paginated history', () => {
    const asked = [turn(1), said('user', 'go')];
    const worked = (...outcome) => [custom('apply_patch', PATCH), ...outcome, SUCCESS, count(10, 10)];
    const legacy = (...outcome) =>
      read(header(), ...asked, typed('go'), ...worked(...outcome), event('agent_message', { message: 'ok' }));
    const paginated = [
      header({ history_mode: 'paginated' }),
      ...asked,
      completed('UserMessage', { content: [{ type: 'text', text: 'go' }] }),
      ...worked(completed('FileChange', { id: call_id, status: 'completed', changes })),
      completed('AgentMessage', { content: [{ type: 'Text', text: 'ok' }] }),
      said('assistant', 'ok'),
    ].map((record, ordinal) => ({ ...record, ordinal, timestamp: at(9000) }));
    const events = stored(legacy(ENDED), legacy(), read(...paginated));
    expect(outline(events)).toEqual(['start', 'prompt', 'tool-call', 'edit', 'tool-result', 'usage', 'reply']);
  });

  test('keep the same words said again, also in the file that follows a revert', () => {
    const first = read(header(), turn(1), typed('yes'), typed('yes'));
    const reverted = read(header({ history_base: { end_ordinal_exclusive: 1 } }), turn(2), typed('yes'));
    expect(textsOf(stored(first, reverted), 'prompt')).toEqual(['yes', 'yes', 'yes']);
  });

  test('do not confuse short call ids of different turns or sessions', () => {
    const call = item('function_call', { call_id: 'call_0', name: 'shell', arguments: '{not json' });
    const events = stored(read(header(), turn(1), call, turn(2), call), read(header({ id: 'other' }), turn(1), call));
    expect(ofKind(events, 'tool-call')).toHaveLength(3);
    expect(conflictsIn(events)).toEqual([]);
  });

  test('count usage once when two kinds of record state it', () => {
    const record = (response_id) => line('token_usage_record', { response_id, usage: tokens(10) });
    const drafts = read(header(), record('a'), count(10, 10), count(10, 10), count(20, 10), record('b'), record('c'));
    expect(totalUsage(drafts)).toEqual({ input: 18, output: 6, cacheRead: 12, cacheWrite: 0 });
  });

  test('take a prompt that has no event, with its image', () => {
    const content = [
      { type: 'input_text', text: '<image name=[Image #1]>' },
      { type: 'input_image', image_url: `data:image/png;base64,${PNG.base64}` },
      { type: 'input_text', text: '</image>' },
      { type: 'input_text', text: 'what is this' },
    ];
    const drafts = read(header(), said('user', '<skill>x</skill>'), item('message', { role: 'user', content }));
    expect(ofKind(drafts, 'prompt')).toMatchObject([
      { text: 'what is this', capture: { state: 'partial' }, data: { attachments: [{ image_url: PNG.fingerprint }] } },
    ]);
  });

  test('keep unknown records, and mark output that was cut', () => {
    const drafts = read(header(), line('realtime_item', { a: 1 }), event('novel'), output('a…9 tokens truncated…b'));
    expect(outline(drafts)).toEqual(['start', 'other', 'other', 'tool-result']);
    expect(drafts[3].capture.state).toBe('partial');
  });
});

describe('synthetic copies of a Codex parent', () => {
  const parent = line('session_meta', { id: 'parent' });
  const own = (...records) => {
    const drafts = read(...records);
    expect(outline(drafts)).toEqual(['start', 'replay', 'prompt']);
    return drafts[2];
  };

  test('end at the stated ordinal', () => {
    const records = [header({ subagent_history_start_ordinal: 2, source: { subagent: 'x' } }), typed('a'), typed('b')];
    const prompt = own(...records.map((record, ordinal) => ({ ...record, ordinal })));
    expect(prompt).toMatchObject({ text: 'b', data: { author: 'agent' } });
  });

  test('end at the first turn younger than the thread, however slowly they were written', () => {
    const records = [header({ forked_from_id: 'parent' }), turn(-9000, 0), typed('a', 5000), turn(1, 5000), typed('b')];
    expect(own(...records)).toMatchObject({ text: 'b', setting: { parentSession: 'parent' } });
  });

  test('are known by their times where those were kept', () => {
    expect(own(header({ parent_thread_id: 'parent' }), typed('a', -9000), typed('b', 5)).text).toBe('b');
  });

  test('end at a pause where turns have no ids, and give back a prompt that came just before it', () => {
    const records = [
      header(),
      parent,
      typed('a'),
      said('assistant', 'x'),
      typed('b', 5),
      event('token_count', {}, 4000),
    ];
    expect(own(...records).text).toBe('b');
  });

  test('are not seen in two rollouts that were joined', () => {
    const drafts = read(header(), turn(1), typed('a'), header({ id: uuid7(5) }), turn(6), typed('b'));
    expect(ofKind(drafts, 'prompt').map(({ session }) => session)).toEqual([uuid7(0), uuid7(5)]);
  });
});
