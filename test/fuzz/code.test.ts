// Damaged source and project files, through a real index. Most start as the marked sources of test/resolve-*.test.ts.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { filesOf } from '../support/marked.ts';
import { fuzz, mutatedBytes, mutatedJson, mutatedLines, outcomeOf } from '../support/mutate.ts';
import { Sandbox } from '../support/sandbox.ts';

const TESTS = join(import.meta.dirname, '../quick');
const SUITES = readdirSync(TESTS).filter((name) => name.startsWith('resolve-'));
const PROJECTS = 8;

const PROJECT_FILES = [
  {
    'go.mod': 'module example.com/shop\n\ngo 1.22\n',
    'tax/tax.go': 'package tax\nfunc Rate() {}\n',
    'main.go': 'package main\nimport "example.com/shop/tax"\nfunc main() { tax.Rate() }\n',
  },
  {
    'pnpm-workspace.yaml': "packages:\n  - 'packages/*'\n",
    'lerna.json': '{"packages":["packages/*"]}',
    'tsconfig.json': '{"extends":"./base.json","compilerOptions":{"baseUrl":".","paths":{"@/*":["packages/*"]}}}',
    'packages/tax/package.json': '{"name":"tax","main":"lib/a.js","exports":{".":{"import":"./src/a.ts"}}}',
    'packages/tax/src/a.ts': 'export function rate() {}\n',
    'cart.ts': "import { rate } from 'tax';\nimport '@/tax/src/a';\nexport const total = () => rate();\n",
  },
];

function projectsOf(suite) {
  const literals = readFileSync(join(TESTS, suite), 'utf8').matchAll(/^(=== (?:[^`\\]|\\.)*)`/gms);
  return [...literals].map(([, source]) => filesOf(source.replace(/\\([\\`$])/g, '$1')));
}

function damaged(text) {
  const ways = [fc.constant(text), mutatedBytes(text), mutatedLines(text)];
  try {
    return fc.oneof(...ways, mutatedJson(JSON.parse(text)));
  } catch (error) {
    if (error instanceof SyntaxError) return fc.oneof(...ways);
    throw error;
  }
}

test.each([...SUITES.map((suite) => [suite, projectsOf(suite)]), ['project files', PROJECT_FILES]])(
  'no damage to the sources of %s fails an extractor or a question',
  async (_, originals) => {
    const box = new Sandbox();
    const folder = box.folder({});
    const index = box.index(folder);
    const projects = originals.map((files) =>
      fc.record(Object.fromEntries(Object.entries(files).map(([path, text]) => [path, damaged(text)]))),
    );
    const check = async (all) => {
      const files = all.flatMap((each, n) => Object.entries(each).map(([path, text]) => [`p${n}/${path}`, text]));
      folder.write(Object.fromEntries(all.map((_, n) => [`p${n}`, null]))).write(Object.fromEntries(files));
      await index.index();
      const { skipped } = (await index.status({ all: true })).result;
      expect(skipped.filter(({ why }) => /the parser|parsing took/.test(why))).toEqual([]);
      for (const [path] of files) {
        await outcomeOf(index.deps(path));
        const { result } = await outcomeOf(index.outline(path, { limit: 3 }));
        for (const { line } of result?.items ?? []) {
          await outcomeOf(index.refs(`${path}:${line}`));
          await outcomeOf(index.callees(`${path}:${line}`));
        }
      }
    };
    await fuzz(2, fc.array(fc.oneof(...projects), { minLength: PROJECTS, maxLength: PROJECTS }), check, {
      shrinks: false,
    });
  },
);
