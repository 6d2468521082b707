// A short synthetic source of each format, with most kinds of record that it has.
import * as make from './transcripts.ts';

export const item = (payload) => make.codexLine('response_item', payload);
const event = (payload) => make.codexLine('event_msg', payload);
const tokens = { input_tokens: 5, output_tokens: 1 };
const patch = '*** Begin Patch\n*** Update File: a\n-a\n+b\n*** End Patch';
const replacement = { file_path: 'a', old_string: 'a', new_string: 'b' };
export const SAMPLES = {
  claude: make.claudeChain(
    make.claudeUser([{ type: 'text', text: 'go' }]),
    { type: 'progress' },
    { type: 'assistant', message: { content: [{ type: 'thinking', thinking: 'hm', signature: 's' }], usage: tokens } },
    ...make.claudeEdit('Edit', replacement, { originalFile: 'a', structuredPatch: [{ lines: ['-a', '+b'] }] }),
    { type: 'attachment', attachment: { type: 'queued_command', commandMode: 'prompt', prompt: 'more' } },
    { type: 'system', subtype: 'local_command', content: 'x' },
    { type: 'ai-title', aiTitle: 'T', uuid: null },
  ),
  codex: [
    make.codexHeader({ forked_from_id: 'p', git: { branch: 'main' } }),
    make.codexHeader({ id: 'p' }),
    make.codexLine('turn_context', { turn_id: make.uuid7(1), cwd: '/shop', model: 'm' }),
    item({ type: 'message', role: 'user', content: [{ type: 'input_text', text: 'go' }] }),
    event({ type: 'user_message', message: 'go', images: [] }),
    item({ type: 'reasoning', summary: [{ text: 'hm' }], encrypted_content: 'e' }),
    item({ type: 'custom_tool_call', call_id: 'c', name: 'apply_patch', input: patch }),
    event({ type: 'patch_apply_end', call_id: 'c', success: true, changes: { a: { type: 'add', content: 'b' } } }),
    item({ type: 'custom_tool_call_output', call_id: 'c', output: 'Success. Updated the following files:' }),
    event({ type: 'token_count', info: { total_token_usage: tokens, last_token_usage: tokens } }),
  ],
  gemini: [
    make.geminiHeader(),
    { id: 'a', type: 'user', content: [{ text: 'go' }] },
    {
      id: 'b',
      type: 'gemini',
      content: 'ok',
      thoughts: [{ subject: 's', description: 'd' }],
      tokens: { input: 5 },
      toolCalls: [
        { id: 'c', name: 'replace', args: replacement, status: 'success', result: [{ functionResponse: {} }] },
      ],
    },
    { id: 'c', type: 'user', content: 'again' },
    { $rewindTo: 'c' },
    { $set: { summary: 'T', messages: [{ id: 'a', type: 'user', content: 'go' }] } },
  ],
  ipx: [
    make.ipxFrame(),
    make.ipxFrame({
      provider: {},
      response: { headers_raw_b64: make.ipxHeaders({ Cookie: 'a' }), body_raw_b64: 'YQ==' },
    }),
  ],
  jsonl: [{ a: 1 }, [2]],
};
