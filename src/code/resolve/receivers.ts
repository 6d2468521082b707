// The member of a receiver, for each kind of value that a receiver can hold.
import {
  arityOf,
  DEFAULT_EXPORT,
  type Expr,
  Flag,
  GLOBAL_OBJECT,
  has,
  isCallable,
  joinNames,
  type Space,
  type SymbolFact,
  UNNAMED,
} from '../facts/facts.ts';
import { given, valuesIn } from './containers.ts';
import type { Ancestor, Found } from './members.ts';
import { type Arguments, isMisfit, suits } from './overloads.ts';
import { type Def, doubted, isInTree, open, type Referent, type Unit } from './referents.ts';
import type { Resolver } from './resolver.ts';
import { type Container, type Declared, UNKNOWN_VALUES, type Value } from './values.ts';

/** A name, and how it is used. */
export interface Asked {
  from: Unit;
  name: string;
  space: Space;
  args?: Arguments;
  /** How many type arguments it is given. */
  arity?: number;
}

function fitsArity(symbol: SymbolFact, { from, arity = 0 }: Asked): boolean {
  // A function's type arguments may be left to be inferred.
  return !from.language.countsTypeArguments || arityOf(symbol) === arity || (arity === 0 && isCallable(symbol));
}

type Owner = Declared | { is: 'super'; def: Def };

function opaque(member: string, holds: Value[] = UNKNOWN_VALUES, overridable?: boolean): Referent {
  return { is: 'outside', member, holds, overridable };
}

export class Receivers {
  constructor(private readonly resolver: Resolver) {}

  /** What `receiver.name` refers to. */
  member(receiver: Expr, asked: Asked): Referent[] {
    const { values } = this.resolver;
    const { from, name, space } = asked;
    const receivers = values.concrete(values.of(from, receiver, space));
    const found = receivers.map((value) => this.memberOf(value, asked));
    // What seemed to be a package or an inherited field is a package, if the tree has this name in it.
    const inPackage = found.find((each, at) => receivers[at]?.is === 'outside' && each[0]?.is === 'definition');
    if (inPackage && from.language.skipsMisfits) return inPackage;
    // Of a union, only the types that have the member can be meant.
    const someHasIt = found.length > 1 && found.some((each) => each.some(isInTree));
    const access = receiver.op === 'module' ? 'import' : 'member';
    const referents = receivers.flatMap((value, at) => {
      const own = found[at] ?? [];
      if (someHasIt && this.cannotHave(value, own, asked)) return [];
      return own.length > 0 ? own : [open(name, value.is === 'module' ? 'import' : access)];
    });
    return referents.length > 0 ? referents : [open(name, access)];
  }

  /** What the tree declares under this name in a class, a module or a package. */
  declared(receiver: Value, asked: Asked): Referent[] {
    const { packages, modules } = this.resolver;
    const { from, name, space, args } = asked;
    const among = (found: Found[]): Referent[] => this.denote(this.resolver.fitting(found, args), asked);
    switch (receiver.is) {
      case 'outside':
        return receiver.packages
          ? among(packages.named(from, receiver.packages, name, space, (each) => fitsArity(each, asked)))
          : [];
      case 'module':
        return receiver.language.foldersAreModules
          ? among(packages.inFolder(from, receiver.path.slice(0, -1), name, space))
          : modules
              .exported(receiver.path, receiver.language, name, space)
              .map((each) => (this.mayBePrivate(from, each) ? doubted(each) : each));
      case 'super':
      case 'static':
      case 'instance':
        return this.declaredInClass(receiver, asked);
      default:
        return [];
    }
  }

  /** Whether a receiver has no members of the tree's that `declared` would not find. */
  isFullyKnown(receiver: Value): boolean {
    if (receiver.is === 'static' || receiver.is === 'instance') return !this.lineageOf(receiver).includes('unknown');
    return receiver.is !== 'unknown';
  }

  /** A star import passes over what the importer may not see. */
  private mayBePrivate(from: Unit, referent: Referent): boolean {
    return (
      referent.is === 'definition' &&
      has(referent.def.symbol, Flag.included) &&
      this.resolver.packages.reach(from, referent.def) !== 'sure'
    );
  }

