// What the listing needs from git: tracked files, excludes and HEAD. Git runs only when the files behind one
// of those have changed.
import { lstatSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { unique } from '../../platform/collections.ts';
import { errorCode, isMissing, unlessMissing } from '../../platform/errors.ts';
import { isPresent, readRegularFile } from '../../platform/files.ts';
import { git } from '../../platform/git.ts';
import type { GitUser } from '../../platform/git-user.ts';
import { type Repository, readPointer } from '../../platform/repository.ts';
import { Derived } from '../../platform/stamp.ts';
import { decodeText } from '../../platform/text.ts';
import { LIMITS } from '../../protocol/limits.ts';
import { folderOf } from '../folders.ts';
import { mayHoldCode, OptionalPaths, SPARSE, UNINITIALISED } from './absent.ts';
import { IgnoreRules } from './ignore-rules.ts';

export interface Tracked {
  /** Tracked files, and the folders that hold them. */
  paths: ReadonlySet<string>;
  submodules: ReadonlySet<string>;
  optional: OptionalPaths;
}

export const NOTHING_TRACKED: Tracked = { paths: new Set(), submodules: new Set(), optional: new OptionalPaths() };

const SUBMODULE_MODE = '160000';
const SKIP_WORKTREE_TAG = 'S';
const COMMIT = /^[0-9a-f]{40,64}$/;
/** Git gives up on a longer chain of symbolic refs. */
const SYMBOLIC_REF_DEPTH = 5;

/** A key with no value is true. */
type Settings = Map<string, string | undefined>;

/** Git's booleans: `true`, `yes` and `on` in any case, any number but zero, and a key with no value. */
function isOn(settings: Settings, key: string): boolean {
  const value = settings.get(key);
  // guard: git-booleans
  return settings.has(key) && !/^(false|no|off|[-+]?(0x)?0+[kmg]?|)$/i.test(value ?? 'true');
}

/** Git follows a link to the user's or the repository's excludes, but passes over a `.gitignore` that is one. */
export function readIgnoreFile(path: string, followLink = false): string {
  if (!followLink && !unlessMissing(() => lstatSync(path))?.isFile()) return '';
  const read = unlessMissing(() => readRegularFile(path, { maxBytes: LIMITS.fileBytes, followLink }));
  return read ? decodeText(read.bytes) : '';
}

/** Git does not open an include whose condition is false, so it may be somewhere that this user cannot look. */
function canBeChecked(path: string): boolean {
  try {
    statSync(path, { throwIfNoEntry: false });
    return true;
  } catch (error) {
    if (errorCode(error) === undefined) throw error;
    return isMissing(error);
  }
}

export class GitState {
  private readonly index = new Derived<Tracked>();
  private readonly settings = new Derived<Settings>();
  private readonly excludes = new Derived<IgnoreRules>();
  private readonly packedHead = new Derived<string>();
  private includedConfigs: string[] = [];
  private dependsOnBranch = false;
  private saysBare = false;

  constructor(
    readonly repository: Repository,
    private readonly user: GitUser,
  ) {}

  tracked(): Promise<Tracked> {
    return this.index.get([join(this.repository.gitDir, 'index')], async () => {
      const paths = new Set<string>();
      const submodules = new Set<string>();
      const optional = new OptionalPaths();
      // A row is `tag mode object stage<tab>path`.
      for (const row of (await git(this.repository.top, this.user, ['ls-files', '-t', '--stage', '-z'])).split('\0')) {
        const path = row.slice(row.indexOf('\t') + 1);
        const isSubmodule = row.startsWith(SUBMODULE_MODE, 2);
        if (isSubmodule) submodules.add(path);
        if (row.startsWith(SKIP_WORKTREE_TAG)) optional.add(path, { why: SPARSE, mayHoldCode: mayHoldCode(path) });
        else if (isSubmodule) optional.add(path, { why: UNINITIALISED, mayHoldCode: true });
        else optional.noteCheckedOut(path);
        for (let each = path; each !== '' && !paths.has(each); each = folderOf(each)) paths.add(each);
      }
      return { paths, submodules, optional };
    });
  }

  /** Whether it is bare, going by the settings that `baseRules` read last. */
  isBare(): boolean {
    return this.saysBare && this.repository.gitDir === this.repository.commonDir;
  }

  /** A clone made with `--no-checkout` has none. */
  hasIndex(): boolean {
    return isPresent(join(this.repository.gitDir, 'index'));
  }

  /** The user's and the repository's own excludes, which every `.gitignore` overrides. */
  async baseRules(): Promise<IgnoreRules> {
    const { top, gitDir, commonDir } = this.repository;
    const configs = [
      join(commonDir, 'config'),
      join(gitDir, 'config.worktree'),
      this.user.GIT_CONFIG_GLOBAL || this.expandHome('~/.gitconfig'),
      this.userGitFile('config'),
      ...this.includedConfigs,
      ...(this.dependsOnBranch ? this.followHead().files : []),
    ];
    const settings = await this.settings.get(configs, () => this.readSettings());
    const named = settings.get('core.excludesfile') ?? this.userGitFile('ignore');
    // An empty value turns the default file off.
    const personal = named === '' ? [] : [resolve(top, this.expandHome(named))];
    const files = [...personal, join(commonDir, 'info', 'exclude')];
    return this.excludes.get([...configs, ...files], () =>
      files
        .filter((file) => file !== '/dev/null')
        .reduce(
          (rules, file) => rules.with('', readIgnoreFile(file, true)),
          IgnoreRules.none(isOn(settings, 'core.ignorecase')),
        ),
    );
  }

  /** The commit that is checked out, or null before the first one. */
  async head(): Promise<string | null> {
    const { commit, files } = this.followHead();
    if (commit) return commit;
    const output = await this.packedHead.get([...files, join(this.repository.commonDir, 'packed-refs')], () =>
      git(this.repository.top, this.user, ['rev-parse', '--verify', '--quiet', 'HEAD']),
    );
    return output.trim() || null;
  }

  /** Follows HEAD through symbolic refs. `files` decide where it leads. A ref that is packed gives no `commit`. */
  private followHead(): { commit: string | undefined; files: string[] } {
    const { gitDir, commonDir } = this.repository;
    const files = [join(gitDir, 'HEAD'), ...[gitDir, commonDir].map((dir) => join(dir, 'reftable', 'tables.list'))];
    let pointer = readPointer(join(gitDir, 'HEAD'));
    for (let depth = 0; depth < SYMBOLIC_REF_DEPTH; depth++) {
      const ref = /^ref: (refs(\/[^./][^/]*)+)$/.exec(pointer)?.[1];
      if (!ref) break;
      files.push(join(commonDir, ref));
      pointer = unlessMissing(() => readPointer(join(commonDir, ref))) ?? '';
    }
    return { commit: COMMIT.test(pointer) ? pointer : undefined, files };
  }

  private async readSettings(): Promise<Settings> {
    const { top } = this.repository;
    const output = await git(top, this.user, ['config', '--list', '--show-origin', '-z']);
    const settings: Settings = new Map();
    const files: string[] = [];
    for (const [, origin = '', key = '', value] of output.matchAll(/([^\0]*)\0([^\0\n]*)(?:\n([^\0]*))?\0/g)) {
      settings.set(key, value);
      if (!origin.startsWith('file:')) continue;
      const file = resolve(top, origin.slice('file:'.length));
      files.push(file);
      // An included file that is empty or missing is the origin of nothing, until it is written.
      if (value && /^include(if\..*)?\.path$/.test(key)) files.push(resolve(dirname(file), this.expandHome(value)));
    }
    this.includedConfigs = unique(files).filter(canBeChecked);
    this.dependsOnBranch = [...settings.keys()].some((key) => key.startsWith('includeif.onbranch:'));
    this.saysBare = isOn(settings, 'core.bare');
    return settings;
  }

  private userGitFile(name: string): string {
    return resolve(this.user.XDG_CONFIG_HOME || this.expandHome('~/.config'), 'git', name);
  }

  private expandHome(path: string): string {
    return path.replace(/^~(?=\/)/, () => this.user.HOME ?? homedir());
  }
}
