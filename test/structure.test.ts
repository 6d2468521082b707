import { existsSync } from 'node:fs';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { filesOf } from './support/marked.ts';
import { Sandbox } from './support/sandbox.ts';

const FILES = filesOf(`
=== src/tax.ts
export function rate() {
  return 0.2;
}
export function unused() {}
export type Country = string;
=== src/index.ts
export { rate as vat, type Country } from './tax';
=== src/cart.ts
import { vat, type Country } from '.';
import 'node:fs';
import './nowhere';
export class Cart {
  country: Country;
  total() {
    return vat();
  }
}
=== src/checkout.ts
import { Cart } from './cart';
export function checkout() {
  return new Cart().total();
}
export const guess = (thing) => thing.total();
=== src/decoy.ts
export function rate() {}
export function stars() {
  return rate();
}
=== test/checkout.test.ts
import { checkout } from '../src/checkout';
test('it', () => checkout());
=== test/stars.test.ts
import { stars } from '../src/decoy';
stars();
=== test/support/cart.ts
import { Cart } from '../../src/cart';
export const full = () => new Cart().total();
=== shop/__init__.py
=== shop/fees.py
def parse_config_file():
    return 1
=== shop/test_fees.py
from . import fees
import os, shop.fees
def test_fee():
    fees.parse_config_file()
`);

const shop = (box = new Sandbox()) => {
  const repo = box.repo(FILES);
  return { box, repo, index: box.index(repo) };
};
const dependents = ({ result }) =>
  result.items.map(({ depth, confidence, path, within }) => `${depth} ${confidence} ${path} ${within}`);

describe('impact of a symbol', () => {
  test('goes by depth, keeps doubt apart, and names the tests', async () => {
    const reply = await shop().index.impact('src/tax.ts:rate');
    expect(dependents(reply)).toEqual([
      '1 certain src/cart.ts Cart.total',
      '1 certain src/index.ts null',
      '2 certain src/checkout.ts checkout',
      '2 certain test/support/cart.ts full',
      '2 possible src/checkout.ts guess',
      '3 certain test/checkout.test.ts null',
    ]);
    expect(reply.result).toMatchObject({ tests: ['test/checkout.test.ts'], stopped: null });
    expect(reply.result.items.at(-1)).toMatchObject({ line: 2, via: 'checkout', isTest: true });
  });

  test('says where it stopped, also over MCP', async () => {
    const { box, repo, index } = shop();
    const { result } = await index.impact('src/tax.ts:rate', { depth: 2, limit: 1 });
    expect(result.stopped, 'an impact that stopped early').toMatchObject({ depth: 2, unfollowed: 3 });
    const { text } = await (await box.mcp(repo)).call('impact', { symbol: 'src/tax.ts:rate', depth: 2 });
    expect(text).toMatch(/No test file depends on what was followed.\nStopped at depth 2/);
  });

  test('ends on a cycle, and at the limit of definitions', async () => {
    const box = new Sandbox();
    const many = Array.from({ length: 600 }, (_, at) => `function f${at}() { a(); }`).join('\n');
    const index = box.index(box.folder({ 'a.js': 'function a() { b(); }\nfunction b() { a(); }', 'b.js': many }));
    expect((await index.impact('b', { depth: 9 })).result).toMatchObject({
      total: 601,
      stopped: { why: expect.stringContaining('500') },
    });
  });
});

