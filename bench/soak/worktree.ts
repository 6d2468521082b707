// A worktree that keeps changing, and knows the right answers about itself without asking Candor.
import { appendFileSync, mkdirSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { git } from '../command.ts';
import type { Random } from '../random.ts';

/** Two files define `target`. Their names have one length, so that an edit between them keeps a file's size. */
const OWNERS = ['left', 'rite'] as const;
const SOURCES = [...OWNERS, 'gate'] as const;
const USERS = 20;
const COMMITS = 6;
const FILES_IN_A_COMMIT = 30;

interface User {
  source: (typeof SOURCES)[number];
  calls: number;
}

/** What the folder `soak` holds. `gate.ts` exports the `target` of one owner again. */
interface Model {
  gate: (typeof OWNERS)[number];
  users: (User | undefined)[];
}

export interface Commit {
  id: string;
  model: Model;
}

const userPath = (at: number): string => `soak/user${at}.ts`;
const randomUser = (random: Random): User | undefined =>
  random.below(5) === 0 ? undefined : { source: random.oneOf(SOURCES), calls: 1 + random.below(2) };

export class Worktree {
  private model: Model = { gate: 'left', users: [] };
  private readonly others: string[];

  constructor(
    readonly root: string,
    private readonly random: Random,
  ) {
    const names = readdirSync(join(root, 'src'), { recursive: true, encoding: 'utf8' });
    this.others = names.filter((name) => name.endsWith('.ts')).sort();
  }

  /** Gives the repository commits to move between. */
  async commitVariants(): Promise<Commit[]> {
    mkdirSync(join(this.root, 'soak'));
    for (const owner of OWNERS) this.write(`soak/${owner}.ts`, 'export function target() {}\n');
    const commits: Commit[] = [];
    while (commits.length < COMMITS) {
      this.repoint();
      for (let at = 0; at < USERS; at++) this.editUser(at);
      for (let count = 0; count < FILES_IN_A_COMMIT; count++) this.editOther();
      await git(this.root, 'add', '--all');
      await git(this.root, 'commit', '--quiet', '--message', 'Vary');
      commits.push({ id: (await git(this.root, 'rev-parse', 'HEAD')).trim(), model: structuredClone(this.model) });
    }
    return commits;
  }

  async checkOut({ id, model }: Commit): Promise<void> {
    await git(this.root, 'checkout', '--quiet', '--force', '--detach', id);
    await git(this.root, 'clean', '--quiet', '--force');
    this.model = structuredClone(model);
  }

  edit(): void {
    if (this.random.below(5) === 0) this.repoint();
    else this.editUser(this.random.below(USERS));
    this.editOther();
  }

  /** A question, and each `path:line` of its right answer. */
  question(): { name: string; input: Record<string, unknown>; places: string[] } {
    const { gate, users } = this.model;
    const owner = this.random.oneOf(OWNERS);
    const placesOf = (linesOf: (user: User) => number[]): string[] =>
      users.flatMap((user, at) => (user ? linesOf(user).map((line) => `${userPath(at)}:${line}`) : []));
    const calls = ({ source, calls: count }: User): number[] =>
      (source === 'gate' ? gate : source) === owner ? [3, 4].slice(0, count) : [];
    return this.random.oneOf([
      { name: 'callers', input: { symbol: `soak/${owner}.ts:target` }, places: placesOf(calls) },
      { name: 'callers', input: { symbol: `soak/${owner}.ts:target` }, places: placesOf(calls) },
      { name: 'find', input: { name: 'soakUser' }, places: placesOf(() => [2]) },
      {
        name: 'grep',
        input: { pattern: `as aim .*${owner}` },
        places: placesOf((user) => (user.source === owner ? [1] : [])),
      },
    ]);
  }

  private repoint(): void {
    this.model.gate = this.random.oneOf(OWNERS);
    this.write('soak/gate.ts', `export { target } from './${this.model.gate}';\n`);
  }

  private editUser(at: number): void {
    const user = randomUser(this.random);
    this.model.users[at] = user;
    const text = (each: User): string =>
      `import { target as aim } from './${each.source}';\nexport function soakUser() {\n${'  aim();\n'.repeat(each.calls)}}\n`;
    if (user) this.write(userPath(at), text(user));
    else rmSync(join(this.root, userPath(at)), { force: true });
  }

  /** Content that no index has seen. */
  private editOther(): void {
    const path = join(this.root, 'src', this.random.oneOf(this.others));
    appendFileSync(path, `export const added${this.random.below(2 ** 30)} = 1;\n`);
  }

  /** In place or by a rename, as editors do. */
  private write(path: string, text: string): void {
    const file = join(this.root, path);
    const first = this.random.below(2) === 0 ? file : `${file}.tmp`;
    writeFileSync(first, text);
    if (first !== file) renameSync(first, file);
  }
}
