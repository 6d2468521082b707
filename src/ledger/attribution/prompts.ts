// What a person asked that led to an event, and which model answered.
import type { Database } from '../../platform/sqlite.ts';
import type { Stored } from '../store/events.ts';
import { toEvent } from '../view.ts';
import { Conversation } from './conversation.ts';

/** With a `text`, `why` says what makes it less than sure. */
export type Asked = { prompt: Stored; text: string; why?: string } | { prompt?: Stored; text?: undefined; why: string };

const INFERRED = 'an event in between is erased, so this is only the last prompt before it in its session';

/** The call that an edit answers is seldom further back than this, with all that ran beside it. */
const MODEL_STEPS = 200;

/** A slash command is written as tags. A shell command asks nothing of the agent. */
function commandIn(text: string): string | undefined {
  const [name, args] = ['name', 'args'].map(
    (tag) => new RegExp(`<command-${tag}>(.*?)</command-${tag}>`, 's').exec(text)?.[1],
  );
  return name && `${name} ${args ?? ''}`.trim();
}

/** What a person typed for the agent in this event. `next` is the event that follows it. */
function askedIn(event: Stored, next: Stored): Asked | undefined {
  const { header, content } = event;
  const { text, data } = content ?? {};
  if (header.origin !== 'source') return undefined;
  if (header.kind === 'prompt' && text === undefined) {
    const { withholding } = toEvent(event);
    return { prompt: event, why: `the prompt is ${withholding.state}` };
  }
  if (text === undefined || data?.author !== 'human') return undefined;
  if (data.type !== 'command') return { prompt: event, text };
  // A command that the client answered itself, such as `/model`.
  const command = next.content?.data?.type === 'command-output' ? undefined : commandIn(text);
  return command === undefined ? undefined : { prompt: event, text: command };
}

/** For one question. It remembers its walks, since the edits of a turn share theirs. */
export class Prompts {
  private readonly conversation: Conversation;
  private readonly known = new Map<number, Asked>();

  constructor(db: Database) {
    this.conversation = new Conversation(db);
  }

  behind(start: Stored): Asked {
    const walked = new Map<number, Stored>();
    let asked: Asked | undefined;
    for (let event = start; !asked; ) {
      const { position } = event.header;
      asked = walked.has(position) ? { why: 'its sessions name each other as parents' } : this.known.get(position);
      if (asked) break;
      walked.set(position, event);
      const earlier = this.stepBack(event);
      if ('why' in earlier) asked = earlier;
      else [asked, event] = [askedIn(earlier, event) ?? this.hiddenIn(earlier), earlier];
    }
    for (const [position, { content }] of [...walked].reverse()) {
      if (!content && asked.text !== undefined) asked = { ...asked, why: INFERRED };
      this.known.set(position, asked);
    }
    return asked;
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