describe('impact of a diff', () => {
  const after = async (files, revision = 'HEAD') => {
    const { repo, index } = shop();
    repo.write(
      Object.fromEntries(
        Object.entries(files).map(([path, edit]) => [path, Array.isArray(edit) ? FILES[path].replace(...edit) : edit]),
      ),
    );
    return index.impact({ diff: revision });
  };
  const subjects = ({ result }) =>
    result.subjects.map(({ path, name, removed }) => `${removed ? '-' : ''}${name ?? path}`);

  test.for([
    ['nothing', {}, [], []],
    [
      'line ends, blank lines and a comment',
      { 'src/tax.ts': `// Tax.\n\n${FILES['src/tax.ts']}`.replaceAll('\n', '\r\n') },
      [],
      [],
    ],
    ['a changed line', { 'src/tax.ts': ['0.2', '0.3'] }, ['rate'], ['test/checkout.test.ts']],
    ['a deleted line', { 'src/tax.ts': ['  return 0.2;\n', ''] }, ['rate'], ['test/checkout.test.ts']],
    ['an added import', { 'src/checkout.ts': ['{ Cart }', '{ Cart, other }'] }, [], []],
    [
      'a repointed import',
      { 'src/cart.ts': ["from '.'", "from './decoy'"] },
      ['Cart.country', 'Cart.total'],
      ['test/checkout.test.ts'],
    ],
    ['a renamed function', { 'src/decoy.ts': ['stars', 'moons'] }, ['moons', '-stars'], ['test/stars.test.ts']],
    ['a deleted file', { 'src/decoy.ts': null }, ['-rate', '-stars'], ['test/stars.test.ts']],
    ['a new call at the top', { 'src/decoy.ts': [/$/, 'rate();\n'] }, ['src/decoy.ts'], ['test/stars.test.ts']],
    ['an untracked test', { 'test/new.test.ts': 'const a = 1;\n' }, ['a'], ['test/new.test.ts']],
    ['Python', { 'shop/fees.py': ['1', '2'] }, ['parse_config_file'], ['shop/test_fees.py']],
  ])('%s', async ([, files, changed, tests]) => {
    const reply = await after(files);
    expect([subjects(reply), reply.result.tests, reply.receipt.gaps]).toEqual([changed, tests, []]);
  });

  test('a repointed barrel reaches the tests of those who use it', async () => {
    const reply = await after({
      'src/index.ts': ["rate as vat, type Country } from './tax'", "rate as vat } from './decoy'"],
    });
    expect(dependents(reply)).toContain('1 possible src/cart.ts Cart.total');
    expect(reply.result.tests).toEqual(['test/checkout.test.ts']);
  });

  test('a changed config is a gap, and a bad revision an error', async () => {
    expect((await after({ 'tsconfig.json': '{}' })).receipt.gaps).toMatchObject([{ path: 'tsconfig.json' }]);
    for (const revision of ['nope', '--output=x', 'HEAD..HEAD'])
      await expect(after({}, revision)).rejects.toMatchObject({ code: 'no-such-revision' });
    const box = new Sandbox();
    await expect(box.index(box.folder(FILES)).impact({ diff: 'HEAD' })).rejects.toMatchObject({
      code: 'no-such-revision',
    });
  });

  test("takes an earlier revision on the command line, and runs no program of the repository's", async () => {
    const { box, repo } = shop();
    repo
      .write({ 'src/tax.ts': FILES['src/tax.ts'].replace('0.2', '0.3'), '.gitattributes': '* filter=x diff=x\n' })
      .commit();
    for (const key of ['filter.x.clean', 'filter.x.smudge', 'diff.x.textconv', 'diff.external'])
      repo.git('config', key, `touch ${box.at('ran')}`);
    repo.write({ 'shop/fees.py': FILES['shop/fees.py'].replace('1', '2') });
    expect(subjects(await box.ask(repo, ['impact', '--diff']))).toEqual(['parse_config_file']);
    expect(subjects(await box.ask(repo, ['impact', '--diff', 'HEAD~1']))).toEqual(['parse_config_file', 'rate']);
    expect(existsSync(box.at('ran'))).toBe(false);
    for (const args of [[], ['rate', '--diff']]) expect((await box.ask(repo, ['impact', ...args])).status).toBe(2);
  });
});

