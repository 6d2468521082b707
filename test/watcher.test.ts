// The cases in which trusting the kernel's events would give a stale answer. freshness.test.ts has the usual ones.
import { execFile, spawnSync } from 'node:child_process';
import { appendFileSync, existsSync, linkSync, mkdirSync, readFileSync, renameSync, stat, watch } from 'node:fs';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import fc from 'fast-check';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { PROJECT } from './support/build.ts';
import { places, Sandbox } from './support/sandbox.ts';

const define = (name) => `export function ${name}() {}\n`;

/** An index whose watcher is in use. */
async function watched(files, { plain = false } = {}) {
  const box = new Sandbox();
  const root = plain ? box.folder(files, 'outer/shop') : box.repo(files);
  const index = box.index(root, { watch: true });
  for (const name of Object.keys(files)) await root.aged(name);
  await index.index();
  await index.status();
  expect((await index.status()).receipt.freshness.checkedBy).toBe('watcher');
  const found = async (name) => places(await index.find(name));
  return { box, root, index, found };
}

describe.runIf(process.platform === 'linux')('the watcher', () => {
  test('a write made in the poll phase is heard', async () => {
    const { root, found } = await watched({ 'src/a.ts': '' });
    for (let round = 0; round < 50; round++) {
      const answer = await new Promise((resolve) =>
        stat(root.path, () => resolve(root.write({ [`src/f${round}.ts`]: define(`f${round}`) }) && found(`f${round}`))),
      );
      expect(answer, 'a write was not heard').toEqual([`src/f${round}.ts:1`]);
    }
  });

  test('folders that change places are watched anew', async () => {
    const { root, found } = await watched({ 'a/deep/er/x.ts': define('one'), 'b/deep/er/x.ts': define('two') });
    for (const [from, to] of ['at', 'ba', 'tb']) renameSync(root.at(from), root.at(to));
    // An answer that quoted a moved file would notice the move by itself.
    expect(await found('three')).toEqual([]);
    root.write({ 'a/deep/er/y.ts': define('three') });
    expect(await found('three'), 'a write in a moved folder').toEqual(['a/deep/er/y.ts:1']);
    expect(await found('one')).toEqual(['b/deep/er/x.ts:1']);
  });

  test('a root that is made again, or whose parent is replaced, is watched anew', async () => {
    const { box, root, found } = await watched({ 'src/a.ts': define('one') }, { plain: true });
    for (const [name, remove] of [
      ['two', () => box.write({ 'outer/shop': null })],
      ['three', () => renameSync(box.at('outer'), box.at('old'))],
    ]) {
      remove();
      root.write({ 'src/a.ts': define(name) });
      expect(await found(name)).toEqual(['src/a.ts:1']);
      root.write({ 'b.ts': define(`${name}Later`) });
      expect(await found(`${name}Later`)).toEqual(['b.ts:1']);
    }
  });

  test("git's own files are not watched, and still count", async () => {
    const { root, index, found } = await watched({ 'a.ts': '', '.gitignore': 'gen/\n' });
    root.write({ 'gen/x.ts': define('made'), 'b.ts': define('kept') });
    expect([await found('made'), await found('kept')]).toEqual([[], ['b.ts:1']]);
    appendFileSync(root.at('.git/info/exclude'), 'b.ts\n');
    expect(await found('kept')).toEqual([]);
    root.git('add', '-f', 'gen/x.ts');
    expect(await found('made')).toEqual(['gen/x.ts:1']);
    root.git('commit', '-qm', 'more');
    expect((await index.status()).receipt.tree.head).toBe(root.git('rev-parse', 'HEAD'));
  });

  test('an overflow of the queue is swept', async () => {
    const { root, index } = await watched({ 'logs/0.log': '', 'logs/1.log': '', 'src/a.ts': '' });
    const queue = Number(readFileSync('/proc/sys/fs/inotify/max_queued_events', 'utf8'));
    // In turns, because the kernel merges an event with an equal one before it.
    for (let at = 0; at <= queue; at++) appendFileSync(root.at(`logs/${at % 2}.log`), 'x');
    root.write({ 'src/b.ts': define('late') });
    const reply = await index.find('late');
    expect(places(reply), 'a write lost in an overflow').toEqual(['src/b.ts:1']);
    expect(reply.receipt.freshness.checkedBy).toBe('sweep');
    expect((await index.find('late')).receipt.freshness.checkedBy).toBe('watcher');
  });

  test("a program's own watches cannot hide a write from the library", async () => {
    const box = new Sandbox();
    const root = box.repo({ 'src/a.ts': '' });
    const index = box.index(root);
    await root.aged('src/a.ts');
    for (let count = 0; count < 3; count++) await index.index();
    const logs = box.folder({ '0.log': '', '1.log': '' }, 'logs');
    const own = watch(logs.path, () => undefined);
    onTestFinished(() => own.close());
    const queue = Number(readFileSync('/proc/sys/fs/inotify/max_queued_events', 'utf8'));
    for (let at = 0; at <= queue; at++) appendFileSync(logs.at(`${at % 2}.log`), 'x');
    root.write({ 'src/b.ts': define('late') });
    expect(places(await index.find('late')), "a write lost in another's overflow").toEqual(['src/b.ts:1']);
  });

  test('a write through a link elsewhere is seen in a file that the answer quotes', async () => {
    const { box, root, found } = await watched({ 'a.ts': define('one') });
    linkSync(root.at('a.ts'), box.at('link.ts'));
    box.write({ 'link.ts': `\n${define('one')}` });
    expect(await found('one'), 'a quoted file was stale').toEqual(['a.ts:2']);
  });

  test('and in any other after 30 seconds', async () => {
    const { box, root, found } = await watched({ 'a.ts': '' });
    linkSync(root.at('a.ts'), box.at('link.ts'));
    box.write({ 'link.ts': define('one') });
    const now = performance.now.bind(performance);
    vi.spyOn(performance, 'now').mockImplementation(() => now() + 30_000);
    onTestFinished(() => vi.restoreAllMocks());
    expect(await found('one')).toEqual(['a.ts:1']);
  });

  // The limit is lowered in a user namespace of the test's own.
  const LIMITED = ['-r', 'sh', '-c', 'echo 3 > /proc/sys/user/max_inotify_watches && exec "$@"', 'sh'];

  test.runIf(spawnSync('unshare', [...LIMITED, 'true']).status === 0)(
    'at the limit on watches, every question sweeps',
    async () => {
      const box = new Sandbox();
      const root = box.folder(Object.fromEntries([...'abcdef'].map((name) => [`${name}/x.ts`, ''])));
      const code = `import { writeFileSync } from 'node:fs';
      import { openIndex } from '${pathToFileURL(join(PROJECT, 'dist/index.js'))}';
      const index = openIndex({ watch: true });
      for (const name of 'abcdef') {
        writeFileSync(name + '/x.ts', 'export const ' + name + ' = 1;');
        const { result, receipt } = await index.find(name);
        console.log(result.total, receipt.freshness.state, receipt.freshness.checkedBy);
      }
      await index.close();`;
      const { stdout } = await promisify(execFile)(
        'unshare',
        [...LIMITED, process.execPath, '--input-type=module', '-e', code],
        { cwd: root.path, env: box.env() },
      );
      expect(stdout).toBe('1 current sweep\n'.repeat(6));
    },
  );

  test('after any moves, deletions and writes, the tree is the one that a new sweep finds', async () => {
    const folder = fc.array(fc.constantFrom('a', 'b'), { minLength: 1, maxLength: 3 }).map((parts) => parts.join('/'));
    const step = fc.oneof(
      fc.tuple(fc.constant('write'), folder, fc.nat(9)),
      fc.tuple(fc.constant('move'), folder, folder),
      fc.tuple(fc.constant('remove'), folder),
    );
    const { box, root, index } = await watched({ 'top.ts': '' }, { plain: true });
    const other = new Sandbox();
    other.configure({ index: { watch: false } });
    const swept = other.index(root);
    const apply = ([action, path, more]) => {
      if (action === 'write') root.write({ [`${path}/x.ts`]: `// ${more}` });
      if (action === 'remove') root.write({ [path]: null });
      if (action !== 'move' || !existsSync(root.at(path))) return;
      renameSync(root.at(path), box.at('moving'));
      root.write({ [more]: null });
      mkdirSync(dirname(root.at(more)), { recursive: true });
      renameSync(box.at('moving'), root.at(more));
    };
    for (const steps of fc.sample(fc.array(step, { minLength: 1, maxLength: 3 }), { seed: 9, numRuns: 200 })) {
      steps.forEach(apply);
      const [ours, truth] = [await index.status(), await swept.status()];
      expect(ours.receipt.tree.digest, JSON.stringify(steps)).toBe(truth.receipt.tree.digest);
    }
  });
});
