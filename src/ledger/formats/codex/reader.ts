import type { JsonObject } from '../../../protocol/event.ts';
import type { Range } from '../../../spool/frames.ts';
import type { Draft, Reader, ReaderContext, Setting } from '../format.ts';
import { countOf, digest, idOf, isUuid, objectIn, objectOf, stringOf, without } from '../shared/json.ts';
import { Earlier, pushRecent, takeFirst } from '../shared/memory.ts';
import { attached, filled, type KeyedPart, other, type Part, part, system, title, usagePart } from '../shared/parts.ts';
import { Calls, type OpenPatch } from './calls.ts';
import { endsTurn, isResponse, isSubagent, type Line, lineOf, parentOf, startsTurn, turnOf } from './line.ts';
import { cwdIn, type Message, messageOf, wordingOf } from './messages.ts';
import { notesOf } from './notes.ts';
import { answersTo, goalPursuedIn, goalSetIn, hookFeedbackIn, QUESTION_TOOL, saidByUser } from './prompts.ts';
import { isCopied, type Replay, startReplay } from './replay.ts';
import { answeredBy, callOf } from './tools.ts';
import { newUsage, statesUsage, type Tally } from './usage.ts';

interface State {
  session: string;
  /**
   * What tells two lines with the same words apart: the turn, or else where this file's history starts. A reverted
   * thread goes on in a new file, so counting within the file is not enough.
   */
  scope: string;
  /** The lines that last gave the thread's facts, its folder and its model. */
  header?: Range;
  folder?: Range;
  model?: Range;
  /** The line in which the user last set a goal, and the call that last asked the user something. */
  goal?: Range;
  question?: Range;
  /** How far the turn has come, in the versions that mark turns. */
  turn?: 'started' | 'working';
  /** When a tool last gave its output, if the model has not gone on since. */
  outputMs?: number;
  /** The thread whose header begins the copy. */
  copiedFrom?: string;
  replay: Replay;
  isReplayNoted: boolean;
  /** A prompt at the end of the copy so far. If only a pause ends the copy, it was the thread's own. */
  doubtful?: Range;
  /** Messages whose second copy has not come. */
  unpaired: [role: string, isEvent: boolean, range: Range][];
  patches: OpenPatch[];
  tally: Tally;
}

interface Facts {
  setting: Setting;
  model?: string;
  author: 'human' | 'agent';
  isPaginated: boolean;
}

const MAX_UNPAIRED = 8;
/** After a longer pause, a turn that has no marks has more likely ended without a record of it. */
const LONGEST_STEP_MS = 5 * 60_000;

/** What the model wrote for a compaction is no reply to the user. The `compacted` line has it too. */
const isSummary = (record: JsonObject): boolean => objectOf(record.metadata).compaction_output === true;

export function initialState(session: string): State {
  const lists = { unpaired: [], patches: [], tally: { unpaired: [] } };
  return { session, scope: '', replay: startReplay({}), isReplayNoted: false, ...lists };
}

export class CodexReader implements Reader {
  private now: State;
  private readonly earlier: Earlier;
  private known: Facts | undefined;

  constructor(context: ReaderContext) {
    this.now = structuredClone(context.state as State);
    this.earlier = new Earlier(context);
  }

  state(): State {
    return structuredClone(this.now);
  }

  read(value: unknown, range: Range): Draft[] {
    const line = lineOf(objectOf(value));
    const parts = this.partsOf(value, line, range);
    if (parts.length === 0) return [];
    const { setting, model } = this.facts();
    // A compaction runs before its turn names a model, and not always on that turn's.
    const stated = statesUsage(line) ? idOf(line.body.model) : undefined;
    return parts.map((each) =>
      filled(each, { session: this.now.session, time: each.time ?? line.time, model: stated ?? model, setting }),
    );
  }

  private partsOf(value: unknown, line: Line, range: Range): KeyedPart[] {
    const record = objectOf(value);
    const { now } = this;
    // After the header, a line with only an id and a time is not another one.
    const thread = line.channel === 'session_meta' && (record.payload || !now.header) && idOf(line.body.id);
    if (thread && thread === now.session && now.header) return [];
    // Another thread's header after this one's own work means that two files were joined.
    if (thread && (!now.header || now.replay.phase === 'own')) return [this.start(thread, line, record, range)];
    if ((thread || line.channel !== 'session_meta') && isCopied(now.replay, line))
      return this.copied(line, record, range);

    const rescued = now.doubtful && now.replay.phase === 'open' ? this.rescue(now.doubtful) : [];
    now.doubtful = undefined;
    return [...rescued, ...(this.own(line, record, range) ?? [this.unknown(value, line)])];
  }

