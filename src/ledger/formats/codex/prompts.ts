// Tells what the user typed from the rest that reaches the model in the user's name.
import type { JsonObject } from '../../../protocol/event.ts';
import { answersPart } from '../shared/answers.ts';
import { jsonIn, listOf, objectOf, stringOf } from '../shared/json.ts';
import { attached, type Part, part, system } from '../shared/parts.ts';
import type { Line } from './line.ts';
import { type Message, messageOf } from './messages.ts';
import type { Call } from './tools.ts';

export interface Speaker {
  author: 'human' | 'agent';
  /** Whether the model has begun the work of this turn. */
  isMidTurn: boolean;
}

export const QUESTION_TOOL = 'request_user_input';

/** An editor or the app puts open files and attachments before this line. */
const REQUEST_HEADING = '## My request for Codex:';
const QUESTION_REPLY = /^<send_user_message_question_reply>([\s\S]*)<\/send_user_message_question_reply>$/;
const AUTOMATIC = /^(<(heartbeat|codex_delegation)>|Warning: Your account was flagged)/;
const GOAL_SET = /^<codex_internal_context source="user_goal">\s*User set the goal: (".*")/;
const GOAL_PURSUED =
  /^<(?:goal_context|codex_internal_context source="goal")>[\s\S]*?<((?:untrusted_)?objective)>([\s\S]*?)<\/\1>/;
const SPOKEN = /^<realtime_delegation>[\s\S]*?<input>([\s\S]*?)<\/input>/;
const ENTITIES: Record<string, string> = { '&lt;': '<', '&gt;': '>', '&amp;': '&' };

const unescaped = (text: string): string => text.replace(/&(lt|gt|amp);/g, (entity) => ENTITIES[entity] ?? entity);

function repliesIn(text: string): Part | undefined {
  const json = QUESTION_REPLY.exec(text)?.[1];
  const replies = listOf(json && jsonIn(json)).map(objectOf);
  return answersPart(
    replies.map(({ question, answer }) => ({ question: stringOf(question), answer: stringOf(answer) })),
  );
}

export function saidByUser({ text: whole, media, isTyped }: Message, { author, isMidTurn }: Speaker): Part {
  const data = attached(media);
  const trimmed = whole.trim();
  if (isTyped === false) return system('context', whole, data);
  if (AUTOMATIC.test(trimmed)) return system('notification', whole, data);
  const speaker = { author, midTurn: isMidTurn || undefined, ...data };
  const spoken = SPOKEN.exec(trimmed)?.[1];
  if (spoken) return part('prompt', unescaped(spoken), { ...speaker, context: whole });
  const heading = trimmed.startsWith('# ') ? whole.lastIndexOf(REQUEST_HEADING) : -1;
  const text = heading < 0 ? whole : whole.slice(heading + REQUEST_HEADING.length).trim();
  const context = heading < 0 ? undefined : whole.slice(0, heading).trim();
  return repliesIn(text.trim()) ?? part('prompt', text, { ...speaker, context });
}

export function hookFeedbackIn(text: string): Part | undefined {
  if (!text.startsWith('<hook_prompt')) return undefined;
  return system('hook-feedback', text.replace(/<\/?hook_prompt[^>]*>/g, '').trim(), { context: text });
}

/** The objective, if the line says that the user set one. The model sets and updates goals only within a turn. */
export function goalSetIn(line: Line): string | undefined {
  if (line.type === 'thread_goal_updated') {
    const { goal, turnId, turn_id } = line.body;
    const { objective, status = 'active' } = objectOf(goal);
    return (turnId ?? turn_id) || status !== 'active' ? undefined : stringOf(objective);
  }
  const quoted = GOAL_SET.exec(messageOf(line)?.text ?? '')?.[1];
  return quoted === undefined ? undefined : (stringOf(jsonIn(quoted)) ?? quoted.slice(1, -1));
}

/** The objective, if the client started this turn by itself to go on with one. */
export function goalPursuedIn(text: string): string | undefined {
  const objective = GOAL_PURSUED.exec(text)?.[2];
  return objective && unescaped(objective).trim();
}

/** What the user answered to a call of `QUESTION_TOOL`. */
export function answersTo({ callId, input }: Call, { answers }: JsonObject): Part | undefined {
  const questions = listOf(objectOf(input).questions).map(objectOf);
  const pairs = Object.entries(objectOf(answers)).map(([id, given]) => ({
    question: stringOf(questions.find((each) => each.id === id)?.question),
    answer: listOf(objectOf(given).answers).filter(stringOf).join('; '),
  }));
  return answersPart(pairs, callId);
}
