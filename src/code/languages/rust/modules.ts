// Rust's module rules. A specifier is `crate`, a run of `super`, a crate's name, `./name` for `mod name;`, or
// `path=file.rs` for a module with that attribute. Which file is whose parent goes by Cargo's layout.
import { append } from '../../../platform/collections.ts';
import { fileNameOf, folderOf, foldersAbove, joinPath } from '../../folders.ts';
import type { ModuleRules, ModuleTarget, ModuleTree } from '../language.ts';
import { type Manifest, parseManifest } from './manifest.ts';
import { STANDARD_CRATES } from './standard-names.ts';

/** From the folder of a package. */
const USUAL_ROOT = /^(build|src\/(lib|main)|(src\/bin|tests|examples|benches)\/[^/]+(\/main)?)\.rs$/;

const files = (paths: string[], doubtful = false): ModuleTarget =>
  paths.length > 0 ? { is: 'files', paths, doubtful } : { is: 'unknown' };

export class RustModules implements ModuleRules {
  private readonly paths: ReadonlySet<string>;
  private readonly manifests = new Map<string, Manifest>();
  /** The root files of crates, by folder. */
  private readonly roots = new Map<string, string[]>();

  constructor({ paths, configs }: ModuleTree) {
    this.paths = paths;
    for (const [file, text] of configs)
      if (fileNameOf(file) === 'Cargo.toml') this.manifests.set(folderOf(file), parseManifest(folderOf(file), text));
    for (const path of paths) if (path.endsWith('.rs') && this.isRoot(path)) append(this.roots, folderOf(path), path);
  }

  resolve(from: string, specifier: string): ModuleTarget {
    if (specifier === 'crate') return files(this.rootsOf(from));
    if (/^super\b/.test(specifier))
      return files(specifier.split('::').reduce((paths) => paths.flatMap((path) => this.parentsOf(path)), [from]));
    if (specifier.startsWith('path='))
      return files(this.existing(joinPath(folderOf(from), specifier.slice('path='.length))));
    return specifier.startsWith('./') ? files(this.childOf(from, specifier)) : this.crate(from, specifier);
  }

  private manifestsAbove(path: string): Manifest[] {
    return foldersAbove(path).flatMap((folder) => this.manifests.get(folder) ?? []);
  }

  private isRoot(path: string): boolean {
    const [manifest] = this.manifestsAbove(path);
    if (!manifest) return /^(lib|main)\.rs$/.test(fileNameOf(path));
    return manifest.targets.includes(path) || USUAL_ROOT.test(path.slice(manifest.folder.length).replace(/^\//, ''));
  }

  private rootsOf(path: string): string[] {
    if (this.isRoot(path)) return [path];
    const nearest = foldersAbove(path).find((folder) => this.roots.has(folder));
    return (nearest !== undefined && this.roots.get(nearest)) || [];
  }

  private parentsOf(path: string): string[] {
    const folder = fileNameOf(path) === 'mod.rs' ? folderOf(folderOf(path)) : folderOf(path);
    const parent = this.moduleAt(folder);
    return parent.length > 0 ? parent : (this.roots.get(folder) ?? []);
  }

  /** A file that `#[path]` names has its children beside it, as a root and a `mod.rs` have. */
  private childOf(from: string, relative: string): string[] {
    const below = (folder: string): string[] => {
      const path = joinPath(folder, relative);
      return relative.endsWith('.rs') ? this.existing(path) : this.moduleAt(path);
    };
    const own = this.isRoot(from) ? [] : below(from.slice(0, -'.rs'.length));
    return own.length > 0 ? own : below(folderOf(from));
  }

  private crate(from: string, name: string): ModuleTarget {
    if (STANDARD_CRATES.has(name)) return { is: 'outside' };
    const above = this.manifestsAbove(from);
    const all = [...this.manifests.values()];
    const libraries = (manifests: Manifest[]): string[] => manifests.flatMap(({ library }) => this.existing(library));
    const [own] = above;
    if (own?.libraryName === name && !own.dependencies.has(name)) return files(libraries([own]));
    const dependency = above
      .map((each) => each.dependencies.get(name))
      .find((each) => each && each.source !== 'workspace');
    if (dependency?.source === 'path') {
      const local = all.filter(({ folder }) => folder === dependency.folder);
      return local.length > 0 ? files(libraries(local)) : { is: 'outside' };
    }
    // A library need not have its package's name, and `[patch]` may put one of the tree's in place of a registry's.
    const namesakes = all.filter((each) => (dependency ? each.name === dependency.package : each.libraryName === name));
    const isLinked = namesakes.every(({ folder }) =>
      [...(own?.dependencies.values() ?? [])].some((each) => each.folder === folder),
    );
    if (namesakes.length > 0) return files(libraries(namesakes), !isLinked);
    return { is: own?.dependencies.has(name) ? 'outside' : 'unknown' };
  }

  private moduleAt(path: string): string[] {
    return this.existing(`${path}.rs`, joinPath(path, 'mod.rs'));
  }

  private existing(...paths: string[]): string[] {
    return paths.filter((path) => this.paths.has(path));
  }
}
