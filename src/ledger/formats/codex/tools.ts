// Tool calls and their output, in each of the shapes that Codex writes them.
import type { Json, JsonObject } from '../../../protocol/event.ts';
import { idOf, objectIn, objectOf, stringOf } from '../shared/json.ts';
import { type Part, readContent, toolResult } from '../shared/parts.ts';
import type { Line } from './line.ts';

export interface Call {
  callId: string;
  tool: string;
  /** As it was written. */
  raw: Json | undefined;
  input: Json | undefined;
}

const CUT = /\[\.\.\. (?:omitted \d+ of|output truncated)|…\d+ (?:tokens|chars) truncated…|Warning: truncated output/;
const EXIT_CODE = /^(?:Exit code:|Process exited with code) (-?\d{1,10})$/m;
const FAILED = /^(apply_patch verification failed|Script failed)/;
/** The client's own lines come first, and end with `Output:`. */
const PREAMBLE_LENGTH = 4000;

export function callOf({ channel, type, body }: Line): Call | undefined {
  const callId = channel === 'response_item' ? idOf(body.call_id ?? body.id) : undefined;
  if (!callId) return undefined;
  if (type === 'local_shell_call') return { callId, tool: 'local_shell', raw: body.action, input: body.action };
  const tool = idOf(body.name);
  if (!tool) return undefined;
  if (type === 'custom_tool_call') return { callId, tool, raw: body.input, input: body.input };
  if (type !== 'function_call') return undefined;
  const raw = body.arguments;
  return { callId, tool, raw, input: (typeof raw === 'string' && objectIn(raw)) || raw };
}

/** The id of the call that the line answers. */
export function answeredBy({ channel, type, body }: Line): string | undefined {
  const isOutput = type === 'function_call_output' || type === 'custom_tool_call_output';
  return channel === 'response_item' && isOutput ? idOf(body.call_id) : undefined;
}

function exitCodeIn(text: string): number | undefined {
  const head = text.slice(0, PREAMBLE_LENGTH);
  const end = head.indexOf('\nOutput:');
  const code = EXIT_CODE.exec(end < 0 ? (head.split('\n', 1)[0] ?? '') : head.slice(0, end))?.[1];
  return code === undefined ? undefined : Number(code);
}

export function resultOf(callId: string, { output }: JsonObject): Part {
  const fields = typeof output === 'string' ? (objectIn(output) ?? {}) : objectOf(output);
  const stated = objectOf(fields.metadata).exit_code;
  const isWrapped = typeof stated === 'number' && typeof fields.output === 'string';
  const content = readContent(isWrapped ? fields.output : (stringOf(objectOf(output).content) ?? output));
  const exitCode = isWrapped ? stated : exitCodeIn(content.text);
  const isError = Boolean(exitCode) || fields.success === false || FAILED.test(content.text);
  return toolResult(content, {
    callId,
    isError,
    exitCode,
    isCut: CUT.test(content.text),
    child: idOf(fields.agent_id),
  });
}
