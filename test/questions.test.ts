import { describe, expect, test } from 'vitest';
import { filesOf } from './support/marked.ts';
import { places, Sandbox, SHOP } from './support/sandbox.ts';

const FILES = filesOf(`
=== src/cart.ts
// A heading that is about the file.

/** Holds items. */
@tracked
export class Cart<T> extends Base {
  count = 0;
  /**
   * The sum.
   */
  async total(
    tax: number,
  ): Promise<number> {
    const local = 1;
    return tax + local; // TODO round
  }
}
export const LIMIT = 10, double = (n: number) => n * 2;
export interface Line { price: number }
export type Id = string;
export enum Unit { Piece }
=== shop/cart.py
RATE = 0.2

class Cart(Base):
    """Holds items."""

    # The sum.
    @cached
    def total(self, tax: float = 0) -> float:
        self.last = tax
        return tax  # TODO round

    # Not part of total.
=== README.md
TODO write
`);

function open(files = FILES) {
  const box = new Sandbox();
  const folder = box.folder(files);
  return { folder, index: box.index(folder) };
}

const brief = ({ result }) =>
  result.items.map((d) => `${d.line}-${d.endLine} ${d.kind} ${d.qualifiedName}: ${d.signature}`);

test('outline lists definitions in order, and no locals', async () => {
  const { index } = open();
  expect(brief(await index.outline('src/cart.ts'))).toEqual([
    '5-16 class Cart: export class Cart<T> extends Base',
    '6-6 property Cart.count: count = 0',
    '10-15 method Cart.total: async total(tax: number): Promise<number>',
    '17-17 variable LIMIT: export const LIMIT = 10',
    '17-17 function double: double = (n: number) =>',
    '18-18 interface Line: export interface Line',
    '18-18 property Line.price: price: number',
    '19-19 type Id: export type Id = string',
    '20-20 enum Unit: export enum Unit',
    '20-20 property Unit.Piece: Piece',
  ]);
  expect(brief(await index.outline('shop/cart.py'))).toEqual([
    '1-1 variable RATE: RATE = 0.2',
    '3-10 class Cart: class Cart(Base)',
    '8-10 method Cart.total: def total(self, tax: float = 0) -> float',
    '9-9 property Cart.last: self.last = tax',
  ]);
});

describe('find', () => {
  test('matches exactly, and filters by kind and path', async () => {
    const { index } = open();
    expect(places(await index.find('total'))).toEqual(['shop/cart.py:8', 'src/cart.ts:10']);
    expect(places(await index.find('Cart.total', { path: 'src' }))).toEqual(['src/cart.ts:10']);
    expect(places(await index.find({ name: 'total', path: '*.py' }))).toEqual(['shop/cart.py:8']);
    const filtered = await index.find('total', { kind: 'class' });
    expect(filtered.result.total).toBe(0);
    expect(filtered.receipt.notes).toEqual(['the filters left out 2 of that name']);
  });

  test('suggests near names, from this tree only', async () => {
    const { index, folder } = open();
    expect((await index.find('limit')).result).toEqual({ items: [], total: 0, suggestions: ['LIMIT'] });
    expect((await index.find('totl')).result.suggestions).toEqual(['total']);
    folder.write({ 'src/cart.ts': null });
    expect((await index.find('limit')).result.suggestions).toEqual([]);
  });

  test.each(['"', 'a OR b', 'x*', '__proto__', 'constructor', '(', '\\', '.', '+total', '😀'])(
    'takes %s as text',
    async (name) => {
      expect((await open().index.find(name)).result.total).toBe(0);
    },
  );
});

