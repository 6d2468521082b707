// Every occurrence of a name is an item, a mention, a comment, in a gap, or provably something else.
import { describe, expect, test } from 'vitest';
import { Random } from '../../bench/random.ts';
import { operation } from '../../src/protocol/operations.ts';
import { withinBudget } from '../../src/protocol/render/reply.ts';
import { places, Sandbox } from '../support/sandbox.ts';

const PYTHON = { 'tax.py': 'def net_rate():\n    pass\n' };

function open(files, { git = false, ...options } = {}) {
  const box = new Sandbox();
  const folder = git ? box.repo(files) : box.folder(files);
  return { folder, index: box.index(folder, options) };
}

const mentioned = ({ result }) => result.mentions.items.map(({ path, line, kind }) => `${path}:${line} ${kind}`).sort();
const textOf = (name, { result }) => operation(name).render(result);

describe('what no extractor follows is a mention', () => {
  test.each([
    [
      'Rails views',
      'cents',
      {
        'o.rb': 'class O\n  def cents; end\nend\n',
        'a.html.erb': '<%= o.cents %>',
        'a.haml': '= o.cents',
        'config.ru': 'O.new.cents',
      },
      ['a.haml:1 template', 'a.html.erb:1 template', 'config.ru:1 code'],
    ],
    [
      'an Angular template',
      'C.onSave',
      { 'c.ts': 'export class C { onSave() {} }', 'c.html': '<!-- onSave -->\n<b (click)="onSave()">' },
      ['c.html:2 template'],
    ],
    [
      'Razor',
      'Euro',
      { 'f.cs': 'class F { public static void Euro() {} }', 'v.cshtml': '@F.Euro()' },
      ['v.cshtml:1 template'],
    ],
    [
      'Gradle',
      'stamp',
      { 'J.java': 'class J { static void stamp() {} }', 'build.gradle': 'J.stamp()' },
      ['build.gradle:1 code'],
    ],
    [
      'an Arduino sketch',
      'kern',
      { 'k.c': 'void kern(void) {}', 'k.ino': 'void loop() { kern(); }' },
      ['k.ino:1 code'],
    ],
    [
      'a call from another language',
      'a.c:crc_sum',
      { 'a.c': 'int crc_sum(void) { return 0; }', 'm.go': 'package m\nimport "C"\nfunc f() { C.crc_sum() }\n' },
      ['m.go:3 code'],
    ],
    [
      'a method named in a string',
      'Ldap.startTls',
      {
        'a.php': '<?php\nclass Ldap { function startTls() {} }\n',
        'b.php': "<?php\n$mock->shouldReceive('startTls');\n",
      },
      ['b.php:2 string'],
    ],
    [
      'a file in UTF-16, and one with no extension',
      'net_rate',
      {
        ...PYTHON,
        'a.yml': Buffer.from('\ufeffa: 1\r\nb: net_rate', 'utf16le'),
        Procfile: 'web: tax:net_rate',
        'a.bin': Buffer.from(`${'\x01\0\0'.repeat(9)} net_rate`),
      },
      ['Procfile:1 config', 'a.yml:2 config'],
    ],
    [
      'a name that ends in a mark',
      'paid?',
      { 'o.rb': 'def paid?; end\n', 'a.erb': 'paid\n<%= paid? %>' },
      ['a.erb:2 template'],
    ],
    [
      'the class of a constructor',
      'Job.__init__',
      { 'a.py': 'class Job:\n  def __init__(self): pass\n', 'a.ini': 'run = a.Job' },
      ['a.ini:1 config'],
    ],
  ])('%s', async (_, symbol, files, expected) => {
    const { index } = open(files);
    for (const name of ['refs', 'callers', 'impact']) expect(mentioned(await index[name](symbol))).toEqual(expected);
  });
});

