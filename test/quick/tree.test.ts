// What a tree lacks, git's settings that decide what is in it, and the user's own.
import { appendFileSync, chmodSync, linkSync, symlinkSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { LANGUAGE_NAMES } from '../../src/code/languages/names.ts';
import { dialectNamed } from '../../src/code/languages/registry.ts';
import { Folder, places, Sandbox, SHOP } from '../support/sandbox.ts';

const HERE = 'export function here() {}\n';
const defining = (...paths) => Object.fromEntries(paths.map((path) => [path, HERE]));
const found = async (index) => (await index.find('here', { all: true })).result.items.map(({ path }) => path);
const gapsOf = async (index) => (await index.find('here')).receipt.gaps;
const gapPaths = async (index) => (await gapsOf(index)).map(({ path }) => path);
const gap = (path, why) => ({ path, why: expect.stringContaining(why) });

/** An index that has been asked often enough to use its watcher, where there is one. */
async function watching(box, root, newest) {
  const index = box.index(root, { watch: true });
  await root.aged(newest);
  for (let count = 0; count < 3; count++) await index.index();
  return index;
}

describe('a tree that is not all there', () => {
  test.each(['--no-sparse-index', '--sparse-index'])('a sparse checkout has a gap for a folder: %s', async (flag) => {
    const box = new Sandbox();
    const repo = box.repo({ ...defining('a/a.ts', 'b/one.ts', 'b/deep/two.ts'), 'docs/a.md': 'here\n' });
    const index = await watching(box, repo, 'docs/a.md');
    repo.git('sparse-checkout', 'set', '--cone', flag, 'a');
    const [code, prose] = [gap('b', 'sparse checkout'), gap('docs', 'sparse checkout')];
    expect(await gapsOf(index)).toEqual([code]);
    expect((await index.grep('here')).receipt.gaps).toEqual([code, prose]);
    expect((await index.status()).result.skipped).toEqual([code, prose]);
    expect((await index.outline('a/a.ts')).receipt.gaps).toEqual([]);
    await expect(index.outline('b/one.ts')).rejects.toMatchObject({ cause: expect.stringContaining('sparse') });
    expect(JSON.stringify((await index.impact({ diff: 'HEAD' })).result)).not.toContain('here');
    expect(await gapsOf(box.index(new Folder(repo.at('a'))))).toEqual([]);
    repo.git('sparse-checkout', 'disable');
    expect(await gapsOf(index)).toEqual([]);
  });

  test('many that are missing from one folder are one gap', async () => {
    const box = new Sandbox();
    const repo = box.repo(defining(...[...'abcdef'].map((name) => `src/${name}.ts`)));
    repo.git('sparse-checkout', 'set', '--no-cone', '/src/a.ts');
    expect(await gapsOf(box.index(repo)), 'a gap for each file').toEqual([gap('src', 'b.ts, c.ts, d.ts and 2 more')]);
  });

  test('a file that git only overlooks is no gap, and a deletion stays one', async () => {
    const box = new Sandbox();
    const repo = box.repo({ ...defining('a/local.ts'), 'a/b.ts': 'export function deleted() {}\n' });
    repo.git('update-index', '--skip-worktree', 'a/local.ts');
    const index = box.index(repo);
    expect(await gapsOf(index)).toEqual([]);
    repo.write({ a: null });
    expect(await gapPaths(index)).toEqual(['a/local.ts']);
    expect(JSON.stringify((await index.impact({ diff: 'HEAD' })).result)).toContain('deleted');
  });

  test('a submodule is a gap until it is initialised', async () => {
    const box = new Sandbox();
    const [library, repo] = [box.repo(defining('a.ts'), 'library'), box.repo(SHOP)];
    const submodule = (...args) => repo.git('-c', 'protocol.file.allow=always', 'submodule', '-q', ...args);
    submodule('add', library.path, 'vendor/lib');
    repo.commit();
    submodule('deinit', '--all');
    const index = await watching(box, repo, 'vendor/lib');
    expect(await gapsOf(index), 'an empty submodule').toEqual([gap('vendor/lib', 'not initialised')]);
    expect(await gapPaths(box.index(new Folder(repo.at('vendor/lib'))))).toEqual(['.']);
    repo.write({ 'vendor/lib': null });
    expect(await gapPaths(index)).toEqual(['vendor/lib']);
    submodule('update', '--init');
    expect([await found(index), await gapsOf(index)]).toEqual([['vendor/lib/a.ts'], []]);
  });

  test('a repository with nothing checked out is a gap', async () => {
    const box = new Sandbox();
    const repo = box.repo(defining('a.ts'));
    box.git('clone', '-q', '--bare', repo.path, 'bare.git');
    box.git('clone', '-q', '--bare', repo.path, 'hub/.bare');
    box.git('clone', '-q', '--no-checkout', repo.path, 'empty');
    box.write({ 'hub/.git': 'gitdir: .bare\n' });
    const worktree = new Folder(box.at('hub')).addWorktree(box.at('hub/main'));
    for (const name of ['bare.git', 'bare.git/refs', 'hub', 'empty'])
      expect(await gapsOf(box.index(new Folder(box.at(name)))), `no checkout in ${name}`).toEqual([gap('.', 'bare')]);
    for (const whole of [worktree, box.repo({}, 'new')]) expect(await gapsOf(box.index(whole))).toEqual([]);
  });

  test('a tracked link is a gap if it hides source, and only then', async () => {
    const box = new Sandbox();
    const outside = box.folder(defining('one.ts', 'lib/deep/a.ts'), 'outside');
    outside.write({ tool: '#!/bin/sh\n', LICENSE: '', 'art/a.png': '' });
    chmodSync(outside.at('tool'), 0o755);
    const repo = box.repo({ ...defining('src/a.ts', 'out/a.ts'), '.gitignore': 'out/\n' });
    const hiding = { built: 'out', lib: '../outside/lib', 'one.ts': '../outside/one.ts', tool: '../outside/tool' };
    const harmless = {
      'alias.ts': 'src/a.ts',
      also: 'src',
      top: '.',
      art: '../outside/art',
      LICENSE: '../outside/LICENSE',
      'gone.ts': 'nowhere.ts',
      'self.ts': 'self.ts',
    };
    for (const [link, target] of Object.entries({ ...hiding, ...harmless })) symlinkSync(target, repo.at(link));
    repo.commit();
    symlinkSync('../outside/lib', repo.at('untracked'));
    const index = await watching(box, repo, 'untracked');
    expect(await gapPaths(index), 'the links that are gaps').toEqual(Object.keys(hiding));
    outside.write(defining('art/draw.ts'));
    expect(await gapPaths(index)).toEqual(['art', ...Object.keys(hiding)]);
  });

  test('an import through a linked package is not taken for an installed one', async () => {
    const box = new Sandbox();
    const repo = box.repo({
      'shared/util.py': 'def trim(): pass\n',
      'svc/main.py': 'from common.util import trim\ntrim()\n',
    });
    symlinkSync('../shared', repo.at('svc/common'));
    expect(places(await box.index(repo.commit()).callers('trim'))).toEqual(['svc/main.py:2']);
  });
});

test('a write through a hard link is seen at the next question', async () => {
  const box = new Sandbox();
  const repo = box.repo({ 'a/a.ts': '', 'b/b.ts': '', 'z/z.txt': '' });
  linkSync(repo.at('a/a.ts'), box.at('link.ts'));
  const index = await watching(box, repo, 'a/a.ts');
  box.write(defining('link.ts'));
  expect(await found(index), 'a write through a hard link').toEqual(['a/a.ts']);
  linkSync(repo.at('b/b.ts'), repo.at('z/z.ts'));
  repo.write({ 'z/z.ts': 'export function later() {}\n' });
  expect((await index.status()).receipt.tree).toEqual((await new Sandbox().index(repo).status()).receipt.tree);
});

describe("git's settings", () => {
  async function expectAsGit(index, repo, expected) {
    expect(repo.git('ls-files', '-co', '--exclude-standard', '*.ts').split('\n')).toEqual(expected);
    expect(await found(index), 'not the files that git lists').toEqual(expected);
  }

  test('every spelling of a boolean', async () => {
    const box = new Sandbox();
    const repo = box.repo({ '.gitignore': 'B.TS\n' }).write(defining('a.ts', 'b.ts'));
    const [index, config] = [box.index(repo), repo.read('.git/config')];
    const on = ['= yes', '= On', '= TRUE', '= 1', '= -2', '= 1k', ''];
    for (const value of [...on, '= no', '= OFF', '= False', '= 0', '= 0x0', '=']) {
      repo.write({ '.git/config': `${config}[core]\nignoreCase ${value}\n` });
      await expectAsGit(index, repo, on.includes(value) ? ['a.ts'] : ['a.ts', 'b.ts']);
    }
  });

  test('an empty excludes file turns the default one off', async () => {
    const box = new Sandbox();
    const repo = box.repo({}).write(defining('a.ts', 'personal.ts'));
    const home = new Folder(process.env.HOME).write({ '.config/git/ignore': 'personal.ts\n' });
    box.closers.push(() => home.write({ '.config/git/ignore': null }));
    const index = box.index(repo);
    await expectAsGit(index, repo, ['a.ts']);
    repo.git('config', 'core.excludesFile', '');
    await expectAsGit(index, repo, ['a.ts', 'personal.ts']);
  });

  test('an include follows the branch, and counts once it is written', async () => {
    const box = new Sandbox();
    const repo = box.repo({}).write(defining('a.ts', 'b.ts'));
    const include = `[core]\nexcludesFile = ${box.at('excludes')}\n`;
    box.write({ excludes: 'b.ts\n', topic: include });
    appendFileSync(
      repo.at('.git/config'),
      `[includeIf "onbranch:topic"]\npath = ../../topic\n[include]\npath = later\n`,
    );
    const index = await watching(box, repo, '.git/config');
    repo.git('switch', '-qc', 'topic');
    await expectAsGit(index, repo, ['a.ts']);
    repo.git('switch', '-q', 'main');
    await repo.aged('.git/HEAD');
    await expectAsGit(index, repo, ['a.ts', 'b.ts']);
    repo.write({ '.git/later': include });
    await expectAsGit(index, repo, ['a.ts']);
  });

  test('a branch that is a symbolic ref', async () => {
    const box = new Sandbox();
    const repo = box.repo(SHOP);
    repo.git('symbolic-ref', 'refs/heads/alias', 'refs/heads/main');
    repo.git('symbolic-ref', 'HEAD', 'refs/heads/alias');
    repo.git('pack-refs', '--all');
    const index = await watching(box, repo, '.git/packed-refs');
    repo.git('update-ref', 'refs/heads/main', repo.git('commit-tree', '-m', 'other', 'HEAD^{tree}'));
    expect((await index.status()).receipt.tree.head).toBe(repo.git('rev-parse', 'HEAD'));
  });

  test('a linked .gitignore above the root has no effect', async () => {
    const box = new Sandbox();
    const repo = box.repo({ rules: 'b.ts\n' }).write(defining('app/a.ts', 'app/b.ts'));
    symlinkSync('rules', repo.at('.gitignore'));
    const app = new Folder(repo.at('app'));
    await expectAsGit(box.index(app), app, ['a.ts', 'b.ts']);
  });
});

describe('index.exclude', () => {
  const ALL = ['a.gen.ts', 'app/(admin)/[id].ts', 'app/b.gen.ts', 'app/vendor/c.ts', 'vendor/.x/d.ts'];

  test('each way to write a glob takes effect at the next question', async () => {
    const box = new Sandbox();
    const repo = box.repo(defining(...ALL));
    const index = await watching(box, repo, ALL.at(-1));
    const [top, route, generated, inner, outer] = ALL;
    for (const [globs, left] of [
      [
        ['vendor', 'vendor/', '**/vendor/**'],
        [inner, outer],
      ],
      [['/vendor', './vendor/', 'vendor/**', 'vendor/*', 'vendor/**/*.ts', repo.at('vendor')], [outer]],
      [
        ['*.gen.ts', '**/*.{gen,min}.ts'],
        [top, generated],
      ],
      [['app/(admin)/**', '(admin)', 'app/(admin)/[id].ts'], [route]],
      [['nothing'], []],
    ]) {
      for (const glob of globs) {
        box.configure({ index: { exclude: [glob] } });
        expect(await found(index), `not left out by ${glob}`).toEqual(ALL.filter((path) => !left.includes(path)));
        expect((await index.status()).result.excluded, glob).toBe(left.length);
      }
    }
  });

  test('what it leaves out is not searched, removed or a gap, and status names it', async () => {
    const box = new Sandbox();
    const repo = box.repo({
      ...defining('a.ts', 'old/a.ts', 'far/a.ts'),
      'old/a.txt': 'here',
      'old/package.json': '{}',
    });
    repo.git('sparse-checkout', 'set', 'old');
    box.configure({ index: { exclude: ['old', 'far/**'] } });
    const index = box.index(repo);
    expect(places(await index.grep('here'))).toEqual(['a.ts:1']);
    const { result, receipt } = await index.impact({ diff: 'HEAD' });
    expect([JSON.stringify(result).includes('here'), receipt.gaps]).toEqual([false, []]);
    expect((await index.status()).result).toMatchObject({ excluded: 3, skipped: [gap('old', 'index.exclude')] });
    await expect(index.outline('old/a.ts')).rejects.toMatchObject({ cause: expect.stringContaining('index.exclude') });
  });
});

describe('index.extensions', () => {
  test('it gives files a language at the next question, and takes it away', async () => {
    const box = new Sandbox();
    const php = '<?php\nfunction here() {\n  return 1;\n}\n';
    const repo = box.repo({ 'a.INC': php, 'b.tpl.js': php });
    const index = await watching(box, repo, 'b.tpl.js');
    box.configure({ index: { extensions: { '.inc': 'php', '*.tpl.js': 'PHP' } } });
    expect([await found(index), await gapsOf(index)]).toEqual([['a.INC', 'b.tpl.js'], []]);
    expect((await index.grep('return')).result.items.map(({ within }) => within)).toEqual(['here', 'here']);
    repo.write({ 'a.INC': null });
    expect(JSON.stringify((await index.impact({ diff: 'HEAD' })).result)).toContain('a.INC');
    box.configure({});
    expect((await index.status()).result.languages).toEqual({ javascript: 1 });
  });

  test('every language that it offers has an extractor', () => {
    expect(LANGUAGE_NAMES.filter((name) => !dialectNamed(name))).toEqual([]);
  });
});

test.each([
  ['exclude', 'a.ts'],
  ['exclude', ['!b.ts']],
  ['exclude', ['']],
  ['extensions', { '.ts': 'cobol' }],
  ['extensions', { '': 'php' }],
])('a wrong index.%s is named and changes nothing: %j', async (key, value) => {
  const box = new Sandbox();
  box.configure({ index: { [key]: value } });
  const reply = await box.index(box.folder(defining('a.ts'))).find('here');
  expect([places(reply), reply.receipt.notes]).toEqual([['a.ts:1'], [expect.stringContaining(`index.${key}" must`)]]);
});
