// What a person asked that led to an event, and which model answered.
import type { Database } from '../../platform/sqlite.ts';
import type { FollowUp, PromptKind } from '../../protocol/why-results.ts';
import type { Stored } from '../store/events.ts';
import { toEvent } from '../view.ts';
import { Conversation } from './conversation.ts';
import { answeredPassage, isAssent, refersBack } from './references.ts';
import { requestIn } from './requests.ts';

interface Quote {
  event: Stored;
  text: string;
}

type Addition = Quote & Pick<FollowUp, 'kind'>;

interface Found {
  prompt: Stored;
  text: string;
  kind: PromptKind;
  /** What makes it less than sure. */
  why?: string;
  /** What else the agent was told before the event, oldest first. */
  followUps: Addition[];
}

export type Asked = Found | { prompt?: Stored; text?: undefined; why: string };

const INFERRED = 'an event in between is erased, so this is only the last prompt before it in its session';

/** The call that an edit answers is seldom further back than this, with all that ran beside it. */
const MODEL_STEPS = 200;

/** How many follow-ups are kept, and how many answers such as "yes" are passed on the way to the task. */
const MOST_FOLLOW_UPS = 5;
const MOST_ANSWERS = 8;

function withFollowUp(asked: Asked, addition: Addition): Asked {
  const { kind, event, text } = addition;
  if (asked.text === undefined) {
    if (kind !== 'aside') return asked;
    return { prompt: event, text, kind: 'prompt', why: `it was typed in mid-turn, and ${asked.why}`, followUps: [] };
  }
  if (event.id === asked.prompt.id) return asked;
  // A hook says much the same each time.
  const kept = asked.followUps.filter((each) => each.event.id !== event.id && (kind !== 'hook' || each.kind !== kind));
  return { ...asked, followUps: [...kept, addition].slice(-MOST_FOLLOW_UPS) };
}

/** For one question. It remembers its walks, since the edits of a turn share theirs. */
export class Prompts {
  private readonly conversation: Conversation;
  private readonly known = new Map<number, Asked>();
  /** Finds the prompt of a background task. It follows no further task, as each may lead to another. */
  private readonly ofTasks: Prompts | undefined;

  constructor(db: Database, followsTasks = true) {
    this.ofTasks = followsTasks ? new Prompts(db, false) : undefined;
    this.conversation = new Conversation(db);
  }

  behind(start: Stored): Asked {
    const walked = new Map<number, { event: Stored; addition?: Addition }>();
    let asked: Asked | undefined;
    for (let event = start; !asked; ) {
      const { position } = event.header;
      asked = walked.has(position) ? { why: 'its sessions name each other as parents' } : this.known.get(position);
      if (asked) break;
      const earlier = this.stepBack(event);
      const said = 'why' in earlier ? earlier : this.saidIn(earlier, event);
      const isAddition = said !== undefined && 'event' in said;
      walked.set(position, { event, addition: isAddition ? said : undefined });
      if (!isAddition) asked = said;
      if (!('why' in earlier)) event = earlier;
    }
    for (const [position, { event, addition }] of [...walked].reverse()) {
      if (addition) asked = withFollowUp(asked, addition);
      asked = this.withEndedTask(asked, event);
      if (!event.content && asked.text !== undefined) asked = { ...asked, why: INFERRED };
      this.known.set(position, asked);
    }
    return asked;
  }

  /** For a prompt that does not stand by itself: the request before it, and what the agent had said. */
  contextOf({ prompt, text, kind, why }: Found): { earlier?: Quote; reply?: Quote } {
    const isTyped = kind === 'prompt' || kind === 'command';
    const last = this.lastStepBefore(prompt);
    const isCorrection = last?.header.kind === 'system';
    if (isTyped && !refersBack(text) && !isCorrection && !why) return {};
    const answered = kind === 'prompt' && refersBack(text) ? this.replyAnsweredBy(prompt, last) : undefined;
    const said = answered?.content?.text;
    return {
      earlier: this.taskBefore(prompt),
      reply: said ? { event: answered, text: answeredPassage(said, text) } : undefined,
    };
  }

