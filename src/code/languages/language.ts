// What a language gives the index. Everything else about it stays in its folder.
import type { Facts, SymbolFact } from '../facts/facts.ts';
import type { Natives } from './natives.ts';

export interface Language extends Semantics {
  /** The name that `status` shows for each dialect. A dialect is a way to parse. */
  dialects: Record<string, string>;
  /** The dialect of a file, from its name in lower case. */
  dialectOf(fileName: string): string | undefined;
  /** The dialect of a script with no extension, from its `#!` line. */
  dialectOfScript?(shebang: string): string | undefined;
  /** Whether a file of this name can change how imports resolve. */
  isConfig?(fileName: string): boolean;
  /** The names of further files that a config file builds on. */
  configsUsedBy?(text: string): string[];
  /** Whether its extractor reads a name that is spelled with escapes, as `s\u0061ve` is. */
  readsEscapes?: boolean;
  /** Where a folder is a module: matches any text that declares one of these names there, or a method of that name. */
  declarationPattern?(names: string[]): RegExp;
  /** Loaded in parser processes only. */
  loadExtractor(dialect: string): Promise<Extractor>;
  /** Left out where no import names a file. */
  modules?(tree: ModuleTree): ModuleRules;
}

/** How names are looked up, where languages differ. What is left out does not hold. */
export interface Semantics {
  /** Whether the runtime provides this name everywhere. */
  isGlobal?(name: string): boolean;
  /** Whether values of an outside type have outside members only. The name is empty unless the type is global. */
  isBuiltinType?(name: string): boolean;
  /** Whether a string, a number or a collection could have a member of this name. Left out, it could have any. */
  isBuiltinMember?(name: string): boolean;
  /** Whether a compiler refuses, in this file, a member that a value's type does not have. */
  checksTypes?(path: string): boolean;
  /** The collection that an outside type of this name is. With it, no outside type passes for what it wraps. */
  shapeOf?(typeName: string): 'list' | 'map' | undefined;
  /** Whether custom says that an outside name is a type's, and so no variable's. */
  isTypeName?(name: string): boolean;
  natives?: Natives;
  /** Whether a star import puts names in scope, as well as passing them on. */
  starsBindNames?: boolean;
  /** Whether a class and its instances have separate members. */
  separateStatics?: boolean;
  /** Whether a name with arguments is never a property, and one without is never a method. */
  separateFields?: boolean;
  /** Whether any type, even an outside one, can be given the methods of an interface. */
  traits?: boolean;
  /** Whether namespaces lend their members to classes. A class's `interfaces` are then those that it is extended with. */
  mixins?: boolean;
  /** Whether functions of one name are told apart by their parameters. */
  overloads?: boolean;
  /** Whether a definition may be announced in one place and have its body in another. */
  prototypes?: boolean;
  /** Whether the overloads of a base class compete on equal terms with a class's own. */
  inheritsOverloads?: boolean;
  /** Whether `Result` and `Result<T>` are two types. */
  countsTypeArguments?: boolean;
  /** Whether a lookup passes over what is out of reach or does not suit the use, as a field does not suit a call. */
  skipsMisfits?: boolean;
  /** Whether any type with the right methods satisfies an interface, even one from outside the tree. */
  implicitInterfaces?: boolean;
  /** Where the members of a type may be declared, besides its body. */
  extensions?: 'folder' | 'tree';
  /** Whether such a member is also in its package, under its own name. */
  importsExtensions?: boolean;
  /** Whether the files of a folder make one module. */
  foldersAreModules?: boolean;
  /** Whether a name that nothing binds may be the specifier of a module. */
  namesMayBeModules?: boolean;
  /** Whether a file uses the definitions of others without naming those files. */
  sharesNames?: boolean;
  /** Whether a file can use a definition that has the right name. Left out, it surely can. */
  reach?(from: Placed, to: Placed, symbol: SymbolFact, isIncluded: () => boolean): Reach;
}

export type Reach = 'sure' | 'maybe' | 'no';

export interface Placed {
  path: string;
  facts: Facts;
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
  submodule?(path: string, name: string): string | undefined;
  /** The `importKey` of every specifier that could name this file, in a language with default exports. */
  importKeys?(path: string): string[];
}
