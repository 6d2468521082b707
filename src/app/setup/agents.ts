// Where each agent keeps its settings and its transcripts, as this process's environment has it.
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { agentFolders } from '../../ledger/formats/folders.ts';
import type { AgentId } from '../../protocol/installation-results.ts';
import type { Journal } from './journal.ts';
import { programsNamed } from './programs.ts';
import { json } from './syntax/json.ts';
import type { Syntax, Table } from './syntax/syntax.ts';
import { toml } from './syntax/toml.ts';

interface Kind {
  programs: string[];
  syntax: Syntax;
  /** The file of user-level MCP servers, given the agent's own folder. */
  fileIn(folder: string): string;
  /** The variable that moves that folder. */
  movedBy: string;
  /** What a new entry starts with. */
  preset?: Table;
}

export const KINDS: Record<AgentId, Kind> = {
  claude: {
    programs: ['claude'],
    syntax: json,
    fileIn: (folder) => join(process.env.CLAUDE_CONFIG_DIR ? folder : homedir(), '.claude.json'),
    movedBy: 'CLAUDE_CONFIG_DIR',
    preset: { type: 'stdio' },
  },
  codex: { programs: ['codex'], syntax: toml, fileIn: (folder) => join(folder, 'config.toml'), movedBy: 'CODEX_HOME' },
  gemini: {
    programs: ['gemini'],
    syntax: json,
    fileIn: (folder) => join(folder, 'settings.json'),
    movedBy: 'GEMINI_CLI_HOME',
  },
  cursor: {
    programs: ['cursor', 'cursor-agent'],
    syntax: json,
    fileIn: (folder) => join(folder, 'mcp.json'),
    movedBy: 'HOME',
  },
};

/** One file of one agent's settings. */
export interface Target {
  agent: AgentId;
  path: string;
}

/** Empty for an agent whose transcripts Candor cannot read. */
export const transcriptFolders = (agent: AgentId): string[] =>
  agentFolders(process.env, homedir()).flatMap(({ format, path }) => (format === agent ? [path] : []));

function folderOf(agent: AgentId): string {
  const [transcripts] = transcriptFolders(agent);
  return transcripts ? dirname(transcripts) : join(homedir(), `.${agent}`);
}

export const targetOf = (agent: AgentId): Target => ({ agent, path: KINDS[agent].fileIn(folderOf(agent)) });

/** Also the files that were set up under other environment variables. */
export function knownTargets(agent: AgentId, journal: Journal): Target[] {
  const usual = targetOf(agent);
  const others = journal.files.filter((file) => file.agent === agent && file.path !== usual.path);
  return [usual, ...others.map(({ path }) => ({ agent, path }))];
}

export function isInstalled(agent: AgentId): boolean {
  const hasFiles = existsSync(folderOf(agent)) || existsSync(targetOf(agent).path);
  return hasFiles || KINDS[agent].programs.some((name) => programsNamed(name).length > 0);
}
