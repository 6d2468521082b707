// Bindings and projects as lines of text.
import type { Binding, ImportResult, Project, Revision, Routed } from '../channel-results.ts';
import type { List } from '../results.ts';
import { counted, indented, shortTime } from './words.ts';

const KEPT_NAMED = 10;

const routeOf = ({ session, project }: Binding): string =>
  `session ${session}  ${project === null ? 'no project' : `project ${project}`}`;

const line = (binding: Binding): string => `${binding.channel}  ${binding.chat}  ${routeOf(binding)}`;

export function binding(found: Binding | null): string[] {
  return [found ? line(found) : 'This chat has no binding.'];
}

export function routed(result: Routed): string[] {
  const part = (label: string, text: string | null): string[] => (text === null ? [] : [label, ...indented(text)]);
  return [line(result), ...part('Reply:', result.reply), ...part('For the agent:', result.message)];
}

export function bindings({ items }: List<Binding>): string[] {
  return items.length > 0 ? items.map((each) => `${line(each)}  revision ${each.revision}`) : ['No bindings.'];
}

export function history({ items }: List<Revision>): string[] {
  if (items.length === 0) return binding(null);
  return items.map((each) => `${each.revision}  ${shortTime(each.time)}  ${each.cause}  ${routeOf(each)}`);
}

export function projects({ items }: List<Project>): string[] {
  return items.length > 0 ? items.map(({ name, path }) => `${name}  ${path}`) : ['No projects.'];
}

export const added = ({ name, path }: Project): string[] => [`Chats may switch to ${name}, at ${path}.`];

export const removed = ({ name }: Project): string[] => [`Removed ${name}. Chats that are on it stay there.`];

export function imported({ channel, imported: count, unchanged, kept, keptChats }: ImportResult): string[] {
  const names = `${keptChats.slice(0, KEPT_NAMED).join(', ')}${kept > KEPT_NAMED ? ', …' : ''}`;
  return [
    `Imported ${counted(count, 'chat')} into ${channel}${unchanged > 0 ? `; ${unchanged} were bound that way already` : ''}.`,
    ...(kept > 0 ? [`Kept ${counted(kept, 'binding')} that may be newer; \`channel bind\` changes one: ${names}`] : []),
  ];
}
