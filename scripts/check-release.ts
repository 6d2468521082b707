// `npm run check:release`: one version is one body of code. Once `v<version>` is tagged, changed code needs a new one.
import { readFileSync } from 'node:fs';
import { errorMessage } from '../src/platform/errors.ts';
import { attempt } from './support/command.ts';
import { git, gitPaths } from './support/git.ts';

/** Docs, tests and the project's own checks. Anything else counts as code, so a new kind of file is not overlooked. */
const NOT_CODE = [
  /^[^/]+\.md$/,
  /^(docs|test|bench|\.ci|\.github)\//,
  /^(vitest\.config\.ts|biome\.json)$/,
  /^scripts\/(gate\/|disarm\/|imports\/|check-)/,
];

async function isTagged(root: string, tag: string): Promise<boolean> {
  const { status, stdout, stderr } = await attempt('git', ['tag', '--list', tag], { cwd: root });
  // Git leaves out a damaged tag, with only a warning.
  if (status !== 0 || stderr.includes(tag)) throw new Error(`git could not list tags: ${stderr.trim()}`);
  return stdout !== '';
}

/** Committed or not. A renamed file is listed under both names. */
async function changedSince(root: string, tag: string): Promise<string[]> {
  const tracked = await gitPaths(root, 'diff', '--name-only', '--no-renames', '--relative', `refs/tags/${tag}`, '--');
  const untracked = await gitPaths(root, 'ls-files', '--others', '--exclude-standard');
  return [...new Set([...tracked, ...untracked])].sort();
}

async function checkRelease(root: string): Promise<{ passes: boolean; text: string }> {
  const { version } = JSON.parse(readFileSync(`${root}/package.json`, 'utf8'));
  if (typeof version !== 'string') throw new Error('package.json has no version');
  const tag = `v${version}`;

  if (!(await isTagged(root, tag))) {
    const isShallow = (await git(root, 'rev-parse', '--is-shallow-repository')).trim() === 'true';
    const caveat = isShallow ? ' This clone is shallow and may lack tags: `git fetch --tags` gets them.' : '';
    return { passes: true, text: `Version ${version} is not tagged yet, so its code may change.${caveat}` };
  }

  const code = (await changedSince(root, tag)).filter((path) => !NOT_CODE.some((pattern) => pattern.test(path)));
  // guard: release-check
  if (code.length > 0) {
    const list = code.map((path) => `  ${path}`).join('\n');
    return {
      passes: false,
      text: `${tag} is already tagged, and code has changed since:\n${list}\nRaise the version in package.json.`,
    };
  }
  return { passes: true, text: `No code has changed since ${tag}.` };
}

const { passes, text } = await checkRelease(process.cwd()).catch((error) => ({
  passes: false,
  text: `The release could not be checked: ${errorMessage(error)}`,
}));
(passes ? console.log : console.error)(text);
if (!passes) process.exitCode = 1;
