// Routes one message.
import type { Database } from '../platform/sqlite.ts';
import type { Binding, Routed } from '../protocol/channel-results.ts';
import { bindingOf, type Chat, revise } from './bindings.ts';
import { effectOf } from './chat-commands.ts';
import { readChatText, type Typed } from './chat-text.ts';
import { type Delivery, findDelivery, saveDelivery } from './deliveries.ts';
import { allProjects } from './projects.ts';

function routed(
  { channel, chat, session, project, revision }: Binding,
  { command, reply, candidates }: Delivery,
  typed: Typed,
): Routed {
  // An id that comes again with another command is no message for the agent.
  const isForAgent = typed.command === command && (command === null || command === 'new');
  const message = isForAgent && typed.rest.trim() !== '' ? typed.rest : null;
  const result: Routed = { channel, chat, session, project, revision, command, message, reply };
  if (candidates) result.candidates = candidates;
  return result;
}

/** Within one write transaction, so that the change and the memory of its message commit together. */
export function route(
  db: Database,
  chat: Chat,
  text: string,
  messageId: string | undefined,
): { result: Routed; isRedelivery: boolean } {
  const typed = readChatText(text);
  const earlier = messageId === undefined ? undefined : findDelivery(db, chat, messageId);
  // guard: redelivery-check
  if (earlier)
    return { result: routed(bindingOf(db, chat, earlier.revision) as Binding, earlier, typed), isRedelivery: true };

  const { command, rest } = typed;
  const now = bindingOf(db, chat);
  const effect = command ? effectOf(command, rest, allProjects(db)) : undefined;
  const cause = effect?.change && (command === 'new' || command === 'switch-project') ? command : 'first-message';
  const binding = now && !effect?.change ? now : revise(db, chat, now, effect?.change ?? {}, cause);
  const delivery = {
    revision: binding.revision,
    command,
    reply: effect?.reply(binding) ?? null,
    candidates: effect?.candidates,
  };
  if (messageId !== undefined) saveDelivery(db, chat, messageId, delivery);
  return { result: routed(binding, delivery, typed), isRedelivery: false };
}
