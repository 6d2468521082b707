// What `setup` needs of a language of settings. An edit touches only the text of what it names.

export type Table = Record<string, unknown>;

export type Keys = readonly string[];

export interface Syntax {
  /** The key of the table that holds the MCP servers. */
  servers: string;
  /** Throws with the line of the fault, and none of the file's text. */
  parse(text: string): Table;
  /** The table around the last key must exist, unless that is the table of servers. */
  set(text: string, keys: Keys, value: unknown): string;
  remove(text: string, keys: Keys): string;
}

export const splice = (text: string, from: number, to: number, insert = ''): string =>
  text.slice(0, from) + insert + text.slice(to);

export const lineEndOf = (text: string): string => /\r?\n/.exec(text)?.[0] ?? '\n';

export const startOfLine = (text: string, at: number): number => text.slice(0, at).lastIndexOf('\n') + 1;

/** Where the line's own text ends, before its CRLF or LF. */
export const endOfLine = (text: string, at: number): number => at + text.slice(at).search(/\r?\n|$/);

export const indentAt = (text: string, at: number): string =>
  /^[ \t]*/.exec(text.slice(startOfLine(text, at), at))?.[0] ?? '';
