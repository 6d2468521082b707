// Claude Code records of shapes for which there is no real sample. All of them are synthetic.
import { describe, expect, test } from 'vitest';
import { conflictsIn, ofKind, outline, readBothWays, stored, textsOf, totalUsage } from './support/formats.ts';
import { claudeChain as chain, claudeEdit, PNG, claudeUser as user } from './support/transcripts.ts';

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
