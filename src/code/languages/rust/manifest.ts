// The little of a `Cargo.toml` that says where crates are.
import { remember } from '../../../platform/collections.ts';
import { joinPath } from '../../folders.ts';

export interface Dependency {
  /** The name of its package, which a manifest may rename. */
  package: string;
  source: 'registry' | 'path' | 'workspace';
  folder?: string;
}

export interface Manifest {
  folder: string;
  /** Missing for a workspace that is no package itself. */
  name: string | undefined;
  libraryName: string | undefined;
  library: string;
  /** The root files that it names. */
  targets: string[];
  /** By the name that code uses. A workspace's are among them. */
  dependencies: Map<string, Dependency>;
}

const HEADER = /^\s*\[+\s*(.*?)\s*\]+\s*(#.*)?$/;
const SETTING = /([\w.-]+)"?\s*=\s*(?:["']([^"']*)["']|\w+)?/g;
const DEPENDENCY_KEY = /(?:^|\.)(?:dev-|build-)?dependencies\.([\w-]+)(?:\.(\w+))?/;

const crateName = (name: string): string => name.replaceAll('-', '_');

/** Each setting under its whole dotted key, with those of inline tables. */
function settingsOf(text: string): [key: string, value: string][] {
  let table = '';
  return text.split(/\r?\n/).flatMap((line): [string, string][] => {
    const header = HEADER.exec(line)?.[1];
    table = header ?? table;
    const [first, ...inner] = header || /^\s*#/.test(line) ? [] : line.matchAll(SETTING);
    if (!first) return [];
    const key = table ? `${table}.${first[1]}` : `${first[1]}`;
    return [[key, first[2] ?? ''], ...inner.map(([, name, value = '']): [string, string] => [`${key}.${name}`, value])];
  });
}

export function parseManifest(folder: string, text: string): Manifest {
  const settings = settingsOf(text);
  const dependencies = new Map<string, Dependency>();
  for (const [key, value] of settings) {
    const [, name, field] = DEPENDENCY_KEY.exec(key) ?? [];
    if (!name) continue;
    const dependency = remember(
      dependencies,
      crateName(name),
      (): Dependency => ({ package: name, source: 'registry' }),
    );
    if (field === 'package') dependency.package = value;
    if (field === 'path') dependency.folder = joinPath(folder, value);
    if (field === 'path' || (field === 'workspace' && !dependency.folder)) dependency.source = field;
  }
  const byKey = new Map(settings);
  const name = byKey.get('package.name');
  return {
    folder,
    name,
    libraryName: byKey.get('lib.name') ?? (name && crateName(name)),
    library: joinPath(folder, byKey.get('lib.path') ?? 'src/lib.rs'),
    targets: settings
      .filter(([key]) => /^(lib|bin|test|example|bench)\.path$/.test(key))
      .map(([, path]) => joinPath(folder, path)),
    dependencies,
  };
}
