// Which of the members of a class and its ancestors a use means.
import { Flag, has, isCallable, itemsOf, Space, type SymbolFact, UNNAMED } from '../facts/facts.ts';
import { type Asked, fitsArity } from './asked.ts';
import type { Ancestor, Found, Matches } from './members.ts';
import { type Arguments, suits } from './overloads.ts';
import { contradicts } from './parameter-types.ts';
import { type Def, opaque, open, type Referent } from './referents.ts';
import type { Resolver } from './resolver.ts';
import { type Bindings, type Declared, substitute, UNKNOWN_VALUES, type Value } from './values.ts';

export type Owner = Declared | { is: 'super'; def: Def };

export class ClassMembers {
  constructor(private readonly resolver: Resolver) {}

  lineageOf(receiver: Owner): Ancestor[] {
    const lineage = this.resolver.members.lineage(receiver.def);
    return receiver.is === 'super' ? lineage.slice(1) : lineage;
  }

  /** Empty if the tree declares none. */
  declared(receiver: Owner, asked: Asked): Referent[] {
    const { members, overloads, packages, values } = this.resolver;
    const { from, name, args } = asked;
    const matches = this.matcher(receiver, asked);
    // guard: own-nested-type
    const lineage = this.holdsType(receiver, matches, asked) ? [receiver.def] : this.lineageOf(receiver);
    const suited = this.suited(receiver, lineage, matches, asked);
    const overrides = this.overridesOf(suited[0], lineage, matches, asked);
    const own = suited.length > 0 ? [...overrides, ...suited] : members.find(lineage, name, matches);
    const all = [...own, ...this.lent(receiver, lineage, asked)];
    if (all.length === 0) return [];
    const bind = receiver.is === 'super' ? undefined : values.bindingsOf(receiver);
    const inReach = all.length > 1 ? all.filter(({ def }) => packages.reach(from, def) !== 'no') : all;
    const found = overloads.choose(
      inReach,
      args,
      bind ?? values.bindingsOf({ is: 'instance', def: receiver.def, exact: true }),
    );
    const counted = overrides.length > 0 ? { ...asked, args: { unit: from, items: undefined } } : asked;
    const referents = this.resolver
      .denoteFound(found, counted)
      .map((each) => (each.is === 'definition' ? { ...each, bind, through: throughOf(receiver, each.def) } : each));
    const isContradicted = found.length > 0 && found.every(({ def }) => this.contradicts(def, args, bind));
    return isContradicted && this.mayHaveOthers(lineage, asked) ? [...referents, open(name, 'member')] : referents;
  }

  /** What a name is that the tree does not declare in the class. Empty if it could be anything. */
  undeclared(receiver: Owner, asked: Asked): Referent[] {
    const { name, from } = asked;
    if (receiver.is === 'static' && isCallable(receiver.def.symbol) && /^(call|apply|bind)$/.test(name))
      return [opaque(name, name === 'bind' ? UNKNOWN_VALUES : [receiver])];
    const mayBeKey = receiver.is === 'instance' && name !== UNNAMED.index && !from.language.overloads;
    const indexed = mayBeKey ? this.declared(receiver, { ...asked, name: UNNAMED.index }) : [];
    if (indexed.length > 0) return [opaque(name, this.resolver.values.heldBy(indexed)), open(name, 'member')];
    // Only a base outside the tree is left to declare it, unless a subclass may.
    const lineage = this.lineageOf(receiver);
    const takesMixins = receiver.is === 'static' && receiver.def.unit.language.mixins;
    const isClosed = receiver.is === 'super' || (receiver.exact && !takesMixins);
    return isClosed && lineage.includes('outside') && !lineage.includes('unknown')
      ? [opaque(name, UNKNOWN_VALUES)]
      : [];
  }

  /** The constructors that run when a class is instantiated. Where they are named after the class, `name` is any. */
  constructorsOf(def: Def, name: string | undefined, args?: Arguments): Found[] {
    const { members } = this.resolver;
    const matches = (member: SymbolFact): boolean => has(member, Flag.constructs) && (!name || member.name === name);
    let doubtful = false;
    for (const ancestor of members.lineage(def)) {
      doubtful ||= typeof ancestor === 'string';
      const parts = typeof ancestor === 'string' ? [] : members.partsOf(ancestor);
      const own = parts.flatMap(({ unit, symbol }) =>
        symbol.members.filter(matches).map((member) => ({ def: unit.def(member), doubtful })),
      );
      if (own.length > 0) return def.unit.language.overloads ? this.resolver.overloads.fitting(own, args) : own;
    }
    return [];
  }

