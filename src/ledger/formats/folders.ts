// Where the agents keep their transcripts. It loads no adapter, so a catch-up with nothing new stays quick.
import { join, resolve } from 'node:path';

export type AgentName = 'claude' | 'codex' | 'gemini';

export interface AgentFolder {
  format: AgentName;
  path: string;
}

/** The folders that would hold transcripts, whether or not they exist. An empty variable counts as unset. */
export function agentFolders(env: Record<string, string | undefined>, homeDir: string): AgentFolder[] {
  const codex = env.CODEX_HOME || join(homeDir, '.codex');
  return [
    { format: 'claude', path: resolve(env.CLAUDE_CONFIG_DIR || join(homeDir, '.claude'), 'projects') },
    { format: 'codex', path: resolve(codex, 'sessions') },
    { format: 'codex', path: resolve(codex, 'archived_sessions') },
    // This variable stands for the home folder, not for the agent's own.
    { format: 'gemini', path: resolve(env.GEMINI_CLI_HOME || homeDir, '.gemini', 'tmp') },
  ];
}

const TRANSCRIPT_PATHS: Record<AgentName, RegExp> = {
  claude: /^[^/]+\/([^/.][^/]*|[^/]+\/subagents\/(.+\/)?agent-[^/]+)\.jsonl(\.zst)?$/,
  codex: /(^|\/)rollout-[^/]+\.jsonl(\.zst)?$/,
  gemini: /^[^/]+\/chats\/(session-[^/]+|[^/]+\/[^/.][^/]*)\.(json|jsonl|jsonl\.zst)$/,
};

/** Whether a file is a transcript, by its path below one of `agentFolders`, with either separator. */
export function isTranscriptPath(format: AgentName, relativePath: string): boolean {
  return TRANSCRIPT_PATHS[format].test(relativePath.replaceAll('\\', '/'));
}

const UUID = '[\\da-f]{8}(?:-[\\da-f]{4}){3}-[\\da-f]{12}';
const THREAD_ID = new RegExp(`^${UUID}$`);
const SUBAGENT_FILE = new RegExp(`^(?:agent-|rollout-.*-(?=${UUID}\\.))?([^.]+)`);

/**
 * Where an agent writes the transcript of the subagent `child`, from the folder of its parent's. Undefined if `child`
 * is no subagent of this format's.
 */
export function subagentFile(format: string, child: string, parent: string): string | undefined {
  if (format === 'claude') return `${child.replace(/\/(?=[^/]*$)/, '/subagents/agent-')}.jsonl`;
  if (format === 'gemini') return `${parent}/${child}.jsonl`;
  // Any tool's output may have an `agent_id`, but a thread's is a UUID. The rest of the name is the time that it began.
  return format === 'codex' && THREAD_ID.test(child) ? `rollout-*-${child}.jsonl` : undefined;
}

/** The subagent's own id, if the file with this name is a subagent's. */
export const subagentIdIn = (name: string): string | undefined => SUBAGENT_FILE.exec(name)?.[1];