/** Lines with the name `N`, and what each is by construction. `else` says why it is something else. */
const SHAPES = {
  py: {
    head: 'from defs import N',
    lines: [
      ['N()', 'item'],
      ['N()  # N', 'item'],
      ['def f(N): return N + N', 'else: a local'],
      ['class K:\n  def N(self): pass', 'else: another definition'],
      ['import os; os.N()', 'else: outside the tree'],
      ['print(N=1)', 'code'],
      ['def g(N): print(N=N)', 'code'],
      ['x = "# N"', 'string'],
      ['x = """\nN\n"""', 'string'],
      ['def h():\n    """N"""', 'comment'],
      ["# it's N", 'comment'],
      ['x = "N_x éN"', 'no whole word'],
    ],
  },
  ts: {
    lines: [
      ['export function f(N: number) { N = 1; return N; }', 'else: a local'],
      ['{ const N = () => 1; N(); }', 'else: a local'],
      ['(globalThis as any).api.N();', 'code'],
      ["String('http://a/*', 'a N');", 'string'],
      ["/[/*'`]/.test('a N');", 'string'],
      ['/* a\n N */', 'comment'],
      ['// N', 'comment'],
    ],
  },
  go: {
    head: 'package a',
    lines: [
      ['func _(N int) int { return N }', 'else: a local'],
      ['var _ = `\n// N\n`', 'string'],
      ["var _ = '\"' // N", 'comment'],
    ],
  },
  html: {
    lines: [
      ['{{ N }}', 'template'],
      ['<!-- N -->', 'comment'],
      ['<!-- <%= N %> -->', 'template'],
    ],
  },
  yml: {
    lines: [
      ['a: N', 'config'],
      ['# N', 'comment'],
      ['a: xN', 'no whole word'],
    ],
  },
  md: {
    lines: [
      ['Call `N`.', 'comment'],
      ['{{ N }}', 'template'],
    ],
  },
  swift: {
    lines: [
      ['N()', 'code'],
      ['// N', 'comment'],
    ],
  },
  unheard: { lines: [['<N>', 'code']] },
};

function randomFile(random, extension, name) {
  const { head = '', lines } = SHAPES[extension];
  const chosen = [[head, 'item'], ...Array.from({ length: 6 }, () => random.oneOf(lines))];
  const rows = chosen.flatMap(([text, is]) =>
    text.split('\n').map((row) => ({ text: row.replaceAll('N', name), is: row.includes('N') ? is : undefined })),
  );
  return { text: rows.map(({ text }) => text).join(random.oneOf(['\n', '\r\n'])), rows };
}

test.each([1, 2, 3])('each line that holds the name is accounted for, cold and after edits (seed %i)', async (seed) => {
  const random = new Random(seed * 7919);
  const name = ['net_rate', 'größe', 'Rate'][seed - 1];
  const { folder, index } = open({ 'defs.py': `def ${name}(): pass\n` });
  const wholeWord = new RegExp(`(?<![\\p{L}\\d_])${name}(?![\\p{L}\\d_])`, 'u');
  const files = new Map();
  for (let round = 0; round < 5; round++) {
    for (const extension of Object.keys(SHAPES)) {
      const [path, file] = [`f${random.below(2)}.${extension}`, randomFile(random, extension, name)];
      files.set(path, file);
      folder.write({ [path]: file.text });
    }
    const expected = [...files].flatMap(([path, { rows }]) =>
      rows.flatMap(({ text, is }, row) =>
        wholeWord.test(text) && !is.startsWith('else') ? `${path}:${row + 1} ${is}` : [],
      ),
    );
    const ask = () => index.refs(`defs.py:${name}`, { all: true, comments: true });
    const cold = await ask();
    const accounted = [...places(cold).map((place) => `${place} item`), ...mentioned(cold)];
    expect(accounted.sort(), 'a line is not accounted for as it should be').toEqual(expected.sort());
    await index.index();
    expect((await ask()).result).toEqual(cold.result);
  }
});

test.each([false, true])('an edit to a template is in the next answer (watch: %s)', async (watch) => {
  const { folder, index } = open({ ...PYTHON, 'a.html': 'old_rate' }, { watch });
  await folder.aged('a.html');
  for (let asked = 0; asked < 4; asked++) expect(mentioned(await index.refs('net_rate'))).toEqual([]);
  folder.write({ 'a.html': 'net_rate' });
  expect(mentioned(await index.refs('net_rate')), 'the edit was missed').toEqual(['a.html:1 template']);
  folder.write({ 'a.html': null });
  expect(mentioned(await index.refs('net_rate'))).toEqual([]);
});

