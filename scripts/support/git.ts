import { run } from './command.ts';

/** A scratch repository must not depend on the user's identity, signing keys or hooks. */
const NO_USER_CONFIG = {
  GIT_CONFIG_GLOBAL: '/dev/null',
  GIT_CONFIG_NOSYSTEM: '1',
  GIT_AUTHOR_NAME: 'Candor checks',
  GIT_AUTHOR_EMAIL: 'checks@example.invalid',
  GIT_COMMITTER_NAME: 'Candor checks',
  GIT_COMMITTER_EMAIL: 'checks@example.invalid',
};

export function git(cwd: string, ...args: string[]): Promise<string> {
  return run('git', args, { cwd });
}

/** The paths that a git command lists. */
export async function gitPaths(cwd: string, command: string, ...args: string[]): Promise<string[]> {
  return (await git(cwd, command, '-z', ...args)).split('\0').filter((path) => path !== '');
}

export function scratchGit(cwd: string, ...args: string[]): Promise<string> {
  return run('git', args, { cwd, env: NO_USER_CONFIG });
}

/** Commits everything in a scratch folder, making it a repository first if it is none. */
export async function commitAll(folder: string): Promise<void> {
  await scratchGit(folder, 'init', '--quiet');
  await scratchGit(folder, 'add', '--all');
  await scratchGit(folder, 'commit', '--quiet', '--message', 'Snapshot');
}
