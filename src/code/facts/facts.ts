// What an extractor learns from one file's bytes. Facts know nothing of paths or of other files: names are
// bound as far as the file's own scopes allow, and the rest is left as expressions for a query to evaluate.
import type { DefinitionKind } from '../../protocol/results.ts';

export interface Facts {
  /** Definitions in source order, and the locals and imports that expressions mention. */
  symbols: SymbolFact[];
  uses: Use[];
  exports: Export[];
  imports: Import[];
  /** Modules whose exports are all passed on. In Python they are also in scope. */
  stars: Expr[];
  /** The names that a star import of this module gives, if it lists them. `*` among them means that there may be more. */
  starNames?: string[];
  /** When the file is built at all, in its language's own terms. */
  condition?: string;
  /** Why these facts are incomplete. */
  gap?: string;
  /** Further places where a scope of the file binds a name, such as the reads of a local. They are not stored. */
  boundNames?: { name: string; line: number }[];
  /**
   * For words that the facts explain only in some places, the lines of the others (see `leftovers.ts`). If the file is
   * filed under the `leftovers` of a word that is not here, no fact explains that word anywhere.
   */
  leftoverLines?: [word: string, lines: number[]][];
}

/** A value and a type may share a name. */
export const Space = { value: 1, type: 2, both: 3 } as const;
export type Space = (typeof Space)[keyof typeof Space];

/** The space in which to look for a name that may be in either. */
export const preferred = (space: number): Space => (space & Space.value ? Space.value : Space.type);

export const Flag = {
  /** Listed by `find` and `outline`, unlike locals, imports and anonymous owners. */
  definition: 1 << 0,
  /** Reached as `parent.name`. */
  member: 1 << 1,
  /** A member of the parent itself, not of its instances. */
  static: 1 << 2,
  /** Another name for `value`, as an import is. Uses of it are uses of that. */
  alias: 1 << 3,
  exported: 1 << 4,
  /** Visible in other files with no import. */
  global: 1 << 5,
  /** Runs when its parent is instantiated. */
  constructs: 1 << 6,
  /** A method that is read like a field. */
  getter: 1 << 7,
  /** A type that anything of the right shape satisfies. */
  structural: 1 << 8,
  /** `value` comes from an annotation, so assignments do not widen it. */
  annotated: 1 << 9,
  /** A function, class or import whose name is also assigned to. */
  rebound: 1 << 10,
  /** A field known only from `this.name = …`, which a base class may declare too. */
  assigned: 1 << 11,
  /** One of several declarations that form one thing, such as a getter and its setter. */
  merges: 1 << 12,
  /** Assigned to an object that the file does not declare, so any member of that name may be this one. */
  patches: 1 << 13,
  /** Put in an object under its own name, so that it can be reached as a member. */
  handedOut: 1 << 14,
  /** Not a definition, but the package or namespace that its children are in. Its name has dots between the parts. */
  package: 1 << 15,
  /** Found by name from any file that has its package in scope. */
  packaged: 1 << 16,
  /** Not a definition, but a block that adds members to the type in `bases`, which is declared elsewhere. */
  extension: 1 << 17,
  /** A type that no value of another type can stand in for. */
  final: 1 << 18,
  /** A declaration whose body may stand elsewhere. */
  prototype: 1 << 19,
  /** Seen only by its own file and those that include it. */
  included: 1 << 20,
  typeParameter: 1 << 21,
  /** A part of a class or module whose other parts may be in other files. */
  partial: 1 << 22,
} as const;

export interface SymbolFact {
  /** Empty for an object literal or an anonymous type, which exist only to own members. */
  name: string;
  kind: DefinitionKind;
  flags: number;
  space: Space;
  parent: SymbolFact | undefined;
  members: SymbolFact[];
  line: number;
  /** The first line, with doc comment, decorators and overloads. */
  startLine: number;
  endLine: number;
  /** The signature, as offsets into the decoded text. */
  signatureStart: number;
  signatureEnd: number;
  /** What a variable holds, what an alias names, or what has this type. */
  value: Expr | undefined;
  returns: Expr | undefined;
  /** Lists: the declared types of its parameters, and its type parameters. */
  parameters: Expr | undefined;
  generics: Expr | undefined;
  /** Something that a use of this symbol may really reach, as `{ save }` hands out `save`. */
  forwards: Expr | undefined;
  /** What a class or an interface extends. */
  bases: Expr[];
  /** What a class promises to implement. Unlike bases, these give it no members. */
  interfaces: Expr[];
}

export interface Use {
  expr: Expr;
  line: number;
  call: boolean;
  space: Space;
  /** The innermost definition around the use. */
  within: SymbolFact | undefined;
}

/** A place that names another module. */
export interface Import {
  specifier: string;
  line: number;
  /** What is taken from it, in a language where that may be a module too. */
  name?: string;
}

export interface Export {
  name: string;
  expr: Expr;
}

/** The names of the object whose properties are the global names. */
export const GLOBAL_OBJECT = /^(window|globalThis|global|self)$/;

export const DEFAULT_EXPORT = 'default';
/** The export that stands for the module itself, as `module.exports = …` does. */
export const WHOLE_EXPORT = 'export=';

/** The names of members that have none: further signatures, a signature for `new`, and what `x[key]` holds. */
export const UNNAMED = { call: '()', construct: 'new()', index: '[]' } as const;

