// When the client shortens the history, it appends what it keeps as new messages, with new ids and times. Only then
// does a `$patch` remove the old ones. This tells such a copy from the conversation, a record at a time.
import type { JsonObject } from '../../../protocol/event.ts';
import { isObject, isUuid, objectOf } from '../shared/json.ts';
import { readContent } from '../shared/parts.ts';

/** The client writes this as the model's answer to a summary. */
const ACKNOWLEDGEMENT = 'Got it. Thanks for the additional context!';

const CUT_HISTORY = /^(<intent_summary>|### \[System Note: Conversation History Truncated\])/;

export const isContext = (text: string): boolean => text.startsWith('<session_context>');
export const hasSummary = (text: string): boolean => text.includes('<state_snapshot>');

export const userText = (message: unknown): string =>
  objectOf(message).type === 'user' ? readContent(objectOf(message).content).text : '';

export const isCopyable = ({ type }: JsonObject): boolean => type === 'user' || type === 'gemini';

/** A copy has only the content of its original. */
export function isFromModel({ type, model, tokens, toolCalls }: JsonObject): boolean {
  return type === 'gemini' && (model !== undefined || isObject(tokens) || toolCalls !== undefined);
}

/** The client opens the file again to resume the session, and also to compress it. */
const reopens = ({ $set }: JsonObject): boolean => objectOf($set).sessionId !== undefined;

export function endsCopy(record: JsonObject): boolean {
  const { $patch, $rewindTo, $set } = record;
  return Boolean($patch ?? $rewindTo ?? objectOf($set).messages) || reopens(record);
}

/** Whether the record shows that the user message before it was a summary, which begins a copy. */
export function followsSummary(record: JsonObject, message: JsonObject): boolean {
  if (record.type !== 'gemini' || isFromModel(record) || !Array.isArray(record.content)) return false;
  return hasSummary(userText(message)) || readContent(record.content).text === ACKNOWLEDGEMENT;
}

/** With context management on, the client drops the oldest messages, and begins the copy with a note of them. */
export const startsCutCopy = (record: JsonObject): boolean => CUT_HISTORY.test(userText(record));

/** A copy with no summary begins with the opening context. That has a fixed id, and its copy a random UUID. */
export function isCopiedContext(record: JsonObject): boolean {
  return isUuid(record.id) && isContext(userText(record));
}
