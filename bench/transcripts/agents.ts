// Endless made-up sessions in each agent's shape. All three do the same work: read, run, edit, reply.
import type { Text } from './text.ts';

type Step =
  | { is: 'prompt' | 'reply' | 'thinking'; text: string }
  | { is: 'run'; command: string; output: string }
  | { is: 'edit'; path: string; before: string; after: string };

/** One command in this many prints a made-up token. */
const LEAK_EVERY = 500;

function* steps(text: Text, cwd: string): Generator<Step> {
  for (;;) {
    yield { is: 'prompt', text: text.prose(1 + text.below(6)) };
    for (let tools = 2 + text.below(12); tools > 0; tools--) {
      const path = `${cwd}/src/m${text.below(300)}.ts`;
      if (text.below(3) === 0) yield { is: 'thinking', text: text.prose(2 + text.below(10)) };
      if (text.below(4) === 0)
        yield { is: 'edit', path, before: text.code(1 + text.below(12)), after: text.code(2 + text.below(30)) };
      else {
        const leak = text.below(LEAK_EVERY) === 0 ? `token ${'ghp'}_${text.hex(36)}\n` : '';
        yield {
          is: 'run',
          command: `cat ${path}`,
          output: text.code(text.below(4) === 0 ? 100 + text.below(300) : 1 + text.below(30)) + leak,
        };
      }
    }
    yield { is: 'reply', text: text.prose(2 + text.below(12)) };
  }
}

function clock(text: Text): () => string {
  let ms = Date.UTC(2026, 0, 1) + text.below(300) * 86_400_000;
  return () => {
    ms += 1 + text.below(4000);
    return new Date(ms).toISOString();
  };
}

const marked = (mark: string, code: string): string[] =>
  code
    .slice(0, -1)
    .split('\n')
    .map((line) => mark + line);

export type Agent = (text: Text, cwd: string) => Generator<object>;

const claude: Agent = function* (text, cwd) {
  const [sessionId, now] = [text.uuid(), clock(text)];
  let uuid: string | null = null;
  const record = (type: string, fields: object): object => {
    const parentUuid = uuid;
    uuid = text.uuid();
    return {
      parentUuid,
      isSidechain: false,
      userType: 'external',
      cwd,
      sessionId,
      version: '2.1.178',
      gitBranch: 'main',
      type,
      ...fields,
      uuid,
      timestamp: now(),
    };
  };
  const says = (block: object): object => {
    const usage = {
      input_tokens: 9,
      cache_creation_input_tokens: 800,
      cache_read_input_tokens: 50_000,
      output_tokens: 200,
    };
    const message = {
      model: 'model-1',
      id: `msg_${text.hex(24)}`,
      type: 'message',
      role: 'assistant',
      content: [block],
      usage,
    };
    return record('assistant', { message, requestId: `req_${text.hex(24)}` });
  };
  function* uses(name: string, input: object, content: string, toolUseResult: object): Generator<object> {
    const id = `toolu_${text.hex(24)}`;
    yield says({ type: 'tool_use', id, name, input });
    yield record('user', {
      message: { role: 'user', content: [{ type: 'tool_result', tool_use_id: id, content }] },
      toolUseResult,
    });
  }
  for (const step of steps(text, cwd)) {
    if (step.is === 'prompt') yield record('user', { message: { role: 'user', content: step.text } });
    if (step.is === 'reply') yield says({ type: 'text', text: step.text });
    if (step.is === 'thinking') yield says({ type: 'thinking', thinking: step.text, signature: text.hex(400) });
    if (step.is === 'run')
      yield* uses('Bash', { command: step.command }, step.output, { stdout: step.output, stderr: '' });
    if (step.is !== 'edit') continue;
    const { path, before, after } = step;
    const [removed, added] = [marked('-', before), marked('+', after)];
    const hunk = {
      oldStart: 10,
      oldLines: removed.length,
      newStart: 10,
      newLines: added.length,
      lines: [...removed, ...added],
    };
    const result = { filePath: path, oldString: before, newString: after, originalFile: null, structuredPatch: [hunk] };
    yield* uses(
      'Edit',
      { file_path: path, old_string: before, new_string: after },
      `The file ${path} has been updated.`,
      result,
    );
  }
};

