// The records that are not messages: bookkeeping, titles, notices and attachments.
import type { JsonObject } from '../../../protocol/event.ts';
import { digest, idOf, isObject, objectOf, stringOf, without } from '../shared/json.ts';
import { type KeyedPart, other, type Part, readContent, system, title } from '../shared/parts.ts';
import { userParts } from './messages.ts';

const BOOKKEEPING = new Set<unknown>([
  ...['progress', 'file-history-snapshot', 'file-history-delta', 'attribution-snapshot', 'last-prompt', 'tools-used'],
  ...['permission-mode', 'mode', 'agent-color', 'agent-setting', 'worktree-state', 'relocated', 'bridge-session'],
  ...['atis-latch', 'isolation-latch'],
  // Copies of calls and messages that the conversation has too, and how they were sent.
  ...['call-started', 'api-request', 'api-request-blob', 'api-request-route', 'api-request-shape'],
]);

const TITLE_FIELDS = new Map<unknown, string>([
  ['summary', 'summary'],
  ['ai-title', 'aiTitle'],
  ['custom-title', 'customTitle'],
  ['agent-name', 'agentName'],
]);

const SYSTEM_TYPES = new Map<unknown, string>([
  ['compact_boundary', 'compaction'],
  ['microcompact_boundary', 'compaction'],
  ['api_error', 'error'],
]);

/** Fields of every linked record, which the draft holds in its own way or has no use for. */
const ENVELOPE = [
  ...['type', 'uuid', 'parentUuid', 'logicalParentUuid', 'sessionId', 'timestamp', 'cwd', 'gitBranch', 'version'],
  ...['isSidechain', 'userType', 'slug', 'entrypoint', 'agentId', 'isMeta'],
];

export function isBookkeeping(record: JsonObject): boolean {
  if (record.type === 'system') return record.subtype === 'turn_duration';
  if (record.type === 'attachment') return objectOf(record.attachment).type === 'deferred_tools_delta';
  if (record.type === 'queue-operation') return typeof record.operation === 'string' && !record.content;
  return BOOKKEEPING.has(record.type);
}

/** Whether it is a known record that stands outside the tree. */
export function isAside({ type }: JsonObject): boolean {
  return TITLE_FIELDS.has(type) || type === 'queue-operation' || type === 'pr-link' || type === 'cost-state';
}

export function isLinked(record: JsonObject): boolean {
  return idOf(record.uuid) !== undefined && ('parentUuid' in record || isObject(record.message));
}

export function asidePart(record: JsonObject, session: string): KeyedPart | undefined {
  const field = TITLE_FIELDS.get(record.type);
  const name = field && stringOf(record[field]);
  if (name) return title(session, name, { name: record.type });
  if (record.type === 'pr-link' && typeof record.prUrl === 'string') {
    const version = digest(record.prUrl);
    return { ...system('pull-request', record.prUrl), id: `${session}:pull-request:${version}`, version };
  }
  if (record.type !== 'queue-operation') return undefined;
  // What was queued and then withdrawn is nowhere else.
  const { text, media, unknown } = readContent(record.content);
  const queued = system('queue', text, { name: stringOf(record.operation), details: [...media, ...unknown] });
  return { ...queued, version: digest([record.operation, record.timestamp, record.content]) };
}

export function noticeParts(record: JsonObject): KeyedPart[] {
  const { subtype, content } = record;
  const text = stringOf(content);
  const details = without(record, [...ENVELOPE, 'subtype', ...(text === undefined ? [] : ['content'])]);
  const version = digest([subtype, content, details]);
  if (subtype === 'local_command' && text?.startsWith('<command-'))
    return [{ ...system('command', text, { author: 'human' }), version }];
  const type = subtype === 'local_command' ? 'command-output' : (SYSTEM_TYPES.get(subtype) ?? 'notice');
  return [{ ...system(type, text ?? '', { name: subtype, details }), version }];
}

function attachmentPart(attachment: JsonObject): Part {
  const name = attachment.type;
  const file = objectOf(objectOf(attachment.content).file);
  if (typeof file.content === 'string')
    return system('attachment', file.content, { name, details: without(attachment, ['type', 'content']) });
  const field = ['content', 'snippet', 'prompt', 'stdout'].find((key) => stringOf(attachment[key])) ?? 'type';
  const text = field === 'type' ? '' : String(attachment[field]);
  return system('attachment', text, { name, details: without(attachment, ['type', field]) });
}

export function attachmentParts(record: JsonObject): KeyedPart[] {
  const { attachment } = record;
  if (!isObject(attachment)) return [];
  if (attachment.type === 'queued_command' && attachment.commandMode === 'prompt') {
    const typed = userParts({ ...record, isMeta: attachment.isMeta, origin: attachment.origin }, attachment.prompt);
    // The client hands such input to the model between two steps of a turn.
    for (const { data } of typed) if (data.author === 'human') data.midTurn = true;
    if (typed.length > 0) return typed;
  }
  return [{ ...attachmentPart(attachment), version: digest(attachment) }];
}

/** A fork changes the session of each record that it copies, and must not look like a conflict. */
export function unknownPart(value: unknown): KeyedPart {
  const isCopied = isObject(value) && isLinked(value);
  return { ...other(value), version: digest(isCopied ? [value.type, without(value, ENVELOPE)] : value) };
}
