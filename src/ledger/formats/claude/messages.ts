// What the user and the model said. Most `user` records were not written by the user.
import type { Json, JsonObject } from '../../../protocol/event.ts';
import { digest, idOf, objectOf, stringOf } from '../shared/json.ts';
import { attached, type KeyedPart, other, type Part, part, readContent, system, toolCall } from '../shared/parts.ts';

const IDE_WRAPPER = /^\s*<(ide_opened_file|ide_selection)>[\s\S]*?<\/\1>\s*/;
const COMMAND = /^\s*<(command-name|command-message|bash-input)>/;
const INJECTED: [RegExp, string][] = [
  [/^\s*<(local-command-|bash-stdout>|bash-stderr>)/, 'command-output'],
  [/^\s*<task-notification>/, 'notification'],
  [/^\s*<system-reminder>/, 'context'],
  [/^\s*\[Request interrupted/, 'interrupt'],
];

/** The editor puts what is open or selected in front of what was typed. */
function splitEditorContext(whole: string): { text: string; context?: string } {
  let text = whole;
  for (let found = IDE_WRAPPER.exec(text); found; found = IDE_WRAPPER.exec(text)) text = text.slice(found[0].length);
  return { text, context: whole.slice(0, whole.length - text.length).trim() || undefined };
}

function saidByUser(record: JsonObject, whole: string, media: Json[], followsResult: boolean): Part {
  const data = attached(media);
  if (record.isCompactSummary === true) return system('compaction', whole, data);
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
  const strange = unknown.map((block) => ({ ...other(block), version: digest(block) }));
  if (text === '' && media.length === 0) return strange;
  return [...strange, { ...saidByUser(record, text, media, followsResult), version: digest([text, media]) }];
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
  const [callId, tool] = [idOf(block.id), idOf(block.name)];
  return type === 'tool_use' && callId && tool ? toolCall(tool, callId, block.input) : other(value);
}
