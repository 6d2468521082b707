import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';
import { attempt } from '../../scripts/support/command.ts';
import { writeFiles } from '../../scripts/support/scratch.ts';

export const CHECKOUT = fileURLToPath(new URL('../..', import.meta.url));

/** A folder with these files, removed when the test ends. */
export function scratchTree(files: Record<string, string> = {}) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'candor-project-')));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  writeFiles(folder, files);
  return folder;
}

/** Runs one of the project's scripts as `npm run` would, but on another folder. */
export async function runScript(script: string, cwd: string, { args = [], env = {} } = {}) {
  const node = ['--import', join(CHECKOUT, 'node_modules/tsx/dist/loader.mjs'), join(CHECKOUT, script)];
  const { status, stdout, stderr } = await attempt(process.execPath, [...node, ...args], { cwd, env });
  return { status, output: stdout + stderr };
}
