// The fields of a `why` range that say what was asked.
import { clip } from '../../platform/text.ts';
import { LIMITS } from '../../protocol/limits.ts';
import type { Attributed, FollowUp } from '../../protocol/why-results.ts';
import type { Stored } from '../store/events.ts';
import type { Prompts } from './prompts.ts';

const FOLLOW_UP_DOUBTS: Record<FollowUp['kind'], string> = {
  aside: 'more was typed while the agent worked, and the edit may be for that',
  hook: 'a hook then sent the agent back to work, and the edit may be for that',
  task: 'a background task of an earlier prompt then ended, and the edit may be for that',
};

const clipped = (text: string): string => clip(text, LIMITS.promptCharacters);

/** No text is given from an event that `maySee` refuses. */
export function promptFields(prompts: Prompts, edit: Stored, maySee: (event: Stored) => boolean): Partial<Attributed> {
  const asked = prompts.behind(edit);
  const { prompt } = asked;
  if (!maySee(prompt ?? edit)) return { promptWhy: "it is outside this repository's history; `candor why` shows it" };
  const source = { promptEvent: prompt?.id, promptSession: prompt?.header.session };
  if (asked.text === undefined) return { promptWhy: asked.why, ...source };

  // guard: prompt-context-limit
  const shown = <Said extends { event: Stored }>(said: Said | undefined): said is Said => !!said && maySee(said.event);
  const { earlier, reply } = prompts.contextOf(asked);
  const doubts = new Set([asked.why ?? [], ...asked.followUps.map(({ kind }) => FOLLOW_UP_DOUBTS[kind])].flat());
  const followUps = asked.followUps
    .filter(shown)
    .map(({ kind, text, event }) => ({ kind, text: clipped(text), event: event.id }));
  return {
    prompt: clipped(asked.text),
    promptKind: asked.kind,
    promptWhy: [...doubts].join('; ') || undefined,
    ...source,
    inReplyTo: shown(reply) ? reply.text : undefined,
    earlierPrompt: shown(earlier) ? clipped(earlier.text) : undefined,
    followUps: followUps.length > 0 ? followUps : undefined,
  };
}
