// Gemini CLI recordings of shapes for which there is no real sample. All of them are synthetic.
import { describe, expect, test } from 'vitest';
import { conflictsIn, ofKind, outline, readBothWays, stored, totalUsage } from '../support/formats.ts';
import { geminiHeader as header, PNG } from '../support/transcripts.ts';

const read = (records, options) => readBothWays('gemini', records, options);
const user = (id, text) => ({ id, type: 'user', content: [{ text }] });
const model = (id, more) => ({ id, type: 'gemini', content: '', ...more });
const answer = (output) => [{ functionResponse: { id: 'c1', response: { output } } }];
const call = (name, args, more) => ({ id: 'c1', name, args, status: 'success', result: answer('ok'), ...more });
const context = user('c', '<session_context>\n- **Workspace Directories:**\n  - C:\\shop\n</session_context>');
const editsOf = (toolCall) =>
  ofKind(read([header(), { $set: { messages: [context] } }, model('m', { toolCalls: [toolCall] })]), 'edit');

describe('synthetic Gemini CLI edits', () => {
  const args = { file_path: 'src/a.ts', old_string: 'b', new_string: 'asked' };

  test('prefer what was written to what was asked for, and keep no copy of the file', () => {
    const rest = '1\n2\n3\nfar away\n';
    const resultDisplay = { filePath: 'D:\\a.ts', originalContent: `a\nb\n${rest}`, newContent: `a\n\tB\n${rest}` };
    const edits = editsOf(call('replace', args, { resultDisplay }));
    expect(edits).toMatchObject([{ text: '\tB\n', data: { path: 'D:\\a.ts', hunks: [{ line: 2 }] } }]);
    expect(JSON.stringify(edits)).not.toContain('far away');
  });

  test('fall back to the diff, and then to the arguments', () => {
    const fileDiff = 'Index: a.ts\n===\n--- a.ts\n+++ a.ts\n@@ -7 +7 @@\n--- b\n+++ c\n';
    expect(editsOf(call('replace', args, { resultDisplay: { fileDiff } }))[0].data.hunks).toMatchObject([
      { line: 7, removed: '-- b\n', added: '++ c\n' },
    ]);
    expect(editsOf(call('replace', args))).toMatchObject([{ text: 'asked\n', data: { path: 'C:\\shop\\src\\a.ts' } }]);
  });

  test.each(['error', 'cancelled', 'executing'])('are none with the status %s', (status) => {
    expect(editsOf(call('replace', args, { status }))).toEqual([]);
  });
});

describe('synthetic Gemini CLI sessions', () => {
  test('gain from a message that is written again, with no conflict', () => {
    const tokens = { input: 10, cached: 4, output: 2, thoughts: 1 };
    const written = (more) => model('m', { content: 'hi', ...more });
    const masked = call('glob', {}, { result: answer('<tool_output_masked>') });
    const events = stored(
      read([
        header(),
        written(),
        written({ tokens }),
        written({ tokens, toolCalls: [call('glob', {})] }),
        { id: 'r', type: 'user', content: answer('ok') },
        written({ tokens, content: [{ text: 'hi' }], toolCalls: [masked] }),
      ]),
    );
    expect(outline(events)).toEqual(['reply', 'usage', 'tool-call', 'tool-result']);
    expect(conflictsIn(events)).toEqual([]);
    expect(totalUsage(events)).toEqual({ input: 6, output: 3, cacheRead: 4, cacheWrite: 0 });
  });

  test('branch at a rewind', () => {
    const drafts = read([
      header(),
      user('a', 'one'),
      model('b', { content: '1' }),
      user('c', 'two'),
      { $rewindTo: 'c' },
    ]);
    expect(drafts[3]).toMatchObject({ data: { type: 'rewind' }, parent: drafts[1].id });
  });

  test('take a subagent’s parent from its folder, and the project from the file beside it', () => {
    const options = { path: '/tmp/shop/chats/g0/g1.jsonl', sidecars: { '../../.project_root': '/shop' } };
    expect(read([header({ kind: 'subagent' }), user('a', 'look'), context], options)).toMatchObject([
      { session: 'g1', data: { type: 'instruction' }, setting: { parentSession: 'g0', cwd: '/shop' } },
      { setting: { cwd: '/shop' } },
    ]);
    const spawned = model('m', { toolCalls: [call('investigate', {}, { agentId: 'g1' })] });
    expect(read([header({ sessionId: 'g0' }), spawned])[1].data.child).toBe('g1');
  });

  test('keep the same message id apart in two sessions', () => {
    expect(stored(read([header(), context]), read([header({ sessionId: 'g2' }), context]))).toHaveLength(2);
  });

  test('keep images as hashes, titles, and what is unknown', () => {
    const content = [{ text: 'see' }, { inlineData: { mimeType: 'image/png', data: PNG.base64 } }, { novel: 1 }];
    const drafts = read([
      header({ summary: 'Tax', messages: [{ id: 'a', type: 'user', content }, { type: 'novel' }] }),
    ]);
    expect(outline(drafts)).toEqual(['prompt', 'other', 'other', 'title']);
    expect(drafts[0].data.attachments[0].inlineData.data).toEqual(PNG.fingerprint);
  });
});
