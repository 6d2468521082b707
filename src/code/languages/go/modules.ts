// Go's import rules. A package is a folder, and `go.mod` says what its path starts with.
import { fileNameOf, folderOf, foldersAbove, joinPath } from '../../folders.ts';
import type { ModuleRules, ModuleTarget, ModuleTree } from '../language.ts';

/** The module of this name gives its packages no prefix. */
const STANDARD_MODULE = 'std';

const folder = (path: string, doubtful = false): ModuleTarget => ({ is: 'files', paths: [`${path}/`], doubtful });

export class GoModules implements ModuleRules {
  private readonly packages = new Set<string>();
  /** The longest paths first. */
  private readonly modules: { path: string; root: string }[] = [];

  constructor({ paths, configs }: ModuleTree) {
    for (const path of paths) if (/\.go$/i.test(path)) this.packages.add(folderOf(path));
    for (const [file, text] of configs) {
      const path = fileNameOf(file) === 'go.mod' ? /^\s*module\s+"?([^\s"]+)/m.exec(text)?.[1] : undefined;
      if (path) this.modules.push({ path, root: folderOf(file) });
    }
    this.modules.sort((a, b) => b.path.length - a.path.length || (a.root < b.root ? -1 : 1));
  }

  resolve(from: string, specifier: string): ModuleTarget {
    if (specifier.startsWith('.')) return this.first([joinPath(folderOf(from), specifier)]) ?? { is: 'unknown' };
    const above = foldersAbove(from);
    const isOwn = ({ root }: { root: string }): boolean => above.includes(root);
    const owners = this.modules.filter(({ path }) => `${specifier}/`.startsWith(`${path}/`));
    const inModules = (modules: typeof owners): string[] =>
      modules.map(({ path, root }) => joinPath(root, specifier.slice(path.length + 1)));
    const standard = this.modules.filter(({ path }) => path === STANDARD_MODULE);
    const found = this.first([
      ...inModules(owners.filter(isOwn)),
      ...above.map((each) => joinPath(each, 'vendor', specifier)),
      ...inModules(owners),
      ...standard.map(({ root }) => joinPath(root, specifier)),
    ]);
    if (found) return found;
    // A package that its own module lacks may be generated.
    if (owners.some(isOwn)) return { is: 'unknown' };
    return this.modules.some(isOwn) ? { is: 'outside' } : this.byEnding(specifier);
  }

  /** With no `go.mod`, where the tree stands in an import path is not known. */
  private byEnding(specifier: string): ModuleTarget {
    const matches = [...this.packages].filter(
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
