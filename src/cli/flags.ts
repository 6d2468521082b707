// How parameters are spelled on the command line, for the parser, its help and the reference page.
import { STORE } from '../protocol/ledger-operations.ts';
import { isRequired, type Parameter } from '../protocol/parameters.ts';

export const COMMON_FLAGS: Record<string, string> = {
  '--root <DIR>': 'The tree to ask about. Default: the enclosing git worktree, else this folder.',
  '--db <FILE>': 'Use this index database instead of the one in the cache.',
  '--no-daemon': 'Answer in this process and leave nothing running. Also CANDOR_NO_DAEMON=1.',
  '--json': 'Print one JSON object: the result or the error, and the receipt.',
  '--strict': 'Exit with status 3 if the answer has gaps.',
};

/** What each group of commands is for. */
export const GROUPS: Record<string, string> = {
  daemon: 'Look at, stop or restart daemons.',
  channel: 'Route chats to sessions and projects.',
  'channel project': 'The projects that chats may switch to.',
  cache: 'Look at or clean the cache of indexes.',
};

export const MCP_COMMAND = {
  summary: 'Serve questions about code and history as MCP tools, on standard input and output.',
  flag: { name: '--tools <SET>', choices: ['default', 'all'], about: '`all` adds `log` and the channel tools.' },
  examples: ['mcp', 'mcp --root ~/src/shop --tools all'],
};

export const UI_COMMAND = {
  summary: 'Serve a read-only page about sessions, files and secrets on this machine, and print its URL.',
  flags: {
    '--port <N>': 'The port on 127.0.0.1. Default: any that is free.',
    '--no-open': 'Do not open a browser.',
    '--store [URL]': STORE.about,
  },
  examples: ['ui', 'ui --port 7878 --no-open', 'ui --store'],
};

export function placeholderOf(name: string, { placeholder }: Parameter): string {
  return placeholder ?? name.toUpperCase();
}

export function argumentOf(name: string, parameter: Parameter): string {
  const placeholder = placeholderOf(name, parameter);
  return isRequired(parameter) ? `<${placeholder}>` : `[${placeholder}${parameter.type === 'list' ? '...' : ''}]`;
}

export const isFromStdin = ({ type, positional }: Parameter): boolean => type === 'text' && !positional;

/** What the help calls it. */
export function nameOf(name: string, parameter: Parameter): string {
  if (isFromStdin(parameter)) return name;
  if (parameter.positional) return placeholderOf(name, parameter);
  return `--${name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
}

export function flagOf(name: string, parameter: Parameter): string {
  const flag = nameOf(name, parameter);
  const value = placeholderOf(name, parameter);
  return parameter.type === 'boolean' ? flag : `${flag} ${parameter.bare ? `[${value}]` : `<${value}>`}`;
}
