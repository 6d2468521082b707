import type { Json, JsonObject } from '../../../protocol/event.ts';
import type { Range } from '../../../spool/frames.ts';
import type { Draft, Reader, ReaderContext } from '../format.ts';
import { projectFolderOf } from '../project-hash.ts';
import { idOf, isObject, listOf, objectOf, stringOf, timeOf } from '../shared/json.ts';
import { Earlier, pushRecent } from '../shared/memory.ts';
import { filled, readContent, system, title } from '../shared/parts.ts';
import { pathsOfCall } from '../shown-files.ts';
import {
  endsCopy,
  followsSummary,
  hasSummary,
  isContext,
  isCopiedContext,
  isCopyable,
  isFromModel,
  startsCutCopy,
  userText,
} from './copies.ts';
import { keyed, type Piece, piecesOf, type Surroundings } from './messages.ts';

interface State {
  session: string;
  isSubagent: boolean;
  projectHash?: string;
  /** The record that shows where the workspace is. */
  workspace?: Range;
  /** The last message that the conversation still holds. */
  last?: Range;
  /** The latest things that the user said, each with the message before it, which a rewind goes back to. */
  turns: [id: string, before: Range | null][];
  /** The latest calls that came with their result. */
  answered: string[];
  lastPrompt?: Range;
  /** `reopened` lasts until the next message, which may be a summary. */
  phase?: 'reopened' | 'copy';
  /** A user message that may be a summary or a copy. The client writes the record that tells at once. */
  held?: Range;
}

const LIMITS = { turns: 64, answered: 128, pathLength: 4096 };
const WORKSPACE = /Workspace Directories:\*\*\r?\n +- (.+)|working in the directory: (.+)/;
const IN_CHATS = /(?:^|[\\/])chats[\\/]([^\\/]+)[\\/](?!session-)[^\\/]+$/;
const IN_SESSION_FOLDER = /(?:^|[\\/])([\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12})[\\/][^\\/]+$/;
const PATCH_FIELDS = new Set(['id', 'content', 'toolCalls', 'updates', 'removeIds', 'orderIds']);

export function isHeader({ sessionId, projectHash, startTime, messages }: JsonObject): boolean {
  const isDocument = typeof startTime === 'string' && Array.isArray(messages);
  return idOf(sessionId) !== undefined && (typeof projectHash === 'string' || isDocument);
}

export function initialState(header: JsonObject): State {
  const projectHash = /^[0-9a-f]{64}$/.exec(stringOf(header.projectHash) ?? '')?.[0];
  return {
    session: String(header.sessionId),
    isSubagent: header.kind === 'subagent',
    projectHash,
    turns: [],
    answered: [],
  };
}

/** A subagent's file is in a folder named for its parent, which may have been copied out of `chats`. */
function parentIn(path: string, isSubagent: boolean): string | undefined {
  return (IN_CHATS.exec(path) ?? (isSubagent ? IN_SESSION_FOLDER.exec(path) : null))?.[1];
}

function namedWorkspace(record: JsonObject): string | undefined {
  const { messages } = objectOf(record.$set ?? record);
  const text = userText(Array.isArray(messages) ? messages[0] : record);
  const found = isContext(text) ? WORKSPACE.exec(text) : null;
  return (found?.[1] ?? found?.[2])?.trim();
}

/** The folder above a path in a tool call that has the project's hash. */
function hashedWorkspace(record: JsonObject, projectHash: string): string | undefined {
  const { messages } = objectOf(record.$set ?? record);
  const calls = (Array.isArray(messages) ? messages : [record]).flatMap((each) => listOf(objectOf(each).toolCalls));
  for (const path of calls.flatMap((call) => pathsOfCall(objectOf(call).args, undefined))) {
    const folder = projectFolderOf(path.slice(0, LIMITS.pathLength), projectHash);
    if (folder) return folder;
  }
  return undefined;
}

export class GeminiReader implements Reader {
  private readonly now: State;
  private readonly earlier: Earlier;
  private readonly parentSession: string | undefined;
  private cwd: string | undefined;

  constructor(context: ReaderContext) {
    this.now = structuredClone(context.state as State);
    this.earlier = new Earlier(context);
    this.parentSession = parentIn(context.path, this.now.isSubagent);
    const root = context.sidecar(this.parentSession ? '../../.project_root' : '../.project_root')?.trim();
    this.cwd = root || (this.now.workspace && this.workspaceIn(this.earlier.at(this.now.workspace)));
  }

  state(): State {
    return structuredClone(this.now);
  }

  read(value: unknown, range: Range): Draft[] {
    const record = objectOf(value);
    const workspace = this.now.workspace ? undefined : this.workspaceIn(record);
    if (workspace) {
      this.now.workspace = { offset: range.offset, length: range.length };
      this.cwd ||= workspace;
    }
    const pieces = this.withoutCopies(value, range);
    const setting = { cwd: this.cwd, projectHash: this.now.projectHash, parentSession: this.parentSession };
    return pieces.map((piece) => filled(piece, { session: this.now.session, setting }));
  }

  private workspaceIn(record: JsonObject): string | undefined {
    const { projectHash } = this.now;
    return namedWorkspace(record) ?? (projectHash && hashedWorkspace(record, projectHash));
  }