  /** Claude Code names the model on the call, and not on its result. */
  modelOf(edit: Stored): string | undefined {
    let event: Stored | undefined = edit;
    for (let step = 0; step < MODEL_STEPS && event?.content?.data; step++) {
      if (event.header.kind === 'prompt') break;
      if (event.content.model) return event.content.model;
      event = this.conversation.before(event);
    }
    return undefined;
  }

  private lastStepBefore(prompt: Stored): Stored | undefined {
    return this.conversation.lastBefore(
      prompt,
      ({ header, content }) => header.kind !== 'system' || content?.data?.type === 'interrupt',
    );
  }

  /** Someone who chooses, stops the agent and chooses again is still answering the same reply. */
  private replyAnsweredBy(prompt: Stored, last: Stored | undefined): Stored | undefined {
    if (last?.header.kind === 'reply') return last;
    const first = this.behind(prompt);
    const before = first.text !== undefined && isAssent(first.text) ? this.lastStepBefore(first.prompt) : undefined;
    return before?.header.kind === 'reply' ? before : undefined;
  }

  private saidIn(event: Stored, next: Stored): Asked | Addition | undefined {
    const { header, content } = event;
    if (header.origin === 'source' && header.kind === 'prompt' && content?.text === undefined)
      return { prompt: event, why: `the prompt is ${toEvent(event).withholding.state}` };
    const request = requestIn(this.conversation, event, next);
    if (!request) return this.hiddenIn(event);
    const { kind, text, doubt } = request;
    if (kind === 'aside' || kind === 'hook') return { kind, text, event };
    return { prompt: event, text, kind, why: doubt, followUps: [] };
  }

  /** A background task reports back whenever it ends, and the agent then goes on with what that task was for. */
  private withEndedTask(asked: Asked, event: Stored): Asked {
    const { text = '', data } = event.content ?? {};
    const callId = data?.type === 'notification' ? /<tool-use-id>([^<]+)</.exec(text)?.[1] : undefined;
    const call = this.conversation.callBefore(event, callId);
    const begun = call && this.ofTasks?.behind(call);
    if (begun?.text === undefined) return asked;
    return withFollowUp(asked, { kind: 'task', event: begun.prompt, text: begun.text });
  }

  /** The last request before this one that says more than "yes" or "2". */
  private taskBefore(prompt: Stored): Quote | undefined {
    let task: Quote | undefined;
    for (let passed = 0; passed < MOST_ANSWERS; passed++) {
      const asked = this.behind(task?.event ?? prompt);
      if (asked.text === undefined) break;
      task = { event: asked.prompt, text: asked.text };
      if (asked.kind !== 'answer' && !isAssent(asked.text)) break;
    }
    return task;
  }

  /** A slash command is a `system` event, and nothing tells it from the others once its content has gone. */
  private hiddenIn(event: Stored): Asked | undefined {
    const { header, content } = event;
    if (header.kind !== 'system' || header.origin !== 'source' || content?.data) return undefined;
    const isSubagent = header.agent !== 'codex' && this.conversation.parentSessionOf(event) !== null;
    return isSubagent
      ? undefined
      : { why: `an event that may have been the prompt is ${toEvent(event).withholding.state}` };
  }

  private stepBack(event: Stored): Stored | { why: string } {
    const { conversation } = this;
    const isInstruction = event.content?.data?.author === 'agent';
    const earlier = isInstruction ? undefined : conversation.before(event);
    if (earlier) return earlier;
    const parent = conversation.parentSessionOf(event);
    // The oldest side chains stand in their parent's own session.
    if (parent === null) return conversation.before(event) ?? { why: 'no prompt is recorded before the edit' };
    return (
      conversation.handover(event, parent) ?? { why: `the part of session ${parent} that led here is not recorded` }
    );
  }
}