  /** Such a type may be a base of one of the class's own ancestors, and then the lineage is not to be had yet. */
  private holdsType({ is, def }: Owner, matches: Matches, { name, space, args }: Asked): boolean {
    if (is !== 'static' || space !== Space.type || args) return false;
    return this.resolver.members.find([def], name, matches).length > 0;
  }

  /** Whether the type of some argument is known not to be its parameter's. */
  private contradicts({ unit, symbol }: Def, args: Arguments | undefined, bind: Bindings | undefined): boolean {
    const { values, members } = this.resolver;
    const parameters = unit.language.overloads ? (itemsOf(symbol.parameters) ?? []) : [];
    return parameters.some((parameter, at) => {
      const argument = parameter.op === 'rest' ? undefined : args?.items?.[at];
      const declared = (): Value[] => substitute(values.of(unit, parameter), bind);
      return (
        args &&
        argument &&
        contradicts(values.of(args.unit, argument), declared(), (a, b) => members.mayInherit(a.def, b.def))
      );
    });
  }

  /** Whether an outside base or an extension could have an overload that the lookup did not see. */
  private mayHaveOthers(lineage: Ancestor[], { from, name }: Asked): boolean {
    const extendsType = ({ unit, symbol }: Def): boolean =>
      has(symbol, Flag.patches) ||
      (!!unit.language.extensions && !!symbol.parent && has(symbol.parent, Flag.extension));
    return (
      lineage.some((each) => typeof each === 'string') ||
      this.resolver.sources.someDefinition(name, from.language, extendsType)
    );
  }

  private matcher(receiver: Owner, asked: Asked): Matches {
    const { separateStatics, separateFields, skipsMisfits, extensions } = receiver.def.unit.language;
    const isOnThatSide = (member: SymbolFact): boolean =>
      has(member, Flag.static) === (receiver.is === 'static') ||
      // A constant is seen from both.
      (!!extensions && !separateFields && !isCallable(member) && !has(member, Flag.assigned));
    return (member, unit) =>
      isOfThatSort(member, receiver, asked) &&
      fitsArity(member, asked) &&
      (!skipsMisfits || this.resolver.packages.reach(asked.from, unit.def(member)) !== 'no') &&
      (!separateStatics || isOnThatSide(member)) &&
      // In a class, its own name means the class.
      !(has(member, Flag.constructs) && member.name === member.parent?.name);
  }

  /** Where a field and methods may share a name, those that suit the use. */
  private suited(receiver: Owner, lineage: Ancestor[], matches: Matches, { name, args }: Asked): Found[] {
    const { sharesNames, extensions, separateFields, overloads } = receiver.def.unit.language;
    if (separateFields || !(args || sharesNames || extensions)) return [];
    const isSuited: Matches = (each, unit) => matches(each, unit) && suits(each, args);
    return this.resolver.members.find(lineage, name, isSuited, overloads && !!args);
  }

  /** An override has the default arguments of what it overrides, so it suits a call even if it seems not to. */
  private overridesOf(base: Found | undefined, lineage: Ancestor[], matches: Matches, { name, args }: Asked): Found[] {
    if (!base || !args || !base.def.unit.language.skipsMisfits) return [];
    const { members, overloads } = this.resolver;
    const inherits: Matches = (each, unit) =>
      matches(each, unit) &&
      isCallable(each) &&
      !suits(each, args) &&
      each.parent !== base.def.symbol.parent &&
      overloads.areAlike(unit.def(each), base.def);
    return members.find(lineage, name, inherits);
  }

  /** The members of mixins that stand beside the lineage. */
  private lent(receiver: Owner, lineage: Ancestor[], asked: Asked): Found[] {
    if (!receiver.def.unit.language.mixins) return [];
    const { members } = this.resolver;
    const isLent: Matches = (member) => isOfThatSort(member, receiver, asked) && !has(member, Flag.static);
    return members
      .lentTo(lineage, receiver.is === 'static')
      .flatMap((mixin) => members.find(members.lineage(mixin), asked.name, isLent));
  }
}

function isOfThatSort(member: SymbolFact, { def }: Owner, { space, args }: Asked): boolean {
  return (
    (member.space & space) !== 0 &&
    !(def.unit.language.separateFields && member.kind === (args ? 'property' : 'method'))
  );
}

/** The type whose subtypes may have their own in place of this member. */
function throughOf(receiver: Owner, { unit, symbol: { parent } }: Def): Def | undefined {
  if (receiver.is === 'super') return undefined;
  if (!has(receiver.def.symbol, Flag.final)) return receiver.exact ? undefined : receiver.def;
  // A struct may embed an interface.
  return parent?.kind === 'interface' ? unit.def(parent) : undefined;
}