  private memberOf(receiver: Value, asked: Asked): Referent[] {
    const { name } = asked;
    const declared = this.declared(receiver, asked);
    if (declared.length > 0) return declared;
    switch (receiver.is) {
      case 'unknown':
        return receiver.mayBeModule ? [open(name, 'member'), open(name, 'import')] : [];
      case 'parameter':
        return [];
      case 'native':
        return [opaque(name)];
      case 'builtin':
        return [opaque(name, UNKNOWN_VALUES, receiver.overridable)];
      case 'container':
        return this.memberOfContainer(receiver, asked);
      case 'outside':
        if (receiver.global) return GLOBAL_OBJECT.test(receiver.global) ? [open(name, 'global')] : [opaque(name)];
        return [
          {
            is: 'outside',
            member: name,
            packages: receiver.packages?.map((each) => joinNames(each, name)),
            // It may be a variable of some outside type, and no module.
            overridable: asked.from.language.isBuiltinType?.('') && Boolean(receiver.member ?? receiver.packages),
          },
        ];
      case 'module':
        return this.memberOfWhole(receiver, asked);
      case 'super':
      case 'static':
      case 'instance':
        return this.undeclaredInClass(receiver, asked);
    }
  }

  private memberOfContainer(receiver: Container, { from, name }: Asked): Referent[] {
    const { natives } = from.language;
    // An object of the tree's may have that shape, under any names.
    if (receiver.shape === 'record') return [opaque(name, valuesIn(receiver)), open(name, 'member')];
    const field = natives?.fields.get(name);
    const holds: Value[] = field
      ? given(field, receiver, natives, () => UNKNOWN_VALUES)
      : [{ is: 'native', name, on: receiver }];
    if (receiver.shape === 'iterable' && !field && !natives?.methods.has(name)) return [];
    const { overloads, traits } = from.language;
    return [opaque(name, holds, traits ? receiver.shape !== 'list' : receiver.shape === 'map' || overloads)];
  }

  /** A CommonJS module is whatever was assigned to it. */
  private memberOfWhole({ path, language }: Value & { is: 'module' }, asked: Asked): Referent[] {
    const { resolver } = this;
    if (language.starsBindNames || language.sharesNames) return [];
    if (asked.name === DEFAULT_EXPORT) return [{ is: 'module', path, language }];
    const whole = resolver.unwrap([{ is: 'module', path, language }], asked.space);
    const others = whole.filter((referent) => referent.is !== 'module' || referent.path !== path);
    return resolver.values.concrete(resolver.values.heldBy(others)).flatMap((value) => {
      const referents = this.memberOf(value, asked);
      return referents.length > 0 ? referents : [open(asked.name, 'member')];
    });
  }

  private declaredInClass(receiver: Owner, asked: Asked): Referent[] {
    const { members, overloads, packages, values } = this.resolver;
    const { from, name, space, args } = asked;
    const { separateStatics, separateFields, mixins, overloads: isOverloaded, extensions } = receiver.def.unit.language;
    const { skipsMisfits } = receiver.def.unit.language;
    const isNamed = (member: SymbolFact): boolean =>
      (member.space & space) !== 0 && !(separateFields && member.kind === (args ? 'property' : 'method'));
    const matches = (member: SymbolFact, unit: Unit): boolean =>
      isNamed(member) &&
      fitsArity(member, asked) &&
      (!skipsMisfits || packages.reach(from, unit.def(member)) !== 'no') &&
      (!separateStatics ||
        has(member, Flag.static) === (receiver.is === 'static') ||
        (!!extensions && !separateFields && !isCallable(member) && !has(member, Flag.assigned))) &&
      // In a class, its own name means the class.
      !(has(member, Flag.constructs) && member.name === member.parent?.name);
    const lineage = this.lineageOf(receiver);
    // A field and a method may share a name.
    const isTyped = args !== undefined || receiver.def.unit.language.sharesNames || extensions;
    const suited =
      isTyped && !separateFields
        ? members.find(lineage, name, (each, unit) => matches(each, unit) && suits(each, args), isOverloaded && !!args)
        : [];
    // An override has the default arguments of what it overrides, so they need not be counted again.
    const [base] = args && skipsMisfits ? suited : [];
    const inherits = (each: SymbolFact, unit: Unit): boolean =>
      !!base &&
      matches(each, unit) &&
      isCallable(each) &&
      !suits(each, args) &&
      overloads.overrides(unit.def(each), base.def);
    const heirs = base ? members.find(lineage, name, inherits) : [];
    suited.unshift(...heirs);
    const isLent = (member: SymbolFact): boolean => isNamed(member) && !has(member, Flag.static);
    const lent = mixins ? members.lentTo(lineage, receiver.is === 'static') : [];
    const all = [
      ...(suited.length > 0 ? suited : members.find(lineage, name, matches)),
      ...lent.flatMap((mixin) => members.find(members.lineage(mixin), name, isLent)),
    ];
    const found = overloads.choose(
      all.length > 1 ? all.filter(({ def }) => packages.reach(from, def) !== 'no') : all,
      args,
    );
    if (found.length === 0) return [];
    const bind = receiver.is === 'super' ? undefined : values.bindingsOf(receiver);
    const counted = heirs.length > 0 ? { ...asked, args: { unit: from, items: undefined } } : asked;
    return this.denote(found, counted).map((each) =>
      each.is === 'definition' ? { ...each, bind, through: throughOf(receiver, each.def) } : each,
    );
  }

