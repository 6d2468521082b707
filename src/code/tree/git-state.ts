// What the listing needs from git: tracked files, excludes and HEAD. Git runs only when the files behind one
// of those have changed.
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { unique } from '../../platform/collections.ts';
import { unlessMissing } from '../../platform/errors.ts';
import { readRegularFile } from '../../platform/files.ts';
import { git } from '../../platform/git.ts';
import type { GitUser } from '../../platform/git-user.ts';
import { type Repository, readPointer } from '../../platform/repository.ts';
import { Derived } from '../../platform/stamp.ts';
import { decodeText } from '../../platform/text.ts';
import { LIMITS } from '../../protocol/limits.ts';
import { folderOf } from '../folders.ts';
import { IgnoreRules } from './ignore-rules.ts';

export interface Tracked {
  /** Tracked files, and the folders that hold them. */
  paths: ReadonlySet<string>;
  submodules: ReadonlySet<string>;
}

export const NOTHING_TRACKED: Tracked = { paths: new Set(), submodules: new Set() };

const SUBMODULE_MODE = '160000';
const COMMIT = /^[0-9a-f]{40,64}$/;

export function readIgnoreFile(path: string, followLink = false): string {
  const read = unlessMissing(() => readRegularFile(path, { maxBytes: LIMITS.fileBytes, followLink }));
  return read ? decodeText(read.bytes) : '';
}

export class GitState {
  private readonly index = new Derived<Tracked>();
  private readonly settings = new Derived<Map<string, string>>();
  private readonly excludes = new Derived<IgnoreRules>();
  private readonly packedHead = new Derived<string>();
  private includedConfigs: string[] = [];

  constructor(
    readonly repository: Repository,
    private readonly user: GitUser,
  ) {}

  tracked(): Promise<Tracked> {
    return this.index.get([join(this.repository.gitDir, 'index')], async () => {
      const paths = new Set<string>();
      const submodules = new Set<string>();
      for (const row of (await git(this.repository.top, this.user, ['ls-files', '--stage', '-z'])).split('\0')) {
        const path = row.slice(row.indexOf('\t') + 1);
        if (row.startsWith(SUBMODULE_MODE)) submodules.add(path);
        for (let each = path; each !== '' && !paths.has(each); each = folderOf(each)) paths.add(each);
      }
      return { paths, submodules };
    });
  }

  /** The user's and the repository's own excludes, which every `.gitignore` overrides. */
  async baseRules(): Promise<IgnoreRules> {
    const { top, gitDir, commonDir } = this.repository;
    const home = this.user.HOME ?? homedir();
    const userGitFile = (name: string): string => join(this.user.XDG_CONFIG_HOME || join(home, '.config'), 'git', name);
    const configs = [
      join(commonDir, 'config'),
      join(gitDir, 'config.worktree'),
      this.user.GIT_CONFIG_GLOBAL || join(home, '.gitconfig'),
      userGitFile('config'),
      ...this.includedConfigs,
    ];
    const settings = await this.settings.get(configs, () => this.readSettings());
    const named = settings.get('core.excludesfile')?.replace(/^~(?=\/)/, home);
    const files = [named ? resolve(top, named) : userGitFile('ignore'), join(commonDir, 'info', 'exclude')];
    return this.excludes.get([...configs, ...files], () =>
      files
        .filter((file) => file !== '/dev/null')
        .reduce(
          (rules, file) => rules.with('', readIgnoreFile(file, true)),
          IgnoreRules.none(settings.get('core.ignorecase') === 'true'),
        ),
    );
  }

  /** The commit that is checked out, or null before the first one. */
  async head(): Promise<string | null> {
    const { top, gitDir, commonDir } = this.repository;
    const pointer = readPointer(join(gitDir, 'HEAD'));
    const branch = /^ref: (refs\/heads\/[^.].*)/.exec(pointer)?.[1];
    const direct = branch ? unlessMissing(() => readPointer(join(commonDir, branch))) : pointer;
    if (direct && COMMIT.test(direct)) return direct;
    const stores = [gitDir, commonDir].flatMap((dir) =>
      ['HEAD', 'packed-refs', 'reftable/tables.list'].map((name) => join(dir, name)),
    );
    const output = await this.packedHead.get(stores, () =>
      git(top, this.user, ['rev-parse', '--verify', '--quiet', 'HEAD']),
    );
    return output.trim() || null;
  }

  private async readSettings(): Promise<Map<string, string>> {
    const { top } = this.repository;
    const fields = (await git(top, this.user, ['config', '--list', '--show-origin', '-z'])).split('\0');
    const origins = fields.filter((field, at) => at % 2 === 0 && field.startsWith('file:'));
    this.includedConfigs = unique(origins).map((origin) => resolve(top, origin.slice('file:'.length)));
    return new Map(fields.filter((_, at) => at % 2 === 1).map((field) => field.split('\n', 2) as [string, string]));
  }
}
