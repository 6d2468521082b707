// Decides, event by event through one conversation, what `ledger.exclude` keeps out: what was done in an excluded
// place, what names one, and what follows from either. Recording and `stored.ts` both go by it.
import { posix } from 'node:path';
import picomatch from 'picomatch';
import { shortHash } from '../../platform/paths.ts';
import type { EditData, RepositoryId } from '../../protocol/event.ts';
import type { Exclusions } from '../exclusions.ts';
import type { Draft } from '../formats/format.ts';
import { idOf, stringOf } from '../formats/shared/json.ts';
import { pushRecent, takeFirst } from '../formats/shared/memory.ts';
import { filesShownBy } from '../formats/shown-files.ts';
import type { ExclusionState } from '../store/sources.ts';
import { Mentions, type Subject } from './mentions.ts';
import { comparable } from './spellings.ts';

const REMEMBERED = 256;
/** Some model servers number their calls from 0 in every response. Their ids are shorter than this. */
const UNIQUE_ID_LENGTH = 16;
/** The fields by which a record of no known type shows that it holds messages or a tool's output. */
const HOLDS_CONVERSATION = /"(?:role|messages?|\w*history|parts|summary|output|stdout|results?|response)\\*":/i;
/** A code block or a block quote in Markdown. */
const QUOTATION = /^ {0,8}(?:```|~~~|> )/m;

/** Where the agent was, as a draft or a stored event says it. */
export interface Whereabouts {
  cwd?: string;
  projectHash?: string;
  /** The URL that the transcript gives. */
  remote?: string;
  /** The identity that the ledger stored. */
  repository?: RepositoryId;
}

export interface Candidate extends Subject, Whereabouts {
  session: string;
  parentSession?: string;
}

/** Why an event is left out: the agent was `inside` an excluded place, it `names` one, or it `follows` from such an event. */
export type Reason = 'inside' | 'names' | 'follows';

export const candidateOf = ({ session, kind, text, data, setting }: Draft): Candidate => ({
  session,
  kind,
  text,
  data,
  ...setting,
});

export const callIdOf = ({ data }: Pick<Subject, 'data'>): string | undefined => idOf(data.callId);

/** A command that the user runs has no id. Its output is the next that comes. */
const pairingIdOf = (event: Subject): string | undefined =>
  callIdOf(event) ?? (event.data.type === 'command' || event.data.type === 'command-output' ? 'command' : undefined);

/** Each file of a patch has text of its own. What a command wrote to a file may come from any other that it read. */
export const standsAlone = ({ kind, data }: Pick<Subject, 'kind' | 'data'>): boolean =>
  kind === 'edit' && data.tool === 'apply_patch';

/** An id may have been picked out of excluded text, and the state is not scanned. */
const keyOf = (id: string): string => shortHash(id, 12);

/** A last `*` only lists the folder, and `**` goes through everything: their results show what they found. */
function leadsInto(glob: string, folder: string): boolean {
  const [patterns, names] = [comparable(glob), folder].map((path) => path.split('/').slice(1, -1)) as [
    string[],
    string[],
  ];
  if (patterns.length < names.length || (patterns.length === names.length && /^\.?\*$/.test(patterns.at(-1) ?? '')))
    return false;
  const fits = (name: string, pattern = ''): boolean =>
    pattern === name ||
    (pattern !== '**' && /^(?=.*[*?[{]).{1,255}$/.test(pattern) && picomatch.isMatch(name, pattern));
  return names.every((name, at) => fits(name, patterns[at]));
}

export class ExclusionFilter {
  /** Whether the agent was last seen working in an excluded place. Undefined while that is not known. */
  isInside: boolean | undefined;
  private cwd: string | undefined;
  private readonly now: Required<ExclusionState>;

  constructor(
    private readonly exclusions: Exclusions,
    saved?: ExclusionState,
  ) {
    const empty = {
      isInside: false,
      calls: [],
      tasks: [],
      searches: [],
      lastCall: null,
      leftOut: 0,
      hasLostPrompt: false,
      isInWorkspace: false,
      hasReadInTurn: false,
    };
    // guard: excluded-call
    this.now = { ...empty, ...structuredClone(saved) };
    // The setting may have grown since the last pass, so "outside" is not carried over.
    this.isInside = exclusions.isEmpty ? false : saved?.isInside || undefined;
  }

  get state(): ExclusionState {
    return { ...this.now, isInside: this.isInside === true };
  }

  /** Notes where the agent is. Events that do not say so were made in the same place. */
  async moveTo(place: Whereabouts): Promise<void> {
    const { exclusions } = this;
    if (exclusions.isEmpty) return;
    const { cwd, remote, repository: id, projectHash } = place;
    this.cwd = cwd ?? this.cwd;
    const isExcluded = async (folder: string, hash?: string): Promise<boolean> =>
      exclusions.holds({ folder, id, projectHash: hash }) || exclusions.holdsPlace(folder, remote);
    if (cwd !== undefined) this.isInside = await isExcluded(cwd);
    // A remote or a hash that is not excluded leaves it unknown, since the folder may still be.
    else if (this.isInside === undefined && (await isExcluded('', projectHash))) this.isInside = true;
  }

  /** Nothing, if the event may be kept. Events must come in their order. See `takeBackCall` for a result's call. */
  async judge(given: Candidate): Promise<Reason | undefined> {
    if (this.exclusions.isEmpty) return undefined;
    await this.moveTo(given);
    const event = { ...given, cwd: this.cwd };
    if (event.kind === 'prompt') this.now.hasReadInTurn = false;
    const callId = pairingIdOf(event);
    const isCall = callId !== undefined && (event.kind === 'tool-call' || event.data.type === 'command');
    if (isCall) this.startCall(callId);
    const searched = [
      ...(this.now.searches.findLast(([id]) => id === callId)?.[1] ?? []),
      ...(this.now.isInWorkspace && event.kind === 'tool-result' ? this.exclusions.folders.map(posix.dirname) : []),
    ];
    // Inside, only the ids matter: a call or a task may end after the agent has left.
    const needsReading = !this.isInside || callId !== undefined;
    const mentions = new Mentions(this.exclusions, needsReading ? event : { ...event, text: '', data: {} }, searched);
    const reason = await this.reasonFor(event, mentions);
    if (reason) this.remember(event, mentions, reason);
    else if (isCall && mentions.parents.size > 0)
      pushRecent(this.now.searches, [callId, [...mentions.parents]], REMEMBERED);
    return reason;
  }

  /** For a line that could not be read. It is judged as a record of no known type. */
  judgeLine(text: string): Promise<Reason | undefined> {
    return this.judge({ session: '', kind: 'other', text, data: {} });
  }

  /** For calls that were let through, and are taken back with their result. */
  count(events: number): void {
    this.now.leftOut += events;
  }

  private startCall(callId: string): void {
    this.now.lastCall = callId;
    takeFirst(this.now.searches, ([id]) => id === callId);
    if (callId.length < UNIQUE_ID_LENGTH) takeFirst(this.now.calls, (id) => id === callId);
  }

  private async reasonFor(event: Candidate, mentions: Mentions): Promise<Reason | undefined> {
    // guard: exclusion
    if (this.isInside) return 'inside';
    // guard: excluded-mention
    if (await this.names(event, mentions)) return 'names';
    return this.follows(event, mentions) ? 'follows' : undefined;
  }

  private async names({ kind, data, cwd }: Candidate, mentions: Mentions): Promise<boolean> {
    const { exclusions } = this;
    const { absolutePath, repository } = (kind === 'edit' ? data : {}) as Partial<EditData>;
    if (repository && exclusions.holds({ folder: '', id: repository })) return true;
    for (const path of [stringOf(absolutePath) ?? [], filesShownBy(kind, data, cwd)].flat())
      if (await exclusions.holdsPlace(path)) return true;
    return (
      (mentions.hidesFileNames && mentions.parents.size > 0) ||
      [...mentions.urls].some((url) => exclusions.holdsUrl(url)) ||
      [...mentions.globs].some((glob) => exclusions.folders.some((folder) => leadsInto(glob, folder))) ||
      exclusions.holdsAny(mentions.paths)
    );
  }

  private follows(event: Candidate, mentions: Mentions): boolean {
    const { calls, tasks, leftOut, hasLostPrompt, hasReadInTurn } = this.now;
    const { kind, text, data, session, parentSession, cwd, projectHash } = event;
    if (leftOut + calls.length === 0 || standsAlone(event)) return false;
    // A call holds the text that it writes, and its result the text that it read.
    const callId = pairingIdOf(event);
    if (callId === undefined ? calls.some((id) => mentions.calls.has(id)) : calls.includes(callId)) return true;
    if ([...mentions.tasks].some((id) => tasks.includes(keyOf(id)))) return true;
    if (parentSession !== undefined && kind !== 'edit' && tasks.includes(keyOf(session))) return true;
    // guard: excluded-quotation
    if (kind === 'reply' || kind === 'thinking') return hasReadInTurn && QUOTATION.test(text);
    // What repeats the conversation repeats what was left out of it. A spool's lines have no place, and are no conversation.
    // guard: excluded-repeat
    if (kind === 'other') return (cwd ?? projectHash) !== undefined && HOLDS_CONVERSATION.test(text);
    return kind === 'system' && text !== '' && (data.type === 'compaction' || (data.type === 'title' && hasLostPrompt));
  }

  private remember(event: Candidate, mentions: Mentions, reason: Reason): void {
    const { now } = this;
    const { kind, data, session, parentSession } = event;
    const add = (list: string[], id: string | null | undefined): void => {
      if (id && !list.includes(id)) pushRecent(list, id, REMEMBERED);
    };
    const callId = pairingIdOf(event);
    now.leftOut++;
    now.hasLostPrompt ||= kind === 'prompt';
    now.hasReadInTurn ||= kind === 'tool-result' || data.type === 'attachment';
    // Gemini CLI searches every folder of its workspace, and shows a file by that folder's name and the path below it.
    now.isInWorkspace ||= reason === 'names' && data.type === 'context' && event.projectHash !== undefined;
    add(now.calls, callId);
    // A script prints what its steps gave, under an id of its own.
    if (data.type === 'script-step') add(now.calls, now.lastCall);
    if (kind === 'other' && reason === 'names' && mentions.calls.size === 1)
      add(now.calls, idOf([...mentions.calls][0]));
    if (callId !== undefined) for (const id of mentions.tasks) add(now.tasks, keyOf(id));
    // A subagent that was set to work on an excluded place reports on it without naming it again.
    if (reason === 'names' && parentSession !== undefined && data.author === 'agent') add(now.tasks, keyOf(session));
  }
}
