import fc from 'fast-check';
import { expect, test } from 'vitest';
import { BARRIERS, sandboxWith } from '../support/barriers.ts';

// Every file has a few versions, and null deletes it. Together they repoint barrels and aliases, add and
// remove exports that unchanged files import, shadow modules, break syntax and change what is ignored.
const VERSIONS = {
  'src/a.ts': [
    'export function pick() {}\n',
    '\nexport default function pick() {}\n',
    'export const other = 1;\n',
    'export function pick( {\n',
    null,
  ],
  'src/a/index.ts': ['export class Box { pick() {} }\nexport const pick = () => new Box().pick();\n', null],
  'src/b.ts': ['export function pick() {}\nexport class Box { pick() {} }\n', 'export { pick } from "./a";\n', null],
  'src/index.ts': [
    'export * from "./a";\n',
    'export * from "./b";\n',
    'export { default as pick } from "./a";\n',
    'export { pick as take } from "./b";\n',
    null,
  ],
  'src/use.ts': [
    'import { pick, take, Box } from ".";\nexport function go() {\n  pick();\n  take();\n  new Box().pick();\n}\n',
    'import { pick } from "@lib";\nimport any from "lib";\nexport function go() {\n  pick();\n  any();\n}\n',
  ],
  'gen/use.js': ['const { pick } = require("../src");\npick();\n', null],
  'src/package.json': ['{ "name": "lib", "main": "a.js" }', '{ "name": "lib", "main": "b.js" }', null],
  'tsconfig.json': [
    '{ "extends": "./base.json" }',
    '{ "compilerOptions": { "paths": { "@lib": ["./src/b"] } } }',
    '{ broken',
    null,
  ],
  'base.json': [
    '{ "compilerOptions": { "paths": { "@lib": ["./src/a"] } } }',
    '{ "compilerOptions": { "paths": { "@lib": ["./src"] } } }',
    null,
  ],
  '.gitignore': ['gen/\n', 'b.*\n', null],
  'src/.gitignore': ['/a/\n', '!b.ts\n', null],
  'pkg/__init__.py': ['from .a import pick\n', 'from .b import *\n', '', null],
  'pkg/a.py': ['def pick(): pass\n', 'class Box:\n    def pick(self): pass\n', null],
  'pkg/b.py': ['\ndef pick(): pass\n', 'from .a import *\n', null],
  'main.py': [
    'import pkg\ndef go():\n    pkg.pick()\n    pkg.Box().pick()\n',
    'from pkg.b import pick as p\ndef go():\n    p()\n',
  ],
};

// Each of these changes which `pick` a receiver leads to, from a file that does not name the caller.
const TYPED_VERSIONS = {
  'src/use.ts': [
    'import { each, open, type Shelf } from "./shelf";\nexport function go(shelf: Shelf) {\n  shelf.top().pick();\n  each((item) => item.pick());\n  open().then((all) => all[0].pick());\n}\n',
  ],
  'src/shelf.ts': [
    'import type { Box } from "./box";\nimport { Stack } from "./stack";\nexport class Shelf extends Stack<Box> {}\nexport function each(f: (item: Box) => void) {}\nexport declare function open(): Promise<Box[]>;\n',
    'import type { Bag } from "./box";\nimport type { Stack } from "./stack";\nexport type Shelf = Stack<Bag>;\nexport function each(f: (item: Bag) => void) {}\nexport const open = async () => [];\n',
  ],
  'src/stack.ts': ['export class Stack<T> { top(): T {} }\n', 'export class Stack<T> { top(): any {} }\n', null],
  'src/box.ts': [
    'export class Box {\n  pick() {}\n}\nexport class Bag {\n  pick() {}\n}\n',
    'export interface Bag { pick(): void }\nexport class Box implements Bag {\n  pick() {}\n}\n',
  ],
  'go.mod': ['module shop\n', 'module other\n', null],
  'main.go': ['package main\nimport "shop/box"\nfunc run() {\n\tbox.New().Pick()\n\tbox.Pick()\n\tpick()\n}\n'],
  'pick_linux.go': ['package main\nfunc pick() {}\n', null],
  'pick_more.go': ['//go:build windows\n\npackage main\nfunc pick() {}\n', 'package other\nfunc pick() {}\n', null],
  'box/new.go': [
    'package box\nfunc New() *Box { return nil }\n',
    'package box\nfunc New() Bag { return nil }\nfunc Pick() {}\n',
    null,
  ],
  'box/types.go': [
    'package box\ntype Box struct{}\ntype Bag interface{ Pick() }\n',
    'package box\ntype Box struct{ Bag }\ntype Bag struct{}\nfunc (Bag) Pick() {}\n',
  ],
  'box/pick.go': ['package box\nfunc (b *Box) Pick() {}\n', null],
  'main.py': ['from stock import load\ndef go():\n    load()["a"].pick()\n'],
  'stock.py': [
    'from kinds import Box\ndef load() -> dict[str, Box]: ...\n',
    'from kinds import Bag\ndef load() -> dict[str, Bag]: ...\n',
    'def load(): ...\n',
  ],
  'kinds.py': [
    'class Box:\n    def pick(self): ...\nclass Bag(Box): ...\n',
    'class Bag:\n    def pick(self): ...\nclass Box: ...\n',
  ],
};

async function answersOf(index) {
  const questions = [
    index.refs('pick'),
    index.callers('pick'),
    index.callers('Pick'),
    index.callees('go'),
    index.find('Box'),
    index.grep('pick'),
    index.impact('pick'),
    index.deps('src/use.ts'),
    index.map(),
    index.find('pi', { fuzzy: true }),
  ];
  const replies = await Promise.all(
    questions.map((reply) => reply.catch(({ code, receipt }) => ({ result: code, receipt }))),
  );
  return replies.map(({ result, receipt: { tree, gaps, freshness } }) => ({
    result,
    tree,
    gaps,
    freshness: freshness.state,
  }));
}

const EDITS = { imports: VERSIONS, types: TYPED_VERSIONS };
const CASES = BARRIERS.flatMap((barrier) => Object.keys(EDITS).map((kind) => [kind, barrier]));

test.for(CASES)('after edits to %s, an index equals a fresh one, by %s', async ([kind, barrier]) => {
  const box = sandboxWith(barrier);
  const edit = fc.constantFrom(
    ...Object.entries(EDITS[kind]).flatMap(([path, versions]) => versions.map((text) => ({ [path]: text }))),
  );
  const seen = new Set();
  let count = 0;
  const property = fc.asyncProperty(
    fc.array(fc.array(edit, { minLength: 1, maxLength: 4 }), { minLength: 8, maxLength: 8 }),
    async (steps) => {
      const repo = box
        .repo({}, `repo${count++}`)
        .write(Object.fromEntries(Object.entries(EDITS[kind]).map(([path, [first]]) => [path, first])));
      const edited = box.index(repo, { watch: true });
      await edited.index();
      for (const edits of steps) {
        for (const each of edits) repo.write(each);
        const answers = await answersOf(edited);
        const fresh = box.index(repo, { db: box.at(`fresh${count++}.db`) });
        expect(answers).toEqual(await answersOf(fresh));
        await fresh.close();
        seen.add(JSON.stringify([answers[1].result, answers[2].result]));
      }
      await edited.close();
    },
  );
  await fc.assert(property, { seed: 7, numRuns: 4, endOnFailure: true });
  expect(seen.size).toBeGreaterThan(15);
});