  private undeclaredInClass(receiver: Owner, asked: Asked): Referent[] {
    const { name } = asked;
    const { symbol } = receiver.def;
    if (receiver.is === 'static' && isCallable(symbol) && /^(call|apply|bind)$/.test(name))
      return [opaque(name, name === 'bind' ? UNKNOWN_VALUES : [receiver])];
    const indexed =
      receiver.is === 'instance' && name !== UNNAMED.index && !asked.from.language.overloads
        ? this.declared(receiver, { ...asked, name: UNNAMED.index })
        : [];
    if (indexed.length > 0) return [opaque(name, this.resolver.values.heldBy(indexed)), open(name, 'member')];
    // Only a base outside the tree is left to declare it, unless a subclass may.
    const lineage = this.lineageOf(receiver);
    const takesMixins = receiver.is === 'static' && receiver.def.unit.language.mixins;
    const isClosed = receiver.is === 'super' || (receiver.exact && !takesMixins);
    return isClosed && lineage.includes('outside') && !lineage.includes('unknown') ? [opaque(name)] : [];
  }

  private cannotHave(receiver: Value, found: Referent[], { from: { language, path }, name }: Asked): boolean {
    if (receiver.is === 'builtin' || (receiver.is === 'container' && receiver.shape !== 'record'))
      return language.isBuiltinMember?.(name) === false && language.checksTypes?.(path) === true;
    // A file may belong to either of two crates.
    if (receiver.is === 'module') return found.length === 0 && language.namesMayBeModules === true;
    if (found.length > 0 || (receiver.is !== 'static' && receiver.is !== 'instance')) return false;
    return language.checksTypes?.(path) === true && this.lineageOf(receiver).every((each) => typeof each !== 'string');
  }

  private lineageOf(receiver: Owner): Ancestor[] {
    const lineage = this.resolver.members.lineage(receiver.def);
    return receiver.is === 'super' ? lineage.slice(1) : lineage;
  }

  private denote(found: Found[], { space, args }: Asked): Referent[] {
    return found.flatMap(({ def, doubtful }) => {
      const referents = this.resolver.denoteSymbol(def, space, args);
      const isUnfit = (each: Referent): boolean =>
        each.is === 'definition' && !!args && !!each.def.unit.language.skipsMisfits && isMisfit(each.def.symbol, args);
      return referents.map((each) => (doubtful || isUnfit(each) ? doubted(each) : each));
    });
  }
}

/** The type whose subtypes may have their own in place of this member. */
function throughOf(receiver: Owner, { unit, symbol: { parent } }: Def): Def | undefined {
  if (receiver.is === 'super') return undefined;
  if (!has(receiver.def.symbol, Flag.final)) return receiver.exact ? undefined : receiver.def;
  // A struct may embed an interface.
  return parent?.kind === 'interface' ? unit.def(parent) : undefined;
}