describe('deps', () => {
  const edges = ({ result }) =>
    result.items.map((each) => `${each.direction} ${each.path}:${each.line} ${each.target} ${each.confidence}`);

  test('tells the outside from what was not found', async () => {
    expect(edges(await shop().index.deps('src/cart.ts'))).toEqual([
      'import src/cart.ts:1 src/index.ts certain',
      'import src/cart.ts:2 null certain',
      'import src/cart.ts:3 null possible',
      'importer src/checkout.ts:1 src/cart.ts certain',
      'importer test/support/cart.ts:1 src/cart.ts certain',
    ]);
  });

  test('sees a Python module taken from its package', async () => {
    expect(edges(await shop().index.deps('shop/fees.py'))).toEqual([
      'importer shop/test_fees.py:1 shop/fees.py certain',
      'importer shop/test_fees.py:2 shop/fees.py certain',
    ]);
  });

  test('counts require and import(), and names a file that it could not analyse', async () => {
    const box = new Sandbox();
    const files = {
      'db.js': '',
      'a.cjs': "require('./db');",
      'b.ts': "import('./db');",
      'c.astro': "import './db';",
      'd.astro': 'other',
    };
    const reply = await box.index(box.folder(files)).deps('db.js');
    expect(reply.result).toMatchObject({ imports: 0, importers: 2 });
    expect(reply.receipt.gaps.map(({ path }) => path)).toEqual(['c.astro']);
  });
});

test('map credits the file behind a barrel, and keeps to its budget', async () => {
  const { box, repo, index } = shop();
  const { items, total } = (await index.map()).result;
  expect(items.slice(0, 2)).toMatchObject([
    {
      path: 'src/cart.ts',
      dependents: 2,
      definitions: [
        { name: 'Cart', dependents: 2 },
        { qualifiedName: 'Cart.total', dependents: 2 },
      ],
    },
    { path: 'src/tax.ts', dependents: 2, definitions: [{ name: 'rate' }, { name: 'Country' }] },
  ]);
  const { stdout } = await box.run(['map', '--budget', '400'], { cwd: repo });
  expect(stdout.length).toBeLessThanOrEqual(400);
  expect(stdout).toContain(`of ${total}. For more`);
  expect((await (await box.mcp(repo)).call('map', { path: 'shop' })).text).toMatch(
    /^shop\/__init__.py {2}used by 1 file/,
  );
});

describe('a tree that is walked in parts', () => {
  const USERS = 700;
  const NO_MORE_TIME = /^not examined in the time allowed; (ask again, or )?raise index.waitSeconds$/;

  async function indexed() {
    const box = new Sandbox();
    const user = (at) => [`user${at}.ts`, `import { rate } from './tax';\nexport const price${at} = rate();\n`];
    const root = box.folder({
      ...Object.fromEntries(Array.from({ length: USERS }, (_, at) => user(at))),
      'a/tsconfig.json': '{ broken',
      'a/first.ts': "import 'alias';\n",
      'tax.ts': 'export function rate() {}\n',
    });
    const index = box.index(root);
    await index.index();
    return { root, index };
  }

  /** The clock runs only as the walk asks for time, and so fast that this is up after some hundreds of files. Counts them. */
  function hurry() {
    const start = performance.now();
    let now = start;
    const clock = vi.spyOn(performance, 'now').mockImplementation(() => {
      if (new Error().stack.includes('hasTimeFor')) now += 50;
      return now;
    });
    onTestFinished(() => clock.mockRestore());
    return () => (now - start) / 50;
  }

  test('is answered as a whole', async () => {
    const { root, index } = await indexed();
    expect((await index.deps('tax.ts')).result.importers).toBe(USERS);
    expect((await index.find('price', { fuzzy: true })).result.total).toBe(USERS);
    const tax = { path: 'tax.ts', dependents: USERS, definitions: [{ name: 'rate', dependents: USERS }] };
    for (const { result } of await Promise.all([index.map(), index.map()])) expect(result.items[0]).toMatchObject(tax);
    root.write({ 'user1.ts': null });
    expect((await index.map()).result.items[0].dependents, 'a count of an earlier tree').toBe(USERS - 1);
  });

  test('is not searched for each further definition once the time is up', async () => {
    const box = new Sandbox();
    const file = (at) => [`cart${at}.ts`, `export class Cart${at} { close(other) { other.close(); } }\n`];
    const index = box.index(box.folder(Object.fromEntries(Array.from({ length: 200 }, (_, at) => file(at)))));
    await index.index();
    const looks = hurry();
    expect((await index.callers('close')).receipt.freshness).toMatchObject({ state: 'behind', pending: 200 });
    expect(looks(), 'the files that were looked at').toBeLessThan((200 * 200) / 4);
  });

  test('is left when the time is up, and `map` goes on from there', async () => {
    const { index } = await indexed();
    hurry();
    for (const ask of [() => index.deps('tax.ts'), () => index.find('price', { fuzzy: true }), () => index.map()]) {
      const { freshness } = (await ask()).receipt;
      expect(freshness).toMatchObject({ state: 'behind', why: expect.stringMatching(NO_MORE_TIME) });
      expect(freshness.pending, 'the files that were left').toBeGreaterThan(USERS / 3);
    }
    await index.map();
    const { result, receipt } = await index.map();
    expect(receipt).toMatchObject({ freshness: { state: 'current' }, gaps: [{ path: 'a/tsconfig.json' }] });
    expect(result.items[0]).toMatchObject({ path: 'tax.ts', dependents: USERS });
  });
});

