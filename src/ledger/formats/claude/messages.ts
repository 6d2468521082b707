// What the user and the model said. Most `user` records were not written by the user.
import type { Json, JsonObject } from '../../../protocol/event.ts';
import { digest, idOf, objectOf, stringOf, without } from '../shared/json.ts';
import {
  attached,
  type KeyedPart,
  other,
  type Part,
  part,
  readContent,
  system,
  toolCall,
  toolResult,
} from '../shared/parts.ts';

const IDE_WRAPPER = /^\s*<(ide_opened_file|ide_selection)>[\s\S]*?<\/\1>\s*/;
const COMMAND = /^\s*<(command-name|command-message|bash-input)>/;
/** A hook that refuses to let the agent stop says so in the user's name. */
const HOOK_FEEDBACK = /^\s*(<system-reminder>\s*)?[A-Z][\w:]* hook (feedback:|blocking error)/;
const INJECTED: [RegExp, string][] = [
  [/^\s*<(local-command-|bash-stdout>|bash-stderr>)/, 'command-output'],
  [/^\s*<(task-notification>|teammate-message\s)/, 'notification'],
  [/^\s*<system-reminder>/, 'context'],
  [/^\s*\[Request interrupted/, 'interrupt'],
];
const CALL_BLOCKS = new Set<unknown>(['tool_use', 'server_tool_use', 'mcp_tool_use']);

/** A block that has no type of its own is counted under its record's. */
function unknownBlock(record: JsonObject, block: Json): Part {
  const unknown = other(block);
  unknown.data.type ??= idOf(record.type);
  return unknown;
}

/** The editor puts what is open or selected in front of what was typed. */
function splitEditorContext(whole: string): { text: string; context?: string } {
  let text = whole;
  for (let found = IDE_WRAPPER.exec(text); found; found = IDE_WRAPPER.exec(text)) text = text.slice(found[0].length);
  return { text, context: whole.slice(0, whole.length - text.length).trim() || undefined };
}

function saidByUser(record: JsonObject, whole: string, media: Json[], followsResult: boolean): Part {
  const data = attached(media);
  if (record.isCompactSummary === true) return system('compaction', whole, data);
  const isTyped = objectOf(record.origin).kind === 'human' || record.promptSource === 'typed';
  // guard: hook-feedback
  if (!isTyped && HOOK_FEEDBACK.test(whole)) return system('hook-feedback', whole, data);
  if (record.isMeta === true) return system('context', whole, data);
  const { text, context } = splitEditorContext(whole);
  const [, injected] = INJECTED.find(([pattern]) => pattern.test(text)) ?? [];
  if (injected) return system(injected, whole, data);
  if (record.isSidechain === true) return system('instruction', whole, { author: 'agent', ...data });
  if (COMMAND.test(text)) return system('command', text, { author: 'human', context, ...data });
  if ((objectOf(record.origin).kind ?? 'human') !== 'human') return system('notification', whole, data);
  if (text.trim() === '') return system(media.length > 0 ? 'attachment' : 'context', whole, data);
  const human = { author: 'human', context, ...data };
  return followsResult ? system('feedback', text, human) : part('prompt', text, human);
}

/** The content of a `user` record, less its tool results. `followsResult` says that it had some. */
export function userParts(record: JsonObject, content: Json | undefined, followsResult = false): KeyedPart[] {
  const { text, media, unknown } = readContent(content);
  const strange = unknown.map((block) => ({ ...unknownBlock(record, block), version: digest(block) }));
  if (text === '' && media.length === 0) return strange;
  return [...strange, { ...saidByUser(record, text, media, followsResult), version: digest([text, media]) }];
}

/** A tool that ran on the server, such as an advisor or a web search, has its result within the response. */
function serverResult(block: JsonObject, callId: string): Part {
  const { type, text } = objectOf(block.content);
  const isError = block.is_error === true || stringOf(type)?.endsWith('_error') === true;
  return toolResult(readContent(stringOf(text) ?? block.content), { callId, isError, isCut: false });
}

export function assistantPart(record: JsonObject, value: Json): Part {
  const block = typeof value === 'string' ? { type: 'text', text: value } : objectOf(value);
  const { type, text, thinking, signature } = block;
  if (type === 'text' && typeof text === 'string') {
    if (record.isApiErrorMessage === true) return system('error', text);
    return objectOf(record.message).model === '<synthetic>' ? system('notice', text) : part('reply', text);
  }
  if ((type === 'thinking' && typeof thinking === 'string') || type === 'redacted_thinking') {
    // Media is known by the block around it.
    const opaque = part('thinking', stringOf(thinking) ?? '', { type, signature, data: block.data });
    return { ...opaque, data: { signature: opaque.data.signature, encrypted: opaque.data.data } };
  }
  if (type === 'compaction') return system('compaction', stringOf(block.content) ?? '');
  if (type === 'fallback') return system('notice', '', { name: type, details: without(block, ['type']) });
  const answered = idOf(block.tool_use_id);
  if (answered && stringOf(type)?.endsWith('_tool_result')) return serverResult(block, answered);
  const [callId, tool] = [idOf(block.id), idOf(block.name)];
  return CALL_BLOCKS.has(type) && callId && tool ? toolCall(tool, callId, block.input) : unknownBlock(record, value);
}
