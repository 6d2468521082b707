// What is read, how it is decoded, and what is said about the rest.
import { execFileSync } from 'node:child_process';
import { chmodSync, existsSync, readdirSync, symlinkSync, truncateSync, writeFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { Folder, places, Sandbox, SHOP } from './support/sandbox.ts';

const CALL = "import { rate } from './tax';\nrate();\n";
const utf16 = (text) => Buffer.from(text, 'utf16le');

describe('text', () => {
  const forms = (comment, body) => {
    const text = (note) => `${comment} ${note}\n\n${body(note)}\n`;
    const withBytes = (...bytes) => Buffer.from(text(String.fromCharCode(...bytes)), 'latin1');
    return {
      crlf: text('x').replaceAll('\n', '\r\n'),
      cr: text('x').replaceAll('\n', '\r'),
      bom: `\ufeff${text('x')}`,
      utf16le: utf16(`\ufeff${text('é')}`),
      utf16be: utf16(`\ufeff${text('é')}`).swap16(),
      utf16bare: utf16(text('é')),
      latin1: withBytes(0x63, 0x61, 0x66, 0xe9),
      // The last byte is a backslash in ASCII.
      gbk: withBytes(0xd6, 0xd0, 0xce, 0xc4, 0xd5, 0x5c),
      emoji: text('😀😀😀'),
      separator: `${comment} x\n\n${body('a\u2028b')}\n`,
      nul: `${comment} x\n\n${body('\0')}\n`,
    };
  };

  test.each([
    ['ts', forms('//', (note) => `const s = "${note}"; function target() {}\ntarget();`)],
    ['py', forms('#', (note) => `s = "${note}"; target = lambda: 1\ntarget()`)],
  ])('%s is found on the right line in every encoding', async (extension, texts) => {
    const box = new Sandbox();
    // Python itself refuses a NUL.
    const names = Object.keys(texts)
      .filter((name) => extension === 'ts' || name !== 'nul')
      .sort();
    const index = box.index(box.folder(Object.fromEntries(names.map((name) => [`${name}.${extension}`, texts[name]]))));
    const on = (line) => names.map((name) => `${name}.${extension}:${line}`);
    const found = await index.find('target');
    expect(places(found)).toEqual(on(3));
    expect(found.receipt.gaps).toEqual([]);
    expect(new Set(found.result.items.map(({ signature }) => signature)).size).toBe(1);
    expect(places(await index.callers('target'))).toEqual(on(4));
    expect(places(await index.grep('^target\\(\\);?$'))).toEqual(on(4));
    expect(places(await index.grep('café'))).toEqual([`latin1.${extension}:1`, `latin1.${extension}:3`]);
    expect(places(await index.grep('中文'))).toEqual([`gbk.${extension}:1`, `gbk.${extension}:3`]);
  });

  test('odd paths, capitals in an extension, and scripts with none', async () => {
    const box = new Sandbox();
    const files = {
      '-dash.py': '',
      'LOUD.PY': '',
      'a b/çà[x].py': '',
      'bin/tool': '#!/usr/bin/env python3',
      'new\nline.py': '',
    };
    const repo = box.repo(
      Object.fromEntries(Object.entries(files).map(([path, first]) => [path, `${first}\ndef größe(): pass\n`])),
    );
    const expected = Object.keys(files).map((path) => `${path}:2`);
    expect(places(await box.ask(repo, ['find', 'größe']))).toEqual(expected);
    expect(places(await box.ask(repo, ['grep', 'größe']))).toEqual(expected);
    expect(places(await box.ask(repo, ['outline', '--', '-dash.py']))).toEqual(['-dash.py:2']);
    expect(places(await box.ask(repo.at('a b'), ['show', 'çà[x].py:größe']))).toEqual(['a b/çà[x].py:2']);
  });
});

describe('a half-edited file', () => {
  const typescript = (damage) => `export function before() {}\n${damage}\nexport function after() {\n  before();\n}\n`;
  const python = (damage) => `def before(): pass\n${damage}\ndef after():\n    before()\n`;

  test.each([
    ['a.ts', typescript('export function edited(a, {\n  before();')],
    ['a.ts', typescript('export function edited() {\n  if (x) {\n    before();\n}')],
    ['a.ts', typescript('export function edited() {\n  before(1,\n}')],
    ['a.ts', typescript('export function edited() {\n  const x = ;\n  before();\n}')],
    ['a.ts', typescript('export function edited() {\n  const s = `open ${before()}\n}')],
    ['a.ts', typescript('export class A {\n  edited() {\n    before();\n    this.\n  }\n}')],
    [
      'a.ts',
      typescript('export function edited() {\n<<<<<<< HEAD\n  before();\n=======\n  other();\n>>>>>>> branch\n}'),
    ],
    ['a.ts', typescript('export function edited() {\n  before() @@ ###;\n}\n}')],
    ['a.tsx', typescript("export const edited = () => {\n  before();\n  return <div><p>it's\n};")],
    ['a.ts', typescript('export class A extends Bas\n  edited() {\n    before();\n  }\n}')],
    ['a.ts', typescript('export class A {\n  async half (root, shou\n    await before();\n  }\n  edited() {}\n}')],
    ['a.ts', typescript('export class A {\n  half() {\n\n      before();\n    }\n    other();\n  }\n  edited() {}\n}')],
    [
      'a.py',
      python(
        'class A:\n    def half(sel\n        if x:\n            return before()\n\n    def edited(self):\n        pass',
      ),
    ],
    ['a.py', python('def half():\n    """Open\n    before()\n\ndef edited():\n    """Closed."""')],
    ['a.py', python('def edited(a,\n    before()')],
    ['a.py', python('def edited()\n    before()')],
    ['a.py', python('def edited():\n    x = [before(),')],
    ['a.py', python('class A:\n    def edited(self):\n        before()\n        self.')],
    ['a.py', python('def edited():\n    before() $ ?\n    s = "open')],
  ])('%s keeps its definitions and calls, and is a gap: %j', async (path, text) => {
    const box = new Sandbox();
    const index = box.index(box.folder({ [path]: text }));
    const linesWith = (pattern) =>
      text.split('\n').flatMap((line, row) => (pattern.test(line) ? [`${path}:${row + 1}`] : []));
    for (const name of ['edited', 'after']) expect(places(await index.find(name))).toEqual(linesWith(new RegExp(name)));
    const reply = await index.callers('before');
    expect(places(reply).sort()).toEqual(linesWith(/^ .*before\(/).sort());
    expect(reply.result.items.find(({ within }) => within === 'after').confidence).toBe('certain');
    expect(reply.receipt.gaps).toEqual([{ path, why: expect.stringContaining('syntax error at line') }]);
  });
});

describe('what belongs to the tree', () => {
  const defining = (...paths) => Object.fromEntries(paths.map((path) => [path, 'export function here() {}\n']));
  const found = async (index) => (await index.find('here', { all: true })).result.items.map(({ path }) => path);

  test('ignore rules decide, not folder names', async () => {
    const box = new Sandbox();
    const repo = box.repo(defining('build/a.ts', 'env/a.ts', 'generated/a.ts', 'node_modules/kept/a.ts'));
    repo.write({
      '.gitignore': 'build/\n',
      ...defining('build/untracked.ts', 'dist/a.ts', 'private.ts', 'personal.ts'),
    });
    repo.write({
      '.git/info/exclude': 'private.ts\n',
      'big.ts': `${'// padding\n'.repeat(200_000)}export function here() {}\n`,
    });
    box.write({ excludes: 'personal.ts\n' });
    const index = box.index(repo);
    const always = ['big.ts', 'build/a.ts', 'dist/a.ts', 'env/a.ts', 'generated/a.ts', 'node_modules/kept/a.ts'];
    expect(await found(index)).toEqual([...always, 'personal.ts']);
    repo.git('config', 'core.excludesFile', box.at('excludes'));
    expect(await found(index)).toEqual(always);
    repo.git('add', '-f', 'private.ts');
    expect(await found(index)).toEqual([...always, 'private.ts']);
  });

  test('the files are those that git lists', async () => {
    const box = new Sandbox();
    const folders = ['', 'a/', 'a/b/', 'a/b/a/', 'b/', 'x[1]/', 'x[1]/b/'];
    const repo = box.repo({}).write(defining(...folders.flatMap((folder) => [`${folder}m.ts`, `${folder}n.ts`])));
    const index = box.index(repo);
    const pattern = fc.constantFrom(
      'a',
      'b/',
      '/b',
      'a/b',
      '*.ts',
      'm.*',
      '/n.ts',
      '**/b/m.ts',
      'a/**',
      '*',
      '*/',
      'b/*',
      '[m].ts',
      'n.ts ',
    );
    const rules = fc.array(fc.tuple(fc.constantFrom('', '', '!'), pattern), { maxLength: 3 });
    const property = fc.asyncProperty(fc.tuple(...folders.slice(0, 6).map(() => rules)), async (all) => {
      for (const [at, lines] of all.entries())
        repo.write({ [`${folders[at]}.gitignore`]: lines.map((line) => line.join('')).join('\r\n') });
      const listed = repo.git('ls-files', '-co', '--exclude-standard', '*.ts');
      expect(await found(index)).toEqual(listed ? listed.split('\n') : []);
    });
    await fc.assert(property, { seed: 11, numRuns: 150 });
  });

  test('a submodule is included, with its own ignore rules', async () => {
    const box = new Sandbox();
    const library = box.repo({ ...defining('a.ts'), '.gitignore': 'out/\n' }, 'library');
    const repo = box.repo({ '.gitignore': 'a.ts\n' });
    repo.git('-c', 'protocol.file.allow=always', 'submodule', 'add', '-q', library.path, 'vendor/library');
    repo.write(defining('vendor/library/out/b.ts', 'vendor/library/new.ts'));
    expect(await found(box.index(repo))).toEqual(['vendor/library/a.ts', 'vendor/library/new.ts']);
  });

  test('a plain folder needs no git, and installed dependencies are left out by name in status', async () => {
    const box = new Sandbox();
    const folder = box.folder({
      ...defining('build/a.ts', 'out/a.ts', 'node_modules/x/a.ts', 'venv/a.ts'),
      'venv/pyvenv.cfg': '',
      '.gitignore': 'out\n',
    });
    const options = { env: { PATH: box.at('nowhere') } };
    const reply = await box.ask(folder, ['find', 'here', '--no-daemon'], options);
    expect([places(reply), reply.receipt.gaps]).toEqual([['build/a.ts:1'], []]);
    expect((await box.ask(folder, ['status', '--no-daemon'])).result.skipped.map(({ path }) => path)).toEqual([
      'node_modules',
      'venv',
    ]);
  });

  test('a repository with no git installed is answered, with a gap', async () => {
    const box = new Sandbox();
    const reply = await box.ask(box.repo(SHOP), ['callers', 'rate', '--no-daemon'], {
      env: { PATH: box.at('nowhere') },
    });
    expect(places(reply)).toEqual(['cart.ts:3']);
    expect(reply.receipt.gaps).toEqual([{ path: '.git', why: expect.stringContaining('git is not installed') }]);
  });

  test('a root inside a repository follows the rules above it', async () => {
    const box = new Sandbox();
    const repo = box
      .repo({ '.gitignore': 'out/\nscratch/\n' })
      .write(defining('a.ts', 'app/a.ts', 'app/out/a.ts', 'scratch/a.ts'));
    expect(await found(box.index(new Folder(repo.at('app'))))).toEqual(['a.ts']);
    expect(await found(box.index(new Folder(repo.at('scratch'))))).toEqual(['a.ts']);
  });

  test("Candor's own files are not read, and nothing is written in the repository", async () => {
    const box = new Sandbox({ home: 'shop/home' });
    const repo = box.repo(SHOP);
    const reply = await box.ask(repo, ['grep', 'SQLite|roots|serving']);
    expect([reply.result.total, reply.receipt.gaps]).toEqual([0, []]);
    expect(repo.git('status', '--porcelain', '--ignored')).toBe('?? home/');
  });

  test("programs named by the repository's git config never run", async () => {
    const box = new Sandbox();
    const repo = box.repo({ ...SHOP, '.gitattributes': '* diff=x filter=x\n' });
    writeFileSync(box.at('program'), `#!/bin/sh\ntouch '${box.at('ran')}'\n`, { mode: 0o755 });
    repo.git('pack-refs', '--all');
    for (const key of [
      'core.fsmonitor',
      'diff.x.command',
      'diff.x.textconv',
      'filter.x.clean',
      'core.pager',
      'core.sshCommand',
    ]) {
      repo.git('config', key, box.at('program'));
    }
    repo.write({ 'cart.ts': CALL });
    for (const args of [['callers', 'rate'], ['grep', 'rate'], ['status'], ['index']])
      expect((await box.ask(repo, args)).status).toBe(0);
    expect(existsSync(box.at('ran')), 'the program was run').toBe(false);
    repo.git('status');
    expect(existsSync(box.at('ran'))).toBe(true);
  });
});

describe('a file that cannot be analysed', () => {
  test.each(
    [
      ['huge.ts', `${CALL}${'// padding\n'.repeat(1_600_000)}`, 'larger than 16 MiB'],
      ['bundle.js', `${'var a=b(c);'.repeat(5000)}rate();`, 'minified'],
      ['page.astro', `<script>${CALL}</script>`, 'no extractor for astro'],
      ['nested.ts', `${CALL}x = ${'['.repeat(200_000)}${']'.repeat(200_000)}`, 'the parser'],
    ].map(([path, text, why]) => ({ path, text, why })),
  )('$path is a gap where it could matter, and only there', async ({ path, text, why }) => {
    const box = new Sandbox();
    const repo = box.repo(SHOP).write({ [path]: text });
    const reply = await box.ask(repo, ['callers', 'rate']);
    expect([reply.status, places(reply)]).toEqual([0, ['cart.ts:3']]);
    expect(reply.receipt.gaps, 'the gap was not reported').toEqual([{ path, why: expect.stringContaining(why) }]);
    expect((await box.ask(repo, ['callers', 'rate', '--strict'])).status).toBe(3);
    expect(await box.ask(repo, ['callers', 'total', '--strict'])).toMatchObject({ status: 0, receipt: { gaps: [] } });
    expect((await box.ask(repo, ['outline', path])).receipt.gaps).toEqual(reply.receipt.gaps);
    expect((await box.ask(repo, ['status'])).result.skipped).toEqual(reply.receipt.gaps);
  });

  test('one that resolution needed is a gap, and the use is possible', async () => {
    const box = new Sandbox();
    const barrel = `export * from './tax';${'f(a);'.repeat(5000)}`;
    const index = box.index(
      box.folder({ 'tax.ts': SHOP['tax.ts'], 'all.js': barrel, 'use.ts': CALL.replace('./tax', './all') }),
    );
    const { result, receipt } = await index.callers('rate');
    expect(result.items).toMatchObject([{ path: 'use.ts', confidence: 'possible' }]);
    expect(receipt.gaps).toEqual([{ path: 'all.js', why: 'minified' }]);
  });

  test('a parser that runs out of time costs one file, until index tries it again', async () => {
    const box = new Sandbox();
    const repo = box.repo(SHOP);
    await box.ask(repo, ['index']);
    box.configure({ index: { parseSeconds: 0.001 } });
    repo.write({ 'slow.ts': `${CALL}${'other(1, 2, 3);\n'.repeat(50_000)}` });
    const reply = await box.ask(repo, ['callers', 'rate']);
    expect(places(reply)).toEqual(['cart.ts:3']);
    expect(reply.receipt.gaps).toEqual([{ path: 'slow.ts', why: 'parsing took longer than 0.001 s' }]);
    box.configure({});
    expect((await box.ask(repo, ['index'])).result).toMatchObject({ parsed: 1, skipped: 0 });
    expect(places(await box.ask(repo, ['callers', 'rate']))).toEqual(['cart.ts:3', 'slow.ts:2']);
  });

  test('an unreadable file or folder is a gap of every answer', async () => {
    const box = new Sandbox();
    const folder = box.folder({ ...SHOP, 'secret.ts': CALL, 'locked/a.ts': CALL });
    for (const path of ['secret.ts', 'locked']) chmodSync(folder.at(path), 0);
    const gaps = ['locked', 'secret.ts'].map((path) => ({ path, why: 'could not be read (EACCES)' }));
    for (const args of [
      ['callers', 'rate'],
      ['grep', 'return rate'],
    ]) {
      const reply = await box.ask(folder, [...args, '--no-daemon'], { unprivileged: true });
      expect([places(reply), reply.receipt.gaps]).toEqual([['cart.ts:3'], gaps]);
    }
  });

  test('a broken tsconfig.json is a gap of the imports that it governs', async () => {
    const box = new Sandbox();
    const index = box.index(
      box.folder({ ...SHOP, 'tsconfig.json': '{ "compilerOptions": ', 'use.ts': CALL.replace('./tax', '@/tax') }),
    );
    expect((await index.callers('rate')).receipt.gaps).toEqual([
      { path: 'tsconfig.json', why: expect.stringContaining('not valid JSON') },
    ]);
  });

  test.runIf(process.platform === 'linux')('a name that is not UTF-8 is a gap', async () => {
    const box = new Sandbox();
    const folder = box.folder(SHOP);
    writeFileSync(Buffer.concat([Buffer.from(folder.at('caf')), Buffer.from([0xe9]), Buffer.from('.ts')]), CALL);
    expect((await box.index(folder).callers('rate')).receipt.gaps).toEqual([
      { path: 'caf\ufffd.ts', why: 'its name is not valid UTF-8' },
    ]);
  });
});

test('links, FIFOs and videos are not followed or read, and no path leads out of the root', async () => {
  const box = new Sandbox();
  box.folder({ 'secret.ts': 'export function leaked() {}\n' }, 'outside');
  const use =
    "import v from './film.mp4';\nimport { leaked } from '../outside/secret';\nimport p from './pipe';\nleaked(v, p());\n";
  const repo = box.repo({
    ...SHOP,
    'use.ts': `${use}export function go() { p(); }\n`,
    'film.mp4': '',
    'stream.ts': '',
  });
  for (const video of ['film.mp4', 'stream.ts']) truncateSync(repo.at(video), 240 * 1024 * 1024);
  for (const [link, target] of [
    ['loop', '.'],
    ['self.ts', 'self.ts'],
    ['out', '../outside'],
    ['link.ts', '../outside/secret.ts'],
  ]) {
    symlinkSync(target, repo.at(link));
  }
  for (const fifo of ['pipe.ts', 'tsconfig.json']) execFileSync('mkfifo', [repo.at(fifo)]);
  const index = box.index(repo);

  expect((await index.index()).result.files).toBe(3);
  expect((await index.find('leaked')).result.total).toBe(0);
  expect(places(await index.grep('function leaked|rate\\(\\);'))).toEqual(['cart.ts:3']);
  expect((await index.callees('go')).receipt.gaps).toEqual([{ path: 'pipe.ts', why: 'not a regular file' }]);
  for (const path of ['../outside/secret.ts', box.at('outside/secret.ts')]) {
    await expect(index.outline(path)).rejects.toMatchObject({ code: 'outside-root' });
    await expect(index.show(`${path}:leaked`)).rejects.toMatchObject({ code: 'outside-root' });
    await expect(index.grep('leaked', { path })).rejects.toMatchObject({ code: 'outside-root' });
  }
  for (const path of ['link.ts', 'out/secret.ts']) {
    await expect(index.outline(path)).rejects.toMatchObject({
      code: 'no-such-file',
      cause: expect.stringContaining('a link, not followed'),
    });
  }
  expect(readdirSync(box.at('outside'))).toEqual(['secret.ts']);
});
