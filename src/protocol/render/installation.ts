// `setup` and `doctor` as text.
import type {
  AgentId,
  DoctorResult,
  RecordingChange,
  SetupItem,
  SetupResult,
  Verdict,
} from '../installation-results.ts';
import type { Failure } from '../receipt.ts';
import { counted, indented } from './words.ts';

const AGENT_TITLES: Record<AgentId, string> = {
  claude: 'Claude Code',
  codex: 'Codex',
  gemini: 'Gemini CLI',
  cursor: 'Cursor',
};

export const agentList = (agents: AgentId[]): string => agents.map((agent) => AGENT_TITLES[agent]).join(', ');

/** Before and after each change is made. */
const CHANGES = {
  add: ['add the MCP server to', 'added the MCP server to'],
  update: ['update the MCP server in', 'updated the MCP server in'],
  remove: ['remove the MCP server from', 'removed the MCP server from'],
  restore: ['put back the entry from before setup in', 'put back the entry from before setup in'],
} as const;

const failureLines = (subject: string, { code, cause, remedy }: Failure): string[] => [
  `${subject}: FAILED (${code}): ${cause}`,
  `  ${remedy}`,
];

function itemLines({ agent, path, change, diff, why, error, snippet }: SetupItem, isDone: boolean): string[] {
  const title = AGENT_TITLES[agent];
  if (error) return [...failureLines(title, error), ...indented(snippet ?? null)];
  if (change === 'none') return [`${title}: ${why} (${path})`];
  return [`${title}: ${CHANGES[change][isDone ? 1 : 0]} ${path}`, ...diff.map((line) => `  ${line}`)];
}

function recordingLines(recording: RecordingChange, isDone: boolean): string[] {
  const { change, agents, folders, unsupported, recorder, error } = recording;
  return [
    ...(change === 'none' ? [] : [`Recording: ${isDone ? 'turned' : 'turn'} ${change} for ${agentList(agents)}`]),
    ...folders.map((folder) => `  ${change === 'on' ? '+' : '-'} follow ${folder}`),
    ...(change === 'on' ? ['  Past and future sessions there are copied, redacted, to a ledger on this machine.'] : []),
    ...(change === 'off' ? ['  What has been recorded stays in the ledger.'] : []),
    ...(error ? failureLines('Recording', error) : []),
    ...(recorder ? [`The recorder is ${recorder.state} (pid ${recorder.pid}).`] : []),
    ...unsupported.map(
      (agent) => `${AGENT_TITLES[agent]} is not recorded: it keeps no transcripts that Candor can read.`,
    ),
  ];
}

/** What is to be done, or has been. */
export function changeLines({ outcome, items, notFound, recording }: SetupResult): string[] {
  const isDone = outcome === 'applied';
  return [
    ...items.flatMap((item) => itemLines(item, isDone)),
    ...(notFound.length > 0 ? [`Not found: ${agentList(notFound)}. \`candor setup AGENT\` sets one up anyway.`] : []),
    ...recordingLines(recording, isDone),
  ];
}

function conclusion({ outcome, items }: SetupResult): string {
  switch (outcome) {
    case 'applied':
      return items.some(({ change }) => change !== 'none')
        ? 'Restart the agents that are running. `candor doctor` checks the result.'
        : '`candor doctor` checks the result.';
    case 'unchanged':
      return 'Nothing was changed.';
    case 'dry-run':
      return 'Nothing was changed: this is a dry run.';
    case 'not-confirmed':
      return 'Nothing was changed: it was not confirmed. Answer yes at a terminal, or add --yes.';
  }
}

export const setUp = (result: SetupResult): string[] => [...changeLines(result), conclusion(result)];

const STATES: Record<Verdict['state'], string> = {
  ok: 'ok',
  unchecked: 'not checked',
  warning: 'warning',
  broken: 'BROKEN',
};

export function examined({ items }: DoctorResult): string[] {
  const stateWidth = Math.max(...items.map(({ state }) => STATES[state].length)) + 2;
  const checkWidth = Math.max(...items.map(({ check }) => check.length)) + 2;
  const count = (wanted: Verdict['state']): number => items.filter(({ state }) => state === wanted).length;
  return [
    ...items.flatMap((item) => [
      STATES[item.state].padEnd(stateWidth) + item.check.padEnd(checkWidth) + item.detail,
      ...('remedy' in item ? [' '.repeat(stateWidth + checkWidth) + item.remedy] : []),
    ]),
    `${count('broken')} broken, ${counted(count('warning'), 'warning')}, ${count('unchecked')} not checked.`,
  ];
}
