// The user's own say in what a tree holds: the settings `index.exclude` and `index.extensions`.
import picomatch from 'picomatch';
import { foldersAbove } from '../folders.ts';
import { dialectNamed, dialectOf } from '../languages/registry.ts';

export interface TreeSettings {
  exclude: readonly string[];
  /** Language names by the end of a file's name, which is in lower case and starts with a dot. */
  extensions: Readonly<Record<string, string>>;
}

export const EXCLUDED_BY_SETTING = 'index.exclude matches it';

/** As in an ignore file, a glob with no slash before its end matches at any depth. */
function matcherOf(root: string, written: string): (path: string) => boolean {
  // Parentheses are common in the names of routes, and picomatch would take them for a group.
  const glob = written.replace(/(?<=.)\/+$/, '').replace(/(?<!\\)[()]/g, '\\$&');
  const matches = picomatch(glob.includes('/') ? glob : `**/${glob}`, { dot: true });
  // One that starts with a slash is from the root, or from the top of the file system.
  return glob.startsWith('/') ? (path) => matches(`/${path}`) || matches(`${root}/${path}`) : (path) => matches(path);
}

export class TreeRules {
  private readonly matchers: ((path: string) => boolean)[];
  /** The longest first, so that `.blade.php` wins over `.php`. */
  private readonly endings: [ending: string, dialect: string | undefined][];

  constructor(
    root: string,
    readonly settings: TreeSettings,
  ) {
    this.matchers = settings.exclude.map((glob) => matcherOf(root, glob));
    this.endings = Object.entries(settings.extensions)
      .sort(([a], [b]) => b.length - a.length)
      .map(([ending, language]) => [ending, dialectNamed(language)]);
  }

  /** Whether a glob matches this very path. That is enough for a walk, which enters no folder that one matches. */
  matches(path: string): boolean {
    return this.matchers.some((matches) => matches(path));
  }

  /** Whether a glob matches the path or a folder that holds it. */
  excludes(path: string): boolean {
    return this.matchers.length > 0 && [path, ...foldersAbove(path)].some((each) => each !== '' && this.matches(each));
  }

  dialectOf(fileName: string): string | undefined {
    return this.endings.find(([ending]) => fileName.toLowerCase().endsWith(ending))?.[1] ?? dialectOf(fileName);
  }

  /** Whether something that was not opened could be a source file or a folder of them, going by its name. */
  couldBeSource(fileName: string): boolean {
    return this.dialectOf(fileName) !== undefined || !fileName.includes('.');
  }
}
