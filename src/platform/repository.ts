// Finds git repositories by reading their files, so that locating one costs no process.
import { existsSync, lstatSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { errorCode, isMissing, unlessMissing } from './errors.ts';
import { readRegularFile } from './files.ts';
import { canonical, upwards } from './paths.ts';

export interface Repository {
  /** The top folder of the worktree. */
  top: string;
  /** This worktree's own git folder. */
  gitDir: string;
  /** The git folder that all worktrees of the repository share. */
  commonDir: string;
}

/** The worktree whose top is exactly this folder. */
export function repositoryAt(top: string): Repository | undefined {
  const dotGit = join(top, '.git');
  try {
    const stats = statSync(dotGit, { throwIfNoEntry: false });
    const target = stats?.isFile() ? /^gitdir: *(.+)/.exec(readPointer(dotGit))?.[1] : stats?.isDirectory() && dotGit;
    if (!target) return undefined;
    const gitDir = canonical(resolve(top, target));
    // A `.git` file marks a worktree even when its repository has gone; a `.git` folder must be a real one.
    if (stats?.isDirectory()) lstatSync(join(gitDir, 'HEAD'));
    const pointer = join(gitDir, 'commondir');
    const common = statSync(pointer, { throwIfNoEntry: false }) && unlessMissing(() => readPointer(pointer));
    return { top, gitDir, commonDir: common ? canonical(resolve(gitDir, common)) : gitDir };
  } catch (error) {
    // Git, too, passes over a `.git` that it may not read.
    if (isMissing(error) || errorCode(error) === 'EACCES') return undefined;
    throw error;
  }
}

/** The nearest worktree at or above this canonical folder. */
export function enclosingRepository(folder: string): Repository | undefined {
  for (const candidate of upwards(folder)) {
    const repository = repositoryAt(candidate);
    if (repository) return repository;
  }
  return undefined;
}

/** Whether this is a folder of git's own, such as a bare repository, by the signs that git goes by. */
export function isGitFolder(folder: string): boolean {
  return ['HEAD', 'objects', 'refs'].every((name) => existsSync(join(folder, name)));
}

/** The first line of one of git's small files. */
export function readPointer(path: string): string {
  const { bytes } = readRegularFile(path, { maxBytes: 8192, followLink: true });
  return bytes.toString('utf8').split(/\r?\n/, 1)[0] ?? '';
}
