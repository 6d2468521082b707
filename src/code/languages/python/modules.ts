// Python's import rules. What is on `sys.path` is decided at run time, so it is inferred from the layout.
import { append, remember, unique } from '../../../platform/collections.ts';
import { fileNameOf, folderOf, foldersAbove, joinPath } from '../../folders.ts';
import type { ModuleRules, ModuleTarget, ModuleTree } from '../language.ts';
import { STANDARD_MODULES } from './standard-names.ts';

const EXTENSION = /\.py[iw]?$/i;
const PROJECT_FILES = ['pyproject.toml', 'setup.cfg', 'setup.py', 'manage.py'];

function files(paths: string[], doubtful = false): ModuleTarget | undefined {
  return paths.length > 0 ? { is: 'files', paths: unique(paths), doubtful } : undefined;
}

export class PythonModules implements ModuleRules {
  /** Files by module path: `a/b` for both `a/b.py` and `a/b/__init__.py`. */
  private readonly modules = new Map<string, string>();
  /** Every folder with Python in it, which is a namespace package if it is not a module. */
  private readonly folders = new Set<string>();
  /** The paths of modules and folders, by their last part. */
  private readonly byName = new Map<string, string[]>();
  private readonly searchPaths = new Map<string, string[]>();

  constructor(private readonly tree: ModuleTree) {
    // A package wins over a module of its name, and code over its stub.
    const rank = (path: string): number => Number(/__init__\.\w+$/.test(path)) + 2 * Number(!/\.pyi$/i.test(path));
    for (const path of tree.paths) {
      if (!EXTENSION.test(path)) continue;
      const stem = path.replace(EXTENSION, '');
      const module = fileNameOf(stem) === '__init__' ? folderOf(stem) : stem;
      const rival = this.modules.get(module);
      if (rival === undefined || rank(path) > rank(rival)) this.modules.set(module, path);
      for (const folder of foldersAbove(path)) this.folders.add(folder);
    }
    for (const path of unique([...this.modules.keys(), ...this.folders])) append(this.byName, fileNameOf(path), path);
  }

  resolve(from: string, specifier: string): ModuleTarget {
    const dots = /^\.*/.exec(specifier)?.[0].length ?? 0;
    const path = specifier.slice(dots).replaceAll('.', '/');
    if (dots === 0) return this.absolute(from, path);
    const found = this.moduleOrFolder(joinPath(folderOf(from), '../'.repeat(dots - 1), path));
    return files(found ? [found] : []) ?? { is: 'unknown' };
  }

  submodule(path: string, name: string): string | undefined {
    const isPackage = path.endsWith('/') || /(^|\/)__init__\.\w+$/.test(path);
    return isPackage ? this.moduleOrFolder(joinPath(folderOf(path), name)) : undefined;
  }

  private absolute(from: string, path: string): ModuleTarget {
    const [top = ''] = path.split('/');
    const isStandard = STANDARD_MODULES.has(top);
    const roots = this.searchPath(from);
    const near = roots.map((root) => this.modules.get(joinPath(root, path))).find((file) => file !== undefined);
    // Whether a local `json.py` hides the standard one depends on how the program is started.
    if (near) return { is: 'files', paths: [near], doubtful: isStandard };
    if (isStandard) return { is: 'outside' };

    const folder = roots.map((root) => joinPath(root, path)).find((each) => this.folders.has(each));
    const elsewhere = (this.byName.get(fileNameOf(path)) ?? []).filter((each) => `/${each}`.endsWith(`/${path}`));
    // Another project of this tree is importable once installed. The inside of a package is not.
    const rootOf = (each: string): string => each.slice(0, Math.max(0, each.length - path.length - 1));
    const importable = elsewhere.filter((each) => !this.isPackage(rootOf(each)));
    const isInstallable = (each: string): boolean =>
      this.isPackage(joinPath(rootOf(each), top)) || this.isProjectRoot(rootOf(each));
    // The tree's root may itself be the package, under a name that the tree does not hold.
    const underRoot =
      this.isPackage('') && !this.byName.has(top) ? this.modules.get(path.slice(top.length + 1)) : undefined;
    const found =
      files(folder === undefined ? [] : [`${folder}/`]) ??
      files(
        importable.flatMap((each) => this.moduleOrFolder(each) ?? []),
        !importable.every(isInstallable),
      ) ??
      // A script's own folder is on the path, and a program may add any other.
      files(
        elsewhere.flatMap((each) => this.modules.get(each) ?? []),
        true,
      ) ??
      files(underRoot && path !== top ? [underRoot] : [], true);
    if (found) return found;
    // A module missing from one of the tree's own packages may be generated or compiled.
    return { is: roots.some((root) => this.modules.has(joinPath(root, top))) ? 'unknown' : 'outside' };
  }

  /** The folders that are likely to be on `sys.path` when this file runs, nearest first. */
  private searchPath(from: string): string[] {
    return remember(this.searchPaths, folderOf(from), () => {
      const above = foldersAbove(from);
      const projects = above.filter((folder) => folder === '' || this.hasProjectFile(folder));
      const outsidePackage = above.find((folder) => !this.isPackage(folder)) ?? '';
      return unique([outsidePackage, ...projects.flatMap((project) => [project, joinPath(project, 'src')])]);
    });
  }

  private hasProjectFile(folder: string): boolean {
    const paths = PROJECT_FILES.map((name) => joinPath(folder, name));
    return paths.some((path) => this.tree.configs.has(path) || this.tree.paths.has(path));
  }

  private isProjectRoot(folder: string): boolean {
    return this.hasProjectFile(fileNameOf(folder) === 'src' ? folderOf(folder) : folder);
  }

  private isPackage(folder: string): boolean {
    return /(^|\/)__init__\.\w+$/.test(this.modules.get(folder) ?? '');
  }

  private moduleOrFolder(path: string): string | undefined {
    return this.modules.get(path) ?? (this.folders.has(path) ? `${path}/` : undefined);
  }
}
