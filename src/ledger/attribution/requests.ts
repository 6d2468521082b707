// What an event asked of the agent. A request is not always a `prompt`: it may be a slash command, or stand in a
// tool's result or in text that the client added. Each agent has its own form for those.
import type { PromptKind } from '../../protocol/why-results.ts';
import { listOf, objectIn, objectOf, stringOf } from '../formats/shared/json.ts';
import type { Stored } from '../store/events.ts';
import type { Conversation } from './conversation.ts';

export interface AgentRequest {
  /** An `aside` or a `hook` adds to the work in hand. The others replace it. */
  kind: PromptKind | 'aside' | 'hook';
  text: string;
  /** What makes it less than sure that this set the agent to work. */
  doubt?: string;
}

/** Commands that the client answers itself, and whose argument is then the agent's task. */
const TASK_COMMANDS = new Set(['/goal', '/plan', '/loop']);
const SUBCOMMANDS = /^(|clear|stop|off|cancel|none|reset|open|status)$/;
/** Commands that take a sentence, and ask for no work. */
const OTHER_COMMANDS = new Set(['/compact', '/rename', '/btw', '/bug', '/feedback', '/export', '/branch', '/resume']);

const CODEX_GOAL = /^<(?:codex_internal_context source="goal"|goal_context)>.*?<(\w*objective)>(.*?)<\/\1>/s;
const CODEX_HOOK = /^<hook_prompt[^>]*>(.*)<\/hook_prompt>/s;
const GEMINI_HINT = /^User (?:steering update|hints?):\s*(?:<user_input>(.*)<\/user_input>|(.*))/s;

const QUESTION_TOOLS = new Set<unknown>(['AskUserQuestion', 'request_user_input', 'ask_user']);
const PLAN_TOOLS = new Set<unknown>(['ExitPlanMode', 'exit_plan_mode']);
/** It spares looking up the call of every other result. */
const MAY_BE_ANSWER = /^(.{0,60}(answer|approved)|Plan rejected)/is;
const CLAUDE_ANSWERS = /^[^"]*(".*?)(?:\. You can now continue[^"]*)?$/s;
const REFUSAL = /^The user doesn't want to .*?the user said:\s*(.*?)(?:\n\nNote: The user's next message.*)?$/s;

/** The events that the client puts between two steps of a turn. */
const BETWEEN_STEPS = new Set<unknown>(['usage', 'context', 'attachment', 'goal', 'script-step']);
/** After a longer pause, the turn has more likely ended without a record of it. */
const LONGEST_STEP_MS = 5 * 60_000;

/** Claude Code writes a slash command as tags. A shell command gives nothing: it asks nothing of the agent. */
function commandIn(text: string): [name: string, args: string] | undefined {
  const [name, args] = ['name', 'args'].map(
    (tag) => new RegExp(`<command-${tag}>(.*?)</command-${tag}>`, 's').exec(text)?.[1],
  );
  if (name) return [name, args?.trim() ?? ''];
  const typed = /^\s*([/?]\S*)(.*)$/s.exec(text);
  return typed ? [typed[1] ?? '', typed[2]?.trim() ?? ''] : undefined;
}

function ofCommand(typed: string, next: Stored): AgentRequest | undefined {
  const [name, args = ''] = commandIn(typed) ?? [];
  if (!name) return undefined;
  const request: AgentRequest = { kind: 'command', text: `${name} ${args}`.trim() };
  const answer = next.content?.data?.type;
  if (answer !== 'command-output' && answer !== 'notice') return request;
  // The client answered it, as it does `/model`.
  if (TASK_COMMANDS.has(name)) return SUBCOMMANDS.test(args) ? undefined : request;
  if (OTHER_COMMANDS.has(name) || args.split(/\s+/).length < 3) return undefined;
  return { ...request, doubt: 'the client answered this command itself, so it may have asked nothing of the agent' };
}

/** Codex names each answer by its question's id, and Gemini CLI by its number. */
function answersIn(output: string, call: Stored): string | undefined {
  const answers = objectIn(output)?.answers;
  if (answers === undefined) return CLAUDE_ANSWERS.exec(output)?.[1];
  const questions = listOf(objectOf(call.content?.data?.input).questions).map(objectOf);
  const pairs = Object.entries(objectOf(answers)).map(([key, answer]) => {
    const asked = questions.find(({ id }, index) => (id ?? String(index)) === key);
    return `"${stringOf(asked?.question) ?? key}"="${stringOf(answer) ?? listOf(objectOf(answer).answers).join(', ')}"`;
  });
  return pairs.join(', ') || undefined;
}

function ofResult(conversation: Conversation, result: Stored, output: string): AgentRequest | undefined {
  const { callId, isError } = result.content?.data ?? {};
  const refusal = isError ? REFUSAL.exec(output)?.[1] : undefined;
  if (refusal) return { kind: 'feedback', text: refusal };
  const call = MAY_BE_ANSWER.test(output) ? conversation.callBefore(result, stringOf(callId)) : undefined;
  const { tool, input } = call?.content?.data ?? {};
  // guard: answers-by-tool
  const answers = call && !isError && QUESTION_TOOLS.has(tool) ? answersIn(output, call) : undefined;
  if (answers) return { kind: 'answer', text: answers };
  if (!PLAN_TOOLS.has(tool)) return undefined;
  const objection = /^Plan rejected\. User feedback: (.*)/.exec(output)?.[1];
  if (objection) return { kind: 'feedback', text: objection };
  if (isError || output.startsWith('Plan rejected')) return undefined;
  // The result has the plan as the user left it, and the call as the agent proposed it.
  const plan = /^## Approved Plan.*\n([\s\S]*)/m.exec(output)?.[1] ?? stringOf(objectOf(input).plan);
  return { kind: 'plan', text: plan?.trim() || output };
}

/** Claude Code marks what was typed in mid-turn. In Codex, it follows a tool's result with no end of turn between. */
function isMidTurn(conversation: Conversation, prompt: Stored): boolean {
  const { header, content } = prompt;
  if (header.agent !== 'codex') return content?.data?.midTurn === true;
  const step = conversation.lastBefore(prompt, ({ content }) => !BETWEEN_STEPS.has(content?.data?.type));
  return (
    step?.header.kind === 'tool-result' && Date.parse(header.time) - Date.parse(step.header.time) < LONGEST_STEP_MS
  );
}

function ofContext(text: string): AgentRequest | undefined {
  const goal = CODEX_GOAL.exec(text)?.[2];
  if (goal) return { kind: 'command', text: `/goal ${goal.trim()}` };
  const hook = CODEX_HOOK.exec(text)?.[1];
  return hook ? { kind: 'hook', text: hook } : undefined;
}

/** `next` is the event that follows `event`. */
export function requestIn(conversation: Conversation, event: Stored, next: Stored): AgentRequest | undefined {
  const { header, content } = event;
  const { text, data } = content ?? {};
  if (header.origin !== 'source' || text === undefined || !data) return undefined;
  if (header.kind === 'tool-result') return ofResult(conversation, event, text);
  if (data.type === 'hook-feedback') return { kind: 'hook', text };
  if (data.type === 'context') return ofContext(text);
  if (data.author !== 'human') return undefined;
  if (data.type === 'command') return ofCommand(text, next);
  if (data.type === 'feedback') return { kind: 'feedback', text };
  const hint = header.agent === 'gemini' ? GEMINI_HINT.exec(text) : null;
  if (hint) return { kind: 'aside', text: (hint[1] ?? hint[2] ?? '').trim() };
  // guard: asides
  return { kind: isMidTurn(conversation, event) ? 'aside' : 'prompt', text };
}
