// Prompts and replies. Each is usually written twice, as what the model saw and as what the interface was told.
import type { Json } from '../../../protocol/event.ts';
import { listOf, objectOf, stringOf } from '../shared/json.ts';
import { type Content, readContent } from '../shared/parts.ts';
import type { Line } from './line.ts';

export interface Message extends Content {
  /** `context` is text that the client put in the user's or the developer's mouth. */
  role: 'user' | 'assistant' | 'command' | 'context';
  isEvent: boolean;
  /** Whether any of it came from the user, in the versions that label each block with its origin. */
  isTyped?: boolean;
}

const INJECTED =
  /^(# AGENTS\.md|<(environment_context|user_instructions|turn_aborted|subagent_notification|recommended_plugins)>|Warning: (apply_patch was requested|The maximum number of unified exec))/;
/** An origin is a feature and a name, such as `permissions.instructions` or `user.text`, or else `unknown`. */
const CLIENTS_OWN = /^(?!user\.)\w+\./;
const IMAGE_FRAME = /^<\/?image( [^>]*)?>$/;

/** The client wraps what it injects in a tag. A real prompt of that shape is still found, by its event. */
function isInjected(text: string): boolean {
  const tag = /^<([a-z_]+)[ >]/.exec(text)?.[1];
  return INJECTED.test(text) || (tag !== undefined && text.endsWith(`</${tag}>`));
}

function roleOf(role: Json | undefined, text: string): Message['role'] {
  if (role === 'assistant') return role;
  if (role !== 'user') return 'context';
  if (text.startsWith('<user_shell_command>')) return 'command';
  return isInjected(text) ? 'context' : 'user';
}

export function messageOf({ channel, type, body }: Line): Message | undefined {
  if (channel === 'response_item') {
    if (type !== 'message' || (typeof body.content !== 'string' && !Array.isArray(body.content))) return undefined;
    const blocks = typeof body.content === 'string' ? [body.content] : body.content;
    const content = readContent(blocks.filter((block) => !IMAGE_FRAME.test(stringOf(objectOf(block).text) ?? '')));
    const origins = listOf(objectOf(body.internal_chat_message_metadata_passthrough).content_item_kinds);
    const isTyped = origins.length > 0 ? origins.some((kind) => !CLIENTS_OWN.test(stringOf(kind) ?? '')) : undefined;
    return { ...content, role: roleOf(body.role, content.text.trim()), isEvent: false, isTyped };
  }
  if (channel !== 'event_msg') return undefined;
  const role = type === 'user_message' || type === 'UserMessage' ? 'user' : 'assistant';
  if ((type === 'UserMessage' || type === 'AgentMessage') && Array.isArray(body.content))
    return { ...readContent(body.content), role, isEvent: true };
  if ((type !== 'user_message' && type !== 'agent_message') || typeof body.message !== 'string') return undefined;
  const media = [...listOf(body.images), ...listOf(body.local_images)];
  return { text: body.message, media, unknown: [], role, isEvent: true };
}

/** What both copies of a message agree in. They join its blocks in different ways. */
export function wordingOf({ text }: Message): string {
  return text.replace(/\s+/g, '');
}

export function cwdIn({ role, text }: Message): string | undefined {
  const start = role === 'context' ? text.indexOf('<environment_context>') : -1;
  const found = start < 0 ? null : /<cwd>([^<\n]+)<\/cwd>|Current working directory: (.+)/.exec(text.slice(start));
  return (found?.[1] ?? found?.[2])?.trim();
}
