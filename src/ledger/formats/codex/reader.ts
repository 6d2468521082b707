import type { JsonObject } from '../../../protocol/event.ts';
import type { Range } from '../../../spool/frames.ts';
import type { Draft, Reader, ReaderContext, Setting } from '../format.ts';
import { countOf, digest, idOf, objectOf, stringOf, without } from '../shared/json.ts';
import { Earlier, pushRecent, takeFirst } from '../shared/memory.ts';
import { attached, filled, type KeyedPart, other, type Part, part, system, title, usagePart } from '../shared/parts.ts';
import { Calls, type OpenPatch } from './calls.ts';
import { endsTurn, type Line, lineOf, parentOf, turnOf } from './line.ts';
import { cwdIn, type Message, messageOf, wordingOf } from './messages.ts';
import { notesOf } from './notes.ts';
import { isCopied, type Replay, startReplay } from './replay.ts';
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
}

const MAX_UNPAIRED = 8;
/** Migration makes up ids of another form for turns that had none, which must not change a version. */
const UUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/;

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
    return parts.map((each) =>
      filled(each, { session: this.now.session, time: each.time ?? line.time, model, setting }),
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
    const isSubagent = objectOf(header.source).subagent !== undefined || header.thread_source === 'subagent';
    this.known = {
      setting: {
        cwd: (message ? cwdIn(message) : stringOf(folder.body.cwd)) || stringOf(header.cwd) || undefined,
        branch: stringOf(git.branch),
        remote: stringOf(git.repository_url),
        parentSession: parentOf(header),
      },
      model: idOf(this.lineAt(this.now.model).body.model),
      author: isSubagent ? 'agent' : 'human',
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
    this.learn('header', record, range);
    const text = stringOf(objectOf(body.base_instructions).text) ?? stringOf(body.instructions) ?? '';
    const details = { client: body.originator, version: body.cli_version, commit: objectOf(body.git).commit_hash };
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
    const from = this.facts().setting.parentSession ?? (line.channel === 'session_meta' ? line.body.id : undefined);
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
    const turn = turnOf(line);
    if (turn && UUID.test(turn)) now.scope = turn;
    if (endsTurn(line)) now.unpaired = [];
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
    if (message) return this.message(message, record, range);
    const place = { session: now.session, scope: now.scope, cwd: this.facts().setting.cwd };
    const called = new Calls(now.patches, this.earlier).read(line, record, range, place);
    return called ?? notesOf(line)?.map(([said, identity]) => this.versioned(said, identity));
  }

  private message(message: Message, record: JsonObject, range: Range): KeyedPart[] {
    const { role, text, media, unknown } = message;
    const parts = unknown.map((block) => this.versioned(other(block), block));
    if (text === '' && media.length === 0) return parts;
    const data = attached(media);
    if (role === 'context' || role === 'command') {
      if (cwdIn(message)) this.learn('folder', record, range);
      const said = system(role, text, role === 'command' ? { author: 'human', ...data } : data);
      return [...parts, this.versioned(said, [role, text])];
    }
    if (this.now.replay.phase === 'open') this.now.replay.phase = 'own';
    const wording = wordingOf(message);
    if (this.isSecondCopy(message, wording)) return parts;
    pushRecent(this.now.unpaired, [role, message.isEvent, this.earlier.keep(record, range)], MAX_UNPAIRED);
    const said =
      role === 'user' ? part('prompt', text, { author: this.facts().author, ...data }) : part('reply', text, data);
    return [...parts, this.versioned(said, wording)];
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
