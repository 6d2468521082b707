// Writes the transcript of a made-up Claude Code or Codex session, and makes its edits.
import { randomUUID } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createTwoFilesPatch } from 'diff';
import { writeFiles } from '../support/scratch.ts';

export type Step =
  | { ask: string }
  | { say: string }
  | { run: string; output: string }
  /** An empty `old` creates the file. */
  | { edit: string; old: string; now: string };

export interface Script {
  agent: 'claude' | 'codex';
  folder: string;
  startMs: number;
  steps: Step[];
}

type Change = { path: string; before: string; after: string; old: string; now: string };

function claudeRecords(step: Step, id: string, change: Change | undefined): object[] {
  const usage = { input_tokens: 40, cache_read_input_tokens: 21_000, output_tokens: 350 };
  const says = (block: object): object => ({
    type: 'assistant',
    message: { id, model: 'model-a', content: [block], usage },
  });
  const uses = (name: string, input: object, content: string, toolUseResult?: object): object[] => [
    says({ type: 'tool_use', id, name, input }),
    { type: 'user', message: { content: [{ type: 'tool_result', tool_use_id: id, content }] }, toolUseResult },
  ];
  if ('ask' in step) return [{ type: 'user', message: { content: step.ask } }];
  if ('say' in step) return [says({ type: 'text', text: step.say })];
  if ('run' in step) return uses('Bash', { command: step.run }, step.output);
  const { path, before, old, now } = change as Change;
  return uses('Edit', { file_path: path, old_string: old, new_string: now }, 'The file has been updated.', {
    originalFile: before,
  });
}

function codexRecords(step: Step, id: string, change: Change | undefined): object[] {
  const event = (payload: object): object[] => [{ type: 'event_msg', payload }];
  if ('ask' in step) return event({ type: 'user_message', message: step.ask });
  if ('say' in step) return event({ type: 'agent_message', message: step.say });
  if ('run' in step)
    return [
      { type: 'function_call', name: 'exec_command', call_id: id, arguments: JSON.stringify({ cmd: step.run }) },
      { type: 'function_call_output', call_id: id, output: step.output },
    ].map((payload) => ({ type: 'response_item', payload }));
  const { path, before, after } = change as Change;
  const changes = { [path]: { type: 'update', unified_diff: createTwoFilesPatch('a', 'b', before, after) } };
  return event({ type: 'patch_apply_end', call_id: id, success: true, changes });
}

function makeEdit(folder: string, { edit, old, now }: { edit: string; old: string; now: string }): Change {
  const path = join(folder, edit);
  const before = existsSync(path) ? readFileSync(path, 'utf8') : '';
  if (!before.includes(old)) throw new Error(`${edit} does not hold ${JSON.stringify(old)}`);
  const after = before.replace(old, () => now);
  writeFiles(folder, { [edit]: after });
  return { path, before, after, old, now };
}

/** Returns the session's id. */
export function play({ agent, folder: cwd, startMs, steps }: Script, transcripts: string): string {
  const id = randomUUID();
  const recordsOf = agent === 'claude' ? claudeRecords : codexRecords;
  const opening = [
    { type: 'session_meta', payload: { id, cwd, git: { branch: 'main' } } },
    { type: 'turn_context', payload: { cwd, model: 'model-b' } },
  ];
  const records = steps.flatMap((step) =>
    recordsOf(step, randomUUID(), 'edit' in step ? makeEdit(cwd, step) : undefined),
  );
  const lines = [...(agent === 'codex' ? opening : []), ...records].map((record, at) => {
    const links = {
      uuid: `${id}-${at}`,
      parentUuid: at > 0 ? `${id}-${at - 1}` : null,
      sessionId: id,
      cwd,
      gitBranch: 'main',
    };
    const timestamp = new Date(startMs + at * 9000).toISOString();
    return `${JSON.stringify({ ...record, timestamp, ...(agent === 'claude' ? links : {}) })}\n`;
  });
  writeFiles(transcripts, { [`${id}.jsonl`]: lines.join('') });
  return id;
}
