// The results of the channel commands. They are public: fields may be added, and never changed or removed.

/** The session and project that a chat is on. */
export interface Binding {
  channel: string;
  chat: string;
  session: string;
  /** An absolute path. */
  project: string | null;
  /** From 1, and one more with each change of this chat. */
  revision: number;
}

export type ChatCommand = 'new' | 'projects' | 'switch-project' | 'status';

export interface Routed extends Binding {
  command: ChatCommand | null;
  /** What to pass to the agent: the text, or what followed `/new`. */
  message: string | null;
  /** What the bot should send back to the chat, as plain text. */
  reply: string | null;
  /** Only when `/switch-project` changed nothing: the names that the chat might have meant. */
  candidates?: string[];
}

export interface Revision extends Binding {
  time: string;
  cause: 'first-message' | 'new' | 'switch-project' | 'bind' | 'import';
}

export interface Project {
  name: string;
  path: string;
}

export interface ImportResult {
  channel: string;
  imported: number;
  /** Chats that were bound just as the file says. */
  unchanged: number;
  /** Chats whose binding may be newer than the file's, and was left as it is. */
  kept: number;
  keptChats: string[];
}
