// A message is written again whenever it gains tokens or calls. Each thing in it has an id of its own, so only
// what is new becomes an event.
import type { Json, JsonObject, Usage } from '../../../protocol/event.ts';
import type { Draft } from '../format.ts';
import { editPart } from '../shared/edit.ts';
import { countOf, digest, idOf, isObject, listOf, objectOf, stringOf, timeOf } from '../shared/json.ts';
import {
  attached,
  type Content,
  callKey,
  filled,
  isUsed,
  other,
  type Part,
  part,
  readContent,
  system,
  toolCall,
  toolResult,
  usagePart,
} from '../shared/parts.ts';
import { changeOf } from './edits.ts';

export type Piece = Omit<Draft, 'session' | 'setting'>;

export interface Surroundings {
  session: string;
  isSubagent: boolean;
  cwd: string | undefined;
  /** Whether a call's result was already given with the call. */
  isAnswered(callId: string): boolean;
}

const INJECTED = /^\s*(<session_context>|<hook_context>|System: Please continue)/;
const COMMAND = /^\s*([/?]|I ran the following shell command:)/;
const FINISHED = new Set<unknown>(['success', 'error', 'cancelled']);
const CUT =
  /<tool_output_masked>|Output too large\. Showing|output was too large and has been truncated|file content has been truncated|\[CONTENT TRUNCATED\]/;

/** A text that changes replaces the earlier one and is no conflict, so its version is part of its id. */
export function keyed(said: Part, scope: string, source: unknown): Piece {
  const version = digest(source);
  return { ...said, id: `${scope}:${version}`, version };
}

function saidByUser(message: JsonObject, { text, media }: Content, isSubagent: boolean): Part {
  const data = attached(media);
  if (INJECTED.test(text)) return system('context', text, data);
  if (isSubagent) return system('instruction', text, { author: 'agent', ...data });
  if (text.trim() === '') return system('attachment', text, data);
  // `displayContent` is what was typed, where the model was sent more, such as the files that it names.
  const typed = readContent(message.displayContent).text || text;
  const human = { author: 'human', context: typed === text ? undefined : text, ...data };
  return COMMAND.test(text) ? system('command', typed, human) : part('prompt', typed, human);
}

function saidIn(message: JsonObject, content: Content, isSubagent: boolean): Part {
  if (message.type === 'user') return saidByUser(message, content, isSubagent);
  const data = attached(content.media);
  if (message.type === 'gemini') return part('reply', content.text, data);
  return system(message.type === 'error' ? 'error' : 'notice', content.text, { name: message.type, ...data });
}

function usageOf(tokens: JsonObject): Usage {
  const count = (field: string): number => countOf(tokens[field]) ?? 0;
  return {
    input: Math.max(count('input') - count('cached'), 0) + count('tool'),
    output: count('output') + count('thoughts'),
    cacheRead: count('cached'),
    cacheWrite: 0,
  };
}

/** The version is only how the call ended, because the client later masks old output in place. */
function resultOf(call: JsonObject, callId: string, key: string): Piece {
  let isError = call.status !== undefined && call.status !== 'success';
  const blocks = (Array.isArray(call.result) ? call.result : [call.result ?? '']).flatMap((block): Json[] => {
    const answer = objectOf(block).functionResponse;
    if (!isObject(answer)) return [block];
    const { output, error } = objectOf(answer.response);
    isError ||= error !== undefined;
    return [stringOf(output) ?? stringOf(error) ?? answer.response ?? '', ...listOf(answer.parts)];
  });
  const content = readContent(blocks);
  content.text ||= stringOf(call.resultDisplay) ?? '';
  const result = toolResult(content, { callId, isError, isCut: CUT.test(content.text), child: idOf(call.agentId) });
  return { ...result, id: `${key}:result`, version: isError ? 'failed' : 'done' };
}

function callPieces(value: Json, messageId: string, { session, cwd }: Surroundings): Piece[] {
  const call = objectOf(value);
  const [callId, tool] = [idOf(call.id), idOf(call.name)];
  if (!callId || !tool) return [keyed(other(value), `${session}:${messageId}:other`, value)];
  const key = callKey(session, messageId, callId);
  const asked = { ...toolCall(tool, callId, call.args), id: `${key}:call`, version: digest([tool, call.args]) };
  if (!call.result && !FINISHED.has(call.status)) return [asked];
  const time = timeOf(call.timestamp);
  const result = { ...resultOf(call, callId, key), time };
  const change = call.status === 'success' && !result.data.isError && changeOf(call, result.text);
  if (!change) return [asked, result];
  return [asked, result, { ...editPart(change, tool, callId, cwd), id: `${key}:edit`, version: asked.version, time }];
}

function thoughtOf(value: Json, scope: string): Piece {
  const { subject, description } = objectOf(value);
  const text = [subject, description].filter(stringOf).join('\n');
  return text ? keyed(part('thinking', text), scope, [subject, description]) : keyed(other(value), scope, value);
}

function blockPieces(block: Json, message: JsonObject, around: Surroundings): Piece[] {
  const { functionCall, functionResponse } = objectOf(block);
  const callId = idOf(objectOf(functionResponse).id);
  if (callId) {
    const key = callKey(around.session, String(message.id), callId);
    return around.isAnswered(callId) ? [] : [resultOf({ result: block }, callId, key)];
  }
  const { name } = objectOf(functionCall);
  if (name && listOf(message.toolCalls).some((call) => objectOf(call).name === name)) return [];
  return [keyed(other(block), `${around.session}:${message.id}:other`, block)];
}

function isMessage({ id, type, thoughts, toolCalls }: JsonObject): boolean {
  const isKnown = type === 'user' || type === 'gemini' || type === 'info' || type === 'warning' || type === 'error';
  return isKnown && idOf(id) !== undefined && Array.isArray(thoughts ?? []) && Array.isArray(toolCalls ?? []);
}

export function piecesOf(value: unknown, around: Surroundings): Piece[] {
  const message = objectOf(value);
  const time = timeOf(message.timestamp);
  if (!isMessage(message)) return [{ ...other(value), version: digest(value), time }];

  const scope = `${around.session}:${message.id}`;
  const blocks = Array.isArray(message.content) ? message.content : [message.content ?? ''];
  const isThought = (block: Json): boolean => objectOf(block).thought === true;
  const content = readContent(blocks.filter((block) => !isThought(block)));
  const thoughts = listOf(message.thoughts);
  const inline = thoughts.length > 0 ? [] : blocks.filter(isThought);
  const isSaid = content.text !== '' || content.media.length > 0;
  const usage = usageOf(objectOf(message.tokens));
  const pieces: Piece[] = [
    ...thoughts.map((thought) => thoughtOf(thought, `${scope}:thought`)),
    ...inline.map((block) => thoughtOf({ description: objectOf(block).text }, `${scope}:thought`)),
    ...(isSaid ? [keyed(saidIn(message, content, around.isSubagent), scope, [content.text, content.media])] : []),
    ...content.unknown.flatMap((block) => blockPieces(block, message, around)),
    ...(isUsed(usage) ? [{ ...usagePart(usage), id: `${scope}:usage`, version: 'counted' }] : []),
    ...listOf(message.toolCalls).flatMap((call) => callPieces(call, String(message.id), around)),
  ];
  const model = idOf(message.model);
  return pieces.map((piece) => filled(piece, { time: piece.time ?? time, model }));
}