test('a fuzzy search ranks by words and their starts', async () => {
  const box = new Sandbox();
  const names = [
    'reparseConfig',
    'configParser',
    'parseHTTPConfig',
    'parseConfigFile',
    'parse_config',
    'parseConfig',
    'parse',
  ];
  const source = `${names.map((name) => `export function ${name}() {}`).join('\n')}\nclass Config { parse() {} close() {} }`;
  const index = box.index(box.folder({ 'a.ts': source }));
  const found = async (name, options) =>
    (await index.find(name, { fuzzy: true, ...options })).result.items.map((each) => each.qualifiedName);
  expect(await found('parseConfig')).toEqual([
    'parseConfig',
    'parse_config',
    'parseConfigFile',
    'parseHTTPConfig',
    'Config.parse',
    'configParser',
    'reparseConfig',
  ]);
  expect(await found('pcf')).toEqual(['parseConfigFile']);
  expect(await found('http conf')).toEqual(['parseHTTPConfig']);
  expect(await found('config', { kind: 'method' })).toEqual([]);
  expect(await found('clsoe')).toEqual(['Config.close']);
  expect(await found('zebra')).toEqual([]);
  const notesOf = async (name) => (await index.find(name, { fuzzy: true })).receipt.notes;
  expect(await notesOf('clsoe')).toEqual([expect.stringContaining('near spellings')]);
  expect(await notesOf('close')).toBeUndefined();
});