test('mentions take one short line, and a budget cuts a list of all of them', async () => {
  const { index } = open({ ...PYTHON, 'app/views/orders/show.html': 'net_rate\n'.repeat(300), 'a.md': 'net_rate' });
  const reply = await index.callers('net_rate');
  expect(reply.result.mentions).toMatchObject({ total: 300, inComments: 1 });
  expect(reply.result.mentions.items.map(({ text }) => text)).toEqual(Array(5).fill('net_rate'));
  const [tally, line, ...rest] = textOf('callers', reply);
  expect([tally, rest]).toEqual(['No callers.', []]);
  expect(line).toMatch(
    /^300 mentions to check: app\/views\/orders\/show.html:1 \(template\).* more .*1 line of comments/,
  );
  expect(line.length).toBeLessThanOrEqual(200);
  expect(textOf('impact', await index.impact('net_rate')).at(-1)).toBe(line);

  const all = await index.callers('net_rate', { all: true });
  expect(textOf('callers', all)).toHaveLength(302);
  const result = withinBudget('callers', { result: all.result, evidence: {} }, 2000);
  expect(textOf('callers', { result }).join('\n').length).toBeLessThanOrEqual(2000);
});

test('callers counts the uses that are not calls, but not imports', async () => {
  const { index } = open({
    ...PYTHON,
    'a.py': 'from tax import net_rate\nnet_rate()\ndef f(x=print(net_rate)): pass\n',
  });
  expect(textOf('callers', await index.callers('net_rate')).slice(2)).toEqual([
    'Used without being called on 1 line, which refs lists.',
  ]);
});

test('a method named default has its callers in other files', async () => {
  const { index } = open({
    'a.py': 'class E:\n  def default(self): pass\n',
    'b.py': 'from a import E\nE().default()\n',
  });
  expect(places(await index.callers('E.default'))).toEqual(['b.py:2']);
});

test('filters say how much they left out', async () => {
  const call = 'import tax\ntax.net_rate()\n';
  const { index } = open({
    ...PYTHON,
    'app/a.py': `${call}def f(x): x.net_rate()\n`,
    'test_a.py': call,
    'a.html': 'net_rate',
  });
  const ask = async (options) => {
    const reply = await index.callers('net_rate', options);
    return [places(reply), reply.result.mentions.total, reply.result.filtered];
  };
  expect(await ask({ path: 'app' })).toEqual([['app/a.py:2', 'app/a.py:3'], 0, 2]);
  expect(await ask({ noTests: true, certain: true })).toEqual([['app/a.py:2'], 1, 2]);
  expect(textOf('callers', await index.callers('net_rate', { byFile: true })).slice(1, 3)).toEqual([
    'app/a.py  2',
    'test_a.py  1',
  ]);
  expect(textOf('impact', await index.impact('net_rate', { path: 'app' }))).toContain('The filters left out 2.');
});

test('impact of a diff names the files that it could not compare, and the mentions of what has gone', async () => {
  const files = { ...PYTHON, 'same.html': 'net_rate', 'edited.html': 'a', 'gone.yml': 'a' };
  const { folder, index } = open(files, { git: true });
  folder.write({ 'edited.html': 'b', 'gone.yml': null, 'new.css': '' });
  expect(textOf('impact', await index.impact({ diff: 'HEAD' }))).toEqual([
    'No definition has changed.',
    'Not source, so not compared: edited.html, gone.yml, new.css',
  ]);
  folder.write({ 'tax.py': '' });
  expect(mentioned(await index.impact({ diff: 'HEAD' }))).toEqual(['same.html:1 template']);
});

test('a search that is cut short says so, and a file too large to read is a gap', async () => {
  const { index } = open({
    ...PYTHON,
    'a.csv': 'net_rate\n'.repeat(100_001),
    'b.csv': `${' '.repeat(2 ** 24)} net_rate`,
  });
  const reply = await index.refs('net_rate');
  expect(textOf('refs', reply)[1]).toContain('cut short: more than 100000 lines');
  expect(reply.receipt.gaps).toEqual([{ path: 'b.csv', why: 'larger than 16 MiB' }]);
});
