// Which repository a folder is in, as an identity that holds across worktrees and clones and outlives the folder.
import { statSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, isAbsolute, join } from 'node:path';
import { remember } from '../platform/collections.ts';
import { errorMessage, unlessMissing } from '../platform/errors.ts';
import { git } from '../platform/git.ts';
import { canonical, relativeInside } from '../platform/paths.ts';
import { enclosingRepository, type Repository, repositoryAt } from '../platform/repository.ts';
import { Derived } from '../platform/stamp.ts';
import { compareText } from '../platform/text.ts';
import type { RepositoryId } from '../protocol/event.ts';

export interface Located {
  /** Canonical, if it is a path of this machine. */
  folder: string;
  /** The top of the worktree, if that is known. */
  top?: string;
  /** The git folder that its worktrees share. It tells a repository that has no commit and no remote. */
  family?: string;
  id?: RepositoryId;
  /** All that is known of a folder that its transcript does not name. `folder` is then empty. */
  projectHash?: string;
}

export function isSameRepository(a: RepositoryId | undefined, b: RepositoryId | undefined): boolean {
  return Boolean((a?.root && a.root === b?.root) || (a?.remote && a.remote === b?.remote));
}

/** One spelling for the https, ssh and scp forms of a remote, with no credentials. A local path is no identity. */
export function normaliseRemote(url: string): string | undefined {
  const forms =
    /^(?:(?!file:)[a-z+]+:\/\/(?:[^/]*@)?([^/:]+)(?::\d*)?\/|(?:[^/@]+@)?([\w.-]{2,}):(?!\/\/))\/*([^?#]+)/i;
  const [, host, scpHost, path] = forms.exec(url.trim().slice(0, 2000)) ?? [];
  return path && `${host ?? scpHost}/${path.replace(/\/+$/, '').replace(/\.git$/, '')}`.toLowerCase();
}

/** Agents make their worktrees in such folders, inside the checkout. */
const NESTED_WORKTREE = /^(?:.*\/)?\.?worktrees\/[^/]+/;

/** Finding the root commit walks the whole history, so a long-lived process does it once. */
const identities = new Map<string, Derived<RepositoryId>>();

/** The oldest commit that first parents lead to from these tips. Of equally old ones, the least id. */
async function oldestRoot(top: string, tips: string[]): Promise<string | undefined> {
  const options = ['--max-parents=0', '--first-parent', '--timestamp', '--ignore-missing'];
  const lines = (await git(top, process.env, ['rev-list', ...options, ...tips, '--'])).split('\n').filter(Boolean);
  lines.sort((a, b) => Number.parseInt(a, 10) - Number.parseInt(b, 10) || compareText(a, b));
  return lines[0]?.split(' ')[1];
}

/**
 * All worktrees share these branches, and a clone has them as `origin`'s. Another remote may be another project, as
 * for a subtree. HEAD differs between worktrees, so it counts only where there is no branch.
 */
async function rootCommit(top: string): Promise<string | undefined> {
  return (await oldestRoot(top, ['--branches', '--remotes=origin'])) ?? oldestRoot(top, ['HEAD']);
}

async function readIdentity({ top, commonDir }: Repository): Promise<RepositoryId> {
  const isShallow = statSync(join(commonDir, 'shallow'), { throwIfNoEntry: false }) !== undefined;
  const [root, remotes] = await Promise.all([
    isShallow ? undefined : rootCommit(top),
    git(top, process.env, ['config', '--local', '--get-regexp', '^remote\\..*\\.url$']),
  ]);
  const [, url = ''] = /^remote\.origin\.url (.*)/m.exec(remotes) ?? / (.*)/.exec(remotes) ?? [];
  return { root, remote: normaliseRemote(url) };
}

const exists = (path: string): boolean => unlessMissing(() => statSync(path)) !== undefined;

/** The repository around a canonical folder that has gone, and where the top of that folder's worktree `was`. */
export function formerWorktreeOf(folder: string): (Repository & { was: string }) | undefined {
  const enclosing = enclosingRepository(folder);
  // A repository of dotfiles encloses every project that has gone.
  if (!enclosing || enclosing.top === canonical(homedir()) || enclosing.top === dirname(enclosing.top))
    return undefined;
  const [nested] = NESTED_WORKTREE.exec(relativeInside(enclosing.top, folder) ?? '') ?? [];
  const was = nested && join(enclosing.top, nested);
  return { ...enclosing, was: was && !exists(was) ? was : enclosing.top };
}

/** Answers for one call. `markedFamilies` lists the roots that the cache knows to share a repository. */
export class Repositories {
  private readonly located = new Map<string, Promise<Located>>();
  private readonly ids = new Map<string, Promise<RepositoryId | undefined>>();
  private families: Promise<string[][]> | undefined;

  constructor(
    private readonly markedFamilies: () => Promise<string[][]>,
    private readonly note: (note: string) => void,
  ) {}

  /** `remote` is what the transcript itself says. */
  locate(folder: string, remote = ''): Promise<Located> {
    return remember(this.located, `${remote}\n${folder}`, () => this.find(folder, normaliseRemote(remote)));
  }

  private async find(given: string, remote: string | undefined): Promise<Located> {
    const stated = remote ? { remote } : undefined;
    if (!isAbsolute(given) || given.includes('\0')) return { folder: given, id: stated };
    try {
      const folder = canonical(given);
      const found = exists(folder) ? enclosingRepository(folder) : await this.fromWhatRemains(folder);
      if (!found) return { folder, id: stated };
      const id = await remember(this.ids, found.commonDir, () => this.identify(found));
      // What encloses a folder that has gone, or has taken its place, need not be the repository that was there.
      if (remote && id?.remote && id.remote !== remote) return { folder, id: stated };
      const top = 'was' in found ? String(found.was) : found.top;
      return { folder, top, family: found.commonDir, id: stated ? { ...id, ...stated } : id };
    } catch (error) {
      this.note(`the repository of a folder is unknown: ${errorMessage(error).slice(0, 200)}`);
      return { folder: given, id: stated };
    }
  }

  /** A worktree of the same repository that still exists, and where the top of the one that has gone `was`. */
  private async fromWhatRemains(folder: string): Promise<(Repository & { was: string }) | undefined> {
    this.families ??= this.markedFamilies();
    for (const roots of await this.families) {
      const was = roots.find((root) => relativeInside(root, folder) !== undefined && !exists(root));
      const sibling = was && roots.map(repositoryAt).find(Boolean);
      if (was && sibling) return { ...sibling, was };
    }
    return formerWorktreeOf(folder);
  }

  private async identify(repository: Repository): Promise<RepositoryId | undefined> {
    const { commonDir, top } = repository;
    try {
      const known = remember(identities, commonDir, () => new Derived<RepositoryId>());
      const id = await known.get([join(commonDir, 'config'), join(commonDir, 'shallow')], () =>
        readIdentity(repository),
      );
      // The first commit changes neither of those files.
      if (!id.root) identities.delete(commonDir);
      return id.root || id.remote ? id : undefined;
    } catch (error) {
      this.note(`the identity of ${top} is unknown: ${errorMessage(error)}`);
      return undefined;
    }
  }
}
