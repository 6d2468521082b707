// Which files belong to a root: those that git would list, tracked or not, and the same rules where there is
// no git. A folder is read again only when its stamp changes. Links are never followed.
import { type Dirent, lstatSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { errorCode, errorMessage, isMissing } from '../../platform/errors.ts';
import type { GitUser } from '../../platform/git-user.ts';
import { breathe, sliceIsUp } from '../../platform/pace.ts';
import { relativeInside, upwards } from '../../platform/paths.ts';
import { enclosingRepository, isGitFolder, type Repository, repositoryAt } from '../../platform/repository.ts';
import { Derived, isUnchanged, type Stamp, stampOf } from '../../platform/stamp.ts';
import { compareText } from '../../platform/text.ts';
import type { Gap } from '../../protocol/receipt.ts';
import { foldersAbove, joinPath } from '../folders.ts';
import { type Absent, NO_CHECKOUT, UNINITIALISED } from './absent.ts';
import { GitState, NOTHING_TRACKED, readIgnoreFile, type Tracked } from './git-state.ts';
import { IgnoreRules } from './ignore-rules.ts';
import { EXCLUDED_BY_SETTING, TreeRules } from './tree-rules.ts';
import { Watcher } from './watcher.ts';

export interface Listing {
  /** The regular files of each folder. A folder's list is the same object for as long as it is unchanged. */
  folders: (readonly string[])[];
  /** Links, FIFOs and devices. */
  irregular: Gap[];
  /** The links that are part of the project: those that git tracks, or all where there is no git. */
  links: string[];
  /** What is left out on purpose, though no ignore rule names it. */
  excluded: Gap[];
  /** What git tracks and has not put on the disk. */
  absent: Absent[];
  /** What could not be looked at, and so could matter to any answer. */
  gaps: Gap[];
  head: string | null;
}

/** What a folder inherits from those above it. */
interface Context {
  rules: IgnoreRules;
  tracked: Tracked;
  /** The folder's path from the top of its repository, with a final slash unless empty. */
  prefix: string;
  /** Inside an ignored folder, only tracked files count. */
  ignored: boolean;
}

interface Contents {
  files: string[];
  irregular: Gap[];
  links: string[];
  excluded: Gap[];
  absent: Absent[];
  children: { path: string; context: Context }[];
}

interface Folder {
  stamp: Stamp;
  entries: Dirent[];
  /** The entries that change how the folder is treated. */
  marks: ReadonlySet<string>;
  ignoreFile: Derived<string>;
  sorted?: { inherited: Context; ignoreText: string; contents: Contents };
}

const MARKS = new Set(['.git', '.gitignore', 'pyvenv.cfg']);
const PLAIN_RULES = IgnoreRules.none(false);
const DEPENDENCIES = 'installed dependencies that git does not track';

export function whyUnreadable(error: unknown): string {
  return `could not be read (${errorCode(error) ?? errorMessage(error)})`;
}

export class Lister {
  private folders = new Map<string, Folder>();
  private last: { top: Context; listing: Listing } | undefined;
  private readonly gitStates = new Map<string, GitState>();
  private readonly outerRules = new Derived<string[]>();
  private outer: { base: IgnoreRules; texts: string[]; rules: IgnoreRules } | undefined;

  constructor(
    private readonly root: string,
    private readonly user: GitUser,
    /** Candor's own files and folders. Opening one of them here would drop a lock on it. */
    private readonly isOwn: (absolutePath: string) => boolean,
    private readonly watcher: Watcher,
    readonly rules: TreeRules,
  ) {}

  /** How many files `index.exclude` leaves out. It takes a walk of its own, since `list` enters no excluded folder. */
  async countExcluded(): Promise<number> {
    const { root, rules } = this;
    const everything = new TreeRules(root, { ...rules.settings, exclude: [] });
    const { folders } = await new Lister(root, this.user, this.isOwn, new Watcher(root), everything).list(false);
    let count = 0;
    for (const files of folders) {
      count += files.filter((path) => rules.excludes(path)).length;
      if (sliceIsUp()) await breathe();
    }
    return count;
  }

  /** If all the tree is quiet and git's state is as it was, `folders` is the same array as last time. */
  async list(isAllQuiet: boolean): Promise<Listing> {
    const repository = enclosingRepository(this.root);
    const listing = await this.walk(repository, isAllQuiet);
    // guard: no-checkout
    return this.lacksCheckout(repository, listing) ? { ...listing, absent: [NO_CHECKOUT] } : listing;
  }

  private lacksCheckout(repository: Repository | undefined, { head, folders }: Listing): boolean {
    for (const folder of upwards(this.root)) {
      if (folder === repository?.top) break;
      if (isGitFolder(folder)) return true;
    }
    const state = repository?.top === this.root ? this.gitStates.get(this.root) : undefined;
    if (!state) return false;
    return state.isBare() || (head !== null && folders.every((files) => files.length === 0) && !state.hasIndex());
  }

  private async walk(repository: Repository | undefined, isAllQuiet: boolean): Promise<Listing> {
    const listing: Listing = { folders: [], irregular: [], links: [], excluded: [], absent: [], gaps: [], head: null };
    const top = await this.rootContext(repository, listing);
    const { last } = this;
    if (isAllQuiet && last && listing.gaps.length === 0 && isSameContext(last.top, top))
      return { ...last.listing, head: listing.head };
    this.last = undefined;
    const seen = new Map<string, Folder>();
    const stack = [{ path: '', context: top }];
    for (let next = stack.pop(); next; next = stack.pop()) {
      const { path, context } = next;
      try {
        const folder = this.read(path);
        if (!folder) continue;
        seen.set(path, folder);
        const inherited =
          folder.marks.size > 0 && path !== '' ? await this.enter(path, folder, context, listing) : context;
        if (!inherited) continue;
        const ignoreText = folder.marks.has('.gitignore') ? await this.ignoreText(path, folder, listing) : '';
        const { files, irregular, links, excluded, absent, children } = this.sort(path, folder, inherited, ignoreText);
        listing.folders.push(files);
        for (const gap of irregular) listing.irregular.push(gap);
        for (const gap of excluded) listing.excluded.push(gap);
        for (const link of links) listing.links.push(link);
        for (const gap of absent) listing.absent.push(gap);
        for (const child of children) stack.push(child);
      } catch (error) {
        if (path === '' || errorCode(error) === undefined) throw error;
        if (!isMissing(error)) listing.gaps.push({ path, why: whyUnreadable(error) });
      }
      if (sliceIsUp()) await breathe();
    }
    this.folders = seen;
    this.watcher.keepOnly(seen);
    // The git folder of a repository inside the tree is not watched, and what failed is tried again.
    const hasInnerGit = [...seen].some(([path, { marks }]) => path !== '' && marks.has('.git'));
    if (!hasInnerGit && listing.gaps.length === 0) this.last = { top, listing };
    return listing;
  }

  private read(path: string): Folder | undefined {
    const known = this.folders.get(path);
    if (known && this.watcher.isQuiet(path)) return known;
    this.watcher.watch(path);
    const absolute = join(this.root, path);
    const nowMs = Date.now();
    const stats = lstatSync(absolute);
    if (!stats.isDirectory()) return undefined;
    if (known && isUnchanged(known.stamp, stats)) return known;
    const entries = readdirSync(absolute, { withFileTypes: true }).sort((a, b) => compareText(a.name, b.name));
    const marks = new Set(
      entries.filter((entry) => MARKS.has(entry.name) && !entry.isSymbolicLink()).map(({ name }) => name),
    );
    return { stamp: stampOf(stats, nowMs), entries, marks, ignoreFile: known?.ignoreFile ?? new Derived() };
  }

  /** The context inside a marked folder, or `undefined` if the folder is not part of this root. */
  private async enter(
    path: string,
    { marks }: Folder,
    context: Context,
    listing: Listing,
  ): Promise<Context | undefined> {
    const inRepository = context.prefix.slice(0, -1);
    const repository = marks.has('.git') ? repositoryAt(join(this.root, path)) : undefined;
    const isSubmodule = context.tracked.submodules.has(inRepository);
    const holdsTracked = context.tracked.paths.has(inRepository);
    if (repository && (isSubmodule || !holdsTracked)) {
      const isWorktree = repository.gitDir !== repository.commonDir;
      // A plain folder of projects has no other way to be searched as a whole.
      if (isSubmodule || (!isWorktree && context.tracked === NOTHING_TRACKED))
        return this.gitContext(repository, path, listing);
      listing.excluded.push({
        path,
        why: `another ${isWorktree ? 'worktree' : 'repository'}; ask with it as the root`,
      });
      return undefined;
    }
    if (!marks.has('pyvenv.cfg') || holdsTracked || context.rules.verdict(inRepository, true) === 'included')
      return context;
    listing.excluded.push({ path, why: DEPENDENCIES });
    return undefined;
  }

  private async ignoreText(path: string, { ignoreFile }: Folder, listing: Listing): Promise<string> {
    const file = join(this.root, path, '.gitignore');
    try {
      return await ignoreFile.get([file], () => readIgnoreFile(file));
    } catch (error) {
      listing.gaps.push({ path: join(path, '.gitignore'), why: whyUnreadable(error) });
      return '';
    }
  }

  /** Sorts a folder's entries into files, folders to enter, and what is left out. */
  private sort(path: string, folder: Folder, inherited: Context, ignoreText: string): Contents {
    const { sorted } = folder;
    if (sorted?.ignoreText === ignoreText && isSameContext(sorted.inherited, inherited)) return sorted.contents;

    const { tracked, prefix } = inherited;
    const rules = inherited.rules.with(prefix.slice(0, -1), ignoreText);
    const absent = this.absentFrom(path, folder, inherited);
    const contents: Contents = { files: [], irregular: [], links: [], excluded: [], absent, children: [] };
    for (const entry of folder.entries) {
      const { name } = entry;
      const child = path ? `${path}/${name}` : name;
      if (name === '.git' || this.isOwn(`${this.root}/${child}`)) continue;
      const verdict = inherited.ignored ? 'ignored' : rules.verdict(prefix + name, entry.isDirectory());
      const isDependencies = verdict === undefined && name === 'node_modules';
      const ignored = verdict === 'ignored' || isDependencies;
      if (ignored && !tracked.paths.has(prefix + name)) {
        if (isDependencies) contents.excluded.push({ path: child, why: DEPENDENCIES });
      } else if (this.rules.matches(child)) {
        contents.excluded.push({ path: child, why: EXCLUDED_BY_SETTING });
      } else if (name.includes('\ufffd') && !lstatSync(join(this.root, child), { throwIfNoEntry: false })) {
        contents.irregular.push({ path: child, why: INVALID_NAME });
      } else if (entry.isDirectory()) {
        contents.children.unshift({ path: child, context: { rules, tracked, prefix: `${prefix}${name}/`, ignored } });
      } else if (entry.isFile()) {
        contents.files.push(child);
      } else {
        const isOfProject = tracked === NOTHING_TRACKED || tracked.paths.has(prefix + name);
        if (entry.isSymbolicLink() && isOfProject) contents.links.push(child);
        contents.irregular.push({
          path: child,
          why: entry.isSymbolicLink() ? 'a link, not followed' : 'not a regular file',
        });
      }
    }
    folder.sorted = { inherited, ignoreText, contents };
    return contents;
  }

  private absentFrom(path: string, { entries }: Folder, { tracked, prefix }: Context): Absent[] {
    const inRepository = prefix.slice(0, -1);
    // A submodule that is initialised has a context of its own, in which it is not one.
    // guard: empty-submodule
    if (tracked.submodules.has(inRepository)) return [{ path: path || '.', why: UNINITIALISED, mayHoldCode: true }];
    return tracked.optional
      .absentFrom(inRepository, entries)
      .map((entry) => ({ ...entry, path: joinPath(path, entry.path) }))
      .filter((entry) => !this.rules.excludes(entry.path));
  }

  private async rootContext(repository: Repository | undefined, listing: Listing): Promise<Context> {
    const plain: Context = { rules: PLAIN_RULES, tracked: NOTHING_TRACKED, prefix: '', ignored: false };
    if (!repository) return plain;
    const inner = relativeInside(repository.top, this.root) ?? '';
    const context = await this.gitContext(repository, '', listing);
    if (inner === '') return context;

    // The root is a folder inside a repository, so the ignore files above it apply.
    const above = foldersAbove(inner).reverse();
    const files = above.map((folder) => join(repository.top, folder, '.gitignore'));
    const texts = await this.outerRules.get(files, () => files.map((file) => readIgnoreFile(file)));
    if (this.outer?.base !== context.rules || this.outer.texts !== texts) {
      const rules = above.reduce((outer, folder, at) => outer.with(folder, texts[at] ?? ''), context.rules);
      this.outer = { base: context.rules, texts, rules };
    }
    const { rules } = this.outer;
    // Naming an ignored folder as the root asks for what is in it.
    return rules.verdict(inner, true) === 'ignored' ? plain : { ...context, rules, prefix: `${inner}/` };
  }

  private async gitContext(repository: Repository, path: string, listing: Listing): Promise<Context> {
    let state = this.gitStates.get(repository.top);
    if (state?.repository.gitDir !== repository.gitDir) {
      state = new GitState(repository, this.user);
      this.gitStates.set(repository.top, state);
    }
    const [rules, tracked, head] = await Promise.allSettled([
      state.baseRules(),
      state.tracked(),
      path ? null : state.head(),
    ]);
    const failure = [tracked, rules, head].find((outcome) => outcome.status === 'rejected');
    if (failure) {
      const why = `${errorMessage(failure.reason)}; tracked files that an ignore rule matches may be missing`;
      listing.gaps.push({ path: join(path, '.git'), why });
    }
    if (path === '' && head.status === 'fulfilled') listing.head = head.value;
    return {
      rules: rules.status === 'fulfilled' ? rules.value : PLAIN_RULES,
      tracked: tracked.status === 'fulfilled' ? tracked.value : NOTHING_TRACKED,
      prefix: '',
      ignored: false,
    };
  }
}

export const INVALID_NAME = 'its name is not valid UTF-8';

function isSameContext(a: Context, b: Context): boolean {
  return a.rules === b.rules && a.tracked === b.tracked && a.prefix === b.prefix && a.ignored === b.ignored;
}
