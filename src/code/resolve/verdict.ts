// The one place that decides whether a use is certain, possible, or known to go elsewhere.
// A search brings it only the files that `lineup.ts` nominates, so a new way to be possible needs a place there too.
import type { Site } from '../../protocol/results.ts';
import { type Expr, Flag, has, isCallable, preferred, type Space, type SymbolFact } from '../facts/facts.ts';
import { type Ancestor, areOne } from './members.ts';
import type { Access, Def, Definition, Outside, Referent, Unit } from './referents.ts';
import type { Resolver } from './resolver.ts';

export type Confidence = Site['confidence'];

export interface Target {
  def: Def;
  /** The names under which it is exported, its own included. */
  names: ReadonlySet<string>;
}

const FORWARDS_FOLLOWED = 6;
const REACHED_AS_MEMBER = Flag.member | Flag.exported | Flag.handedOut;

export function isSettled(referents: Referent[]): boolean {
  const [first] = referents;
  return referents.every((each) => {
    if (each.is !== 'definition') return each.is === 'outside' && first?.is === 'outside';
    return !each.doubtful && first?.is === 'definition' && areOne(each.def, first.def);
  });
}

/** How surely an expression refers to the target. `undefined` means that it does not. */
export function judge(
  resolver: Resolver,
  unit: Unit,
  expr: Expr,
  space: Space,
  target: Target,
  hops = 0,
): Confidence | undefined {
  const referents = referentsFor(resolver, unit, expr, space, target.def);
  if (referents.length === 0) return undefined;
  const meant = resolver.overloads.withBodies(target.def);
  if (referents.some((each) => each.is === 'definition' && meant.some((def) => areOne(each.def, def)))) {
    return hops === 0 && isSettled(referents) ? 'certain' : 'possible';
  }
  const mayBe = referents.some((referent) => {
    const handedOn = referent.is === 'definition' && forwardedBy(referent, hops);
    if (handedOn && judge(resolver, referent.def.unit, handedOn, space, target, hops + 1)) return true;
    return couldBe(resolver, unit, referent, target) && resolver.packages.reach(unit, target.def) !== 'no';
  });
  return mayBe ? 'possible' : undefined;
}

/** What an expression refers to, if it is of a sort that could mean `def`. */
export function referentsFor(resolver: Resolver, unit: Unit, expr: Expr, space: Space, def: Def): Referent[] {
  const shared = space & def.symbol.space;
  if (shared === 0 || unit.language !== def.unit.language) return [];
  if (unit.language.separateFields && isOtherSort(expr, def)) return [];
  return resolver.referents(unit, expr, preferred(shared));
}

export function forwardedBy({ def }: Definition, hops: number): Expr | undefined {
  return hops < FORWARDS_FOLLOWED ? def.symbol.forwards : undefined;
}

/** Whether the use is of a field and the target is a method, or the other way round. */
function isOtherSort(expr: Expr, { symbol }: Def): boolean {
  return symbol.kind === 'method' ? expr.op === 'member' : symbol.kind === 'property' && expr.op === 'fitting';
}

/** Whether a referent that is not the target could still turn out to be it at run time. */
function couldBe(resolver: Resolver, unit: Unit, referent: Referent, { def, names }: Target): boolean {
  switch (referent.is) {
    case 'open':
      return names.has(referent.name) && isReachable(def, referent.access, unit);
    case 'outside':
      return mayStandIn(resolver, def, referent);
    case 'module':
      return false;
    case 'definition':
      return referent.def.symbol.name === def.symbol.name && mayReplace(resolver, def, referent);
  }
}

