// The places that `ledger.exclude` keeps out of the ledger. `exclusion/filter.ts` says which events go with them.
import { basename, dirname, isAbsolute, resolve } from 'node:path';
import { unique } from '../platform/collections.ts';
import { faultOfPath } from '../platform/errors.ts';
import { canonical, relativeInside } from '../platform/paths.ts';
import type { Ledger } from './context.ts';
import { entriesIn, foldersBelow, REMEMBERED_PATHS, RealPaths, worktreesOf } from './exclusion/disk.ts';
import { comparable, hasDelimiter, isWindowsPath, toPosix } from './exclusion/spellings.ts';
import { projectHashOf } from './formats/project-hash.ts';
import { isSameRepository, type Located, normaliseRemote, type Repositories } from './repositories.ts';

const isFolder = (entry: string): boolean => isAbsolute(entry) || isWindowsPath(entry);

/** A remote such as `github.com/acme` stands for all below it, as a folder does. */
const isBelow = (remote: string | undefined, excluded: string | undefined): boolean =>
  remote !== undefined && excluded !== undefined && `${remote}/`.startsWith(`${excluded}/`);

/** Claude Code keeps a project's transcripts, memory and task output in a folder of this name. */
const slugOf = (folder: string): string => folder.replace(/[^A-Za-z0-9]/g, '-');

/** A path that can name nothing holds no source. `exclusionsOf` notes that it could not be looked up. */
function folderAt(entry: string): string[] {
  try {
    return [canonical(entry)];
  } catch (error) {
    if (faultOfPath(error)) return [];
    throw error;
  }
}

/** Whether a source, by its canonical path, lies in an excluded folder and is not to be opened at all. */
export function excludedFiles({ settings }: Ledger): (path: string) => boolean {
  const folders = settings.exclude.filter(isFolder).map(toPosix).flatMap(folderAt);
  return (path) => folders.some((folder) => relativeInside(folder, path) !== undefined);
}

/**
 * A folder excludes all below it. The top of a worktree, or a remote, also excludes every worktree and clone.
 * It remembers what it finds on the disk, so it serves one piece of work.
 */
export class Exclusions {
  /** As `comparable` spells them. */
  readonly folders: string[];
  /** Names with a space or the like, of those folders and of siblings that could be taken for them. */
  readonly delimitedNames: string[];
  private readonly slugs: string[];
  private readonly realPaths = new RealPaths();
  /** Most paths come again and again. */
  private readonly cleared = new Set<string>();
  private below: Set<string> | undefined;

  /** `spellings` are the folders as they are listed and as they really are. */
  constructor(
    private readonly repositories: Repositories,
    private readonly spellings: string[],
    private readonly wholeRepositories: Pick<Located, 'family' | 'id'>[],
  ) {
    const paths = spellings.map(toPosix);
    const lookalikes = (path: string): string[] =>
      entriesIn(dirname(path)).flatMap(({ name }) => (name.startsWith(basename(path)) ? name : []));
    this.folders = unique(paths.map(comparable));
    this.delimitedNames = paths.flatMap((path) => [...path.split('/'), ...lookalikes(path)]).filter(hasDelimiter);
    this.slugs = spellings.map(slugOf);
  }

  get isEmpty(): boolean {
    return this.folders.length + this.wholeRepositories.length === 0;
  }

  holds({ folder, family, id, projectHash }: Located): boolean {
    return (
      (isFolder(folder) && this.isInFolder(toPosix(folder))) ||
      this.wholeRepositories.some(
        (each) =>
          (family && family === each.family) || isSameRepository(id, each.id) || isBelow(id?.remote, each.id?.remote),
      ) ||
      (projectHash !== undefined && this.namesBelow.has(projectHash))
    );
  }

  /** For a folder that an agent worked in, or a file that it opened. It may have gone since. */
  async holdsPlace(path: string, remote?: string): Promise<boolean> {
    return this.holds(await this.repositories.locate(toPosix(path), remote));
  }

  /** For the many absolute paths of a text. They are looked up only as far as they exist. */
  async holdsAny(given: Iterable<string>): Promise<boolean> {
    const paths = [...given].filter((path) => !this.cleared.has(path));
    const folders = new Set<string>();
    for (const path of paths) {
      if (this.isInFolder(path) || this.isKeptByAgent(path)) return true;
      const { real, folder } = this.realPaths.follow(path);
      if (real !== path && this.isInFolder(real)) return true;
      folders.add(folder);
    }
    if (this.wholeRepositories.length > 0) for (const folder of folders) if (await this.holdsPlace(folder)) return true;
    if (this.cleared.size > REMEMBERED_PATHS) this.cleared.clear();
    for (const path of paths) this.cleared.add(path);
    return false;
  }

  /** Whether a URL leads into an excluded repository. */
  holdsUrl(url: string): boolean {
    const named = normaliseRemote(url)?.replace(/^raw\.githubusercontent\.com|^api\.github\.com\/repos/, 'github.com');
    return this.wholeRepositories.some(({ id }) => isBelow(named, id?.remote));
  }

  /** Whether an excluded folder lies below this one. */
  isAbove(path: string): boolean {
    const above = comparable(path);
    return this.folders.some((folder) => folder !== above && folder.startsWith(above));
  }

  private isInFolder(path: string): boolean {
    const inner = comparable(path);
    return this.folders.some((folder) => inner.startsWith(folder));
  }

  /** Whether the path is in a folder that an agent keeps for an excluded project, and names after it. */
  private isKeptByAgent(path: string): boolean {
    const hash = /\/\.gemini\/\w+\/([\da-f]{64})\b/.exec(path)?.[1];
    if (hash) return this.namesBelow.has(hash);
    // The slug of `clients/old` is that of `clients-old` too, so the disk decides.
    const isSlug = (name: string, slug: string): boolean =>
      name === slug || name.startsWith(`${slug}--`) || (name.startsWith(`${slug}-`) && this.namesBelow.has(name));
    return this.slugs.some((slug) => path.includes(`/${slug}`) && path.split('/').some((name) => isSlug(name, slug)));
  }

  /** The hash and the slug of each excluded folder that can be found. Neither tells which folder it lies below. */
  private get namesBelow(): Set<string> {
    if (!this.below) {
      const worktrees = this.wholeRepositories.flatMap(({ family }) => (family ? worktreesOf(family) : []));
      const folders = foldersBelow([...this.spellings, ...worktrees]);
      this.below = new Set(folders.flatMap((folder) => [projectHashOf(folder), slugOf(folder)]));
    }
    return this.below;
  }
}

/** `entries` are folders and remotes, as `ledger.exclude` lists them. */
export async function exclusionsOf(
  { settings, repositories }: Ledger,
  entries: string[] = settings.exclude,
): Promise<Exclusions> {
  const spellings: string[] = [];
  const whole: Pick<Located, 'family' | 'id'>[] = [];
  for (const entry of entries) {
    if (isFolder(entry)) {
      const located = await repositories.locate(toPosix(entry));
      spellings.push(isWindowsPath(entry) ? entry.replace(/[\\/]+$/, '') : resolve(entry), located.folder);
      if (located.top === located.folder) whole.push(located);
    } else whole.push({ id: { remote: normaliseRemote(entry) ?? normaliseRemote(`https://${entry}`) } });
  }
  return new Exclusions(repositories, unique(spellings), whole);
}
