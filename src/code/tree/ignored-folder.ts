// Whether a root's ignore rules hide one folder, without listing the tree.
import { join } from 'node:path';
import type { GitUser } from '../../platform/git-user.ts';
import { relativeInside } from '../../platform/paths.ts';
import { enclosingRepository, repositoryAt } from '../../platform/repository.ts';
import { GitState, readIgnoreFile } from './git-state.ts';
import { IgnoreRules } from './ignore-rules.ts';

/** `folder` lies below `root`. Each repository on the way down starts with rules of its own. */
export async function isIgnoredFolder(root: string, folder: string, user: GitUser): Promise<boolean> {
  let current = enclosingRepository(root)?.top ?? root;
  let [rules, inner] = [IgnoreRules.none(false), ''];
  for (const name of (relativeInside(current, folder) ?? '').split('/')) {
    const repository = repositoryAt(current);
    if (repository) [rules, inner] = [await new GitState(repository, user).baseRules(), ''];
    rules = rules.with(inner, readIgnoreFile(join(current, '.gitignore')));
    [current, inner] = [join(current, name), inner ? `${inner}/${name}` : name];
    if (relativeInside(root, current) && rules.verdict(inner, true) === 'ignored') return true;
  }
  return false;
}