/** Whether the tree supplies, patches or overrides what seems to be outside it. */
export function mayStandIn(resolver: Resolver, { unit, symbol }: Def, outside: Outside): boolean {
  if (outside.global === symbol.name) return has(symbol, Flag.global);
  if (outside.member !== symbol.name) return false;
  if (has(symbol, Flag.patches) || (has(symbol, Flag.global) && !outside.holds)) return true;
  const owner = has(symbol, Flag.member) && symbol.parent && unit.def(symbol.parent);
  if (!owner) return false;
  // A trait's own method can run on any value, and an implementation behind any outside path, as in `Display::fmt`.
  if (unit.language.traits && isCallable(symbol)) {
    if (owner.symbol.kind === 'interface' || (!outside.holds && owner.symbol.interfaces.length > 0)) return true;
  }
  // An extension may be of a type that the tree does not declare. Where types take none, that is a namespace.
  const { extensions, implicitInterfaces } = unit.language;
  const extended = has(owner.symbol, Flag.extension) ? resolver.members.lineage(owner)[1] : undefined;
  if (typeof extended === 'string' && extensions === 'tree') return true;
  if (!outside.overridable || has(symbol, Flag.static) || (extended === 'outside' && !extensions)) return false;
  return implicitInterfaces === true || resolver.members.supertypes(owner).has('outside');
}

/** Whether `def` may run in place of the member that the receiver's declared type has. */
function mayReplace(resolver: Resolver, def: Def, { def: declared, through }: Definition): boolean {
  const { symbol, unit } = def;
  // Global declarations of one name merge or overwrite each other, unless a script has its own.
  if (has(declared.symbol, Flag.global)) return has(symbol, Flag.global) && declared.symbol.kind === 'interface';
  if (has(symbol, Flag.patches)) return has(declared.symbol, Flag.member);
  if (
    !through ||
    (isCallable(symbol) &&
      (unit.language.overloads || unit.language.implicitInterfaces) &&
      !resolver.overloads.areAlike(def, declared))
  )
    return false;
  const owner = has(symbol, Flag.member) ? symbol.parent : undefined;
  // A class, an object or a module can have the shape of an interface without naming it.
  if (has(through.symbol, Flag.structural) && owner?.kind !== 'interface') return has(symbol, REACHED_AS_MEMBER);
  if (unit.language.mixins && owner?.kind === 'namespace' && !has(symbol, Flag.static) && isCallable(symbol)) {
    // Any subclass may mix it in, unless it is known to be behind already.
    const isBehind = (each: Ancestor): boolean => typeof each !== 'string' && areOne(each, unit.def(owner));
    return !resolver.members.lineage(through).some(isBehind);
  }
  const sameSide =
    (has(symbol, Flag.static) === has(declared.symbol, Flag.static) ||
      (unit.language.mixins === true && through.symbol.kind === 'namespace')) &&
    owner !== declared.symbol.parent;
  if (owner === undefined || !sameSide) return false;
  return resolver.members.mayInherit(unit.def(owner), through) || isLentByHeir(resolver, unit.def(owner), def, through);
}

/** Whether some class is a `through` and takes this member from another base, as in `class B extends A implements I`. */
function isLentByHeir({ members }: Resolver, owner: Def, { symbol }: Def, through: Def): boolean {
  if (has(through.symbol, Flag.final) || members.mayInherit(through, owner)) return false;
  const isNamesake = (member: SymbolFact): boolean => member.parent?.kind !== 'interface' || member === symbol;
  return members
    .heirsOf(owner)
    .some(
      (heir) =>
        members.mayInherit(heir, through) &&
        members
          .find(members.lineage(heir), symbol.name, isNamesake, owner.unit.language.overloads)
          .some(({ def }) => def.symbol === symbol),
    );
}

function isReachable({ symbol, unit }: Def, access: Access, from: Unit): boolean {
  if (symbol.name.startsWith('#')) return unit === from;
  if (has(symbol, Flag.global) || (has(symbol, Flag.packaged) && access !== 'member')) return true;
  switch (access) {
    case 'member':
      return has(symbol, REACHED_AS_MEMBER);
    case 'import':
      return (
        has(symbol, Flag.exported | Flag.handedOut) || (has(symbol, Flag.static) && symbol.parent?.kind !== 'class')
      );
    case 'global':
      // A missing import, or one that a bundler adds. The blocks of one namespace see each other's members,
      // and outside strict mode a function is visible beyond its block.
      return (
        has(symbol, Flag.exported) ||
        symbol.parent?.kind === 'namespace' ||
        (unit === from && symbol.kind === 'function')
      );
  }
}
