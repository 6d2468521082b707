// Claude Code's records, in the shapes that the client writes. All of them are synthetic.
import { describe, expect, test } from 'vitest';
import { claude } from '../../src/ledger/formats/claude/format.ts';
import {
  conflictsIn,
  ofKind,
  outline,
  readAll,
  readBothWays,
  recognisedBy,
  stored,
  textsOf,
  totalUsage,
} from '../support/formats.ts';
import { claudeChain as chain, claudeEdit, PNG, claudeUser as user } from '../support/transcripts.ts';

const read = (records, options) => readBothWays('claude', records, options);
const reply = (text, more = {}) => ({ type: 'assistant', message: { content: [{ type: 'text', text }], ...more } });
const editOf = (...call) => ofKind(read(chain(...claudeEdit(...call))), 'edit')[0];
const changed = ({ data }) => data.hunks.map(({ line, removed, added }) => [line, removed, added]);
const patch = (newStart, ...lines) => [{ oldStart: newStart, newStart, lines }];

describe('synthetic Claude Code conversations', () => {
  test('tells what the user typed from what the client wrote in their name', () => {
    const queued = (commandMode, prompt) => ({
      type: 'attachment',
      attachment: { type: 'queued_command', commandMode, prompt },
    });
    const drafts = read(
      chain(
        user('<ide_opened_file>a.ts</ide_opened_file>\nfix it'),
        user('<ide_selection>x</ide_selection>'),
        user('<task-notification>done</task-notification>'),
        { ...user('the agent is back'), origin: { kind: 'task-notification' } },
        user('<bash-input>ls</bash-input>'),
        queued('prompt', 'and test it'),
        queued('task-notification', 'finished'),
      ),
    );
    expect(outline(drafts).join(' ')).toBe('prompt context notification notification command prompt attachment');
    expect(textsOf(drafts, 'prompt')).toEqual(['fix it', 'and test it']);
  });

  test('adds nothing twice for a fork, its usage included', () => {
    const usage = (output_tokens) => ({ id: 'msg', usage: { input_tokens: 3, output_tokens } });
    const history = [user('one'), reply('a', usage(2)), reply('b', usage(9)), { type: 'novel', value: 1 }];
    const fork = chain(...history, user('two')).map((record) => ({ ...record, sessionId: 'fork' }));
    const events = stored(read(chain(...history)), read(fork));
    expect(events.map(({ session }) => session)).toEqual(['s1', 's1', 's1', 's1', 'fork']);
    expect(totalUsage(events)).toMatchObject({ input: 3, output: 9 });
  });

  test('links through bookkeeping, a rewind and a compaction', () => {
    const drafts = read(
      chain(
        user('one'),
        ...Array(200).fill({ type: 'progress' }),
        reply('a'),
        { ...user('again'), parentUuid: 'u0' },
        { type: 'system', subtype: 'compact_boundary', parentUuid: null, logicalParentUuid: 'u202' },
      ),
    );
    expect(drafts.map(({ parent }) => parent)).toEqual([null, 'u0', 'u0', 'u202']);
  });

  test('keeps both versions of a record that changed', () => {
    expect(conflictsIn(stored(read(chain(user('one'))), read(chain(user('other')))))).toEqual(['u0']);
  });

  test('gives a title the folder of its session, and collapses repeats', () => {
    const title = { type: 'ai-title', aiTitle: 'Tax', sessionId: 's1' };
    const drafts = read([title, ...chain(user('one')), title]);
    expect(drafts.map(({ setting }) => setting.cwd)).toEqual(['/shop', '/shop', '/shop']);
    expect(drafts[0].range).toEqual({ offset: 0, length: 1 });
    expect(outline(stored(drafts))).toEqual(['title', 'prompt']);
  });

  test('names a subagent after its flat file, and reads its edits from their calls', () => {
    const records = chain(
      user('do it'),
      ...claudeEdit('Edit', { file_path: 'a.ts', old_string: 'a\nb', new_string: 'a\nc' }),
    ).map((record) => ({ ...record, isSidechain: true }));
    const drafts = read(records, { path: '/projects/p/agent-7f.jsonl' });
    expect(outline(drafts)).toEqual(['instruction', 'tool-call', 'tool-result', 'edit']);
    expect(drafts[3]).toMatchObject({ session: 's1/7f', text: 'c\n', setting: { parentSession: 's1' } });
  });

  test('marks spilled output, and keeps only the hash of media, also in unknown records', () => {
    const image = { type: 'image', source: { type: 'base64', media_type: 'image/png', data: PNG.base64 } };
    const drafts = read(
      chain(
        user([{ type: 'tool_result', tool_use_id: 't', content: '<persisted-output>\nOutput too large' }]),
        user([{ type: 'text', text: 'see' }, image]),
        { type: 'novel', deep: [image] },
        { type: 'assistant', message: { content: [{ type: 'thinking', thinking: 'hm', signature: 'abcd' }] } },
      ),
    );
    expect(drafts.map(({ capture }) => capture?.state)).toEqual(['partial', 'partial', 'partial', undefined]);
    expect(drafts[1].data.attachments[0].source.data).toEqual(PNG.fingerprint);
    expect(drafts[2].text).toContain(PNG.fingerprint.sha256);
    expect(drafts[3].data.signature.bytes).toBe(4);
    expect(JSON.stringify(drafts)).not.toContain(PNG.base64);
  });

  test('keeps malformed records and unknown blocks whole', () => {
    const blocks = [{ type: 'hologram', of: 'x' }, { type: 'tool_use' }];
    const drafts = read([...chain({ type: 'assistant', message: { content: blocks } }, user(7)), 'stray']);
    expect(outline(drafts)).toEqual(['other', 'other', 'other', 'other']);
    expect(JSON.parse(drafts[0].text)).toEqual(blocks[0]);
  });
});

