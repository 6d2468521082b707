// Import rules of TypeScript and JavaScript, over a snapshot rather than the disk.
import { isBuiltin } from 'node:module';
import { unique } from '../../../platform/collections.ts';
import { importKey } from '../../facts/terms.ts';
import { fileNameOf, folderOf, foldersAbove, isUnder, joinPath } from '../../folders.ts';
import type { ModuleRules, ModuleTarget, ModuleTree } from '../language.ts';
import { JsonFiles } from './json.ts';
import { type Loader, Packages } from './packages.ts';
import { type Project, Projects } from './tsconfig.ts';

const TYPESCRIPT_FIRST = ['.ts', '.tsx', '.js', '.jsx', '.mts', '.mjs', '.cts', '.cjs', '.d.ts', '.vue', '.svelte'];
const JAVASCRIPT_FIRST = unique(['.js', '.jsx', ...TYPESCRIPT_FIRST]);
/** TypeScript names a source by the file that it compiles to. */
const SOURCES_OF: Record<string, string[]> = {
  '.js': ['.ts', '.tsx', '.js', '.jsx', '.d.ts'],
  '.jsx': ['.tsx', '.jsx'],
  '.mjs': ['.mts', '.mjs', '.d.mts'],
  '.cjs': ['.cts', '.cjs', '.d.cts'],
};
const SCRIPT_EXTENSION = /(\.d)?\.[cm]?[jt]sx?$/;
const ASSET =
  /\.(json|css|s[ac]ss|less|svg|png|jpe?g|gif|webp|avif|ico|mp[34]|webm|woff2?|ttf|wasm|node|md|txt|html|ya?ml)$/i;
const OUTPUT_FOLDER = /^(dist|lib|build|out|es|esm|cjs|types)(\/(esm?|cjs|mjs|types|dts|src))?(?=\/|$)/;

const OUTSIDE: ModuleTarget = { is: 'outside' };
const UNKNOWN: ModuleTarget = { is: 'unknown' };

function files(paths: (string | undefined)[], doubtful = false): ModuleTarget | undefined {
  const found = unique(paths.filter((path) => path !== undefined));
  return found.length > 0 ? { is: 'files', paths: found, doubtful } : undefined;
}

function firstOf<T>(candidates: T[], find: (candidate: T) => string | undefined): string | undefined {
  for (const candidate of candidates) {
    const found = find(candidate);
    if (found !== undefined) return found;
  }
  return undefined;
}

export class JavaScriptModules implements ModuleRules {
  private readonly packages: Packages;
  private readonly projects: Projects;

  constructor(private readonly tree: ModuleTree) {
    const json = new JsonFiles(tree);
    this.packages = new Packages(tree, json);
    this.projects = new Projects(tree, json, (name) => this.packages.named(name)[0]);
  }

  resolve(from: string, written: string): ModuleTarget {
    const specifier = written.replace(/\?.*/, '');
    const target = /^\.\.?(\/|$)/.test(specifier) ? this.relative(from, specifier) : this.bare(from, specifier);
    return target ?? (ASSET.test(specifier) ? OUTSIDE : UNKNOWN);
  }

  importKeys(path: string): string[] {
    const stem = path.replace(SCRIPT_EXTENSION, '');
    const isEntry = fileNameOf(stem) === 'index';
    const keys = [importKey(path)];
    // `.`, `..` and a folder's name reach its index, or whatever its package.json names.
    for (const folder of foldersAbove(path)) {
      const named = (isEntry && folder === folderOf(path)) || this.folder(path, folder) === path;
      if (named) keys.push('', importKey(folder));
    }
    // An alias may end in any word. Try each one, with every run of the path's parts in place of its `*`.
    const parts = stem.split('/');
    const runs = parts.flatMap((_, from) => parts.slice(from).map((_, n) => parts.slice(from, from + n + 1).join('/')));
    const attempt = (patterns: string[], resolve: (specifier: string) => string[]): void => {
      for (const pattern of patterns) {
        const specifiers = pattern.includes('*') ? runs.map((run) => pattern.replace('*', () => run)) : [pattern];
        const fresh = specifiers.filter((specifier) => !keys.includes(importKey(specifier)));
        keys.push(...fresh.filter((specifier) => resolve(specifier).includes(path)).map(importKey));
      }
    };
    for (const project of this.projects.all()) {
      const patterns = Object.keys(project.paths?.patterns ?? {});
      attempt(patterns, (specifier) => [this.aliased(path, project, specifier) ?? '']);
    }
    for (const folder of this.packages.folders) {
      attempt(this.packages.patterns(folder), (specifier) => {
        const target = this.inPackages(joinPath(folder, 'package.json'), specifier);
        return target?.is === 'files' ? target.paths : [];
      });
    }
    return unique(keys);
  }

