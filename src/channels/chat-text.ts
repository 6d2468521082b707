// Tells a chat command from a message, as people type them.
import type { ChatCommand } from '../protocol/channel-results.ts';

// Telegram adds the bot's name and allows no hyphen in a command. A Chinese keyboard gives a wide slash and comma, and pasted
// text can start with invisible marks.
const COMMAND =
  /^[\s\u200b-\u200f]*[/／](new|projects|switch[-_]project|status)(?:@[\w.-]+)?(?:[\s\u200b-\u200f，：]+|$)/i;

export interface Typed {
  command: ChatCommand | null;
  /** What follows the command, or all of a message. */
  rest: string;
}

export function readChatText(text: string): Typed {
  const [whole, name] = COMMAND.exec(text) ?? [];
  if (!whole || !name) return { command: null, rest: text };
  return { command: name.toLowerCase().replace('_', '-') as ChatCommand, rest: text.slice(whole.length).trim() };
}