describe('synthetic Claude Code edits', () => {
  const input = { file_path: '/shop/a.go', old_string: 'one', new_string: 'two' };
  const structuredPatch = patch(1, ' func f() {', '-  return one', '+  return two', ' }');

  test('widens a replacement to whole lines, with the file’s own tabs', () => {
    const edit = editOf('Edit', input, { structuredPatch, originalFile: 'func f() {\n\treturn one\n}\n' });
    expect(edit.data.hunks).toEqual([
      { line: 2, before: 'func f() {\n', removed: '\treturn one\n', added: '\treturn two\n', after: '}\n' },
    ]);
  });

  test('without the original, takes tabs from the strings, or says that it could not', () => {
    const whole = { ...input, old_string: '\treturn one', new_string: '\treturn two' };
    const known = editOf('Edit', whole, { structuredPatch, originalFile: null });
    expect(changed(known)).toEqual([[2, '\treturn one\n', '\treturn two\n']]);
    expect(known.data.indentInferred).toBeUndefined();
    expect(editOf('Edit', input, { structuredPatch, originalFile: null }).data.indentInferred).toBe(true);
  });

  test('follows the patch where the client did more than the replacement', () => {
    const result = { originalFile: 'a\none\nb\n', structuredPatch: patch(1, ' a', '-one', ' b') };
    expect(changed(editOf('Edit', { ...input, new_string: '' }, result))).toEqual([[2, 'one\n', '']]);
  });

  test('credits a rewritten file with only the lines that changed', () => {
    const written = { file_path: '/shop/a.go', content: 'func f() {\n\treturn two\n}\n' };
    const edit = editOf('Write', written, { type: 'update', originalFile: null, structuredPatch });
    expect(edit).toMatchObject({ text: '\treturn two\n', data: { change: 'update' } });
    expect(editOf('Write', written).data.change).toBe('write');
  });

  test('makes one edit of a MultiEdit, and none of a failure', () => {
    const edits = [input, { old_string: 'x', new_string: '$&', replace_all: true }];
    const edit = editOf('MultiEdit', { file_path: 'a', edits }, { originalFileContents: 'one\n-\nx\n-\nx\n' });
    expect(edit.text).toBe('two\n$&\n$&\n');
    expect(editOf('Edit', input, 'Error: no match', { is_error: true })).toBeUndefined();
  });

  test('reads a NotebookEdit', () => {
    const edit = editOf('NotebookEdit', { notebook_path: '/shop/n.ipynb', cell_id: 'c', new_source: 'x = 1' });
    expect(edit).toMatchObject({ text: 'x = 1\n', data: { path: '/shop/n.ipynb', cell: { id: 'c' } } });
  });
});

