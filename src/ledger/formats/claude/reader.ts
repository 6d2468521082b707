import type { Json, JsonObject, Usage } from '../../../protocol/event.ts';
import type { Range } from '../../../spool/frames.ts';
import type { Draft, Reader, ReaderContext, Setting } from '../format.ts';
import { editPart } from '../shared/edit.ts';
import { countOf, digest, idOf, listOf, objectOf, stringOf, timeOf } from '../shared/json.ts';
import { Earlier, pushRecent, takeFirst } from '../shared/memory.ts';
import { filled, isUsed, type KeyedPart, readContent, toolResult, usagePart } from '../shared/parts.ts';
import { changeOf, EDIT_TOOLS, toolOfResult } from './edits.ts';
import { assistantPart, userParts } from './messages.ts';
import { asidePart, attachmentParts, isBookkeeping, isLinked, noticeParts, unknownPart } from './records.ts';

interface State {
  /** The first `sessionId` of the file. */
  session: string;
  /** The last linked record. It says where the records without a place of their own belong. */
  last?: Range;
  /** Records that came before any linked one. */
  waiting: Range[];
  /** Records that gave no draft, each with the draft that its children follow instead. */
  aliases: [uuid: string, parent: string | null][];
  /** Calls that are not yet answered, and whose answer cannot be read without them. */
  calls: [id: string, range: Range][];
  /** What has been counted for the latest responses. */
  responses: [id: string, usage: Usage][];
}

