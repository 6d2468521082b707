// Writes docs/commands.md from the tables that the product itself runs on. `--check` only compares.
import { readFileSync, writeFileSync } from 'node:fs';
import { SETTINGS } from '../src/app/config.ts';
import {
  argumentOf,
  COMMON_FLAGS,
  flagOf,
  isFromStdin,
  MCP_COMMAND,
  placeholderOf,
  UI_COMMAND,
} from '../src/cli/flags.ts';
import { toolOperations } from '../src/mcp/tools.ts';
import { type OperationName, operation, operationNames } from '../src/protocol/operations.ts';
import { isRequired, type Parameter } from '../src/protocol/parameters.ts';
import { PROBLEMS } from '../src/protocol/problem.ts';

const PAGE = 'docs/commands.md';

const code = (text: string): string => `\`${text}\``;
const shell = (lines: readonly string[]): string =>
  ['```sh', ...lines.map((line) => `candor ${line}`), '```'].join('\n');

function table(heads: string[], rows: string[][]): string {
  const line = (cells: string[]): string => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
  return [line(heads), line(heads.map(() => '---')), ...rows.map(line)].join('\n');
}

function section(name: OperationName): string[] {
  const { summary, details, parameters, examples } = operation(name);
  const entries = Object.entries<Parameter>(parameters);
  const positionals = entries
    .filter(([, each]) => each.positional)
    .map(([key, each]) => (isRequired(each) ? placeholderOf(key, each) : argumentOf(key, each)));
  const rows = entries.map(([key, each]) => [
    isFromStdin(each) ? 'standard input' : code(each.positional ? placeholderOf(key, each) : flagOf(key, each)),
    code(key),
    each.choices ? `${each.about} One of ${each.choices.map(code).join(', ')}.` : each.about,
  ]);
  const [tool] = [...toolOperations(true)].find(([, each]) => each === name) ?? [];
  const asTool = `Also ${tool === name ? 'an MCP tool' : `the MCP tool ${code(tool ?? '')}`}${!toolOperations(false).has(tool ?? '') ? ', with `--tools all`' : ''}.`;
  return [
    `### ${code(['candor', name, ...positionals].join(' '))}`,
    [summary, details ?? [], tool ? asTool : []].flat().join(' '),
    ...(rows.length > 0 ? [table(['Argument', 'Name', 'Meaning'], rows)] : []),
    shell(examples),
  ];
}

const page = `${[
  '# Commands',
  '<!-- Written by `npm run docs` from the tables in src. Change those, not this page. -->',
  'The shapes of results, the receipt and the exit statuses are in [Answers, receipts and limits](receipts.md). "Name" is what an argument is called over MCP and in the library.',
  '## Flags for every command',
  table(
    ['Flag', 'Meaning'],
    Object.entries(COMMON_FLAGS).map(([flag, about]) => [code(flag), about]),
  ),
  '## Commands',
  ...operationNames.flatMap(section),
  '### `candor mcp`',
  `${MCP_COMMAND.summary} With ${code(MCP_COMMAND.flag.name)}, ${MCP_COMMAND.flag.about} See [MCP](mcp.md).`,
  shell(MCP_COMMAND.examples),
  '### `candor ui`',
  `${UI_COMMAND.summary} See [The page](ui.md).`,
  table(
    ['Flag', 'Meaning'],
    Object.entries(UI_COMMAND.flags).map(([flag, about]) => [code(flag), about]),
  ),
  shell(UI_COMMAND.examples),
  '## Settings',
  '`config.json` holds sections of settings, as in `{ "daemon": { "idleSeconds": 600 } }`. It is read on every call. A broken setting is named in the receipt, and its default applies.',
  table(
    ['Key', 'Default', 'Meaning'],
    Object.entries(SETTINGS).map(([key, { fallback, about }]) => [code(key), code(JSON.stringify(fallback)), about]),
  ),
  '## Error codes',
  table(
    ['Code', 'Meaning'],
    Object.entries(PROBLEMS).map(([name, about]) => [code(name), about]),
  ),
].join('\n\n')}\n`;

if (!process.argv.includes('--check')) {
  writeFileSync(PAGE, page);
} else if (readFileSync(PAGE, 'utf8') !== page) {
  process.stderr.write(`${PAGE} is out of date. Run \`npm run docs\`.\n`);
  process.exitCode = 1;
}
