// The vocabulary of resolution: what a name can refer to.
import { append, remember } from '../../platform/collections.ts';
import type { Facts, SymbolFact } from '../facts/facts.ts';
import type { StoredFacts } from '../facts/unpack.ts';
import type { Language, ModuleTarget } from '../languages/language.ts';
import type { Bindings, Value } from './values.ts';

/** Directly in one folder, or at any of some addresses (see `addressesOf`). */
export type Place = { folder: string; addresses?: undefined } | { folder?: undefined; addresses: string[] };

/** A way to sort namesakes. What `groupsOf` says is kept by name and place, for the whole question. */
export interface Grouping {
  place?: Place;
  groupsOf(def: Def): string[];
}

/** What resolution may ask about the tree. */
export interface Sources {
  /** A file's facts, or `undefined` if there are none to be had now. The query accounts for those. */
  unit(path: string): Unit | undefined;
  /** A language's definitions of a name, as far as they are known yet. With a `place`, those elsewhere may be left out. */
  definitionsOf(name: string, language: Language, place?: Place): Def[];
  /** Whether any of them passes a test. It opens no more files than it takes to tell. */
  someDefinition(name: string, language: Language, passes: (def: Def) => boolean): boolean;
  /** At least those that are in one of the groups. */
  definitionsInGroups(name: string, language: Language, groups: string[], grouping: Grouping): Def[];
  /** The files that use a name, as far as they are known yet. */
  usersOf(name: string): Unit[];
  resolveModule(from: Unit, specifier: string): ModuleTarget;
  submodule(language: Language, path: string, name: string): string | undefined;
}

/** A symbol at a path. There is one object for each, so definitions compare by identity. */
export interface Def {
  unit: Unit;
  symbol: SymbolFact;
}

const symbolsByName = new WeakMap<Facts, Map<string, SymbolFact[]>>();

/** A file's facts at a path. The same facts may stand at many paths and mean other things at each. */
export class Unit {
  private readonly defs = new Map<SymbolFact, Def>();

  constructor(
    readonly path: string,
    readonly facts: StoredFacts,
    readonly language: Language,
  ) {}

  def(symbol: SymbolFact): Def {
    return remember(this.defs, symbol, () => ({ unit: this, symbol }));
  }

  /** Its symbols of one name, definitions or not. */
  named(name: string): Def[] {
    const byName = remember(symbolsByName, this.facts, () => {
      const made = new Map<string, SymbolFact[]>();
      for (const symbol of this.facts.symbols) append(made, symbol.name, symbol);
      return made;
    });
    return byName.get(name)?.map((symbol) => this.def(symbol)) ?? [];
  }
}

/** How a name was used, which limits the definitions that it could mean. */
export type Access = 'member' | 'import' | 'global';

/** `through` is the receiver's class, when a subclass could override the member. `bind` is the receiver's. */
export interface Definition {
  is: 'definition';
  def: Def;
  doubtful?: boolean;
  through?: Def;
  bind?: Bindings;
}

/**
 * In a dependency or the runtime, as the `global` or the `member` of that name. An `overridable` one belongs to a
 * type that the tree's classes can extend. It may also be any of some `packages`, in which the tree can define names.
 */
export interface Outside {
  is: 'outside';
  global?: string;
  member?: string;
  overridable?: boolean;
  packages?: string[];
  /** For a member of an outside object, which may hold something of the tree's. */
  holds?: Value[];
}

/** One thing that a name may refer to. A use is certain when it has exactly one, and no doubt about it. */
export type Referent =
  | Definition
  | Outside
  | { is: 'module'; path: string; language: Language; doubtful?: boolean }
  /** Not settled: any definition of this name that such an access could reach. */
  | { is: 'open'; name: string; access: Access };

export function open(name: string, access: Access): Referent {
  return { is: 'open', name, access };
}

/** A member of an outside object. */
export function opaque(member: string, holds: Value[], overridable?: boolean): Referent {
  return { is: 'outside', member, holds, overridable };
}

export function doubted<Each extends Referent>(referent: Each): Each {
  return referent.is === 'definition' || referent.is === 'module' ? { ...referent, doubtful: true } : referent;
}

export const isInTree = ({ is }: Referent): boolean => is === 'definition' || is === 'module';
