// What classes, interfaces, namespaces and objects declare, wherever that is written, and what they inherit.
import { append, remember, unique } from '../../platform/collections.ts';
import { typeExtendedBy } from '../facts/addresses.ts';
import { arityOf, type Expr, Flag, fullName, has, isClass, joinNames, type SymbolFact } from '../facts/facts.ts';
import { folderOf } from '../folders.ts';
import type { Language } from '../languages/language.ts';
import type { Def, Sources, Unit } from './referents.ts';
import { deeper } from './values.ts';

/** An ancestor, or one that the tree does not show. */
export type Ancestor = Def | 'outside' | 'unknown';

/** A member that an ancestor declares. It is `doubtful` if one that the tree does not show comes before. */
export interface Found {
  def: Def;
  doubtful: boolean;
}

export type Matches = (member: SymbolFact, unit: Unit) => boolean;

/** Whether two declarations are parts of one thing, such as a class and its namespace, or a getter and its setter. */
export function areOne(a: Def, b: Def): boolean {
  if (a === b) return true;
  const [x, y] = [a.symbol, b.symbol];
  if (x.name !== y.name || a.unit.language !== b.unit.language) return false;
  if (has(x, Flag.partial) && has(y, Flag.partial)) return fullName(x) === fullName(y) && arityOf(x) === arityOf(y);
  return (
    a.unit === b.unit &&
    has(x, Flag.merges) &&
    has(y, Flag.merges) &&
    x.parent === y.parent &&
    (x.space & y.space) !== 0 &&
    (x.flags & Flag.static) === (y.flags & Flag.static)
  );
}

/** The same for declarations that `areOne`. */
export function keyOf(ancestor: Ancestor): string {
  if (typeof ancestor === 'string') return ancestor;
  const { unit, symbol } = ancestor;
  return has(symbol, Flag.partial) ? `\0${fullName(symbol)}` : `${unit.path}\0${symbol.name}`;
}

export class Members {
  private readonly lineages = new Map<Def, Ancestor[]>();
  private readonly promised = new Map<Def, Set<Ancestor>>();
  private readonly heirs = new Map<Def, Def[]>();
  private readonly subclasses = new Map<Unit, Map<string, Def[]>>();
  private readonly extenders = new Map<Language, Map<string, Map<string, Unit[]>>>();
  private readonly parts = new Map<Def, Def[]>();

  constructor(
    private readonly sources: Sources,
    private readonly ancestorsIn: (unit: Unit, expr: Expr, heir: SymbolFact, asType: boolean) => Ancestor[],
  ) {}

  /** A class and all that it extends, in the order in which members are looked up. */
  lineage(def: Def): Ancestor[] {
    const known = this.lineages.get(def);
    if (known) return known;
    // A class that extends itself sees this, and ends.
    this.lineages.set(def, [def, 'unknown']);
    const inherited = this.partsOf(def).flatMap(({ unit, symbol }) =>
      symbol.bases.flatMap((base) =>
        this.ancestorsIn(unit, base, symbol, symbol.kind !== 'class' && symbol.kind !== 'function'),
      ),
    );
    // Mixins come before the superclass, whichever part names it.
    const isSuperclass = (base: Ancestor): number => Number(typeof base !== 'string' && isClass(base.symbol));
    if (def.unit.language.mixins) inherited.sort((a, b) => isSuperclass(a) - isSuperclass(b));
    const all = inherited.flatMap((base) =>
      typeof base === 'string' ? [base] : deeper<Ancestor[]>(() => this.lineage(base), ['unknown']),
    );
    // With several bases, a shared ancestor comes after all of its heirs. What is not shown hides all that follows it.
    const places = new Map<Ancestor, number>();
    for (const [at, each] of all.entries()) if (typeof each !== 'string' || !places.has(each)) places.set(each, at);
    const lineage = [def, ...all.filter((each, at) => each !== def && places.get(each) === at)];
    this.lineages.set(def, lineage);
    return lineage;
  }

  /** Whether an instance of `heir` could stand where a `base` is expected. */
  mayInherit(heir: Def, base: Def): boolean {
    for (const each of this.supertypes(heir))
      if (each === 'unknown' || (each !== 'outside' && areOne(each, base))) return true;
    return false;
  }

  /** The members of this name in all classes that `mayInherit` from `base`. */
  declaredByHeirs(base: Def, name: string): Def[] {
    const ownerOf = ({ unit, symbol }: Def): Def | undefined =>
      has(symbol, Flag.member) && symbol.parent ? unit.def(symbol.parent) : undefined;
    const groupsOf = (member: Def): string[] => {
      const owner = ownerOf(member);
      return owner ? [...this.supertypes(owner)].map(keyOf) : [];
    };
    const { language } = base.unit;
    return this.sources.definitionsInGroups(name, language, [keyOf(base), 'unknown'], { groupsOf }).filter((member) => {
      const owner = ownerOf(member);
      return owner && this.mayInherit(owner, base);
    });
  }

  /** Whether it inherits members that the tree does not show, and that may hold the tree's own types. */
  extendsOutsideGeneric(def: Def): boolean {
    const isGeneric = ({ symbol }: Def): boolean => symbol.bases[0]?.op === 'generic';
    return this.lineage(def).some(
      (each) => typeof each !== 'string' && this.lineage(each)[1] === 'outside' && this.partsOf(each).some(isGeneric),
    );
  }

