// The packages of a tree, as their package.json files declare them. node_modules is never consulted: a new
// worktree has none, and it is not part of the tree's digest.
import picomatch from 'picomatch';
import { type PathConditions, type PathConditionsMap, resolveExports, resolveImports } from 'resolve-pkg-maps';
import { append, unique } from '../../../platform/collections.ts';
import { errorCode } from '../../../platform/errors.ts';
import { fileNameOf, folderOf, foldersAbove, joinPath } from '../../folders.ts';
import type { ModuleTree } from '../language.ts';
import { asObject, asStrings, type JsonFiles, type JsonObject } from './json.ts';

const DEPENDENCY_LISTS = ['dependencies', 'devDependencies', 'peerDependencies', 'optionalDependencies'];

/** Tried in turn, sources first. `default` always applies. */
const CONDITIONS = [
  ['source', 'development', 'import', 'node'],
  ['import', 'module', 'browser'],
  ['require', 'node'],
  ['types', 'import'],
];

export type Loader = 'import' | 'require';

export type PackageTarget = { is: 'folders'; folders: string[]; doubtful: boolean } | { is: 'outside' | 'unknown' };

export class Packages {
  private readonly byName = new Map<string, string[]>();
  readonly folders: string[];

  constructor(
    private readonly tree: ModuleTree,
    private readonly json: JsonFiles,
  ) {
    this.folders = [...tree.configs.keys()].filter((path) => fileNameOf(path) === 'package.json').map(folderOf);
    for (const folder of this.folders) {
      for (const name of asStrings(this.peek(folder).name)) append(this.byName, name, folder);
    }
  }

  named(name: string): string[] {
    return this.byName.get(name) ?? [];
  }

  /** The package folders that hold a file, nearest first. */
  around(path: string): string[] {
    return foldersAbove(path).filter((folder) => this.tree.configs.has(joinPath(folder, 'package.json')));
  }

  /** Which package a bare name means in this file. */
  locate(from: string, name: string): PackageTarget {
    const around = this.around(from);
    const local = this.named(name);
    const declared = this.declaration(around, name);
    const linked = declared && /^(?:file|link|portal):(.*)|^workspace:(\..*)/.exec(declared.range);
    if (linked)
      return { is: 'folders', folders: [joinPath(declared.folder, linked[1] ?? linked[2] ?? '')], doubtful: false };
    if (local.length === 0) return { is: declared && !declared.range.startsWith('workspace:') ? 'outside' : 'unknown' };

    const own = local.filter((folder) => folder === around[0]);
    const members = own.length > 0 ? own : local.filter((folder) => this.isWorkspaceMember(folder));
    if (members.length > 0) return { is: 'folders', folders: members, doubtful: false };
    // A folder that merely has the name of a published dependency may be a fixture or a fork.
    return {
      is: 'folders',
      folders: local,
      doubtful: declared !== undefined && !/^(workspace:|\*$)/.test(declared.range),
    };
  }

  /** The files that a package offers under a subpath (`''` for the package itself), best first. */
  entries(folder: string, subpath: string, by: Loader = 'import'): string[] {
    const manifest = this.read(folder);
    const mapped = manifest.exports
      ? mapWith((conditions) => resolveExports(manifest.exports as PathConditions, subpath, conditions), by)
      : [];
    const main = ['source', 'main', 'module', 'types', 'typings'].flatMap((field) => asStrings(manifest[field]));
    const plain = subpath ? [subpath, `src/${subpath}`] : [...main, 'index', 'src/index'];
    return [...mapped, ...plain].map((target) => joinPath(folder, target));
  }

  /** The targets of a `#name` import, as written in the package's `imports`. */
  imported(folder: string, specifier: string): string[] {
    const imports = asObject(this.read(folder).imports) as PathConditionsMap;
    return mapWith((conditions) => resolveImports(imports, specifier, conditions));
  }

  /** Every specifier or `*` pattern by which a package lets itself be imported. */
  patterns(folder: string): string[] {
    const { name, exports, imports } = this.peek(folder);
    const subpaths = ['.', ...Object.keys(asObject(exports)).filter((key) => key.startsWith('./'))];
    const names = asStrings(name).flatMap((each) => subpaths.map((subpath) => each + subpath.slice(1)));
    const linked = DEPENDENCY_LISTS.flatMap((list) => Object.entries(asObject(this.peek(folder)[list])))
      .filter(([, range]) => /^(file|link|portal|workspace):/.test(String(range)))
      .map(([dependency]) => dependency);
    return [...names, ...linked, ...Object.keys(asObject(imports))];
  }

  private declaration(folders: string[], name: string): { folder: string; range: string } | undefined {
    const typesName = `@types/${name.replace(/^@(.*)\//, '$1__')}`;
    for (const folder of folders) {
      const manifest = this.read(folder);
      for (const list of DEPENDENCY_LISTS.map((key) => asObject(manifest[key]))) {
        const [range] = asStrings(list[name] ?? list[typesName]);
        if (range !== undefined) return { folder, range };
      }
    }
    return undefined;
  }

  private isWorkspaceMember(folder: string): boolean {
    return foldersAbove(folder).some((top) => {
      if (['pnpm-workspace.yaml', 'lerna.json'].some((name) => this.tree.configs.has(joinPath(top, name)))) return true;
      const { workspaces } = this.peek(top);
      const globs = [...asStrings(workspaces), ...asStrings(asObject(workspaces).packages)];
      return globs.some((glob) => /^[^!]/.test(glob) && picomatch.isMatch(folder, joinPath(top, glob) || '.'));
    });
  }

  private peek(folder: string): JsonObject {
    return this.json.peek(joinPath(folder, 'package.json')) ?? {};
  }

  private read(folder: string): JsonObject {
    return this.json.read(joinPath(folder, 'package.json')) ?? {};
  }
}

function mapWith(resolve: (conditions: string[]) => string[], by: Loader = 'import'): string[] {
  const targets = (
    by === 'require' ? [['source', 'development', 'require', 'node'], ...CONDITIONS] : CONDITIONS
  ).flatMap((conditions) => {
    try {
      return resolve(conditions);
    } catch (error) {
      // The map does not offer this path under these conditions, or is malformed.
      if (errorCode(error)?.startsWith('ERR_') || error instanceof TypeError) return [];
      throw error;
    }
  });
  return unique(targets);
}