  private relative(from: string, specifier: string): ModuleTarget | undefined {
    const path = joinPath(folderOf(from), specifier);
    const namesFolder = /(^|\/)\.{0,2}$/.test(specifier);
    const exact = namesFolder ? this.folder(from, path) : this.fileOrFolder(from, path);
    // A test may import the package's own build output.
    const [home] = this.packages.around(path);
    return files([exact ?? (home === undefined ? undefined : this.entry(from, home, path))]);
  }

  private bare(from: string, specifier: string): ModuleTarget | undefined {
    const [governing, ...others] = this.projects.around(from);
    const aliased = governing && this.aliased(from, governing, specifier);
    if (aliased) return files([aliased]);
    if (isBuiltin(specifier) || /^(node|bun|npm|jsr|https?|data):/.test(specifier)) return OUTSIDE;
    const guess = (): string | undefined => firstOf(others, (project) => this.aliased(from, project, specifier));
    return this.inPackages(from, specifier) ?? files([guess()], true);
  }

  private aliased(from: string, project: Project, specifier: string): string | undefined {
    const targets = this.projects.aliasTargets(project, specifier);
    if (project.baseUrl !== undefined && !isBuiltin(specifier)) targets.push(joinPath(project.baseUrl, specifier));
    return firstOf(targets, (target) => this.fileOrFolder(from, target));
  }

  private inPackages(from: string, specifier: string): ModuleTarget | undefined {
    if (specifier.startsWith('#')) {
      const [home] = this.packages.around(from);
      if (home === undefined) return undefined;
      const targets = this.packages.imported(home, specifier);
      const local = targets.filter((target) => target.startsWith('.'));
      const other = targets.find((target) => !/^[.#]/.test(target));
      // Which of several targets applies depends on where the code runs.
      const found = files(local.map((target) => this.entry(from, home, joinPath(home, target))));
      return found ?? (other ? this.inPackages(from, other) : undefined);
    }
    const [, name = specifier, subpath = ''] = /^((?:@[^/]+\/)?[^/]+)\/?(.*)$/.exec(specifier) ?? [];
    const located = this.packages.locate(from, name);
    if (located.is !== 'folders') return located.is === 'outside' ? OUTSIDE : undefined;
    // A package may have one entry for `import` and another for `require`, and a `.js` file can do either.
    const loaders: Loader[] = /\.c[jt]s$/.test(from)
      ? ['require']
      : /\.(mjs|m?tsx?)$/.test(from)
        ? ['import']
        : ['import', 'require'];
    const entries = located.folders.flatMap((folder) =>
      loaders.map((by) =>
        firstOf(this.packages.entries(folder, subpath, by), (path) => this.entry(from, folder, path)),
      ),
    );
    return files(entries, located.doubtful);
  }

  /** A package's entry usually names build output. The definition that people want is in its source. */
  private entry(from: string, folder: string, path: string): string | undefined {
    const stem = path.replace(SCRIPT_EXTENSION, '');
    const compiledFrom = this.projects.inFolder(folder).flatMap(({ outDir, rootDir }) => {
      if (!outDir || !isUnder(outDir, stem)) return [];
      const roots = rootDir === undefined ? [joinPath(folder, 'src'), folder] : [rootDir];
      return roots.map((root) => joinPath(root, `.${stem.slice(outDir.length)}`));
    });
    const inner = stem.slice(folder ? folder.length + 1 : 0);
    const byConvention = OUTPUT_FOLDER.test(inner) ? [joinPath(folder, inner.replace(OUTPUT_FOLDER, 'src'))] : [];
    return firstOf([...compiledFrom, path, ...byConvention], (each) => this.file(from, each) ?? this.index(from, each));
  }

  private fileOrFolder(from: string, path: string): string | undefined {
    return this.file(from, path) ?? this.folder(from, path);
  }

  private folder(from: string, path: string): string | undefined {
    if (!this.tree.configs.has(joinPath(path, 'package.json'))) return this.index(from, path);
    return firstOf(this.packages.entries(path, ''), (entry) => this.entry(from, path, entry));
  }

  private index(from: string, folder: string): string | undefined {
    return this.file(from, joinPath(folder, 'index'));
  }

  private file(from: string, path: string): string | undefined {
    const fromTypeScript = /\.[cm]?tsx?$/i.test(from);
    const extension = /\.[cm]?jsx?$/.exec(path)?.[0] ?? '';
    const sources = (SOURCES_OF[extension] ?? []).map((source) => path.slice(0, -extension.length) + source);
    const extended = (fromTypeScript ? TYPESCRIPT_FIRST : JAVASCRIPT_FIRST).map((each) => path + each);
    const exact = /\.\w+$/.test(path) ? [path] : [];
    const candidates = fromTypeScript ? [...sources, ...exact, ...extended] : [...exact, ...sources, ...extended];
    return candidates.find((candidate) => this.tree.paths.has(candidate));
  }
}
