// What a draft says, apart from where it belongs. Built here, it has the same shape for every agent, and no media.
import type { EventKind, Json, JsonObject, Usage } from '../../../protocol/event.ts';
import type { Draft } from '../format.ts';
import { digest, idOf, isObject, listOf, objectOf, stringOf } from './json.ts';
import { stripMedia } from './media.ts';

export type Part = Pick<Draft, 'kind' | 'text' | 'data' | 'capture' | 'usage'>;
/** A part that knows what makes it the same event in another copy. */
export type KeyedPart = Part & Pick<Draft, 'id' | 'version' | 'time'>;

const SUMMARY_LENGTH = 200;
const SUBJECT_KEYS = ['command', 'cmd', 'file_path', 'notebook_path', 'pattern', 'query', 'url', 'path', 'dir_path'];
const TEXT_BLOCKS = new Set<unknown>(['text', 'Text', 'input_text', 'output_text', 'summary_text', 'reasoning_text']);
const MEDIA_BLOCKS = new Set<unknown>(['image', 'document', 'input_image', 'local_image', 'input_file']);

/**
 * Has every field of a draft from the start. Node 20 gives an object that is spread and then extended a shape of its
 * own, which slows all code that later reads it.
 */
export function plainPart(kind: EventKind, text: string, data: JsonObject): Part {
  const none = undefined;
  const draft = {
    kind,
    text,
    data,
    capture: none,
    usage: none,
    id: none,
    version: none,
    parent: none,
    time: none,
    model: none,
    session: none,
    setting: none,
    range: none,
  };
  return draft;
}

/** Fills in fields of a part that nothing else holds. On the common paths, a copy by spread costs too much. */
export const filled = <Given extends Part, More extends Partial<Draft>>(fresh: Given, more: More): Given & More =>
  Object.assign(fresh, more);

function partial(of: Part, why: string | undefined): Part {
  return why === undefined ? of : { ...of, capture: { state: 'partial', why } };
}

export function part(kind: EventKind, text: string, data: JsonObject = {}): Part {
  const { value, lost } = stripMedia(data);
  return partial(plainPart(kind, text, objectOf(value)), lost);
}

export function system(type: string, text: string, data: JsonObject = {}): Part {
  return part('system', text, { type, ...data });
}

/** Keeps a record or block whole, for a later version to read. */
export function other(whole: unknown): Part {
  const { value, lost } = stripMedia((whole ?? null) as Json);
  return partial(plainPart('other', JSON.stringify(value), { type: idOf(objectOf(whole).type) }), lost);
}

/** Agents repeat a title many times, and its id makes those one event. */
export function title(session: string, text: string, data?: JsonObject): KeyedPart {
  const version = digest(text);
  return { ...system('title', text, data), id: `${session}:title:${version}`, version };
}

export function usagePart(usage: Usage): Part {
  return { ...system('usage', ''), usage };
}

export function isUsed(usage: Usage): boolean {
  return usage.input + usage.output + usage.cacheRead + usage.cacheWrite > 0;
}

function subjectOf(input: Json | undefined): string {
  const fields = objectOf(input);
  const subject = SUBJECT_KEYS.map((key) => fields[key]).find(Boolean) ?? fields.description ?? input;
  return stringOf(subject) ?? listOf(subject).map(stringOf).join(' ');
}

/**
 * The text is cut only between words. A secret cut in two would no longer look like one, and its start would be
 * stored.
 */
function summarise(subject: string): string {
  const line = subject.slice(0, SUMMARY_LENGTH + 1).split('\n', 1)[0] ?? '';
  if (line.length <= SUMMARY_LENGTH) return line;
  const words = line.slice(0, line.lastIndexOf(' ') + 1);
  // A quoted value can hold spaces, and is known for a secret only with its closing quote.
  return `${words.replace(/["'`].*$/s, '')}…`;
}

export function toolCall(tool: string, callId: string, input: Json | undefined, subject?: string): Part {
  const text = `${tool} ${summarise(subject ?? subjectOf(input))}`.trimEnd();
  return part('tool-call', text, { tool, callId, input: input ?? null });
}

export interface Outcome {
  callId: string;
  isError: boolean;
  /** Whether the agent shortened the output, or moved it to another file. */
  isCut: boolean;
  exitCode?: number;
  child?: string;
}

export function toolResult(
  { text, media, unknown }: Content,
  { callId, isError, isCut, exitCode, child }: Outcome,
): Part {
  const data = { callId, exitCode, child, isError: isError || undefined, ...attached([...media, ...unknown]) };
  return partial(part('tool-result', text, data), isCut ? 'the agent cut the output or moved it to a file' : undefined);
}

export function attached(blocks: Json[]): JsonObject {
  return blocks.length > 0 ? { attachments: blocks } : {};
}

export interface Content {
  text: string;
  media: Json[];
  unknown: Json[];
}

/** A string, one block or a list of blocks, in any agent's spelling. */
export function readContent(content: Json | undefined): Content {
  const texts: string[] = [];
  const media: Json[] = [];
  const unknown: Json[] = [];
  for (const block of Array.isArray(content) ? content : [content ?? '']) {
    const { type, text, inlineData, fileData } = objectOf(block);
    if (typeof block === 'string') texts.push(block);
    else if (typeof text === 'string' && (type === undefined || TEXT_BLOCKS.has(type))) texts.push(text);
    else if (MEDIA_BLOCKS.has(type) || isObject(inlineData) || isObject(fileData)) media.push(block);
    else unknown.push(block);
  }
  return { text: texts.join('\n'), media, unknown };
}

/** Some model servers number their calls from 0 in every response, so a short id needs a narrower scope. */
export function callKey(session: string, scope: string, callId: string): string {
  return callId.length < 16 ? `${session}:${scope}:${callId}` : `${session}:${callId}`;
}