const codex: Agent = function* (text, cwd) {
  const now = clock(text);
  const line = (type: string, payload: object): object => ({ timestamp: now(), type, payload });
  yield line('session_meta', {
    id: text.uuid(),
    timestamp: now(),
    cwd,
    cli_version: '0.130.0',
    source: 'cli',
    git: { branch: 'main' },
  });
  for (const step of steps(text, cwd)) {
    const call_id = `call_${text.hex(24)}`;
    if (step.is === 'prompt') {
      yield line('turn_context', { turn_id: text.uuid(), cwd, model: 'model-2' });
      yield line('response_item', {
        type: 'message',
        role: 'user',
        content: [{ type: 'input_text', text: step.text }],
      });
      yield line('event_msg', { type: 'user_message', message: step.text });
    }
    if (step.is === 'reply') {
      yield line('event_msg', { type: 'agent_message', message: step.text });
      yield line('response_item', {
        type: 'message',
        role: 'assistant',
        content: [{ type: 'output_text', text: step.text }],
      });
    }
    if (step.is === 'thinking')
      yield line('response_item', {
        type: 'reasoning',
        summary: [{ type: 'summary_text', text: step.text }],
        encrypted_content: text.hex(1200),
      });
    if (step.is === 'run') {
      yield line('response_item', {
        type: 'function_call',
        name: 'exec_command',
        call_id,
        arguments: JSON.stringify({ cmd: step.command }),
      });
      yield line('response_item', { type: 'function_call_output', call_id, output: step.output });
    }
    if (step.is !== 'edit') continue;
    const patch = [
      '*** Begin Patch',
      `*** Update File: ${step.path}`,
      '@@',
      ...marked('-', step.before),
      ...marked('+', step.after),
      '*** End Patch',
    ];
    yield line('response_item', { type: 'custom_tool_call', name: 'apply_patch', call_id, input: patch.join('\n') });
    const output = `Exit code: 0\nSuccess. Updated the following files:\nM ${step.path}\n`;
    yield line('response_item', { type: 'custom_tool_call_output', call_id, output });
  }
};

const gemini: Agent = function* (text, cwd) {
  const now = clock(text);
  yield { sessionId: text.uuid(), projectHash: text.hex(64), startTime: now(), kind: 'main' };
  for (const step of steps(text, cwd)) {
    const message = { id: text.uuid(), timestamp: now(), type: 'gemini', content: '', model: 'model-3' };
    const calls = (name: string, args: object, output: string): object => {
      const id = `${name}_${text.hex(12)}`;
      return {
        ...message,
        toolCalls: [
          { id, name, args, status: 'success', result: [{ functionResponse: { id, name, response: { output } } }] },
        ],
      };
    };
    if (step.is === 'prompt')
      yield { id: message.id, timestamp: message.timestamp, type: 'user', content: [{ text: step.text }] };
    if (step.is === 'reply')
      yield { ...message, content: step.text, tokens: { input: 9000, output: 200, cached: 8000, total: 9200 } };
    if (step.is === 'thinking') yield { ...message, thoughts: [{ subject: 'Plan', description: step.text }] };
    if (step.is === 'run') yield calls('run_shell_command', { command: step.command }, step.output);
    if (step.is === 'edit')
      yield calls('replace', { file_path: step.path, old_string: step.before, new_string: step.after }, 'Replaced.');
    yield { $set: { lastUpdated: now() } };
  }
};

/** In the shares in which they are written. */
export const AGENTS: Agent[] = [claude, codex, claude, claude, gemini, claude, codex, claude, codex, claude];
