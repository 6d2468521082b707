// Which definitions the names in facts refer to. What their receivers hold is the evaluator's business.
// It is synchronous and lives for one query. Whatever it cannot follow becomes `open`.
import { remember } from '../../platform/collections.ts';
import { type Expr, Flag, has, isClass, itemsOf, joinNames, Space, type SymbolFact } from '../facts/facts.ts';
import { Evaluator } from './evaluator.ts';
import { areOne, type Found, Members } from './members.ts';
import { Modules } from './modules.ts';
import { type Arguments, isMisfit, Overloads, suits } from './overloads.ts';
import { Packages } from './packages.ts';
import { type Asked, Receivers } from './receivers.ts';
import {
  type Def,
  doubted,
  isInTree,
  type Outside,
  open,
  type Referent,
  type Sources,
  type Unit,
} from './referents.ts';
import { DEEPEST, deeper, UNKNOWN_VALUE } from './values.ts';

export class Resolver {
  readonly values: Evaluator = new Evaluator(this);
  readonly members: Members;
  readonly packages: Packages;
  readonly overloads: Overloads;
  readonly modules: Modules;
  readonly receivers: Receivers = new Receivers(this);
  private readonly aliasesUnderWay = new Set<Def>();
  private readonly settled = [new Map<Unit, Map<Expr, Referent[]>>(), new Map<Unit, Map<Expr, Referent[]>>()] as const;

  constructor(readonly sources: Sources) {
    this.modules = new Modules(sources, (unit, expr, space) => this.denote(unit, expr, space));
    this.members = new Members(sources, (unit, expr, heir, asType) =>
      this.values.ancestorsIn(unit, expr, heir, asType),
    );
    this.packages = new Packages(sources);
    this.overloads = new Overloads(sources, (unit, expr) => this.values.of(unit, expr));
  }

  /** What a use refers to. */
  referents(unit: Unit, expr: Expr, space: Space): Referent[] {
    const known = remember(this.settled[space === Space.type ? 1 : 0], unit, () => new Map<Expr, Referent[]>());
    return remember(known, expr, () => this.meanings(unit, expr, space));
  }

  /** The same, for use in the middle of a lookup, which may see only a part of an import cycle. */
  meanings(unit: Unit, expr: Expr, space: Space): Referent[] {
    return distinct(this.unwrap(this.denote(unit, expr, space), space));
  }

  /** The constructors that run when a class is instantiated. Where they are named after the class, `name` is any. */
  constructorsOf(def: Def, name: string | undefined, args?: Arguments): Found[] {
    const matches = (member: SymbolFact): boolean => has(member, Flag.constructs) && (!name || member.name === name);
    let doubtful = false;
    for (const ancestor of this.members.lineage(def)) {
      if (typeof ancestor === 'string') {
        doubtful = true;
        continue;
      }
      const own = this.members
        .partsOf(ancestor)
        .flatMap(({ unit, symbol }) =>
          symbol.members.filter(matches).map((member) => ({ def: unit.def(member), doubtful })),
        );
      if (own.length > 0) return def.unit.language.overloads ? this.fitting(own, args) : own;
    }
    return [];
  }

  /** Of namesakes, those that suit how the name is used, or all if none does. */
  fitting(found: Found[], args: Arguments | undefined): Found[] {
    // A function may have the name of a class whose constructor suits as well.
    const isSuited = ({ def: { unit, symbol } }: Found): boolean =>
      suits(symbol, args) || (isClass(symbol) && unit.language.skipsMisfits === true);
    const suited = found.length > 1 ? found.filter(isSuited) : found;
    return this.overloads.choose(suited.length > 0 ? suited : found, args);
  }

  /** A module that was assigned as a whole stands for what it was assigned. */
  unwrap(referents: Referent[], space: Space, seen: string[] = []): Referent[] {
    return referents.flatMap((referent) => {
      if (referent.is !== 'module' || seen.includes(referent.path)) return referent;
      const whole = this.unwrap(this.modules.whole(referent.path, space), space, [...seen, referent.path]);
      if (whole.length === 0) return referent;
      return referent.doubtful ? whole.map(doubted) : whole;
    });
  }

  denote(unit: Unit, expr: Expr, space: Space, args?: Arguments, arity?: number): Referent[] {
    switch (expr.op) {
      case 'symbol':
        return this.denoteSymbol(unit.def(expr.symbol), space, args);
      case 'module':
        return this.modules.named(unit, expr.name);
      case 'package':
        return [{ is: 'outside', packages: expr.name.split(' ') }];
      case 'free':
        return this.denoteFree(unit, expr.name, space);
      case 'starred':
        return this.modules.starred(unit, expr.name, space).filter(isInTree);
      case 'either':
        return [...this.denote(unit, expr.of, space, args), ...this.denote(unit, expr.other, space, args)];
      case 'generic':
        return this.denote(unit, expr.of, space, args, itemsOf(expr.other)?.length);
      case 'fitting':
        return this.denote(unit, expr.of, space, { unit, items: itemsOf(expr.other) }, arity);
      case 'member':
      case 'lookup': {
        const asked = { from: unit, name: expr.name, space, args, arity };
        const look = (): Referent[] =>
          expr.op === 'member' ? this.receivers.member(expr.of, asked) : this.lookUp(expr.of, asked);
        return deeper(look, [open(expr.name, 'member'), open(expr.name, 'import')]);
      }
      default:
        return [open('', 'member')];
    }
  }

