// The MCP tools, made from the table of operations. Every character here is paid for in each conversation.
import type { Tool } from '@modelcontextprotocol/server';
import { LIMITS } from '../protocol/limits.ts';
import { type OperationName, operation, operationNames } from '../protocol/operations.ts';
import type { Parameter, Parameters } from '../protocol/parameters.ts';

export const INSTRUCTIONS = [
  'Code questions for TypeScript, JavaScript and Python. Every answer reflects the files as they are now, so ask right after an edit.',
  'A symbol is name, Class.method, path:name or path:line. Sites marked "possible" could not be settled; the rest are certain.',
  'The last line is the receipt: it names the root that answered, and anything that the answer lacks.',
  `Answers take about ${LIMITS.mcpCharacters} characters; pass budget for more. In another worktree, pass root.`,
].join(' ');

/** What each tool takes besides its operation's own parameters. */
export const TOOL_PARAMETERS = {
  root: { type: 'string', about: 'Another worktree.' },
  budget: { type: 'count', about: 'Characters.' },
} as const satisfies Parameters;

const JSON_TYPES = { string: 'string', count: 'integer', boolean: 'boolean' } as const;

/** Operations by tool name. Nothing that changes anything is a tool. */
export const TOOL_OPERATIONS: ReadonlyMap<string, OperationName> = new Map(
  operationNames
    .filter((name) => operation(name).scope === 'tree' && operation(name).effect === 'read')
    .map((name) => [name.replaceAll(' ', '_'), name]),
);

function property(
  { type, about, choices, positional }: Parameter,
  isShared: boolean,
): Record<string, string | string[]> {
  // The instructions explain the shared ones once, and a switch explains itself.
  const isExplained = isShared || choices || (type === 'boolean' && !positional);
  return {
    type: JSON_TYPES[type],
    ...(choices ? { enum: [...choices] } : {}),
    ...(isExplained ? {} : { description: about }),
  };
}

export function listTools(): Tool[] {
  return [...TOOL_OPERATIONS].map(([tool, name]) => {
    const { summary, parameters } = operation(name);
    const listed = Object.entries<Parameter>({ ...parameters, ...TOOL_PARAMETERS }).filter(
      ([, { unlisted }]) => !unlisted,
    );
    const required = listed.filter(([, { positional }]) => positional).map(([key]) => key);
    return {
      name: tool,
      description: summary,
      inputSchema: {
        type: 'object',
        properties: Object.fromEntries(
          listed.map(([key, each]) => [key, property(each, key in TOOL_PARAMETERS || key === 'cursor')]),
        ),
        ...(required.length > 0 ? { required } : {}),
      },
      annotations: { readOnlyHint: true },
    };
  });
}