describe('show', () => {
  test('gives the source with its doc comment and decorators', async () => {
    const { index } = open();
    const [python, typescript] = (await index.show('Cart.total')).result.items;
    expect(python.source).toMatch(/^ {4}# The sum\.\n {4}@cached\n.*TODO round$/s);
    expect(typescript.source).toMatch(/^ {2}\/\*\*\n {3}\* The sum\..*\n {2}}$/s);
    expect((await index.show('src/cart.ts:Cart')).result.items[0].source).toMatch(
      /^\/\*\* Holds items\. \*\/\n@tracked\n/,
    );
  });

  test('path:line is the definition named there, else the one around it', async () => {
    const { index } = open();
    expect(places(await index.show('src/cart.ts:5'))).toEqual(['src/cart.ts:5']);
    expect(places(await index.show('src/cart.ts:14:7'))).toEqual(['src/cart.ts:10']);
    await expect(index.show('src/cart.ts:1')).rejects.toMatchObject({ code: 'no-such-symbol' });
  });
});

test('an unknown symbol is an error with near names and a receipt', async () => {
  const { index, folder } = open();
  await expect(index.callers('totl')).rejects.toMatchObject({
    name: 'CandorError',
    code: 'no-such-symbol',
    remedy: 'Near names: total.',
    receipt: { root: folder.path, freshness: { state: 'current' }, gaps: [] },
  });
});

test('a folder given for a file, or a file or range for a symbol, is called that', async () => {
  const { index } = open();
  for (const path of ['src', 'src/', '.'])
    await expect(index.outline(path)).rejects.toMatchObject({ code: 'no-such-file', cause: `${path} is a folder.` });
  await expect(index.deps('sr')).rejects.toMatchObject({ cause: expect.stringContaining('there is no such file') });
  await expect(index.impact('src/cart.ts')).rejects.toMatchObject({
    code: 'no-such-symbol',
    cause: 'No definition is named src/cart.ts, which is a file.',
    remedy: expect.stringContaining('src/cart.ts:name'),
  });
  await expect(index.show('src/cart.ts:1-2')).rejects.toMatchObject({
    remedy: 'Name one line of the definition, as src/cart.ts:1.',
  });
  await expect(index.callers('../cart.ts')).rejects.toMatchObject({ code: 'no-such-symbol' });
});

test('a name of two letters is near only to itself in another case', async () => {
  const { index } = open();
  expect((await index.find('notes.md')).result.suggestions).toEqual([]);
  expect((await index.find('ID')).result.suggestions).toEqual(['Id']);
});

test('sites name their line, their surroundings and their own target', async () => {
  const { index } = open({ ...SHOP, 'other.py': 'def rate(): pass\nrate()\n' });
  expect((await index.callers('rate')).result).toEqual({
    total: 2,
    certain: 2,
    definitions: 2,
    notCalled: 0,
    mentions: { total: 0, items: [], inComments: 0 },
    items: [
      {
        path: 'cart.ts',
        line: 3,
        text: 'return rate();',
        within: 'total',
        name: 'rate',
        confidence: 'certain',
        target: { path: 'tax.ts', line: 1 },
      },
      {
        path: 'other.py',
        line: 2,
        text: 'rate()',
        within: null,
        name: 'rate',
        confidence: 'certain',
        target: { path: 'other.py', line: 1 },
      },
    ],
  });
});

test('the callers of a method that also runs unnamed say what they lack', async () => {
  const { index } = open({ 'a.py': 'class A:\n  def __call__(self): pass\nA()()\n' });
  expect((await index.callers('__call__')).receipt.notes).toEqual([
    expect.stringContaining('also runs where it is not called by name'),
  ]);
});

test('a callee outside the tree has no target, and an unsettled one has each candidate', async () => {
  const { index } = open({
    'a.py': 'class A:\n  def go(self): pass\nclass B:\n  def go(self): pass\ndef f(x):\n  print(x.go())\n',
  });
  const { items } = (await index.callees('f')).result;
  expect(items.map(({ name, confidence, target }) => [name, confidence, target?.line])).toEqual([
    ['print', 'certain', undefined],
    ['go', 'possible', 2],
    ['go', 'possible', 4],
  ]);
});