  /** The classes that extend this one, or mix it in, at any depth. */
  heirsOf(base: Def): Def[] {
    if (has(base.symbol, Flag.final | Flag.extension)) return [];
    return remember(this.heirs, base, () => {
      const family = new Set([base]);
      const key = keyOf(base);
      const searched = new Set<Unit>();
      for (const { unit: home, symbol } of family) {
        const units = symbol.name ? [home, ...(this.extendersUsing(symbol.name, home.language).get(key) ?? [])] : [];
        for (const unit of units) {
          if (searched.has(unit)) continue;
          searched.add(unit);
          for (const heir of this.subclassesIn(unit).get(key) ?? [])
            if (this.lineage(heir).some((each) => typeof each !== 'string' && areOne(each, base))) family.add(heir);
        }
      }
      return [...family].slice(1);
    });
  }

  /** A class's lineage, and the interfaces that any class in it promises. */
  supertypes(heir: Def): Set<Ancestor> {
    return remember(this.promised, heir, () => {
      const seen = new Set<Ancestor>(this.lineage(heir));
      for (const ancestor of seen) {
        if (typeof ancestor === 'string') continue;
        const { unit, symbol } = ancestor;
        for (const each of symbol.interfaces.flatMap((expr) => this.ancestorsIn(unit, expr, symbol, true))) {
          if (each === 'outside') seen.add(each);
          for (const promised of typeof each === 'string' ? [] : this.lineage(each)) seen.add(promised);
        }
      }
      return seen;
    });
  }

  /** The members that a lookup in these classes finds: those of the first that has any, or with `all`, of each. */
  find(lineage: Ancestor[], name: string, matches: Matches, all = false): Found[] {
    const found: Found[] = [];
    let doubtful = false;
    for (const ancestor of lineage) {
      if (typeof ancestor === 'string') {
        doubtful ||= found.length === 0 || !all;
        continue;
      }
      const own = this.declaredBy(ancestor, name, matches);
      for (const def of own) found.push({ def, doubtful });
      // A field that is only assigned may be one that a base class declares.
      if (!all && own.some(({ symbol }) => !has(symbol, Flag.assigned))) break;
    }
    return found;
  }

  /** The mixins that these classes are extended with, or else those that are put before them, marked as `instance`. */
  lentTo(lineage: Ancestor[], isStatic: boolean): Def[] {
    const parts = lineage.flatMap((each) => (typeof each === 'string' ? [] : this.partsOf(each)));
    return parts.flatMap(({ unit, symbol }) =>
      symbol.interfaces
        .filter(({ op }) => (op !== 'instance') === isStatic)
        .flatMap((expr) =>
          expr.op === 'symbol'
            ? unit.def(expr.symbol)
            : this.ancestorsIn(unit, expr.op === 'instance' ? expr.of : expr, symbol, true),
        )
        .filter((each) => typeof each !== 'string'),
    );
  }

  partsOf(def: Def): Def[] {
    const { unit, symbol } = def;
    if (!has(symbol, Flag.merges | Flag.partial)) return [def];
    return remember(this.parts, def, () => {
      const namesakes = has(symbol, Flag.partial)
        ? this.sources.definitionsOf(symbol.name, unit.language, { addresses: [fullName(symbol)] })
        : unit.named(symbol.name);
      return namesakes.includes(def) ? namesakes.filter((part) => areOne(part, def)) : [def];
    });
  }

  /** A file's subclasses, by the key of each ancestor, and by their own for the sake of their other parts. */
  private subclassesIn(unit: Unit): Map<string, Def[]> {
    return remember(this.subclasses, unit, () => {
      const byAncestor = new Map<string, Def[]>();
      for (const heir of unit.facts.symbols.filter(({ bases }) => bases.length > 0).map((each) => unit.def(each)))
        for (const key of unique(this.lineage(heir).map(keyOf))) append(byAncestor, key, heir);
      return byAncestor;
    });
  }

  /** The files that use a name, by the key of each class that they extend. */
  private extendersUsing(name: string, language: Language): Map<string, Unit[]> {
    // guard: heirs-by-base
    const known = remember(this.extenders, language, () => new Map<string, Map<string, Unit[]>>());
    return remember(known, name, () => {
      const byAncestor = new Map<string, Unit[]>();
      for (const unit of this.sources.usersOf(name).filter((each) => each.language === language))
        for (const key of this.subclassesIn(unit).keys()) append(byAncestor, key, unit);
      return byAncestor;
    });
  }

  private declaredBy(owner: Def, name: string, matches: Matches): Def[] {
    const own: Def[] = [];
    for (const { unit, symbol } of this.partsOf(owner)) {
      for (const member of symbol.members)
        if (member.name === name && matches(member, unit)) own.push(unit.def(member));
    }
    const { extensions } = owner.unit.language;
    if (own.length > 0 || !extensions || !owner.symbol.name) return own;
    const place =
      extensions === 'folder'
        ? { folder: folderOf(owner.unit.path) }
        : { addresses: [joinNames(owner.symbol.name, name)] };
    return this.sources.definitionsOf(name, owner.unit.language, place).filter(({ unit, symbol }) => {
      const { parent } = symbol;
      if (!parent || typeExtendedBy(symbol) !== owner.symbol.name || !matches(symbol, unit)) return false;
      const extended = parent.bases.flatMap((base) => this.ancestorsIn(unit, base, parent, true));
      return extended.some((each) => typeof each !== 'string' && areOne(each, owner));
    });
  }
}
