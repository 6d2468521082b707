// Every operation, declared once. The CLI, the MCP tools, the library and the reference page come from
// this table. Handlers are bound in `app`, so reading it loads no parser and no database.
import { CHANNEL_OPERATIONS } from './channel-operations.ts';
import { INSTALLATION_OPERATIONS } from './installation-operations.ts';
import { LEDGER_OPERATIONS } from './ledger-operations.ts';
import { LIMITS } from './limits.ts';
import type { Operation } from './operation.ts';
import { PAGING } from './paging.ts';
import type { InputOf } from './parameters.ts';
import * as renderCache from './render/cache.ts';
import * as render from './render/results.ts';
import * as renderStructure from './render/structure.ts';
import { DEFINITION_KINDS, type PruneResult } from './results.ts';

const SYMBOL = {
  symbol: { type: 'string', positional: true, about: 'name, Class.method, path:name or path:line' },
  ...PAGING,
} as const;

const FILE = { type: 'string', positional: true, placeholder: 'FILE', about: 'A source file.' } as const;

const UNDER = { type: 'string', placeholder: 'PATH', about: 'Only in this file, folder or glob.' } as const;

/** For the answers that account for every occurrence of a name. */
const OCCURRENCES = {
  path: { ...UNDER, unlisted: true },
  noTests: { type: 'boolean', about: 'Leave out test files.', unlisted: true },
  certain: { type: 'boolean', about: 'Leave out what is only possible.', unlisted: true },
  byFile: { type: 'boolean', about: 'Count by file, in place of the list.', unlisted: true },
  comments: { type: 'boolean', about: 'List the mentions in comments and prose too.', unlisted: true },
} as const;

const EVERY_DAEMON = { all: { type: 'boolean', about: 'Every daemon under this home.' } } as const;

