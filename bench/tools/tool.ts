// What Candor and a peer have in common, so that both are measured by the same code.
import type { CallToolResult } from '@modelcontextprotocol/client';
import type { Command } from '../command.ts';
import { scratchFolder } from '../folders.ts';

export type Lookup = 'find' | 'callers';

export interface Tool {
  name: string;
  version: string;
  /** The tool as a new user has it, with nothing indexed. */
  fresh(): Instance;
}

export interface Instance {
  /** Indexes the whole tree and exits. */
  index(root: string): Command;
  /** Throws if the index is not one to be measured. */
  checkIndex?(root: string): Promise<void>;
  mcp(root: string): Command;
  /** Keeps the index up to date until it is ended, for a tool whose MCP server does not. */
  watch?(root: string): Command;
  toolCall(lookup: Lookup, symbol: string): { name: string; arguments: Record<string, unknown> };
  /** Throws if an MCP answer is not one to be timed. Returns the pid of the daemon that gave it, if it says. */
  accept?(result: CallToolResult): number;
  diskBytes(root: string): number;
}

/** No setting of the user's reaches a tool, and whatever it writes outside the tree is scratch. */
export function scratchEnvironment(): { PATH: string; HOME: string; TMPDIR: string } {
  const home = scratchFolder('home');
  return { PATH: process.env.PATH ?? '', HOME: home, TMPDIR: home };
}
