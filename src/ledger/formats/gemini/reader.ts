import type { Json, JsonObject } from '../../../protocol/event.ts';
import type { Range } from '../../../spool/frames.ts';
import type { Draft, Reader, ReaderContext } from '../format.ts';
import { projectFolderOf } from '../project-hash.ts';
import { idOf, isObject, listOf, objectOf, stringOf, timeOf } from '../shared/json.ts';
import { Earlier, pushRecent } from '../shared/memory.ts';
import { filled, readContent, system, title } from '../shared/parts.ts';
import { pathsOfCall } from '../shown-files.ts';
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
}

const LIMITS = { turns: 64, answered: 128, pathLength: 4096 };
const WORKSPACE = /Workspace Directories:\*\*\r?\n +- (.+)|working in the directory: (.+)/;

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

const userText = (message: Json | undefined): string =>
  objectOf(message).type === 'user' ? readContent(objectOf(message).content).text : '';
const isContext = (text: string): boolean => text.startsWith('<session_context>');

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
    this.parentSession = /(?:^|[\\/])chats[\\/]([^\\/]+)[\\/](?!session-)[^\\/]+$/.exec(context.path)?.[1];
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
    const pieces = this.piecesOf(value, range);
    const setting = { cwd: this.cwd, projectHash: this.now.projectHash, parentSession: this.parentSession };
    return pieces.map((piece) => filled(piece, { session: this.now.session, setting }));
  }

  private workspaceIn(record: JsonObject): string | undefined {
    const { projectHash } = this.now;
    return namedWorkspace(record) ?? (projectHash && hashedWorkspace(record, projectHash));
  }

  private piecesOf(value: unknown, range: Range): Piece[] {
    const record = objectOf(value);
    const target = idOf(record.$rewindTo);
    if (target) return [this.rewind(target)];
    if (typeof record.id === 'string') return this.line(record, range);
    if (isObject(record.$set)) return this.header(record.$set, (message) => this.snapshot(message));
    if (isHeader(record) && Array.isArray(record.messages ?? []))
      return this.header(record, (message) => this.message(message));
    return this.message(value);
  }

  private around(isAnswered: Surroundings['isAnswered']): Surroundings {
    const isSubagent = this.now.isSubagent || this.parentSession !== undefined;
    return { session: this.now.session, isSubagent, cwd: this.cwd, isAnswered };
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
    return pieces;
  }

  /** A snapshot repeats messages, some under new ids. Only the context and a compression's summary are new. */
  private snapshot(message: Json): Piece[] {
    const text = userText(message);
    if (isContext(text)) return this.message(message);
    if (!text.includes('<state_snapshot>')) return [];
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