const operations = {
  find: {
    summary: 'Find the definitions of an exact name, or with fuzzy of some words.',
    details: 'No match is an empty list with `suggestions`.',
    scope: 'tree',
    effect: 'read',
    parameters: {
      name: { type: 'string', positional: true, about: 'name or Class.method' },
      fuzzy: { type: 'boolean', about: 'Rank names by the words and starts of words given.' },
      kind: { type: 'string', placeholder: 'KIND', choices: DEFINITION_KINDS, about: 'Only this kind.' },
      path: UNDER,
      ...PAGING,
    },
    examples: ['find checkout', 'find save --kind method --path src/models', "find --fuzzy 'parse conf'"],
    render: render.found,
  },
  outline: {
    summary: "List a file's definitions in order.",
    scope: 'tree',
    effect: 'read',
    parameters: { path: FILE, ...PAGING },
    examples: ['outline src/cart.ts'],
    render: render.outline,
  },
  show: {
    summary: "Show a definition's source and doc comment.",
    scope: 'tree',
    effect: 'read',
    parameters: SYMBOL,
    examples: ['show Cart.total', 'show src/cart.ts:42'],
    render: render.shown,
  },
  refs: {
    summary: 'List every use of a symbol, imports included.',
    details: 'Import and export renames are followed. `const b = a` is a use of `a` and a definition of its own.',
    scope: 'tree',
    effect: 'read',
    parameters: { ...SYMBOL, ...OCCURRENCES },
    examples: ['refs TAX_RATE', 'refs src/tax.ts:rate --all'],
    render: render.references,
  },
  callers: {
    summary: 'List the places that call a symbol.',
    details: 'Calls, `new`, JSX elements, decorators and tagged templates count. An import is only a ref.',
    scope: 'tree',
    effect: 'read',
    parameters: { ...SYMBOL, ...OCCURRENCES },
    examples: ['callers checkout', 'callers Cart.total --json'],
    render: render.callers,
  },
  callees: {
    summary: 'List what a symbol calls.',
    details: 'A call that cannot be settled is listed once for each definition that it could reach.',
    scope: 'tree',
    effect: 'read',
    parameters: SYMBOL,
    examples: ['callees checkout'],
    render: render.callees,
  },
  impact: {
    summary: 'List what depends on a symbol or on the working changes, with the tests to run.',
    details: 'It says where it stopped.',
    scope: 'tree',
    effect: 'read',
    parameters: {
      symbol: { ...SYMBOL.symbol, required: false },
      diff: {
        type: 'string',
        bare: 'HEAD',
        placeholder: 'REV',
        about: 'Instead: the changes since this revision, such as HEAD.',
      },
      depth: { type: 'count', placeholder: 'N', about: `Steps to follow (default ${LIMITS.impactDepth}).` },
      ...PAGING,
      ...OCCURRENCES,
    },
    examples: ['impact Cart.total', 'impact --diff', 'impact --diff main --depth 5'],
    render: renderStructure.impact,
  },
  deps: {
    summary: "List a file's imports and importers.",
    scope: 'tree',
    effect: 'read',
    tool: false,
    parameters: { path: FILE, ...PAGING },
    examples: ['deps src/cart.ts'],
    render: renderStructure.deps,
  },
  map: {
    summary: 'List the files and definitions that most other files depend on.',
    scope: 'tree',
    effect: 'read',
    budget: LIMITS.mcpCharacters,
    parameters: {
      path: UNDER,
      budget: {
        type: 'count',
        placeholder: 'N',
        about: `At most N characters of text (default ${LIMITS.mcpCharacters}).`,
      },
      ...PAGING,
    },
    examples: ['map', 'map --path src/models --budget 6000'],
    render: renderStructure.map,
  },
  grep: {
    summary: 'Search all text files by regular expression, naming the definition around each match.',
    details: "The syntax is ripgrep's. Put `--` before a pattern that starts with a dash.",
    scope: 'tree',
    effect: 'read',
    parameters: {
      pattern: { type: 'string', positional: true, about: 'A regular expression.' },
      fixed: { type: 'boolean', about: 'Take the pattern literally.' },
      ignoreCase: { type: 'boolean', about: 'Ignore case.' },
      path: UNDER,
      ...PAGING,
    },
    examples: ["grep 'retry(ing)?' --path src", "grep --fixed 'items[0]'"],
    render: render.matches,
  },
  status: {
    summary: 'Report files by language, skipped files and the daemon.',
    details: 'It does not wait for a large backlog: it answers at once, as `behind`.',
    scope: 'tree',
    effect: 'read',
    parameters: { all: { type: 'boolean', about: 'List every skipped file.', unlisted: true } },
    examples: ['status'],
    render: render.status,
  },
  index: {
    summary: 'Analyse everything now. Never required.',
    details: 'It also tries again the files on which a parser crashed or ran out of time.',
    scope: 'tree',
    effect: 'write',
    parameters: {},
    examples: ['index', 'index --root ../other-worktree'],
    render: render.indexed,
  },
  'daemon status': {
    summary: 'Say whether a daemon is running, without starting one.',
    scope: 'daemon',
    effect: 'read',
    parameters: EVERY_DAEMON,
    examples: ['daemon status', 'daemon status --all'],
    render: render.daemons,
  },
  'daemon stop': {
    summary: 'Stop the daemon once it has answered the calls under way.',
    scope: 'daemon',
    effect: 'write',
    parameters: EVERY_DAEMON,
    examples: ['daemon stop --all'],
    render: render.daemons,
  },
  'daemon restart': {
    summary: 'Replace the daemon with one of this build.',
    scope: 'daemon',
    effect: 'write',
    parameters: EVERY_DAEMON,
    examples: ['daemon restart'],
    render: render.daemons,
  },
  'cache list': {
    summary: 'List the indexes in the cache, with their sizes and the state of their roots.',
    scope: 'cache',
    effect: 'read',
    parameters: PAGING,
    examples: ['cache list'],
    render: renderCache.listed,
  },
  'cache prune': {
    summary: 'Remove the data of roots that are gone, old content, and what is over the size bound.',
    details: 'This also happens by itself. It exits with status 1 if anything that should go could not be removed.',
    scope: 'cache',
    effect: 'write',
    parameters: {
      dryRun: { type: 'boolean', about: 'Say what would go, and remove nothing.' },
      maxSize: { type: 'string', placeholder: 'SIZE', about: 'The bound for this run, such as 500M or 2G.' },
    },
    examples: ['cache prune --dry-run', 'cache prune --max-size 2G'],
    render: renderCache.pruned,
    hasFailed: ({ failed }: PruneResult) => failed.length > 0,
  },
  'cache remove': {
    summary: 'Remove one entry of the cache, unattributed or not, unless it is in use.',
    scope: 'cache',
    effect: 'write',
    parameters: {
      path: { type: 'string', positional: true, about: 'The path or name of an entry, or of the database in it.' },
    },
    examples: ['cache remove shop-7c1e09aa52d0'],
    render: renderCache.removed,
  },
  ...LEDGER_OPERATIONS,
  ...CHANNEL_OPERATIONS,
  ...INSTALLATION_OPERATIONS,
} as const satisfies Record<string, Operation>;

type Table = typeof operations;

export type OperationName = keyof Table;
export type Scoped<Scope extends Operation['scope']> = {
  [Name in OperationName]: Table[Name]['scope'] extends Scope ? Name : never;
}[OperationName];
export type Input<Name extends OperationName> = InputOf<Table[Name]['parameters']>;
export type Result<Name extends OperationName> = Table[Name]['render'] extends (result: infer R) => string[]
  ? R
  : never;

export const operationNames = Object.keys(operations) as OperationName[];

/** An operation for code that handles all of them alike. */
export function operation(name: OperationName): Operation<unknown> {
  return operations[name];
}

export function hasScope<Scope extends Operation['scope']>(name: string, scope: Scope): name is Scoped<Scope> {
  return Object.hasOwn(operations, name) && operations[name as OperationName].scope === scope;
}
