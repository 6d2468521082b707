import { basename } from 'node:path';
import type { Json, JsonObject } from '../../../protocol/event.ts';
import type { Range } from '../../../spool/frames.ts';
import type { Draft, Reader, ReaderContext, Setting } from '../format.ts';
import { editPart } from '../shared/edit.ts';
import { digest, idOf, listOf, objectOf, stringOf, timeOf } from '../shared/json.ts';
import { Earlier, pushRecent, takeFirst } from '../shared/memory.ts';
import { filled, isUsed, type KeyedPart, type Part, readContent, toolResult, usagePart } from '../shared/parts.ts';
import { changeOf, EDIT_TOOLS, toolOfResult } from './edits.ts';
import { assistantPart, userParts } from './messages.ts';
import { subagentRecordIn } from './progress.ts';
import { asidePart, attachmentParts, isBookkeeping, isLinked, noticeParts, unknownPart } from './records.ts';
import { shellEdits } from './shell-edits.ts';
import { newTally, TokenCounter, type UsageEvent, type UsageState } from './usage.ts';

interface State extends UsageState {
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
}

const LIMITS = { waiting: 64, aliases: 48, calls: 256 };
const SPAWN_TOOLS = new Set<unknown>(['Task', 'Agent']);
const CUT =
  /^<persisted-output>|\[\d+ (?:characters|lines) truncated\]|\(Results are truncated|\[(?:Output truncated|OUTPUT TRUNCATED)/;

export function initialState(session: string): State {
  return { session, waiting: [], aliases: [], calls: [], responses: [], tally: newTally() };
}

type Place = Pick<Draft, 'session' | 'setting'>;
/** Edits and usage hang off a link. They take no place in the chain, so no other id depends on whether they are there. */
type Link = KeyedPart & { edits?: Part[]; usageEvents?: UsageEvent[] };

export class ClaudeReader implements Reader {
  private readonly now: State;
  private readonly earlier: Earlier;
  private readonly tokens: TokenCounter;
  private lastPlace: Place | undefined;

  constructor(private readonly context: ReaderContext) {
    this.now = structuredClone(context.state as State);
    this.earlier = new Earlier(context);
    this.tokens = new TokenCounter(this.now);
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
      return this.copied(record, range);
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
    if (record.type === 'cost-state') {
      const place = this.currentPlace();
      const events = this.tokens.ofTotal(record, place.session);
      // Totals that come before the conversation are those of another file.
      return now.last ? events.map((event) => ({ ...event, ...place })) : [];
    }
    if (!now.last && now.waiting.length < LIMITS.waiting) {
      // Without a folder, a title could not be kept out of the ledger with the rest of an excluded project.
      now.waiting.push({ offset: range.offset, length: range.length });
      return [];
    }
    return [this.aside(value, this.currentPlace())];
  }

  private currentPlace(): Place {
    this.lastPlace ??= this.placeOf(this.now.last ? this.earlier.at(this.now.last) : {});
    return this.lastPlace;
  }

  /** The drafts of a subagent's record that a `progress` record holds, unless its own file is there to say more. */
  private copied(progress: JsonObject, range: Range): Draft[] {
    const record = subagentRecordIn(progress);
    if (!record) return [];
    const folder = basename(this.context.path).replace(/\.jsonl(\.zst)?$/, '');
    const name = `agent-${record.agentId}.jsonl`;
    if ([`${folder}/subagents/${name}`, name].some((path) => this.context.hasFile(path))) return [];
    return this.linked(record, range, this.placeOf(record));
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
    this.tokens.notice(record, links, this.now.last === undefined);
    const stated = record.type === 'assistant' ? idOf(objectOf(record.message).model) : undefined;
    const model = stated === '<synthetic>' ? undefined : stated;
    const { session, setting } = place;
    const time = timeOf(record.timestamp);
    const drafts: Draft[] = [];
    let parent = this.parentOf(record);
    for (const [index, link] of links.entries()) {
      const id = index === links.length - 1 ? String(record.uuid) : `${record.uuid}:${index}`;
      const { kind, text, data, capture, usage, version, edits = [], usageEvents = [] } = link;
      drafts.push({ kind, text, data, capture, usage, version, id, parent, session, setting, time, model });
      const shared = { parent: id, session, setting, time, model };
      // A side chain's copy of a result lacks the details of its edits, so they are no part of the version.
      for (const [n, edit] of edits.entries())
        drafts.push(filled(edit, { id: n === 0 ? `${id}:edit` : `${id}:edit:${n}`, version, ...shared }));
      for (const event of usageEvents) drafts.push({ ...event, ...shared, model: event.model ?? model });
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
    const { usage, events } = this.tokens.ofResponse(record);
    const first: Link = links[0] ?? { ...usagePart(usage), version: digest([]) };
    if (isUsed(usage)) first.usage = usage;
    if (events.length > 0) first.usageEvents = events;
    return links.length > 0 ? links : [first];
  }

  private takeCall(callId: string): JsonObject {
    const [, range] = takeFirst(this.now.calls, ([id]) => id === callId) ?? [];
    const record = range ? this.earlier.at(range) : {};
    const blocks = listOf(objectOf((subagentRecordIn(record) ?? record).message).content);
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
    if (change) link.edits = [editPart(change, tool, callId, setting.cwd)];
    // A command that failed has still made these changes.
    else if (details.bashEditDiff) link.edits = shellEdits(objectOf(details.bashEditDiff), 'Bash', callId, setting.cwd);
    return link;
  }
}

function agentIn(output: string): string | undefined {
  return /^agentId: ([\w-]{1,100})/m.exec(output)?.[1];
}
