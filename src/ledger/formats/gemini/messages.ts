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
import { feedbackIn, type Speaker, saidByUser } from './prompts.ts';

export type Piece = Omit<Draft, 'session' | 'setting'>;

export interface Surroundings extends Speaker {
  session: string;
  cwd: string | undefined;
  /** Whether a call's result was already given with the call. */
  isAnswered(callId: string): boolean;
}

/** The client writes this in the model's name. */
const INTERRUPTED = '[The previous response was interrupted before it completed.]';
const FINISHED = new Set<unknown>(['success', 'error', 'cancelled']);
const CUT =
  /<tool_output_masked>|Output too large\. Showing|output was too large and has been truncated|file content has been truncated|\[CONTENT TRUNCATED\]/;

/** A text that changes replaces the earlier one and is no conflict, so its version is part of its id. */
export function keyed(said: Part, scope: string, source: unknown): Piece {
  const version = digest(source);
  return { ...said, id: `${scope}:${version}`, version };
}

/** Most records and blocks have no `type`, and are known by a key, such as `$set` or `executableCode`. */
export function unknownPart(value: unknown): Part {
  const unknown = other(value);
  unknown.data.type ??= idOf(Object.keys(objectOf(value))[0]);
  return unknown;
}

function saidIn(message: JsonObject, content: Content, speaker: Speaker): Part {
  if (message.type === 'user') return saidByUser(message, content, speaker);
  const data = attached(content.media);
  if (message.type === 'gemini')
    return content.text === INTERRUPTED ? system('interrupt', content.text) : part('reply', content.text, data);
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

function askedIn(tool: string, callId: string, args: Json | undefined, key: string): Piece {
  return { ...toolCall(tool, callId, args), id: `${key}:call`, version: digest([tool, args]) };
}

function callPieces(value: Json, messageId: string, { session, cwd }: Surroundings): Piece[] {
  const call = objectOf(value);
  const [callId, tool] = [idOf(call.id), idOf(call.name)];
  if (!callId || !tool) return [keyed(unknownPart(value), `${session}:${messageId}:other`, value)];
  const key = callKey(session, messageId, callId);
  const asked = askedIn(tool, callId, call.args, key);
  if (!call.result && !FINISHED.has(call.status)) return [asked];
  const time = timeOf(call.timestamp);
  const result = { ...resultOf(call, callId, key), time };
  const feedback = feedbackIn(call, callId, result.text);
  if (feedback) return [asked, result, { ...feedback, id: `${key}:feedback`, version: 'given', time }];
  const change = call.status === 'success' && !result.data.isError && changeOf(call, result.text);
  if (!change) return [asked, result];
  return [asked, result, { ...editPart(change, tool, callId, cwd), id: `${key}:edit`, version: asked.version, time }];
}

function thoughtOf(value: Json, scope: string): Piece {
  const { subject, description } = objectOf(value);
  const text = [subject, description].filter(stringOf).join('\n');
  return text ? keyed(part('thinking', text), scope, [subject, description]) : keyed(unknownPart(value), scope, value);
}

const isSignature = (block: Json): boolean => Object.keys(objectOf(block)).join() === 'thoughtSignature';

function blockPieces(block: Json, message: JsonObject, around: Surroundings): Piece[] {
  const { functionCall, functionResponse } = objectOf(block);
  const callId = idOf(objectOf(functionResponse).id);
  if (callId) {
    const key = callKey(around.session, String(message.id), callId);
    return around.isAnswered(callId) ? [] : [resultOf({ result: block }, callId, key)];
  }
  const scope = `${around.session}:${message.id}:other`;
  const { id, name, args } = objectOf(functionCall);
  const [askedId, tool] = [idOf(id), idOf(name)];
  if (!tool) return isSignature(block) ? [] : [keyed(unknownPart(block), scope, block)];
  if (listOf(message.toolCalls).some((call) => objectOf(call).name === tool)) return [];
  if (askedId) return [askedIn(tool, askedId, args, callKey(around.session, String(message.id), askedId))];
  // The client makes a call of its own when the user turns on a skill.
  return [keyed(toolCall(tool, String(message.id), args), scope, block)];
}

function isMessage({ id, type, thoughts, toolCalls }: JsonObject): boolean {
  const isKnown = type === 'user' || type === 'gemini' || type === 'info' || type === 'warning' || type === 'error';
  return isKnown && idOf(id) !== undefined && Array.isArray(thoughts ?? []) && Array.isArray(toolCalls ?? []);
}

export function piecesOf(value: unknown, around: Surroundings): Piece[] {
  const message = objectOf(value);
  const time = timeOf(message.timestamp);
  if (!isMessage(message)) return [{ ...unknownPart(value), version: digest(value), time }];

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
    ...(isSaid ? [keyed(saidIn(message, content, around), scope, [content.text, content.media])] : []),
    ...content.unknown.flatMap((block) => blockPieces(block, message, around)),
    ...(isUsed(usage) ? [{ ...usagePart(usage), id: `${scope}:usage`, version: 'counted' }] : []),
    ...listOf(message.toolCalls).flatMap((call) => callPieces(call, String(message.id), around)),
  ];
  const model = idOf(message.model);
  return pieces.map((piece) => filled(piece, { time: piece.time ?? time, model }));
}