  private withoutCopies(value: unknown, range: Range): Piece[] {
    const { now } = this;
    const record = objectOf(value);
    if (now.phase === 'copy') {
      // A response means that the copy's end was never written, and that the last user message was new.
      if (endsCopy(record)) now.held = undefined;
      else if (!isFromModel(record) && isCopyable(record)) return this.hold(record, range);
      else if (!isFromModel(record)) return this.piecesOf(value, range);
      now.phase = undefined;
    }
    // guard: compression-copies
    if (now.held && followsSummary(record, this.earlier.at(now.held))) return this.beginCopy();
    const released = this.release();
    const text = userText(record);
    if (now.last && isCopiedContext(record)) {
      now.phase = 'copy';
      return released;
    }
    if (now.last && startsCutCopy(record)) {
      this.hold(record, range);
      return [...released, ...this.beginCopy()];
    }
    const mayBeSummary = text !== '' && !isContext(text) && (now.phase === 'reopened' || hasSummary(text));
    // A compression keeps the session's id, so a prompt under a new one need not wait.
    const mayCompress = objectOf(record.$set).sessionId === now.session;
    if (!isContext(text)) now.phase = mayCompress ? 'reopened' : undefined;
    return [...released, ...(mayBeSummary ? this.hold(record, range) : this.piecesOf(value, range))];
  }

  private hold(record: JsonObject, range: Range): Piece[] {
    this.now.held = record.type === 'user' ? this.earlier.keep(record, range) : undefined;
    return [];
  }

  private release(): Piece[] {
    const range = this.now.held;
    this.now.held = undefined;
    return range ? this.piecesOf(this.earlier.at(range), range).map((piece) => ({ ...piece, range })) : [];
  }

  /** The message that is held is the summary. */
  private beginCopy(): Piece[] {
    const { now } = this;
    const range = now.held as Range;
    const message = this.earlier.at(range);
    const { text, media } = readContent(message.content);
    [now.phase, now.held] = ['copy', undefined];
    const summary = keyed(system('compaction', text), `${now.session}:${message.id}`, [text, media]);
    return [{ ...summary, time: timeOf(message.timestamp), range }];
  }

  private piecesOf(value: unknown, range: Range): Piece[] {
    const record = objectOf(value);
    const target = idOf(record.$rewindTo);
    if (target) return [this.rewind(target)];
    if (isObject(record.$patch) && Object.keys(record.$patch).every((field) => PATCH_FIELDS.has(field)))
      return this.patch(record.$patch);
    if (typeof record.id === 'string') return this.line(record, range);
    if (isObject(record.$set)) return this.header(record.$set, (message) => this.snapshot(message));
    if (isHeader(record) && Array.isArray(record.messages ?? []))
      return this.header(record, (message) => this.message(message));
    return this.message(value);
  }

  private around(isAnswered: Surroundings['isAnswered']): Surroundings {
    const isSubagent = this.now.isSubagent || this.parentSession !== undefined;
    const lastPrompt = (): JsonObject => (this.now.lastPrompt ? this.earlier.at(this.now.lastPrompt) : {});
    return { session: this.now.session, isSubagent, cwd: this.cwd, isAnswered, lastPrompt };
  }

  private header(fields: JsonObject, readMessage: (message: Json) => Piece[]): Piece[] {
    this.now.session = idOf(fields.sessionId) ?? this.now.session;
    const pieces = listOf(fields.messages).flatMap(readMessage);
    const summary = stringOf(fields.summary);
    if (summary) pieces.push({ ...title(this.now.session, summary), time: timeOf(fields.lastUpdated) });
    return pieces;
  }

  private message(value: unknown): Piece[] {
    const { answered } = this.now;
    const around = this.around((callId) => answered.includes(callId));
    const pieces = piecesOf(value, around);
    for (const { kind, data } of pieces) {
      const callId = kind === 'tool-result' && objectOf(value).type === 'gemini' && String(data.callId);
      if (callId && !answered.includes(callId)) pushRecent(answered, callId, LIMITS.answered);
    }
    return pieces;
  }

  private line(message: JsonObject, range: Range): Piece[] {
    const { now } = this;
    const pieces = this.message(message);
    const id = message.type === 'user' && idOf(message.id);
    if (pieces.length === 0) return pieces;
    if (id && !now.turns.some(([turn]) => turn === id)) pushRecent(now.turns, [id, now.last ?? null], LIMITS.turns);
    now.last = { offset: range.offset, length: range.length };
    if (id && pieces.some(({ kind }) => kind === 'prompt')) now.lastPrompt = this.earlier.keep(message, range);
    return pieces;
  }

  /** A patch puts messages in the form that the model is sent, masks old results, or removes and reorders. */
  private patch(patch: JsonObject): Piece[] {
    // It does not say whose each message is, and the model may quote a summary.
    const isUsers = ({ content }: JsonObject): boolean =>
      /^\s*<(session_context|scratchpad|state_snapshot)>/.test(readContent(content).text);
    const updates = [patch, ...listOf(patch.updates).map(objectOf)].filter(isUsers);
    return updates.flatMap(({ id, content }) => this.snapshot({ id, content, type: 'user' }));
  }

  /** A snapshot repeats messages, some under new ids. Only the context and a compression's summary are new. */
  private snapshot(message: Json): Piece[] {
    const text = userText(message);
    if (isContext(text)) return this.message(message);
    if (!hasSummary(text)) return [];
    const summary = keyed(system('compaction', text), `${this.now.session}:compaction`, text);
    return [{ ...summary, time: timeOf(objectOf(message).timestamp) }];
  }

  /** Nothing is dropped. The note starts a branch from the last event that the conversation keeps. */
  private rewind(target: string): Piece {
    const { now } = this;
    const [, before] = now.turns.find(([id]) => id === target) ?? [];
    const around = this.around(() => false);
    const parent = before ? piecesOf(this.earlier.at(before), around).at(-1)?.id : before;
    if (before !== undefined) now.last = before ?? undefined;
    return { ...keyed(system('rewind', '', { to: target }), `${now.session}:rewind`, target), parent };
  }
}
