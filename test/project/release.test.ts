import { renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { commitAll, scratchGit } from '../../scripts/support/git.ts';
import { writeFiles } from '../../scripts/support/scratch.ts';
import { runScript, scratchTree } from './support.ts';

vi.setConfig({ testTimeout: 60_000 });

async function released() {
  const root = scratchTree({
    'package.json': '{ "version": "1.2.3" }',
    'src/rate.ts': 'export const rate = 1;',
    'docs/rate.md': 'The rate.',
  });
  await commitAll(root);
  await scratchGit(root, 'tag', '--annotate', '--message', 'Release', 'v1.2.3');
  return root;
}

async function expectCheck(root: string, status: number, text: string, env?: Record<string, string>) {
  const checked = await runScript('scripts/check-release.ts', root, { env });
  expect(checked.status, checked.output).toBe(status);
  expect(checked.output).toContain(text);
}

test('refuses changed code under a tagged version', async () => {
  const root = await released();
  writeFiles(root, { 'src/rate.ts': 'export const rate = 2;' });
  await commitAll(root);
  await expectCheck(root, 1, 'v1.2.3 is already tagged, and code has changed since:\n  src/rate.ts\n');
});

test('counts uncommitted edits and new files as changes', async () => {
  const root = await released();
  writeFiles(root, { 'src/rate.ts': '', 'src/docs/new.md': '', 'package-lock.json': '{}' });
  await expectCheck(root, 1, '  package-lock.json\n  src/docs/new.md\n  src/rate.ts\n');
});

test('counts code that was moved into the docs as changed', async () => {
  const root = await released();
  renameSync(join(root, 'src/rate.ts'), join(root, 'docs/rate.ts'));
  await commitAll(root);
  await expectCheck(root, 1, '  src/rate.ts\n');
});

test('passes changes to docs and tests', async () => {
  const root = await released();
  writeFiles(root, { 'docs/rate.md': 'More.', 'README.md': 'Hello.', 'test/rate.test.ts': '' });
  await commitAll(root);
  await expectCheck(root, 0, 'No code has changed since v1.2.3.');
});

test('passes an untagged version and says so', async () => {
  const root = await released();
  writeFiles(root, { 'package.json': '{ "version": "1.2.4" }', 'src/rate.ts': '' });
  await scratchGit(root, 'branch', 'v1.2.4');
  await expectCheck(root, 0, 'Version 1.2.4 is not tagged yet');
});

test('warns that a shallow clone may lack the tag', async () => {
  const clone = scratchTree();
  await scratchGit(clone, 'clone', '--depth=1', '--no-tags', `file://${await released()}`, '.');
  await expectCheck(clone, 0, 'This clone is shallow');
});

test('fails outside a repository', async () => {
  const root = await released();
  rmSync(join(root, '.git'), { recursive: true });
  await expectCheck(root, 1, 'could not be checked', { GIT_CEILING_DIRECTORIES: join(root, '..') });
});

test('fails when git is not installed', async () => {
  await expectCheck(await released(), 1, 'could not be checked', { PATH: scratchTree() });
});

test.for(['not a hash', '1'.repeat(40)])('fails when the tag holds "%s"', async (content) => {
  const root = await released();
  writeFiles(root, { '.git/refs/tags/v1.2.3': `${content}\n` });
  await expectCheck(root, 1, 'could not be checked');
});