describe('grep', () => {
  test('searches all text and names the definition around each match', async () => {
    const { index } = open({ ...FILES, 'logo.png': Buffer.from('\x89PNG\0\0\0\0\0\0TODO') });
    expect((await index.grep('TODO \\w+')).result.items).toEqual([
      { path: 'README.md', line: 1, text: 'TODO write', within: null },
      { path: 'shop/cart.py', line: 10, text: 'return tax  # TODO round', within: 'Cart.total' },
      { path: 'src/cart.ts', line: 14, text: 'return tax + local; // TODO round', within: 'Cart.total' },
    ]);
    expect(places(await index.grep('todo', { ignoreCase: true, path: 'src' }))).toEqual(['src/cart.ts:14']);
    expect(places(await index.grep('total(', { fixed: true }))).toEqual(['shop/cart.py:8', 'src/cart.ts:10']);
    expect((await index.grep('--version')).result.total).toBe(0);
  });

  test('fails, and says to ask again, if ripgrep is killed', async () => {
    const box = new Sandbox();
    box.write({
      'kill.cjs': `const children = require('node:child_process');
        const { spawn } = children;
        children.spawn = (file, args, options) =>
          file.endsWith('rg') ? spawn('sh', ['-c', 'kill -9 $$'], options) : spawn(file, args, options);`,
    });
    const env = { NODE_OPTIONS: `--require ${box.at('kill.cjs')}` };
    const { error } = await box.ask(box.folder(FILES), ['grep', 'total', '--no-daemon'], { env });
    expect(error).toMatchObject({ code: 'tool-failed', remedy: expect.stringMatching(/^Ask again/) });
  });

  test('refuses a bad pattern, a path that matches nothing, and too many matches', async () => {
    const { index } = open({ ...FILES, 'many.txt': 'x\n'.repeat(100_001) });
    await expect(index.grep('total(')).rejects.toMatchObject({
      code: 'bad-pattern',
      cause: expect.stringContaining('unclosed group'),
    });
    await expect(index.grep('x', { path: 'scr' })).rejects.toMatchObject({ code: 'no-such-file' });
    await expect(index.grep('x')).rejects.toMatchObject({ code: 'request-too-large' });
  });
});

test('pages add up to the whole list, and a cursor into a changed list is refused', async () => {
  const calls = (count) => `export function f() {}\n${'f();\n'.repeat(count)}`;
  const { index, folder } = open({ 'a.ts': calls(250) });
  const pages = [await index.callers('f')];
  while (pages.at(-1).result.next) pages.push(await index.callers('f', { cursor: pages.at(-1).result.next }));
  expect(pages.map(({ result }) => [result.items.length, result.total])).toEqual([
    [100, 250],
    [100, 250],
    [50, 250],
  ]);
  expect(pages.flatMap(places)).toEqual(places(await index.callers('f', { all: true })));

  folder.write({ 'a.ts': calls(251) });
  await expect(index.callers('f', { cursor: pages[0].result.next })).rejects.toMatchObject({ code: 'stale-cursor' });
});

test('index parses each content once, and status counts by language', async () => {
  const { index, folder } = open({
    ...SHOP,
    'copy.ts': SHOP['tax.ts'],
    'a.py': 'x = 1\n',
    'main.zig': 'const main = 1;\n',
  });
  expect((await index.index()).result).toEqual({ files: 5, parsed: 3, reused: 1, skipped: 1 });
  folder.write({ 'a.py': 'x = 2\n' });
  expect((await index.index()).result).toEqual({ files: 5, parsed: 1, reused: 3, skipped: 1 });
  expect((await index.status()).result).toEqual({
    files: 5,
    pending: 0,
    languages: { typescript: 3, python: 1, zig: 1 },
    skipped: [{ path: 'main.zig', why: 'no extractor for zig' }],
    skippedTotal: 1,
    daemon: { state: 'none' },
  });
});

test('a cold question parses only what it needs, and is complete', async () => {
  const unrelated = Array.from({ length: 50 }, (_, n) => [`other${n}.ts`, `export const other${n} = ${n};\n`]);
  const { index } = open({ ...SHOP, ...Object.fromEntries(unrelated) });
  const reply = await index.callers('rate');
  expect(places(reply)).toEqual(['cart.ts:3']);
  expect(reply.receipt.freshness.state).toBe('current');
  expect((await index.index()).result).toMatchObject({ parsed: 50, reused: 2 });
});
