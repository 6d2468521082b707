// The MCP tools, made from the table of operations. Every character here is paid for in each conversation.
import type { Tool } from '@modelcontextprotocol/server';
import { LIMITS } from '../protocol/limits.ts';
import { type OperationName, operation, operationNames } from '../protocol/operations.ts';
import { isRequired, type Parameter, type Parameters } from '../protocol/parameters.ts';

export const INSTRUCTIONS = [
  'Code questions for TS, JS, Python, Go, Rust, Java, Kotlin, C#, C, C++, Ruby, PHP and Bash. Every answer reflects the files as they are now, so ask right after an edit.',
  'A symbol is name, Class.method, path:name or path:line. Sites marked "possible" could not be settled; the rest are certain.',
  'The last line is the receipt: it names the root that answered, and anything that the answer lacks.',
  `Answers take about ${LIMITS.mcpCharacters} characters; pass budget for more. In another worktree, pass root.`,
].join(' ');

/** What each tool takes besides its operation's own parameters. */
export const TOOL_PARAMETERS = {
  root: { type: 'string', about: 'Another worktree.' },
  budget: { type: 'count', about: 'Characters.' },
} as const satisfies Parameters;

const JSON_TYPES = { string: 'string', text: 'string', count: 'integer', boolean: 'boolean', list: 'array' } as const;

/** Operations by tool name. Nothing destructive is a tool, and nothing that writes is one by default. */
export function toolOperations(hasExtras: boolean): ReadonlyMap<string, OperationName> {
  return new Map(
    operationNames.flatMap((name): [string, OperationName][] => {
      const { scope, effect, tool } = operation(name);
      if (tool) return hasExtras || !tool.isExtra ? [[tool.name, name]] : [];
      return tool === undefined && scope === 'tree' && effect === 'read' ? [[name, name]] : [];
    }),
  );
}

/** The operation that answers a call of a tool. */
export function answererOf(name: OperationName, args: Record<string, unknown> | undefined): OperationName {
  const { tool, parameters } = operation(name);
  const lacksSubject = Object.entries(parameters).some(([key, { positional }]) => positional && !args?.[key]);
  return (lacksSubject && ((tool || undefined)?.without as OperationName | undefined)) || name;
}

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

export function listTools(hasExtras: boolean): Tool[] {
  return [...toolOperations(hasExtras)].map(([tool, name]) => {
    const { summary, parameters, scope, effect, tool: declared } = operation(name);
    const own = declared || undefined;
    // Every worktree has the same history, and what writes has no long answer.
    const shared: Parameters =
      scope === 'tree' || own?.takesRoot
        ? TOOL_PARAMETERS
        : effect === 'read'
          ? { budget: TOOL_PARAMETERS.budget }
          : {};
    const listed = Object.entries<Parameter>({ ...parameters, ...shared }).filter(([, { unlisted }]) => !unlisted);
    const required = listed.filter(([, each]) => isRequired(each) && !own?.without).map(([key]) => key);
    return {
      name: tool,
      description: own?.summary ?? summary,
      inputSchema: {
        type: 'object',
        properties: Object.fromEntries(
          listed.map(([key, each]) => [key, property(each, key in TOOL_PARAMETERS || key === 'cursor')]),
        ),
        ...(required.length > 0 ? { required } : {}),
      },
      annotations: effect === 'read' ? { readOnlyHint: true } : { destructiveHint: false },
    };
  });
}