describe("a subagent's work in its parent's progress records", () => {
  const response = (output_tokens) => ({ id: 'sub', usage: { input_tokens: 100, output_tokens } });
  const [call, result] = claudeEdit('Write', { file_path: '/shop/a.ts', content: 'written();\n' });
  const place = { isSidechain: true, agentId: 'a1', version: '2.1.39' };
  const ownFile = (textOutput) =>
    chain(
      user('do it'),
      reply('On it', response(textOutput)),
      { ...call, message: { ...call.message, ...response(40) } },
      result,
    ).map((record) => ({
      ...record,
      ...place,
      uuid: `a${record.uuid}`,
      parentUuid: record.parentUuid && `a${record.parentUuid}`,
    }));
  // The client copies no record that holds only the model's text.
  const copies = ownFile(40)
    .filter((_, at) => at !== 1)
    .map(({ type, uuid, message, timestamp }) => ({
      type: 'progress',
      version: place.version,
      data: { type: 'agent_progress', agentId: 'a1', message: { type, uuid, message, timestamp } },
    }));
  const parent = chain(user('one'), ...copies, reply('done'));

  test('is read as its own session, and leaves the chain of its parent whole', () => {
    const drafts = read(parent);
    const own = drafts.filter(({ session }) => session === 's1/a1');
    expect(outline(own).join(' ')).toBe('instruction tool-call usage usage tool-result edit');
    expect(own.at(-1)).toMatchObject({ text: 'written();\n', setting: { cwd: '/shop', parentSession: 's1' } });
    expect(totalUsage(own)).toMatchObject({ input: 100, output: 40 });
    expect(drafts.at(-1)).toMatchObject({ session: 's1', text: 'done', parent: 'u0' });
  });

  test('is not doubled by its own file, whichever is recorded first', () => {
    const sources = [read(parent), read(ownFile(40))];
    for (const events of [stored(...sources), stored(...sources.toReversed())]) {
      expect(totalUsage(events), 'tokens are doubled').toMatchObject({ input: 100, output: 40 });
      expect([ofKind(events, 'edit').length, conflictsIn(events)]).toEqual([1, []]);
    }
  });

  test.each(['s1/subagents/agent-a1.jsonl', 'agent-a1.jsonl'])('is left to its own file at %s', (path) => {
    const drafts = read(parent, { path: '/projects/p/s1.jsonl', sidecars: { [path]: '' } });
    expect(outline(drafts), 'the copies are read').toEqual(['prompt', 'reply']);
    expect(totalUsage(stored(drafts, read(ownFile(3))))).toMatchObject({ input: 100, output: 40 });
  });
});

describe("the client's diff of a shell command", () => {
  const editsOf = (bashEditDiff) =>
    ofKind(read(chain(...claudeEdit('Bash', { command: 'x' }, { bashEditDiff }))), 'edit');
  const files = [
    { filePath: '/shop/a.go', hunks: patch(4, ' func f() {', '-\treturn one', '+\treturn two') },
    { filePath: '/shop/old.go', hunks: patch(1, '-package moved'), deleted: true },
    { filePath: '/shop/new.go', hunks: patch(1, '+package moved'), created: true },
    { filePath: '/shop/b.go', hunks: patch(1, '+package b'), created: true },
    { filePath: '/shop/c.go', hunks: patch(1, '-package c'), deleted: true },
  ];

  test('gives an edit for each file, also for those that it only names', () => {
    const changedFiles = [...files.map(({ filePath }) => filePath), '/shop/d.go'];
    const edits = editsOf({ files, moreFiles: 1, changedFiles, createdFiles: ['/shop/d.go'] });
    expect(
      edits.map(({ data, text, capture }) => [data.change, data.path, data.movedFrom ?? text, capture?.state]),
    ).toEqual([
      ['update', '/shop/a.go', '\treturn two\n', undefined],
      ['update', '/shop/new.go', '/shop/old.go', undefined],
      ['create', '/shop/b.go', 'package b\n', undefined],
      ['delete', '/shop/c.go', '', undefined],
      ['create', '/shop/d.go', '', 'partial'],
    ]);
    expect([changed(edits[0])[0][0], conflictsIn(edits)]).toEqual([5, []]);
  });

  test('is in doubt if another command ran beside it', () => {
    expect(editsOf({ files: [files[0]], shared: true })).toMatchObject([{ capture: { state: 'unknown' } }]);
  });
});