  denoteSymbol(def: Def, space: Space, args?: Arguments): Referent[] {
    const { symbol } = def;
    const doubtful = has(symbol, Flag.rebound);
    if (!has(symbol, Flag.alias) || !symbol.value) return [{ is: 'definition', def, doubtful }];
    if (this.aliasesUnderWay.size > DEEPEST) return [open(symbol.name, 'import')];
    // `from . import name` in a package's own `__init__` meets itself, and then means the submodule.
    if (this.aliasesUnderWay.has(def)) return this.modules.metCycle();
    this.aliasesUnderWay.add(def);
    const referents = this.denote(def.unit, symbol.value, space, args);
    this.aliasesUnderWay.delete(def);
    return doubtful ? referents.map(doubted) : referents;
  }

  private denoteFree(unit: Unit, name: string, space: Space): Referent[] {
    const starred = unit.language.starsBindNames ? this.modules.starred(unit, name, space) : [];
    if (starred.some(isInTree)) return starred;
    if (unit.language.isGlobal?.(name)) return [{ is: 'outside', global: name }];
    return starred.length > 0 ? starred : [open(name, 'global')];
  }

  /** A bare name, in the classes, modules and packages around it. */
  private lookUp(levels: Expr, asked: Asked): Referent[] {
    const { from, name, space } = asked;
    const packages: string[] = [];
    let mayBeHidden = false;
    let mayBeOutside = false;
    let hasUnseenMembers = false;
    let mayBeInherited = false;
    let found: Referent[] = [];
    const misfits: Referent[] = [];
    const { skipsMisfits } = from.language;
    const isUnfit = (each: Referent): boolean =>
      each.is === 'definition' && (!asked.args || !!each.doubtful) && isMisfit(each.def.symbol, asked.args);
    for (const level of itemsOf(levels) ?? []) {
      const receivers = this.values.concrete(this.values.of(from, level, space));
      found = receivers.flatMap((receiver) => this.receivers.declared(receiver, asked));
      if (skipsMisfits && found.every(isUnfit)) misfits.push(...found.splice(0).map(doubted));
      if (found.length > 0) break;
      for (const receiver of receivers) {
        mayBeOutside ||= level.op !== 'unknown' && /^(builtin|container|unknown)$/.test(receiver.is);
        hasUnseenMembers ||=
          receiver.is === 'instance'
            ? this.members.lineage(receiver.def).some((each) => typeof each === 'string')
            : mayBeOutside || receiver.is === 'unknown';
        if (receiver.is === 'outside') packages.push(...(receiver.packages ?? []));
        mayBeHidden ||= !this.receivers.isFullyKnown(receiver);
        mayBeInherited ||= receiver.is === 'instance' && this.members.extendsOutsideGeneric(receiver.def);
      }
    }
    const isRival = (def: Def): boolean =>
      has(def.symbol, Flag.member) &&
      !has(def.symbol, Flag.constructs) &&
      def.unit.language === from.language &&
      !found.some((each) => each.is === 'definition' && each.def === def);
    const rivals =
      space !== Space.type &&
      ((mayBeInherited && found.length === 0) || (mayBeHidden && this.sources.definitionsOf(name).some(isRival)));
    // A receiver of an outside type may have a member of this name, which would hide that of a class around it.
    const isHidden = (each: Referent): boolean =>
      each.is === 'definition' &&
      each.def.symbol.space === Space.value &&
      !has(each.def.symbol, Flag.packaged | Flag.static);
    if (skipsMisfits && mayBeOutside) found = found.map((each) => (isHidden(each) ? doubted(each) : each));
    return [
      ...(found.length > 0 ? found : [...this.undeclared(asked, packages, hasUnseenMembers), ...misfits]),
      ...(rivals ? [open(name, 'member')] : []),
    ];
  }

  /** A name that nothing in scope declares. */
  private undeclared({ from, name, space, args }: Asked, packages: string[], hasUnseenMembers: boolean): Referent[] {
    const { language } = from;
    if (language.isGlobal?.(name)) return [{ is: 'outside', global: name }];
    const module = language.namesMayBeModules ? this.modules.named(from, name) : [];
    if (module.some(({ is }) => is !== 'open')) return module;
    // The build may put more in scope than the file says, so any namesake that it could see is left possible.
    const isInSight = (def: Def): boolean =>
      has(def.symbol, Flag.packaged) &&
      (space !== Space.type || def.symbol.space !== Space.value) &&
      this.packages.reach(from, def) !== 'no';
    if (packages.length === 0 || this.sources.definitionsOf(name).some(isInSight)) return [open(name, 'global')];
    const outside: Outside = { is: 'outside', packages: packages.map((each) => joinNames(each, name)) };
    if (!language.skipsMisfits || space !== Space.value || !hasUnseenMembers) return [outside];
    // A member from outside may be overridden or be an extension, and a field may hold something of the tree's.
    const holds = /^\p{Lu}/u.test(name) ? undefined : [outside, UNKNOWN_VALUE];
    return [{ ...outside, member: name, overridable: !!args, holds }];
  }
}

/** Drops repeats. Of the parts of one merged declaration, the first stands for all. */
function distinct(referents: Referent[]): Referent[] {
  if (referents.length < 2) return referents;
  const isSame = (a: Referent, b: Referent): boolean => {
    if (a.is === 'definition' && b.is === 'definition') {
      return areOne(a.def, b.def) && a.through === b.through && !a.doubtful === !b.doubtful;
    }
    if (a.is === 'module' && b.is === 'module') return a.path === b.path && !a.doubtful === !b.doubtful;
    if (a.is === 'open' && b.is === 'open') return a.name === b.name && a.access === b.access;
    return (
      a.is === 'outside' &&
      b.is === 'outside' &&
      a.global === b.global &&
      a.member === b.member &&
      a.overridable === b.overridable
    );
  };
  const kept: Referent[] = [];
  for (const referent of referents) if (!kept.some((other) => isSame(other, referent))) kept.push(referent);
  return kept;
}
