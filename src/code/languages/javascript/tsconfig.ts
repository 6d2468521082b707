// Which tsconfig.json or jsconfig.json governs a file, and what it says about paths.
import picomatch from 'picomatch';
import { remember, unique } from '../../../platform/collections.ts';
import { fileNameOf, folderOf, foldersAbove, isUnder, joinPath } from '../../folders.ts';
import type { ModuleTree } from '../language.ts';
import { asObject, asStrings, type JsonFiles, type JsonObject, parseJson } from './json.ts';

/** A config with all that it extends. Every path in it is relative to the tree's root. */
export interface Project {
  /** This config and those that it extends. */
  sources: string[];
  baseUrl?: string;
  outDir?: string;
  rootDir?: string;
  paths?: { declaredIn: string; patterns: JsonObject };
  include?: string[];
  exclude?: string[];
  files?: string[];
}

const CONFIG_DIR = /^\$\{configDir\}\/?/;

const withExtension = (path: string): string => (path.endsWith('.json') ? path : `${path}.json`);

function referencesOf(json: JsonObject): string[] {
  return [json.references].flat().flatMap((reference) => asStrings(asObject(reference).path));
}

export function configsUsedBy(text: string): string[] {
  if (!/"(extends|references)"/.test(text)) return [];
  const { json } = parseJson(text);
  const named = [...asStrings(json.extends), ...referencesOf(json).filter((path) => path.endsWith('.json'))];
  return named.map((path) => withExtension(fileNameOf(path)));
}

/** The text that a pattern's `*` stands for in `specifier`, or `undefined` if it does not match. */
function capture(pattern: string, specifier: string): string | undefined {
  const [prefix = '', suffix] = pattern.split('*');
  if (suffix === undefined) return pattern === specifier ? '' : undefined;
  const fits = specifier.length >= pattern.length - 1 && specifier.startsWith(prefix) && specifier.endsWith(suffix);
  return fits ? specifier.slice(prefix.length, specifier.length - suffix.length) : undefined;
}

export class Projects {
  private readonly loaded = new Map<string, Project>();
  private readonly matchers = new Map<string[], (path: string) => boolean>();
  private readonly governing = new Map<string, Project[]>();

  constructor(
    private readonly tree: ModuleTree,
    private readonly json: JsonFiles,
    /** The folder of the workspace package with this name, for `extends`. */
    private readonly packageFolder: (name: string) => string | undefined,
  ) {}

  all(): Project[] {
    return [...this.tree.configs.keys()].filter((path) => /(^|\/)[jt]sconfig[^/]*$/.test(path)).map(this.load);
  }

  /** The projects that could govern a file, the one that does first. */
  around(path: string): Project[] {
    const projects = remember(this.governing, path, () => {
      const near = foldersAbove(path).flatMap((folder) => this.inFolder(folder));
      const covering = near.filter((project) => this.covers(project, path));
      return unique([...covering.slice(0, 1), ...near]);
    });
    for (const source of projects[0]?.sources ?? []) this.json.read(source);
    return projects;
  }

  inFolder(folder: string): Project[] {
    const named = (names: string[]): string[] =>
      names.map((name) => joinPath(folder, name)).filter((path) => this.tree.configs.has(path));
    const main = named(['tsconfig.json', 'jsconfig.json']);
    const referenced = main
      .flatMap((path) => referencesOf(this.json.peek(path) ?? {}))
      .map((reference) => (reference.endsWith('.json') ? reference : `${reference}/tsconfig.json`));
    const variants = ['app', 'build', 'src', 'lib', 'base'].map((variant) => `tsconfig.${variant}.json`);
    const own = named(referenced).filter((path) => folderOf(path) === folder);
    return unique([...main, ...own, ...named(variants)]).map(this.load);
  }

  /** Where `paths` sends a specifier: by the exact pattern, or else the one with the longest prefix. */
  aliasTargets(project: Project, specifier: string): string[] {
    if (!project.paths) return [];
    const { declaredIn, patterns } = project.paths;
    const rank = (pattern: string): number => (pattern.includes('*') ? pattern.indexOf('*') : specifier.length + 1);
    const [best] = Object.keys(patterns)
      .filter((pattern) => capture(pattern, specifier) !== undefined)
      .sort((a, b) => rank(b) - rank(a));
    if (best === undefined) return [];
    return asStrings(patterns[best]).map((target) => {
      const filled = target.replace('*', () => capture(best, specifier) ?? '');
      return locate(filled, project.baseUrl ?? declaredIn, folderOf(project.sources[0] ?? ''));
    });
  }

  private covers({ sources, files, include, exclude }: Project, path: string): boolean {
    if (files?.includes(path)) return true;
    if (exclude && this.matches(exclude, path)) return false;
    return include ? this.matches(include, path) : !files && isUnder(folderOf(sources[0] ?? ''), path);
  }

  private matches(globs: string[], path: string): boolean {
    const matcher = remember(this.matchers, globs, () =>
      picomatch(globs.flatMap((glob) => (glob ? [glob, `${glob}/**`] : ['**']))),
    );
    return matcher(path);
  }

  private readonly load = (path: string): Project =>
    remember(this.loaded, path, () => this.merge(path, folderOf(path), []));

  private merge(path: string, configDir: string, trail: string[]): Project {
    const json = this.json.peek(path) ?? {};
    const folder = folderOf(path);
    const bases = asStrings(json.extends)
      .flatMap((specifier) => this.extended(folder, specifier) ?? [])
      .filter((base) => base !== path && !trail.includes(base))
      .map((base) => this.merge(base, configDir, [...trail, path]));
    const project: Project = Object.assign({}, ...bases, { sources: [path, ...bases.flatMap((b) => b.sources)] });

    const options = asObject(json.compilerOptions);
    for (const key of ['baseUrl', 'outDir', 'rootDir'] as const) {
      const value = options[key];
      if (typeof value === 'string') project[key] = locate(value, folder, configDir);
    }
    for (const key of ['include', 'exclude', 'files'] as const) {
      if (json[key]) project[key] = asStrings(json[key]).map((value) => locate(value, folder, configDir));
    }
    if (options.paths) project.paths = { declaredIn: folder, patterns: asObject(options.paths) };
    return project;
  }

  private extended(folder: string, specifier: string): string | undefined {
    const [, name = '', rest = ''] = /^((?:@[^/]+\/)?[^/]+)(.*)$/.exec(specifier) ?? [];
    const inPackage = specifier.startsWith('.') ? undefined : this.packageFolder(name);
    const path = inPackage === undefined ? joinPath(folder, specifier) : joinPath(inPackage, `.${rest}`);
    return [withExtension(path), joinPath(path, 'tsconfig.json')].find((each) => this.tree.configs.has(each));
  }
}

function locate(value: string, folder: string, configDir: string): string {
  return CONFIG_DIR.test(value) ? joinPath(configDir, value.replace(CONFIG_DIR, '')) : joinPath(folder, value);
}