const LIMITS = { waiting: 64, aliases: 48, calls: 256, responses: 16 };
const SPAWN_TOOLS = new Set<unknown>(['Task', 'Agent']);
const CUT =
  /^<persisted-output>|\[\d+ (?:characters|lines) truncated\]|\(Results are truncated|\[(?:Output truncated|OUTPUT TRUNCATED)/;

export function initialState(session: string): State {
  return { session, waiting: [], aliases: [], calls: [], responses: [] };
}

type Place = Pick<Draft, 'session' | 'setting'>;
/** An edit hangs off its result. It takes no place in the chain, so no other id depends on whether it is there. */
type Link = KeyedPart & { edit?: KeyedPart };

export class ClaudeReader implements Reader {
  private readonly now: State;
  private readonly earlier: Earlier;
  private lastPlace: Place | undefined;

  constructor(private readonly context: ReaderContext) {
    this.now = structuredClone(context.state as State);
    this.earlier = new Earlier(context);
  }

  state(): State {
    return structuredClone(this.now);
  }

  read(value: unknown, range: Range): Draft[] {
    const record = objectOf(value);
    const { now } = this;
    if (isBookkeeping(record)) {
      const [uuid, parent] = [idOf(record.uuid), this.parentOf(record)];
      if (uuid && parent !== undefined) pushRecent(now.aliases, [uuid, parent], LIMITS.aliases);
      return [];
    }
    if (isLinked(record)) {
      const place = this.placeOf(record);
      const time = timeOf(record.timestamp);
      const held = now.waiting.map((at) => this.aside(this.context.recall(at), place, time, at));
      const drafts = this.linked(record, range, place);
      now.waiting = [];
      now.last = { offset: range.offset, length: range.length };
      this.lastPlace = place;
      return held.length > 0 ? [...held, ...drafts] : drafts;
    }
    if (!now.last && now.waiting.length < LIMITS.waiting) {
      // Without a folder, a title could not be kept out of the ledger with the rest of an excluded project.
      now.waiting.push({ offset: range.offset, length: range.length });
      return [];
    }
    this.lastPlace ??= this.placeOf(now.last ? this.earlier.at(now.last) : {});
    return [this.aside(value, this.lastPlace)];
  }

  private placeOf(record: JsonObject): Place {
    const session = idOf(record.sessionId) ?? this.now.session;
    const setting: Setting = {
      cwd: stringOf(record.cwd) || undefined,
      branch: stringOf(record.gitBranch) || undefined,
    };
    if (record.isSidechain !== true) return { session, setting };
    const agent = idOf(record.agentId) ?? /[\\/]agent-([\w-]+)\.jsonl(\.zst)?$/.exec(this.context.path)?.[1];
    // The oldest side chains have no id, and stand in their parent's file.
    if (!agent) return { session, setting };
    return { session: `${session}/${agent}`, setting: { ...setting, parentSession: session } };
  }

  private parentOf(record: JsonObject): string | null | undefined {
    const uuid = idOf(record.parentUuid) ?? idOf(record.logicalParentUuid);
    if (!uuid) return record.parentUuid === null ? null : undefined;
    const alias = this.now.aliases.findLast(([skipped]) => skipped === uuid);
    return alias ? alias[1] : uuid;
  }

  private aside(value: unknown, near: Place, nearTime?: number, range?: Range): Draft {
    const record = objectOf(value);
    const session = near.setting.parentSession ? near.session : (idOf(record.sessionId) ?? near.session);
    const said = asidePart(record, session) ?? unknownPart(value);
    return { ...said, session, setting: near.setting, time: timeOf(record.timestamp) ?? nearTime, range };
  }

  /** The last draft of a record has the record's `uuid` for its id, since that is what the next record names. */
  private linked(record: JsonObject, range: Range, place: Place): Draft[] {
    const links = this.linksOf(record, range, place);
    if (links.length === 0) links.push(unknownPart(record));
    const stated = record.type === 'assistant' ? idOf(objectOf(record.message).model) : undefined;
    const model = stated === '<synthetic>' ? undefined : stated;
    const { session, setting } = place;
    const time = timeOf(record.timestamp);
    const drafts: Draft[] = [];
    let parent = this.parentOf(record);
    for (const [index, link] of links.entries()) {
      const id = index === links.length - 1 ? String(record.uuid) : `${record.uuid}:${index}`;
      const { kind, text, data, capture, usage, version, edit } = link;
      drafts.push({ kind, text, data, capture, usage, version, id, parent, session, setting, time, model });
      if (edit) drafts.push(filled(edit, { id: `${id}:edit`, parent: id, session, setting, time, model }));
      parent = id;
    }
    return drafts;
  }

  private linksOf(record: JsonObject, range: Range, place: Place): Link[] {
    if (record.type === 'system') return noticeParts(record);
    if (record.type === 'attachment') return attachmentParts(record);
    const { content } = objectOf(record.message);
    if (typeof content !== 'string' && !Array.isArray(content)) return [];
    const blocks = typeof content === 'string' ? [content] : content;
    if (record.type === 'assistant') return this.assistant(record, blocks, range);
    if (record.type !== 'user') return [];

    const isResult = (block: Json): boolean =>
      objectOf(block).type === 'tool_result' && idOf(objectOf(block).tool_use_id) !== undefined;
    const results = blocks.filter(isResult).map(objectOf);
    // A record has one `toolUseResult`, and does not say which of several results it belongs to.
    const details = objectOf(results.length === 1 ? record.toolUseResult : undefined);
    const rest = blocks.filter((block) => !isResult(block));
    return [
      ...results.map((block) => this.result(block, details, place)),
      ...userParts(record, rest, results.length > 0),
    ];
  }

  private assistant(record: JsonObject, blocks: Json[], range: Range): Link[] {
    const links: Link[] = blocks.map((block) => filled(assistantPart(record, block), { version: digest(block) }));
    for (const { kind, data } of links) {
      if (kind !== 'tool-call' || !(EDIT_TOOLS.has(data.tool) || SPAWN_TOOLS.has(data.tool))) continue;
      takeFirst(this.now.calls, ([id]) => id === data.callId);
      pushRecent(this.now.calls, [String(data.callId), this.earlier.keep(record, range)], LIMITS.calls);
    }
    const usage = this.newUsage(record);
    if (links[0] && isUsed(usage)) links[0].usage = usage;
    return links.length > 0 ? links : [{ ...usagePart(usage), version: digest([]) }];
  }

  /** Each block of a response is a record that repeats the usage, and the output count can grow between them. */
  private newUsage(record: JsonObject): Usage {
    const message = objectOf(record.message);
    const stated = objectOf(message.usage);
    const key = `${idOf(message.id) ?? record.uuid}:${idOf(record.requestId) ?? ''}`;
    const counted = takeFirst(this.now.responses, ([id]) => id === key)?.[1] ?? {
      input: 0,
      output: 0,
      cacheRead: 0,
      cacheWrite: 0,
    };
    pushRecent(this.now.responses, [key, counted], LIMITS.responses);
    const rise = (field: keyof Usage, value: Json | undefined): number => {
      const more = Math.max((countOf(value) ?? 0) - counted[field], 0);
      counted[field] += more;
      return more;
    };
    return {
      input: rise('input', stated.input_tokens),
      output: rise('output', stated.output_tokens),
      cacheRead: rise('cacheRead', stated.cache_read_input_tokens),
      cacheWrite: rise('cacheWrite', stated.cache_creation_input_tokens),
    };
  }

  private takeCall(callId: string): JsonObject {
    const [, range] = takeFirst(this.now.calls, ([id]) => id === callId) ?? [];
    const blocks = range ? listOf(objectOf(this.earlier.at(range).message).content) : [];
    return objectOf(blocks.find((block) => objectOf(block).id === callId));
  }

  private result(block: JsonObject, details: JsonObject, { session, setting }: Place): Link {
    const callId = String(block.tool_use_id);
    const call = this.takeCall(callId);
    const content = readContent(block.content);
    const isError = block.is_error === true;
    const isCut = details.truncated === true || Boolean(details.persistedOutputPath) || CUT.test(content.text);
    const agent = idOf(details.agentId) ?? (SPAWN_TOOLS.has(call.name) ? agentIn(content.text) : undefined);
    const child = agent && `${setting.parentSession ?? session}/${agent}`;
    const link: Link = filled(toolResult(content, { callId, isError, isCut, child }), { version: digest(block) });

    const tool = EDIT_TOOLS.has(call.name) ? String(call.name) : toolOfResult(details);
    // guard: successful-edits-only
    const change = tool && !isError && changeOf(tool, objectOf(call.input), details, content.text);
    // A side chain's copy of the record lacks `details`, so they are no part of the version.
    if (change) link.edit = filled(editPart(change, tool, callId, setting.cwd), { version: link.version });
    return link;
  }
}

function agentIn(output: string): string | undefined {
  return /^agentId: ([\w-]{1,100})/m.exec(output)?.[1];
}