describe("Claude Code's tokens", () => {
  const tokens = (input_tokens, output_tokens, more) => ({ input_tokens, output_tokens, ...more });
  const answer = (id, usage = tokens(100, 10)) => reply('a', { id, model: 'small', usage });
  const total = (inputTokens, outputTokens) => ({
    type: 'cost-state',
    modelUsage: { small: { inputTokens, outputTokens } },
  });
  const compaction = { type: 'system', subtype: 'compact_boundary', content: 'Conversation compacted' };
  const session = (...records) =>
    chain(...records).map((linked, at) => (linked.type === 'cost-state' ? records[at] : linked));
  const spent = (drafts) =>
    drafts.flatMap(({ usage, model }) => (usage ? `${model} ${usage.input} ${usage.output}` : []));

  test.each([
    ['advisor_message', 'message'],
    ['compaction', 'message'],
    ['message', 'fallback_message'],
  ])('include an iteration of type %s beside a %s, once and under its model', (side, main) => {
    const iterations = [tokens(8000, 900, { type: side, model: 'big' }), tokens(100, 10, { type: main })];
    const record = answer('m', tokens(100, 10, { iterations }));
    expect(spent(read(chain(user('one'), record, record))), 'an iteration is missed').toEqual([
      'small 100 10',
      'big 8000 900',
    ]);
  });

  test('include what only the running total shows, such as a compaction', () => {
    const drafts = read(session(user('one'), answer('m1'), total(100, 10), compaction, total(600, 60), total(600, 60)));
    expect(spent(drafts)).toEqual(['small 100 10', 'small 500 50']);
  });

  test("take nothing from a total that has another file's tokens, and say so after a compaction", () => {
    const spawn = claudeEdit('Agent', { prompt: 'look' }, { agentId: 'a1' });
    const forked = { ...answer('m0'), requestSessionId: 'original' };
    for (const opening of [
      [user('one'), ...spawn],
      [user('one'), forked],
      [compaction, user('one')],
    ]) {
      const drafts = read(session(...opening, compaction, total(5000, 500), compaction, total(5007, 501)));
      const apart = drafts.filter(({ data }) => data.type === 'usage');
      expect(spent(apart), "another file's tokens are counted").toEqual(['undefined 0 0', 'small 7 1']);
      expect(apart[0].capture.state).toBe('partial');
    }
  });

  test('are not counted again from a total by a reader that an earlier release left', () => {
    const records = session(user('one'), answer('m1'), total(100, 10));
    const state = { session: 's1', last: { offset: 1, length: 1 }, waiting: [], aliases: [], calls: [], responses: [] };
    const reader = claude.open({ state, path: '/a.jsonl', recall: ({ offset }) => records[offset] });
    expect(reader.read(records[2], { offset: 2, length: 1 })).toEqual([]);
  });
});

describe('the records of a current Claude Code', () => {
  test('are all understood, and its copies of calls and requests are left out', () => {
    const copies = ['call-started', 'api-request', 'api-request-blob', 'api-request-shape', 'api-request-route'];
    const bookkeeping = [...copies, 'tools-used', 'relocated'].map((type) => ({ type, sessionId: 's1' }));
    const content = [
      { type: 'server_tool_use', id: 'srv', name: 'advisor', input: {} },
      { type: 'advisor_tool_result', tool_use_id: 'srv', content: { type: 'advisor_result', text: 'Use a queue' } },
      { type: 'fallback', from: { model: 'big' }, to: { model: 'small' } },
      { type: 'compaction', content: 'So far' },
    ];
    const drafts = read([...bookkeeping, ...chain(user('one'), { type: 'assistant', message: { content } })]);
    expect(outline(drafts).join(' ')).toBe('prompt tool-call tool-result notice compaction');
    expect(drafts[2].text).toBe('Use a queue');
  });

  test('that are unknown have their type', () => {
    const blocks = [{ type: 'hologram' }, { untyped: true }];
    const drafts = readAll('claude', [
      ...chain({ type: 'assistant', message: { content: blocks } }),
      { type: 'novel' },
    ]);
    expect(drafts.map(({ data }) => data.type)).toEqual(['hologram', 'assistant', 'novel']);
  });

  test("tell a hook's feedback from a prompt that quotes one", () => {
    const prompt = 'Stop hook feedback:\n[tests]: two fail';
    const queued = { type: 'attachment', attachment: { type: 'queued_command', commandMode: 'prompt', prompt } };
    const typed = { ...user(prompt), promptSource: 'typed' };
    const drafts = read(chain(user(prompt), { ...user(prompt), isMeta: true }, queued, typed));
    expect(outline(drafts), 'a hook is taken for a person').toEqual([...Array(3).fill('hook-feedback'), 'prompt']);
  });

  test("are not confused with another agent's that are linked in the same way", () => {
    const telemetry = { type: 'system', subtype: 'ui_telemetry', systemPayload: {} };
    const qwen = { type: 'user', message: { role: 'user', parts: [{ text: 'one' }] } };
    const others = [[qwen, telemetry], [telemetry, qwen], [{ type: 'human', text: 'one' }], [user([{ text: 'one' }])]];
    for (const records of others) expect(recognisedBy(chain(...records)), 'a look-alike is taken').toEqual([]);
    expect(recognisedBy(chain({ type: 'novel' }, user('one')))).toEqual(['claude']);
  });
});