  private lineAt(range: Range | undefined): Line {
    return lineOf(range ? this.earlier.at(range) : {});
  }

  private facts(): Facts {
    if (this.known) return this.known;
    const header = this.lineAt(this.now.header).body;
    const folder = this.lineAt(this.now.folder);
    const message = messageOf(folder);
    const git = objectOf(header.git);
    this.known = {
      setting: {
        cwd: (message ? cwdIn(message) : stringOf(folder.body.cwd)) || stringOf(header.cwd) || undefined,
        branch: stringOf(git.branch),
        remote: stringOf(git.repository_url),
        parentSession: parentOf(header) ?? this.now.copiedFrom,
      },
      model: idOf(this.lineAt(this.now.model).body.model),
      author: isSubagent(header) ? 'agent' : 'human',
      isPaginated: header.history_mode === 'paginated',
    };
    return this.known;
  }

  private learn(fact: 'header' | 'folder' | 'model', record: JsonObject, range: Range): void {
    this.now[fact] = this.earlier.keep(record, range);
    this.known = undefined;
  }

  private versioned(said: Part, identity: unknown): KeyedPart {
    return filled(said, { version: digest([this.now.scope, identity]) });
  }

  private start(session: string, { body, time }: Line, record: JsonObject, range: Range): KeyedPart {
    const scope = String(countOf(objectOf(body.history_base).end_ordinal_exclusive) ?? '');
    this.now = { ...initialState(session), scope, replay: startReplay(body, time) };
    if (body.history_base) this.now.tally.isInherited = true;
    this.learn('header', record, range);
    const text = stringOf(objectOf(body.base_instructions).text) ?? stringOf(body.instructions) ?? '';
    const isSubagent = this.facts().author === 'agent' || undefined;
    const details = {
      client: body.originator,
      version: body.cli_version,
      commit: objectOf(body.git).commit_hash,
      isSubagent,
    };
    const version = digest(text);
    return { ...system('start', text, { details }), id: `${session}:start:${version}`, version };
  }

  private copied(line: Line, record: JsonObject, range: Range): KeyedPart[] {
    const { now } = this;
    // The thread's first count repeats the last one of the copy.
    if (statesUsage(line)) newUsage(now.tally, line);
    now.tally.unpaired = [];
    const role = messageOf(line)?.role;
    if (role === 'user' && !now.replay.inOldTurn) now.doubtful = this.earlier.keep(record, range);
    else if (role === 'assistant' || endsTurn(line)) now.doubtful = undefined;
    if (now.isReplayNoted) return [];
    now.isReplayNoted = true;
    if (line.channel === 'session_meta') [now.copiedFrom, this.known] = [idOf(line.body.id), undefined];
    const from = this.facts().setting.parentSession;
    const note = system('replay', 'The history that this session copied from its parent is not repeated here.', {
      from,
    });
    return [{ ...note, id: `${now.session}:replay`, version: 'noted' }];
  }

  private rescue(range: Range): KeyedPart[] {
    const record = this.earlier.at(range);
    const line = lineOf(record);
    return (this.own(line, record, range) ?? []).map((each) => ({ ...each, time: line.time, range }));
  }

  /** Nothing at all if the line is of no known form. */
  private own(line: Line, record: JsonObject, range: Range): KeyedPart[] | undefined {
    const { now } = this;
    const { body } = line;
    this.follow(line, record);
    if (line.channel === 'turn_context') {
      if (stringOf(body.cwd)) this.learn('folder', record, range);
      if (idOf(body.model)) this.learn('model', record, range);
      return [];
    }
    if (statesUsage(line)) {
      const usage = newUsage(now.tally, line);
      return usage ? [this.versioned(usagePart(usage), usage)] : [];
    }
    if (line.type === 'thread_name_updated' && typeof body.thread_name === 'string')
      return [title(now.session, body.thread_name)];
    const message = messageOf(line);
    const parts = message
      ? this.message(message, record, range)
      : (this.call(line, record, range) ?? notesOf(line)?.map(([said, identity]) => this.versioned(said, identity)));
    return parts?.map((each) => this.withGoal(each, line, record, range));
  }

