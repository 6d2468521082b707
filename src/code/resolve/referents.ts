// The vocabulary of resolution: what a name can refer to, and what an expression can hold.
import { remember } from '../../platform/collections.ts';
import type { Facts, SymbolFact } from '../facts/facts.ts';
import type { Language, ModuleTarget } from '../languages/language.ts';

/** What resolution may ask about the tree. */
export interface Sources {
  /** A file's facts, or `undefined` if there are none to be had now. The query accounts for those. */
  unit(path: string): Unit | undefined;
  /** The definitions of a name in the whole tree, as far as they are known yet. */
  definitionsOf(name: string): Def[];
  resolveModule(from: Unit, specifier: string): ModuleTarget;
  submodule(language: Language, path: string, name: string): string | undefined;
}

/** A symbol at a path. There is one object for each, so definitions compare by identity. */
export interface Def {
  unit: Unit;
  symbol: SymbolFact;
}

/** A file's facts at a path. The same facts may stand at many paths and mean other things at each. */
export class Unit {
  private readonly defs = new Map<SymbolFact, Def>();

  constructor(
    readonly path: string,
    readonly facts: Facts,
    readonly language: Language,
  ) {}

  def(symbol: SymbolFact): Def {
    return remember(this.defs, symbol, () => ({ unit: this, symbol }));
  }
}

/** How a name was used, which limits the definitions that it could mean. */
export type Access = 'member' | 'import' | 'global';

/** One thing that a name may refer to. A use is certain when it has exactly one, and no doubt about it. */
export type Referent =
  /** `through` is the receiver's class, when a subclass could override the member. */
  | { is: 'definition'; def: Def; doubtful?: boolean; through?: Def }
  | { is: 'module'; path: string; language: Language; doubtful?: boolean }
  /**
   * In a dependency or the runtime, as the `global` or the `member` of that name. An `opaque` one may hold
   * anything, and an `overridable` one belongs to a type that the tree's classes can extend.
   */
  | { is: 'outside'; global?: string; member?: string; opaque?: boolean; overridable?: boolean }
  /** Not settled: any definition of this name that such an access could reach. */
  | { is: 'open'; name: string; access: Access };

/** One thing that an expression may evaluate to. */
export type Value =
  /** A class, function, namespace or object itself. */
  | { is: 'static'; def: Def; exact: boolean }
  | { is: 'instance'; def: Def; exact: boolean }
  | { is: 'super'; def: Def }
  | { is: 'module'; path: string; language: Language }
  | { is: 'promise' | 'list'; of: Value[] }
  /** An outside module or something that it exports. */
  | { is: 'outside'; global?: string }
  /** An object whose methods are outside the tree, though what they return may not be. */
  | { is: 'builtin'; overridable?: boolean }
  | { is: 'unknown' };

export const UNKNOWN_VALUE: Value = { is: 'unknown' };
export const BUILTIN_VALUE: Value = { is: 'builtin' };

export function open(name: string, access: Access): Referent {
  return { is: 'open', name, access };
}

export function doubted(referent: Referent): Referent {
  return referent.is === 'definition' || referent.is === 'module' ? { ...referent, doubtful: true } : referent;
}
