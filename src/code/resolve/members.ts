// Finds members in classes, interfaces, namespaces and objects, and in what they inherit.
import { remember } from '../../platform/collections.ts';
import { type Expr, Flag, has, type Space, type SymbolFact } from '../facts/facts.ts';
import { type Def, doubted, type Referent, type Unit } from './referents.ts';

/** An ancestor, or one that the tree does not show. */
export type Ancestor = Def | 'outside' | 'unknown';

/** Whether two declarations are parts of one thing, such as a class and its namespace, or a getter and its setter. */
export function areOne(a: Def, b: Def): boolean {
  if (a === b) return true;
  const [x, y] = [a.symbol, b.symbol];
  return (
    a.unit === b.unit &&
    has(x, Flag.merges) &&
    has(y, Flag.merges) &&
    x.name === y.name &&
    x.parent === y.parent &&
    (x.space & y.space) !== 0 &&
    (x.flags & Flag.static) === (y.flags & Flag.static)
  );
}

export class Members {
  private readonly lineages = new Map<Def, Ancestor[]>();
  private readonly parts = new Map<Def, Def[]>();

  constructor(
    private readonly ancestorsIn: (unit: Unit, expr: Expr, heir: SymbolFact, asType: boolean) => Ancestor[],
    private readonly denoteSymbol: (def: Def, space: Space) => Referent[],
  ) {}

  /** A class and all that it extends, in the order in which members are looked up. */
  lineage(def: Def): Ancestor[] {
    const known = this.lineages.get(def);
    if (known) return known;
    // A class that extends itself sees this, and ends.
    this.lineages.set(def, [def, 'unknown']);
    const inherited = this.partsOf(def).flatMap(({ unit, symbol }) =>
      symbol.bases.flatMap((base) => this.ancestorsIn(unit, base, symbol, symbol.kind === 'interface')),
    );
    const all = inherited.flatMap((base) => (typeof base === 'string' ? [base] : this.lineage(base)));
    // With several bases, a shared ancestor comes after all of its heirs.
    const lineage = [
      def,
      ...all.filter((each, at) => each !== def && (typeof each === 'string' || all.lastIndexOf(each) === at)),
    ];
    this.lineages.set(def, lineage);
    return lineage;
  }

  /** Whether an instance of `heir` could stand where a `base` is expected. */
  mayInherit(heir: Def, base: Def): boolean {
    const seen = new Set<Ancestor>(this.lineage(heir));
    for (const ancestor of seen) {
      if (ancestor === 'unknown' || (ancestor !== 'outside' && areOne(ancestor, base))) return true;
      if (ancestor === 'outside') continue;
      const { unit, symbol } = ancestor;
      for (const each of symbol.interfaces.flatMap((expr) => this.ancestorsIn(unit, expr, symbol, true))) {
        for (const promised of typeof each === 'string' ? [] : this.lineage(each)) seen.add(promised);
      }
    }
    return false;
  }

  /** The member that a lookup in these classes finds. Empty if none of them declares it. */
  find(lineage: Ancestor[], matches: (member: SymbolFact) => boolean, space: Space): Referent[] {
    const found: Referent[] = [];
    let mayBeHidden = false;
    for (const ancestor of lineage) {
      if (typeof ancestor === 'string') {
        mayBeHidden = true;
        continue;
      }
      const declared = this.partsOf(ancestor).flatMap(({ symbol }) => symbol.members.filter(matches));
      const own = declared.filter((member) => member.space & space);
      const referents = own.flatMap((member) => this.denoteSymbol(ancestor.unit.def(member), space));
      found.push(...(mayBeHidden ? referents.map(doubted) : referents));
      // A field that is only assigned may be one that a base class declares.
      if (own.some((member) => !has(member, Flag.assigned))) break;
    }
    return found;
  }

  private partsOf(def: Def): Def[] {
    if (!has(def.symbol, Flag.merges)) return [def];
    return remember(this.parts, def, () =>
      def.unit.facts.symbols
        .filter(({ name }) => name === def.symbol.name)
        .map((symbol) => def.unit.def(symbol))
        .filter((part) => areOne(part, def)),
    );
  }
}