export type Expr =
  /** Could be anything. */
  | { op: 'unknown' }
  /** A string, a number or another value whose members are the language's own. Its type may have a `name`. */
  | { op: 'builtin'; name: string }
  /** Null and its like, which have no members. Also the end of a list. */
  | { op: 'nothing' }
  | { op: 'symbol'; symbol: SymbolFact }
  /** A name that no scope of the file binds. */
  | { op: 'free'; name: string }
  /** What the file's star imports give under a name, if anything. */
  | { op: 'starred'; name: string }
  /** `name` is the specifier as written. */
  | { op: 'module'; name: string }
  /** Any of some packages. `name` has a space between them, and the global one is the empty name. */
  | { op: 'package'; name: string }
  | { op: 'member'; of: Expr; name: string }
  /** The member of the first in a list of receivers that has it, as a bare name is in a Java method. */
  | { op: 'lookup'; of: Expr; name: string }
  /** `name` is a position, from 0. */
  | { op: PositionOp; of: Expr; name: string }
  | { op: BinaryOp; of: Expr; other: Expr }
  | { op: UnaryOp; of: Expr };

export const POSITION_OPS = [
  /** That item of a tuple or a list. */
  'item',
  /** What the call `of` expects as that argument. -1 is its last parameter. */
  'argument',
  /** What a function of the type `of` is given as that parameter. */
  'parameter',
] as const;

export const BINARY_OPS = [
  'either',
  /** A list: its first item, and the list of the rest. */
  'pair',
  /** `other` is the list of arguments, or unknown. */
  'call',
  /** An instance of exactly that class. */
  'new',
  /** A name with a list of type arguments. */
  'generic',
  /** Of the overloads of a name, those that take this list of arguments. */
  'fitting',
  /** A value that was found to be of the class `other`, or not to be. */
  'narrowed',
  'excluded',
  /** A value for which the call `other` was true. */
  'guarded',
  /** From keys to values. A record's values are also its members. */
  'map',
  'record',
] as const;

export const UNARY_OPS = [
  /** A value of that type, or of a subtype. */
  'instance',
  /** The receiver in a method of that class. */
  'this',
  /** That class or a subclass, as `this` is in a static method. */
  'subclass',
  /** What that class inherits, for instances. */
  'super',
  /** What stands before `::`: a module, or a type or any of its subtypes, and never a value of that name. */
  'qualifier',
  'await',
  /** What a subscript gives, what a loop gives, and a key. */
  'element',
  'each',
  'key',
  'promise',
  'list',
  /** Unlike a list, it may be an object of the tree's own. */
  'iterable',
  /** `of` is a list. */
  'tuple',
  /** A truth which says that the first argument is such a value. */
  'predicate',
  /** A parameter that may be left out, and one that takes all further arguments, each such a value. */
  'optional',
  'rest',
] as const;

export type PositionOp = (typeof POSITION_OPS)[number];
export type BinaryOp = (typeof BINARY_OPS)[number];
export type UnaryOp = (typeof UNARY_OPS)[number];

export function has(symbol: SymbolFact, flag: number): boolean {
  return (symbol.flags & flag) !== 0;
}

export function emptyFacts(gap?: string): Facts {
  return { symbols: [], uses: [], exports: [], imports: [], stars: [], gap };
}

/** The last name in an expression: what a search for a definition's uses looks for. */
export function nameOf(expr: Expr): string | undefined {
  switch (expr.op) {
    case 'symbol':
      return expr.symbol.name;
    case 'free':
    case 'starred':
    case 'member':
    case 'lookup':
      return expr.name;
    case 'module':
      return DEFAULT_EXPORT;
    case 'either':
    case 'generic':
    case 'fitting':
      return nameOf(expr.of);
    default:
      return undefined;
  }
}

/** The alternatives that an expression is a choice of, or itself. */
export function alternativesOf(expr: Expr | undefined): Expr[] {
  if (expr?.op === 'either') return [...alternativesOf(expr.of), ...alternativesOf(expr.other)];
  return expr ? [expr] : [];
}

/** The items of a list, or `undefined` if they are not known. */
export function itemsOf(list: Expr | undefined): Expr[] | undefined {
  const items: Expr[] = [];
  let rest = list;
  for (; rest?.op === 'pair'; rest = rest.other) items.push(rest.of);
  return rest?.op === 'nothing' ? items : undefined;
}

/** How many type parameters it has. */
export function arityOf({ generics }: SymbolFact): number {
  return itemsOf(generics)?.length ?? 0;
}

export function isCallable({ kind }: SymbolFact): boolean {
  return kind === 'function' || kind === 'method' || kind === 'constructor' || kind === 'macro';
}

export function isClass({ kind }: SymbolFact): boolean {
  return kind === 'class' || kind === 'struct';
}

/** The nearest named definition above a symbol. */
export function ownerOf(symbol: SymbolFact): SymbolFact | undefined {
  let owner = symbol.parent;
  while (owner && !(has(owner, Flag.definition) || (has(owner, Flag.member | Flag.extension) && owner.name)))
    owner = owner.parent;
  return owner;
}

export function qualifiedName(symbol: SymbolFact): string {
  const owner = ownerOf(symbol);
  return owner ? `${qualifiedName(owner)}.${symbol.name}` : symbol.name;
}

export function packageOf({ parent }: SymbolFact): string {
  if (!parent) return '';
  return has(parent, Flag.package) ? parent.name : packageOf(parent);
}

export function joinNames(outer: string, name: string): string {
  return outer ? `${outer}.${name}` : name;
}

/** The qualified name, after the package's. */
export function fullName(symbol: SymbolFact): string {
  return joinNames(packageOf(symbol), qualifiedName(symbol));
}

export function newSymbol(name: string, kind: DefinitionKind, flags: number, space: Space): SymbolFact {
  return {
    name,
    kind,
    flags,
    space,
    parent: undefined,
    members: [],
    line: 0,
    startLine: 0,
    endLine: 0,
    signatureStart: 0,
    signatureEnd: 0,
    value: undefined,
    returns: undefined,
    parameters: undefined,
    generics: undefined,
    forwards: undefined,
    bases: [],
    interfaces: [],
  };
}
