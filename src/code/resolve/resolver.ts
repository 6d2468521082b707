// Which definitions the names in facts refer to. What their receivers hold is the evaluator's business.
// It is synchronous and lives for one query. Whatever it cannot follow becomes `open`.
import { remember } from '../../platform/collections.ts';
import { type Expr, Flag, has, itemsOf, Space } from '../facts/facts.ts';
import type { Asked } from './asked.ts';
import { ClassMembers } from './class-members.ts';
import { Evaluator } from './evaluator.ts';
import { lookUp } from './lookup.ts';
import { areOne, type Found, Members } from './members.ts';
import { Modules } from './modules.ts';
import { type Arguments, isMisfit, Overloads } from './overloads.ts';
import { Packages } from './packages.ts';
import { Receivers } from './receivers.ts';
import { type Def, doubted, isInTree, open, type Referent, type Sources, type Unit } from './referents.ts';
import { DEEPEST, deeper } from './values.ts';

export class Resolver {
  readonly values: Evaluator = new Evaluator(this);
  readonly members: Members;
  readonly packages: Packages;
  readonly overloads: Overloads;
  readonly modules: Modules;
  readonly receivers: Receivers = new Receivers(this);
  readonly classes: ClassMembers = new ClassMembers(this);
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
          expr.op === 'member' ? this.receivers.member(expr.of, asked) : lookUp(this, expr.of, asked);
        return deeper(look, [open(expr.name, 'member'), open(expr.name, 'import')]);
      }
      default:
        return [open('', 'member')];
    }
  }

  /** What a search of classes or packages found, with aliases followed. */
  denoteFound(found: Found[], { space, args }: Asked): Referent[] {
    const isUnfit = (each: Referent): boolean =>
      each.is === 'definition' && !!args && !!each.def.unit.language.skipsMisfits && isMisfit(each.def.symbol, args);
    return found.flatMap(({ def, doubtful }) =>
      this.denoteSymbol(def, space, args).map((each) => (doubtful || isUnfit(each) ? doubted(each) : each)),
    );
  }

  private denoteSymbol(def: Def, space: Space, args?: Arguments): Referent[] {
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
