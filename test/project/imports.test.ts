import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readGraph } from '../../scripts/imports/graph.ts';
import { violationsOf } from '../../scripts/imports/rules.ts';
import { runScript, scratchTree } from './support.ts';

const FOLDERS = ['platform', 'protocol', 'code', 'cache', 'ledger', 'app', 'cli', 'mcp', 'entries'];

/** A tree with an empty `a.ts` in each folder, and these files of `src`. */
function tree(files: Record<string, string>) {
  const all = {
    ...Object.fromEntries(FOLDERS.map((folder) => [`${folder}/a.ts`, ''])),
    'entries/cli.ts': '',
    ...files,
  };
  return scratchTree(Object.fromEntries(Object.entries(all).map(([path, text]) => [`src/${path}`, text])));
}

const violations = (files: Record<string, string>) => violationsOf(readGraph(join(tree(files), 'src')));

test('accepts imports that run downward', () => {
  const files = {
    'entries/cli.ts': "import '../cli/a.ts'; import '../cache/a.ts';",
    'cli/a.ts': "import '../app/a.ts'; import '../protocol/a.ts';",
    'app/a.ts': "import '../code/a.ts'; import '../cache/a.ts';",
    'code/languages/registry.ts': "import './python/a.ts';",
    'code/languages/python/a.ts': "import '../registry.ts'; import './syntax/b.ts';",
    'code/languages/python/syntax/b.ts': '',
    'platform/sqlite.ts': "import '@photostructure/sqlite';",
    'platform/a.ts': `// import '../app/a.ts'\nconst text = "import '../app/a.ts'";`,
  };
  expect(violations(files)).toEqual([]);
});

test.for([
  ['platform', 'protocol', ', which is above it'],
  ['protocol', 'code', ', which is above it'],
  ['code', 'app', ', which is above it'],
  ['app', 'cli', ', which is above it'],
  ['cli', 'entries', ', which is above it'],
  ['ledger', 'code', ', which is in the same layer'],
  ['cli', 'mcp', ', which is in the same layer'],
  ['mcp', 'cache', '; a front end reaches features through app'],
])('refuses %s importing %s', ([from, to, why]) => {
  expect(violations({ [`${from}/a.ts`]: `\nimport '../${to}/a.ts';` })).toEqual([
    `src/${from}/a.ts:2: ${from} imports ${to}${why}`,
  ]);
});

test.for([
  "import type { A } from '../app/a.ts';",
  "export * from '../app/a.ts';",
  "export const load = () => import('../app/a.ts');",
  "type A = import('../app/a.ts').A;",
  "import a = require('../app/a.ts');",
  "require('../app/a.js');",
])('sees the upward import in %s', (source) => {
  expect(violations({ 'code/a.ts': source })).toEqual(['src/code/a.ts:1: code imports app, which is above it']);
});

test.for([
  ['import(name);', 'its specifier is computed'],
  ["import './gone.ts';", './gone.ts is not found'],
  ["import '../../outside.ts';", '../../outside.ts is outside src'],
])('refuses %s, which it cannot check', ([source, why]) => {
  expect(violations({ 'code/a.ts': source, '../outside.ts': '' })).toEqual([
    `src/code/a.ts:1: this import cannot be checked: ${why}`,
  ]);
});

test('refuses a folder or file that is in no layer', () => {
  expect(violations({ 'loose.ts': '', 'utils/a.ts': '' })).toEqual([
    expect.stringContaining('src/loose.ts: is in no layer'),
    expect.stringContaining('src/utils: is in no layer'),
  ]);
});

test('refuses the SQLite driver outside its module', () => {
  expect(violations({ 'platform/a.ts': "import '@photostructure/sqlite';" })).toEqual([
    'src/platform/a.ts:1: only platform/sqlite.ts may import the SQLite driver',
  ]);
});

test('refuses one language importing another', () => {
  const files = { 'code/languages/python/syntax/a.ts': "import '../../go/a.ts';", 'code/languages/go/a.ts': '' };
  expect(violations(files)).toEqual([
    'src/code/languages/python/syntax/a.ts:1: the language python imports the language go',
  ]);
});

test.for([
  ['a parser', 'oxc-parser'],
  ['a parser', 'web-tree-sitter'],
  ['SQLite', '@photostructure/sqlite'],
  ['zod', 'zod/mini'],
  ['the MCP SDK', '@modelcontextprotocol/server/stdio'],
])('lets the CLI reach %s (%s) only lazily or as types', ([what, specifier]) => {
  const through = (source: string) =>
    violations({
      'entries/cli.ts': "import '../app/a.ts';",
      'app/a.ts': source,
      'platform/sqlite.ts': `import '${specifier}';`,
    });
  const refusal = `src/platform/sqlite.ts:1: the CLI loads ${what} at start-up, through entries/cli.ts > app/a.ts > platform/sqlite.ts`;

  expect(through("export { a } from '../platform/sqlite.ts';")).toEqual([refusal]);
  expect(through("import { type A } from '../platform/sqlite.ts';")).toEqual([refusal]);
  expect(through("import type { A } from '../platform/sqlite.ts';")).toEqual([]);
  expect(through("const load = () => import('../platform/sqlite.ts');")).toEqual([]);
});

test('refuses a tree whose CLI entry has moved', () => {
  expect(violationsOf(new Map())).toEqual([expect.stringContaining('src/entries/cli.ts: is missing')]);
});

test('the command exits with status 1 only on a violation', { timeout: 60_000 }, async () => {
  const check = (files: Record<string, string>) => runScript('scripts/check-imports.ts', tree(files));
  expect(await check({})).toEqual({ status: 0, output: 'The imports of 10 files follow the rules.\n' });
  expect(await check({ 'code/a.ts': "import '../app/a.ts';" })).toEqual({
    status: 1,
    output: 'src/code/a.ts:1: code imports app, which is above it\n',
  });
});