  private follow(line: Line, record: JsonObject): void {
    const { now } = this;
    const turn = turnOf(line);
    // Migration makes up ids of another form for turns that had none, which must not change a version.
    if (turn && isUuid(turn)) now.scope = turn;
    if (startsTurn(line)) now.turn = 'started';
    if (endsTurn(line)) [now.unpaired, now.turn] = [[], undefined];
    if (answeredBy(line)) now.outputMs = line.time;
    else if (endsTurn(line) || isResponse(line)) now.outputMs = undefined;
    if (!isResponse(line)) return;
    now.tally.isInherited = undefined;
    if (now.turn && !isSummary(record)) now.turn = 'working';
  }

  private call(line: Line, record: JsonObject, range: Range): KeyedPart[] | undefined {
    const { now } = this;
    const { setting, isPaginated } = this.facts();
    // A rollout that was migrated is paginated too, but the versions that left out outcomes had no usage records.
    const recordsOutcomes = isPaginated && now.tally.response !== undefined;
    const turn = { session: now.session, scope: now.scope, cwd: setting.cwd, recordsOutcomes };
    const parts = new Calls(now.patches, this.earlier).read(line, record, range, turn);
    if (line.body.name === QUESTION_TOOL && callOf(line)) now.question = this.earlier.keep(record, range);
    const [result] = parts ?? [];
    const question = now.question && answeredBy(line) ? callOf(this.lineAt(now.question)) : undefined;
    if (!result || !question || question.callId !== answeredBy(line)) return parts;
    now.question = undefined;
    const answers = answersTo(question, objectIn(result.text) ?? {});
    return answers ? [result, { ...answers, id: `${result.id}:feedback`, version: result.version }] : parts;
  }

  /** A goal stands for a prompt where the user sets it, and in each turn that the client starts to pursue it. */
  private withGoal(said: KeyedPart, line: Line, record: JsonObject, range: Range): KeyedPart {
    const { now } = this;
    const { type } = said.data;
    if ((type !== 'goal' && type !== 'context') || this.facts().author !== 'human') return said;
    const set = goalSetIn(line);
    if (set) now.goal = this.earlier.keep(record, range);
    const pursued = goalPursuedIn(said.text);
    const objective = set ?? (pursued && pursued === goalSetIn(this.lineAt(now.goal))?.trim() ? pursued : undefined);
    if (!objective) return said;
    const context = type === 'context' ? said.text : undefined;
    return { ...said, text: objective, data: { ...said.data, type: 'goal', author: 'human', context } };
  }

  private message(message: Message, record: JsonObject, range: Range): KeyedPart[] {
    const { role, text, media, unknown } = message;
    const parts = unknown.map((block) => this.versioned(other(block), block));
    if (text === '' && media.length === 0) return parts;
    const data = attached(media);
    if (role === 'context' || role === 'command') {
      if (cwdIn(message)) this.learn('folder', record, range);
      const said = hookFeedbackIn(text) ?? system(role, text, role === 'command' ? { author: 'human', ...data } : data);
      return [...parts, this.versioned(said, [role, text])];
    }
    if (this.now.replay.phase === 'open') this.now.replay.phase = 'own';
    const wording = wordingOf(message);
    if (this.isSecondCopy(message, wording)) return parts;
    pushRecent(this.now.unpaired, [role, message.isEvent, this.earlier.keep(record, range)], MAX_UNPAIRED);
    const speaker = { author: this.facts().author, isMidTurn: this.isMidTurn(lineOf(record)) };
    if (role === 'user') return [...parts, this.versioned(saidByUser(message, speaker), wording)];
    return isSummary(record) ? parts : [...parts, this.versioned(part('reply', text, data), wording)];
  }

  private isMidTurn({ time }: Line): boolean {
    const { turn, outputMs } = this.now;
    if (turn) return turn === 'working';
    return outputMs !== undefined && time !== undefined && time - outputMs < LONGEST_STEP_MS;
  }

  private isSecondCopy(message: Message, wording: string): boolean {
    const first = takeFirst(this.now.unpaired, ([role, isEvent, range]) => {
      const earlier = role === message.role && isEvent !== message.isEvent && messageOf(this.lineAt(range));
      return earlier ? wordingOf(earlier) === wording : false;
    });
    return first !== undefined;
  }

  /** Migration numbers the lines, and may give them new times. */
  private unknown(value: unknown, { channel, type }: Line): KeyedPart {
    const record = objectOf(value);
    const kept = other(value);
    const identity = record.payload === undefined ? value : without(record, ['timestamp', 'ordinal']);
    return this.versioned({ ...kept, data: { type: idOf(type) ?? idOf(record.type && channel) } }, identity);
  }
}
