// The names that a file had before, as far as git shows them: in commits, and in a rename not committed yet.
import { basename } from 'node:path';
import { git, gitBytes } from '../../platform/git.ts';
import { decodeText } from '../../platform/text.ts';
import { isSolid, lineOf, splitLines } from './lines.ts';

export interface FormerName {
  /** From the top of the worktree. */
  name: string;
  /** About when the file left that name. A file that was created there later is another. */
  leftMs: number;
}

export interface GitNames {
  former: FormerName[];
  /** When the file, under its first name, was first committed. */
  committedMs?: number;
  /** How many deleted files were not compared with it. */
  uncompared: number;
}

/** A deleted file, and how git names its last content. */
type Deleted = { name: string; object: string };

const MOST_COMPARED = 50;
const MOST_RENAMES = 20;

const solidKeys = (lines: string[]): Set<string> =>
  new Set(
    lines
      .map(lineOf)
      .filter(isSolid)
      .map(({ key }) => key),
  );

const fieldsOf = (output: string): string[] => output.split('\0').slice(0, -1);

class Tracer {
  readonly found: GitNames = { former: [], uncompared: 0 };

  constructor(
    private readonly top: string,
    private readonly keys: Set<string>,
  ) {}

  async trace(name: string): Promise<void> {
    const hasCommits = (await this.git('rev-parse', '--verify', '--quiet', 'HEAD')) !== '';
    const isCommitted = hasCommits && (await this.git('ls-tree', 'HEAD', '--', literal(name))) !== '';
    let current = isCommitted ? name : await this.renamedSinceCommit(name, hasCommits);
    let revision = hasCommits ? 'HEAD' : undefined;
    while (current !== undefined && revision !== undefined && this.found.former.length < MOST_RENAMES) {
      // These turn off each setting by which `log` would run a program or follow renames itself.
      const inert = ['--no-show-signature', '--no-follow', '--no-renames', '--no-ext-diff', '--no-textconv'];
      const query = ['--diff-filter=A', '--root', '--max-count=1', '--format=%at %H %P', revision];
      const line = await this.git('log', ...inert, ...query, '--', literal(current));
      const [seconds, commit, parent] = line.trim().split(/\s/);
      if (!commit) return;
      this.found.committedMs = Number(seconds) * 1000;
      current = parent && (await this.renamedIn(commit, parent, current));
      if (current) this.found.former.push({ name: current, leftMs: this.found.committedMs });
      revision = parent;
    }
  }

  private git(...args: string[]): Promise<string> {
    return git(this.top, process.env, args);
  }

  private async renamedSinceCommit(name: string, hasCommits: boolean): Promise<string | undefined> {
    // Neither command compares a working file, for which git would run the filters that the config names.
    const unstaged = fieldsOf(await this.git('ls-files', '--deleted', '-z'));
    const staged = hasCommits
      ? fieldsOf(await this.git('diff-index', '--cached', '--diff-filter=D', '--name-only', '-z', 'HEAD'))
      : [];
    const old = await this.mostAlike(name, [
      ...unstaged.map((each) => ({ name: each, object: `:0:${each}` })),
      ...staged.map((each) => ({ name: each, object: `HEAD:${each}` })),
    ]);
    if (old !== undefined) this.found.former.push({ name: old, leftMs: Number.POSITIVE_INFINITY });
    return old;
  }

  private async renamedIn(commit: string, parent: string, name: string): Promise<string | undefined> {
    const fields = fieldsOf(await this.git('diff-tree', '-r', '-M', '--diff-filter=RD', '-z', parent, commit));
    const deleted: Deleted[] = [];
    while (fields.length > 0) {
      const [mode, , object = '', , status = ''] = (fields.shift() as string).split(' ');
      const old = fields.shift() as string;
      if (status.startsWith('R') && fields.shift() === name) return old;
      if (status === 'D' && mode?.startsWith(':100')) deleted.push({ name: old, object });
    }
    // Git does not see a rename where the file was re-indented too.
    return this.mostAlike(name, deleted);
  }

  /** The deleted file that shares most with this one, if that is at least half of the larger. */
  private async mostAlike(name: string, deleted: Deleted[]): Promise<string | undefined> {
    const isNamesake = (each: Deleted): number => Number(basename(each.name) === basename(name));
    let best: { name?: string; share: number } = { share: 0.5 };
    for (const each of deleted.toSorted((a, b) => isNamesake(b) - isNamesake(a)).slice(0, MOST_COMPARED)) {
      // A submodule or a file in conflict has no such blob.
      if ((await this.git('rev-parse', '--verify', '--quiet', `${each.object}`)) === '') continue;
      const bytes = await gitBytes(this.top, process.env, ['cat-file', 'blob', each.object]);
      const old = solidKeys(splitLines(decodeText(bytes)));
      const share = [...old].filter((key) => this.keys.has(key)).length / Math.max(1, old.size, this.keys.size);
      if (best.name === undefined ? share >= best.share : share > best.share) best = { name: each.name, share };
    }
    if (best.name === undefined) this.found.uncompared += Math.max(0, deleted.length - MOST_COMPARED);
    return best.name;
  }
}

const literal = (name: string): string => `:(literal)${name}`;

/** `texts` are the file's present lines. */
export async function gitNamesOf(top: string, name: string, texts: string[]): Promise<GitNames> {
  const tracer = new Tracer(top, solidKeys(texts));
  await tracer.trace(name);
  return tracer.found;
}

/** Whether the repository has this commit, as it still does for a while after the commit was rewritten. */
export async function hasCommit(top: string, commit: string): Promise<boolean> {
  if (!/^[0-9a-f]{40,64}$/.test(commit)) return false;
  return (await git(top, process.env, ['rev-parse', '--verify', '--quiet', `${commit}^{commit}`])) !== '';
}