describe('impact --diff', () => {
  const after = async (files, changes) => {
    const box = new Sandbox();
    const repo = box.repo(files).write(changes);
    const { result, receipt } = await box.index(repo).impact({ diff: 'HEAD' });
    return { tests: result.tests, gaps: receipt.gaps.map(({ path }) => path) };
  };

  test('follows a top-level statement that calls nothing', async () => {
    const config = (debug) => ({ 'config.ts': `export const config = {};\nconfig.debug = ${debug};\n` });
    const files = { ...config(false), 'a.test.ts': 'import { config } from "./config";\n' };
    expect(await after(files, config(true))).toEqual({ tests: ['a.test.ts'], gaps: [] });
  });

  test('credits a deleted line to the overload that had it', async () => {
    const source = (line) => ({ 'M.java': `class M {\n void f(int a) {\n${line} }\n void f(String a) {}\n}\n` });
    const user = (name, value) => ({ [`${name}.java`]: `class ${name} { void t(M m) { m.f(${value}); } }` });
    const files = { ...source('a++;\n'), ...user('IntTest', '1'), ...user('TextTest', '"a"') };
    expect(await after(files, source(''))).toEqual({ tests: ['IntTest.java'], gaps: [] });
  });

  test('finds the importers of a deleted file that defined nothing, and names a deleted config', async () => {
    const files = {
      'tsconfig.json': '{}',
      'lib/index.ts': 'export * from "./a";\n',
      'lib/a.ts': '',
      'poly.ts': 'globalThis.x = 1;\n',
      'lib/near.test.ts': 'import ".";\n',
      'far.test.ts': 'import "./lib";\n',
      'poly.test.ts': 'import "./poly.js";\n',
      'other.test.ts': 'import "./nowhere";\n',
    };
    expect(await after(files, { 'lib/index.ts': null, 'poly.ts': null, 'tsconfig.json': null })).toEqual({
      tests: ['far.test.ts', 'lib/near.test.ts', 'poly.test.ts'],
      gaps: ['tsconfig.json'],
    });
  });
});

test('where files share names, deps follows uses, and names a file that could hold one', async () => {
  const box = new Sandbox();
  const index = box.index(
    box.folder({
      'alpha.go': 'package a\nfunc Foo() {}\n',
      'user.go': 'package a\n\nfunc f() { Foo() }\n',
      'other.go': 'package a\nfunc g(Foo func()) { Foo() }\n',
      'big.go': `package a\nfunc h() { Foo() }\n${'// padding\n'.repeat(1_600_000)}`,
    }),
  );
  const { result, receipt } = await index.deps('alpha.go');
  expect(result.items).toEqual([
    { direction: 'importer', path: 'user.go', line: 3, specifier: 'a.Foo', target: 'alpha.go', confidence: 'certain' },
  ]);
  expect(receipt.gaps.map(({ path }) => path)).toEqual(['big.go']);
});

test('a cold tree finds a definition whose name is not in its text', async () => {
  const box = new Sandbox();
  const index = box.index(box.folder({ 'a.js': 'module.exports = function () {};\n' }));
  expect((await index.find('default')).result.total).toBe(1);
});

test('a top-level statement that hands a function on depends on it, and callers points to refs', async () => {
  const box = new Sandbox();
  const files = {
    'a.js': 'function h() {}\napp.get("/", h);\nexport { h };\nfunction g() {}\nfunction f() { on(g); }\n',
  };
  const index = box.index(box.folder(files));
  expect((await index.impact('h')).result.items).toMatchObject([{ path: 'a.js', line: 2, within: null }]);
  expect((await index.callers('g')).receipt.notes).toEqual([expect.stringContaining('refs lists')]);
  expect((await index.callers('f')).receipt.notes).toBeUndefined();
});

test.for([
  ['my::fn-x', 'lib.sh:1'],
  ['cart::Cart::new', 'src/cart/mod.rs:2'],
  ['User#save!', 'user.rb:2'],
  ['shop.tax.rate', 'shop/tax.py:1'],
])('%s is a symbol', async ([symbol, place]) => {
  const box = new Sandbox();
  const root = box.folder({
    'lib.sh': 'my::fn-x() { :; }\n',
    'src/cart/mod.rs': 'pub struct Cart;\nimpl Cart { pub fn new() {} }\n',
    'src/other.rs': 'pub struct Cart;\nimpl Cart { pub fn new() {} }\n',
    'user.rb': 'class User\n  def save!; end\nend\n',
    'shop/tax.py': 'def rate(): pass\n',
    'shop/fee.py': 'def rate(): pass\n',
  });
  const { result } = await box.index(root).show(symbol);
  expect(result.items.map(({ path, line }) => `${path}:${line}`)).toEqual([place]);
});
