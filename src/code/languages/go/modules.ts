// Go's import rules. A package is a folder, and `go.mod` says what its path starts with.
import { append } from '../../../platform/collections.ts';
import { fileNameOf, folderOf, foldersAbove, joinPath } from '../../folders.ts';
import type { ModuleRules, ModuleTarget, ModuleTree } from '../language.ts';

/** The module of this name gives its packages no prefix. */
const STANDARD_MODULE = 'std';

const folder = (path: string, doubtful = false): ModuleTarget => ({ is: 'files', paths: [`${path}/`], doubtful });

/** Where a package would be, in the module at `root`. */
interface Candidate {
  root: string;
  path: string;
}

export class GoModules implements ModuleRules {
  private readonly packages = new Set<string>();
  private readonly packagesByName = new Map<string, string[]>();
  /** The folders of the modules that have each path, in order. */
  private readonly roots = new Map<string, string[]>();
  private readonly allRoots = new Set<string>();

  constructor({ paths, configs }: ModuleTree) {
    for (const path of paths) if (/\.go$/i.test(path)) this.packages.add(folderOf(path));
    for (const path of this.packages) append(this.packagesByName, fileNameOf(path), path);
    for (const [file, text] of configs) {
      const path = fileNameOf(file) === 'go.mod' ? /^\s*module\s+"?([^\s"]+)/m.exec(text)?.[1] : undefined;
      if (!path) continue;
      append(this.roots, path, folderOf(file));
      this.allRoots.add(folderOf(file));
    }
    for (const roots of this.roots.values()) roots.sort();
  }

  resolve(from: string, specifier: string): ModuleTarget {
    if (specifier.startsWith('.')) return this.first([joinPath(folderOf(from), specifier)]) ?? { is: 'unknown' };
    const above = foldersAbove(from);
    const isOwn = ({ root }: Candidate): boolean => above.includes(root);
    // The longest paths first.
    const owners = [specifier, ...foldersAbove(specifier)].flatMap((path) =>
      this.within(path, specifier.slice(path.length + 1)),
    );
    const standard = this.within(STANDARD_MODULE, specifier);
    const foldersOf = (candidates: Candidate[]): string[] => candidates.map(({ path }) => path);
    const found = this.first([
      ...foldersOf(owners.filter(isOwn)),
      ...above.map((each) => joinPath(each, 'vendor', specifier)),
      ...foldersOf([...owners, ...standard.filter(isOwn), ...standard]),
    ]);
    if (found) return found;
    // A package that its own module lacks may be generated.
    if (owners.some(isOwn)) return { is: 'unknown' };
    return above.some((each) => this.allRoots.has(each)) ? { is: 'outside' } : this.byEnding(specifier);
  }

  private within(module: string, inner: string): Candidate[] {
    return (this.roots.get(module) ?? []).map((root) => ({ root, path: joinPath(root, inner) }));
  }

  /** With no `go.mod`, where the tree stands in an import path is not known. */
  private byEnding(specifier: string): ModuleTarget {
    const matches = (this.packagesByName.get(fileNameOf(specifier)) ?? []).filter(
      (path) => `/${specifier}`.endsWith(`/${path}`) || path.endsWith(`/${specifier}`),
    );
    const [longest] = matches.sort((a, b) => b.length - a.length);
    if (longest !== undefined) return folder(longest, true);
    return { is: /^[^/]*\./.test(specifier) ? 'unknown' : 'outside' };
  }

  private first(folders: string[]): ModuleTarget | undefined {
    const found = folders.find((each) => this.packages.has(each));
    return found === undefined ? undefined : folder(found);
  }
}
