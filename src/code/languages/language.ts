// What a language gives the index. Everything else about it stays in its folder.
import type { Facts } from '../facts/facts.ts';

export interface Language {
  /** The name that `status` shows for each dialect. A dialect is a way to parse. */
  dialects: Record<string, string>;
  /** The dialect of a file, from its name in lower case. */
  dialectOf(fileName: string): string | undefined;
  /** The dialect of a script with no extension, from its `#!` line. */
  dialectOfScript(shebang: string): string | undefined;
  /** Whether a file of this name can change how imports resolve. */
  isConfig(fileName: string): boolean;
  /** The names of further files that a config file builds on. */
  configsUsedBy(text: string): string[];
  /** Whether the runtime provides this name everywhere. */
  isGlobal(name: string): boolean;
  /** Whether values of the global type with this name have built-in members only. */
  isBuiltinType(name: string): boolean;
  /** Whether a star import puts names in scope, as well as passing them on. */
  starsBindNames: boolean;
  /** Whether a class and its instances have separate members. */
  separateStatics: boolean;
  /** Loaded in parser processes only. */
  loadExtractor(): Promise<Extractor>;
  modules(tree: ModuleTree): ModuleRules;
}

export interface Extraction {
  facts: Facts;
  /** Every module that the file names. */
  specifiers: string[];
}

/** Broken code is ordinary input: it gives the facts that could be had, and a `gap`. */
export type Extractor = (text: string, dialect: string) => Extraction;

/** All that import rules may see. It is covered by the tree's digest, so resolution is a function of that. */
export interface ModuleTree {
  /** Every source file, of any language. */
  paths: ReadonlySet<string>;
  /** The text of every config file. */
  configs: ReadonlyMap<string, string>;
  /** Reports a config file that was needed and could not be understood. */
  reportGap(path: string, why: string): void;
}

export type ModuleTarget =
  /** A path that ends in `/` is a package with no file of its own. More than one path is a doubt too. */
  | { is: 'files'; paths: string[]; doubtful: boolean }
  /** Known to be a dependency or the standard library. */
  | { is: 'outside' }
  | { is: 'unknown' };

export interface ModuleRules {
  resolve(from: string, specifier: string): ModuleTarget;
  /** The module that is this member of a package. */
  submodule(path: string, name: string): string | undefined;
  /** The `importKey` of every specifier that could name this file. */
  importKeys(path: string): string[];
}
