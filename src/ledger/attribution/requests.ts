// What an event asked of the agent. The readers say who spoke, and whether in mid-turn. Beyond that, a request may be a
// slash command, or stand in a tool's result.
import type { PromptKind } from '../../protocol/why-results.ts';
import { goalPursuedIn } from '../formats/codex/prompts.ts';
import { ANSWERS } from '../formats/shared/answers.ts';
import { objectOf, stringOf } from '../formats/shared/json.ts';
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

/** The other agents' results give only a question's number, so their readers spell the answers out as `feedback`. */
const QUESTION_TOOL = 'AskUserQuestion';
const PLAN_TOOLS = new Set<unknown>(['ExitPlanMode', 'exit_plan_mode']);
/** It spares looking up the call of every other result. */
const MAY_BE_ANSWER = /^.{0,60}(answer|approved)/is;
const CLAUDE_ANSWERS = /^[^"]*(".*?)(?:\. You can now continue[^"]*)?$/s;
const REFUSAL = /^The user doesn't want to .*?the user said:\s*(.*?)(?:\n\nNote: The user's next message.*)?$/s;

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

function ofResult(conversation: Conversation, result: Stored, output: string): AgentRequest | undefined {
  const { callId, isError } = result.content?.data ?? {};
  const refusal = isError ? REFUSAL.exec(output)?.[1] : undefined;
  if (refusal) return { kind: 'feedback', text: refusal };
  const call = MAY_BE_ANSWER.test(output) ? conversation.callBefore(result, stringOf(callId)) : undefined;
  const { tool, input } = call?.content?.data ?? {};
  // guard: answers-by-tool
  const answers = !isError && tool === QUESTION_TOOL ? CLAUDE_ANSWERS.exec(output)?.[1] : undefined;
  if (answers) return { kind: 'answer', text: answers };
  if (!PLAN_TOOLS.has(tool) || isError || output.startsWith('Plan rejected')) return undefined;
  // The result has the plan as the user left it, and the call as the agent proposed it.
  const plan = /^## Approved Plan.*\n([\s\S]*)/m.exec(output)?.[1] ?? stringOf(objectOf(input).plan);
  return { kind: 'plan', text: plan?.trim() || output };
}

/** Codex goes on with a goal by itself. It stays `context` where nothing shows that a person set it. */
function ofContext(text: string): AgentRequest | undefined {
  const goal = goalPursuedIn(text);
  return goal
    ? { kind: 'command', text: `/goal ${goal}`, doubt: 'the agent may have set this goal itself' }
    : undefined;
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
  if (data.type === 'goal') return { kind: 'command', text: `/goal ${text}` };
  if (data.type === 'feedback') return { kind: data.name === ANSWERS ? 'answer' : 'feedback', text };
  // guard: asides
  return { kind: data.midTurn ? 'aside' : 'prompt', text };
}
