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
  /** The last commit that has the file under that name, if a later one renamed it. */
  lastCommit?: string;
}

export interface GitNames {
  former: FormerName[];
  /** When the file, under its first name, was first committed. */
  committedMs?: number;
  /** Its name in the last commit, if it is in that. */
  nameInHead?: string;
  /** How many deleted files were not compared with it. */
  uncompared: number;
}

/** A file that was deleted, or emptied of this text, with its content before and after. */
type Donor = { name: string; object: string; remains?: string };

const MOST_COMPARED = 50;
/** Git's own threshold for a rename. */
const LEAST_SHARE = 0.5;

const solidKeys = (lines: string[]): Set<string> =>
  new Set(
    lines
      .map(lineOf)
      .filter(isSolid)
      .map(({ key }) => key),
  );

const shareOf = (a: Set<string>, b: Set<string>): number =>
  [...a].filter((key) => b.has(key)).length / Math.max(1, a.size, b.size);

const fieldsOf = (output: string): string[] => output.split('\0').slice(0, -1);

/** The changes to regular files in git's raw diff. `name` is the old one. */
function changesIn(output: string): (Donor & { status: string; renamedTo?: string })[] {
  const changes: ReturnType<typeof changesIn> = [];
  for (const fields = fieldsOf(output).reverse(); fields.length > 0; ) {
    const [oldMode = '', mode = '', object = '', now, [status = ''] = ''] = (fields.pop() as string).split(' ');
    const [name, renamedTo] = [fields.pop() as string, status === 'R' ? fields.pop() : undefined];
    const remains = status === 'M' && mode.startsWith('100') ? now : undefined;
    if (oldMode.startsWith(':100')) changes.push({ name, object, remains, status, renamedTo });
  }
  return changes;
}

class Tracer {
  readonly found: GitNames = { former: [], uncompared: 0 };

  constructor(
    private readonly top: string,
    private readonly wasEdited: (name: string) => boolean,
  ) {}

  async trace(name: string, texts: string[]): Promise<void> {
    const hasCommits = (await this.git('rev-parse', '--verify', '--quiet', 'HEAD')) !== '';
    const isCommitted = hasCommits && (await this.isInHead(name));
    let current = isCommitted ? name : await this.renamedSinceCommit(name, texts, hasCommits);
    if (isCommitted || (hasCommits && current !== undefined && (await this.isInHead(current))))
      this.found.nameInHead = current;
    let revision = hasCommits ? 'HEAD' : undefined;
    while (current !== undefined && revision !== undefined) {
      // These turn off each setting by which `log` would run a program or follow renames itself.
      const inert = ['--no-show-signature', '--no-follow', '--no-renames', '--no-ext-diff', '--no-textconv'];
      const query = ['--diff-filter=A', '--root', '--max-count=1', '--format=%ct %H %P', revision];
      const line = await this.git('log', ...inert, ...query, '--', literal(current));
      const [seconds, commit, parent] = line.trim().split(/\s/);
      if (!commit) return;
      // The end of that second.
      this.found.committedMs = (Number(seconds) + 1) * 1000;
      current = parent && (await this.renamedIn(commit, parent, current));
      if (current) this.found.former.push({ name: current, leftMs: this.found.committedMs, lastCommit: parent });
      revision = parent;
    }
  }

  private git(...args: string[]): Promise<string> {
    return git(this.top, process.env, args);
  }

  private async isInHead(name: string): Promise<boolean> {
    return (await this.git('ls-tree', 'HEAD', '--', literal(name))) !== '';
  }

  private async keysOf(object: string): Promise<Set<string>> {
    return solidKeys(splitLines(decodeText(await gitBytes(this.top, process.env, ['cat-file', 'blob', object]))));
  }

  private async renamedSinceCommit(name: string, texts: string[], hasCommits: boolean): Promise<string | undefined> {
    // None of these compares a working file, for which git would run the filters that the config names.
    const missing = new Set(fieldsOf(await this.git('ls-files', '--deleted', '-z')));
    const unstaged = (missing.size > 0 ? fieldsOf(await this.git('ls-files', '--stage', '-z')) : []).flatMap((row) => {
      const [, object, path = ''] = /^100\d+ (\w+) 0\t(.*)/s.exec(row) ?? [];
      return object && missing.has(path) ? { name: path, object } : [];
    });
    const staged = hasCommits
      ? changesIn(await this.git('diff-index', '--cached', '--diff-filter=DM', '-z', 'HEAD'))
      : [];
    const old = await this.mostAlike(name, async () => solidKeys(texts), [...unstaged, ...staged]);
    if (old !== undefined) this.found.former.push({ name: old, leftMs: Number.POSITIVE_INFINITY });
    return old;
  }

  /** Git does not see a rename where the file was re-indented too, or where a stub was left in its place. */
  private async renamedIn(commit: string, parent: string, name: string): Promise<string | undefined> {
    const changes = changesIn(await this.git('diff-tree', '-r', '-M', '--diff-filter=RDM', '-z', parent, commit));
    const donors = changes.filter(({ status }) => status !== 'R');
    return (
      changes.find(({ renamedTo }) => renamedTo === name)?.name ??
      this.mostAlike(name, () => this.keysOf(`${commit}:${name}`), donors)
    );
  }

  /** The file that gave up most of this one's lines, if they are at least half of each. */
  private async mostAlike(name: string, own: () => Promise<Set<string>>, all: Donor[]): Promise<string | undefined> {
    const donors = all.filter((each) => !each.remains || (each.name !== name && this.wasEdited(each.name)));
    if (donors.length === 0) return undefined;
    const keys = await own();
    const rank = (each: Donor): number => (each.remains ? 0 : 1 + Number(basename(each.name) === basename(name)));
    let best: { name: string; share: number } | undefined;
    for (const each of donors.toSorted((a, b) => rank(b) - rank(a)).slice(0, MOST_COMPARED)) {
      const old = await this.keysOf(each.object);
      if (shareOf(old, keys) < LEAST_SHARE) continue;
      for (const key of each.remains ? await this.keysOf(each.remains) : []) old.delete(key);
      const share = shareOf(old, keys);
      if (share >= LEAST_SHARE && share > (best?.share ?? 0)) best = { name: each.name, share };
    }
    if (!best) this.found.uncompared += Math.max(0, donors.filter(({ remains }) => !remains).length - MOST_COMPARED);
    return best?.name;
  }
}

const literal = (name: string): string => `:(literal)${name}`;

/** `texts` are the file's present lines. A file that still exists is compared only if it `wasEdited`. */
export async function gitNamesOf(
  top: string,
  name: string,
  texts: string[],
  wasEdited: (name: string) => boolean,
): Promise<GitNames> {
  const tracer = new Tracer(top, wasEdited);
  await tracer.trace(name, texts);
  return tracer.found;
}

/** Whether the repository has this commit, as it still does for a while after the commit was rewritten. */
export async function hasCommit(top: string, commit: string): Promise<boolean> {
  if (!/^[0-9a-f]{40,64}$/.test(commit)) return false;
  return (await git(top, process.env, ['rev-parse', '--verify', '--quiet', `${commit}^{commit}`])) !== '';
}
