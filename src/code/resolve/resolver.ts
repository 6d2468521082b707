// Evaluates the expressions in facts: which definitions a name refers to, and what a receiver holds.
// It is synchronous and lives for one query. Whatever it cannot follow becomes `open` or `unknown`.
import { remember } from '../../platform/collections.ts';
import {
  DEFAULT_EXPORT,
  type Expr,
  Flag,
  GLOBAL_OBJECT,
  has,
  Space,
  type SymbolFact,
  type UnaryOp,
} from '../facts/facts.ts';
import { type Ancestor, areOne, Members } from './members.ts';
import { Modules } from './modules.ts';
import {
  BUILTIN_VALUE,
  type Def,
  doubted,
  open,
  type Referent,
  type Sources,
  UNKNOWN_VALUE,
  type Unit,
  type Value,
} from './referents.ts';

/** Deeper chains of receivers, aliases and barrels are left unsettled rather than overflow the stack. */
const DEEPEST = 300;
const MOST_VALUES = 8;

const opaque = (member: string, overridable?: boolean): Referent => ({
  is: 'outside',
  member,
  opaque: true,
  overridable,
});

export class Resolver {
  readonly members: Members;
  private readonly modules: Modules;
  private readonly values = [new Map<Unit, Map<Expr, Value[]>>(), new Map<Unit, Map<Expr, Value[]>>()] as const;
  private readonly held = new Map<Def, Value[]>();
  private readonly aliasesUnderWay = new Set<Def>();
  private depth = 0;

  constructor(private readonly sources: Sources) {
    this.modules = new Modules(sources, (unit, expr, space) => this.denote(unit, expr, space));
    this.members = new Members(
      (unit, expr, heir, asType) => this.ancestorsIn(unit, expr, heir, asType),
      (def, space) => this.denoteSymbol(def, space),
    );
  }

  /** What a use refers to. A module that was assigned as a whole stands for what it was assigned. */
  referents(unit: Unit, expr: Expr, space: Space): Referent[] {
    return distinct(this.unwrap(this.denote(unit, expr, space), space));
  }

  /** The constructor of this name that runs when a class is instantiated. */
  constructorOf(def: Def, name: string): Referent[] {
    return this.members.find(
      this.members.lineage(def),
      (member) => has(member, Flag.constructs) && member.name === name,
      Space.value,
    );
  }

  private unwrap(referents: Referent[], space: Space, seen: string[] = []): Referent[] {
    return referents.flatMap((referent) => {
      if (referent.is !== 'module' || seen.includes(referent.path)) return referent;
      const whole = this.unwrap(this.modules.whole(referent.path, space), space, [...seen, referent.path]);
      if (whole.length === 0) return referent;
      return referent.doubtful ? whole.map(doubted) : whole;
    });
  }

  private denote(unit: Unit, expr: Expr, space: Space): Referent[] {
    switch (expr.op) {
      case 'symbol':
        return this.denoteSymbol(unit.def(expr.symbol), space);
      case 'module':
        return this.modules.named(unit, expr.name);
      case 'free':
        return this.denoteFree(unit, expr.name, space);
      case 'starred':
        return this.modules.starred(unit, expr.name, space).filter(({ is }) => is === 'definition' || is === 'module');
      case 'either':
        return [...this.denote(unit, expr.of, space), ...this.denote(unit, expr.other, space)];
      case 'member':
        return this.denoteMember(unit, expr, space);
      default:
        return [open('', 'member')];
    }
  }

  private denoteSymbol(def: Def, space: Space): Referent[] {
    const { symbol } = def;
    const doubtful = has(symbol, Flag.rebound);
    if (!has(symbol, Flag.alias) || !symbol.value) return [{ is: 'definition', def, doubtful }];
    if (this.aliasesUnderWay.size > DEEPEST) return [open(symbol.name, 'import')];
    // `from . import name` in a package's own `__init__` meets itself, and then means the submodule.
    if (this.aliasesUnderWay.has(def)) return this.modules.metCycle();
    this.aliasesUnderWay.add(def);
    const referents = this.denote(def.unit, symbol.value, space);
    this.aliasesUnderWay.delete(def);
    return doubtful ? referents.map(doubted) : referents;
  }

  private denoteFree(unit: Unit, name: string, space: Space): Referent[] {
    const starred = unit.language.starsBindNames ? this.modules.starred(unit, name, space) : [];
    if (starred.some(({ is }) => is === 'definition' || is === 'module')) return starred;
    if (unit.language.isGlobal(name)) return [{ is: 'outside', global: name }];
    return starred.length > 0 ? starred : [open(name, 'global')];
  }

  private denoteMember(unit: Unit, { of, name }: Expr & { op: 'member' }, space: Space): Referent[] {
    if (this.depth > DEEPEST) return [open(name, 'member')];
    this.depth++;
    const receivers = this.evaluate(unit, of, space);
    const access = of.op === 'module' ? 'import' : 'member';
    const found = receivers.flatMap((receiver) => {
      const referents = this.memberOf(receiver, name, space);
      return referents.length > 0 ? referents : [open(name, receiver.is === 'module' ? 'import' : access)];
    });
    this.depth--;
    return found.length > 0 ? distinct(found) : [open(name, access)];
  }

  private memberOf(receiver: Value, name: string, space: Space): Referent[] {
    switch (receiver.is) {
      case 'unknown':
        return [];
      case 'builtin':
        return [opaque(name, receiver.overridable)];
      case 'list':
      case 'promise':
        return [opaque(name)];
      case 'outside':
        if (!receiver.global) return [{ is: 'outside', member: name }];
        return GLOBAL_OBJECT.test(receiver.global) ? [open(name, 'global')] : [opaque(name)];
      case 'module':
        return this.memberOfModule(receiver, name, space);
      case 'super':
      case 'static':
      case 'instance':
        return this.memberOfClass(receiver, name, space);
    }
  }

  private memberOfModule({ path, language }: Value & { is: 'module' }, name: string, space: Space): Referent[] {
    const exported = this.modules.exported(path, language, name, space);
    if (exported.length > 0 || language.starsBindNames) return exported;
    // A default import of a CommonJS module is the module itself.
    if (name === DEFAULT_EXPORT) return [{ is: 'module', path, language }];
    const whole = this.unwrap([{ is: 'module', path, language }], space);
    const others = whole.filter((referent) => referent.is !== 'module' || referent.path !== path);
    return this.valuesOf(others).flatMap((value) => {
      const referents = this.memberOf(value, name, space);
      return referents.length > 0 ? referents : [open(name, 'member')];
    });
  }

  private memberOfClass(receiver: Extract<Value, { def: Def }>, name: string, space: Space): Referent[] {
    const { def } = receiver;
    const { separateStatics } = def.unit.language;
    const wantsStatic = receiver.is === 'static';
    const matches = (member: SymbolFact): boolean =>
      member.name === name && (!separateStatics || has(member, Flag.static) === wantsStatic);
    const lineage = this.members.lineage(def).slice(receiver.is === 'super' ? 1 : 0);
    const found = this.members.find(lineage, matches, space);
    if (found.length === 0) {
      const isCallable = wantsStatic && /^(function|method)$/.test(def.symbol.kind);
      if (isCallable && /^(call|apply|bind)$/.test(name)) return [opaque(name)];
      // Only a base outside the tree is left to declare it, unless a subclass may.
      const isClosed = receiver.is === 'super' || receiver.exact;
      return isClosed && lineage.includes('outside') && !lineage.includes('unknown') ? [opaque(name)] : [];
    }
    const mayOverride = receiver.is !== 'super' && !receiver.exact;
    return mayOverride ? found.map((each) => (each.is === 'definition' ? { ...each, through: def } : each)) : found;
  }

  /** What an expression may hold. */
  private evaluate(unit: Unit, expr: Expr | undefined, space: Space): Value[] {
    if (!expr) return [UNKNOWN_VALUE];
    // A name is evaluated afresh, because while an import cycle is being followed it may show only a part.
    if (expr.op === 'symbol' || expr.op === 'module' || expr.op === 'free') return this.compute(unit, expr, space);
    const known = remember(this.values[space === Space.type ? 1 : 0], unit, () => new Map<Expr, Value[]>());
    return this.once(expr, () => this.compute(unit, expr, space), known);
  }

  /** Computes values once. Whatever depends on itself holds something unknown there. */
  private once<Key>(key: Key, compute: () => Value[], known: Map<Key, Value[]>): Value[] {
    const settled = known.get(key);
    if (settled || this.depth > DEEPEST) return settled ?? [UNKNOWN_VALUE];
    known.set(key, [UNKNOWN_VALUE]);
    this.depth++;
    const values = compute();
    this.depth--;
    const kept = values.length > MOST_VALUES ? [UNKNOWN_VALUE] : values;
    known.set(key, kept);
    return kept;
  }

  private compute(unit: Unit, expr: Expr, space: Space): Value[] {
    switch (expr.op) {
      case 'unknown':
        return [UNKNOWN_VALUE];
      case 'builtin':
        return [BUILTIN_VALUE];
      case 'nothing':
        return [];
      case 'either':
        return [...new Set([...this.evaluate(unit, expr.of, space), ...this.evaluate(unit, expr.other, space)])];
      case 'starred':
        return this.denote(unit, expr, space).flatMap((referent) => this.valuesOf([referent]));
      case 'symbol':
      case 'free':
      case 'module':
      case 'member':
        return this.valuesOf(this.denote(unit, expr, space));
      case 'promise':
      case 'list':
        return [{ is: expr.op, of: this.evaluate(unit, expr.of, Space.value) }];
      case 'instance':
        return this.instancesOf(unit, expr.of);
      default: {
        const { op } = expr;
        const operands = this.evaluate(unit, expr.of, Space.value);
        return operands.length === 0 ? [UNKNOWN_VALUE] : operands.flatMap((value) => this.apply(op, value, unit));
      }
    }
  }

  private apply(op: UnaryOp, value: Value, unit: Unit): Value[] {
    if (op === 'await') return value.is === 'promise' ? value.of : [value.is === 'builtin' ? UNKNOWN_VALUE : value];
    if (op === 'element') return value.is === 'list' ? value.of : [UNKNOWN_VALUE];
    if (value.is === 'module') {
      const whole = this.unwrap([value], Space.value).filter(({ is }) => is !== 'module');
      return whole.length === 0 ? [UNKNOWN_VALUE] : this.valuesOf(whole).flatMap((each) => this.apply(op, each, unit));
    }
    if (value.is === 'outside') {
      const isBuiltin = value.global ? unit.language.isBuiltinType(value.global) : op === 'new';
      return [isBuiltin && (op === 'new' || op === 'call') ? BUILTIN_VALUE : UNKNOWN_VALUE];
    }
    if (value.is !== 'static') return [UNKNOWN_VALUE];
    const { def, exact } = value;
    if (op === 'super') return [{ is: 'super', def }];
    if (op === 'subclass') return [{ is: 'static', def, exact: false }];
    if (op === 'new' || def.symbol.kind === 'class') return [{ is: 'instance', def, exact }];
    return this.evaluate(def.unit, def.symbol.returns, Space.value);
  }

  /** Values of the type that an expression names. */
  private instancesOf(unit: Unit, type: Expr): Value[] {
    return this.referents(unit, type, Space.type).flatMap((referent): Value[] => {
      if (referent.is === 'outside') {
        // The tree's own classes may implement an outside interface.
        return [
          referent.global && unit.language.isBuiltinType(referent.global)
            ? { is: 'builtin', overridable: true }
            : UNKNOWN_VALUE,
        ];
      }
      if (referent.is !== 'definition') return [UNKNOWN_VALUE];
      const { def } = referent;
      const values: Value[] =
        def.symbol.kind === 'type'
          ? this.evaluate(def.unit, def.symbol.value, Space.value)
          : this.valuesOf([{ is: 'definition', def }]).map((value) =>
              value.is === 'static' ? { is: 'instance', def: value.def, exact: false } : UNKNOWN_VALUE,
            );
      return referent.doubtful ? [...values, UNKNOWN_VALUE] : values;
    });
  }

  private valuesOf(referents: Referent[]): Value[] {
    if (referents.length === 0) return [UNKNOWN_VALUE];
    return referents.flatMap((referent): Value[] => {
      if (referent.is === 'open') return [UNKNOWN_VALUE];
      if (referent.is === 'outside') return [referent.opaque ? UNKNOWN_VALUE : referent];
      const values =
        referent.is === 'module'
          ? [referent]
          : [referent.def, ...this.redeclarations(referent)].flatMap((def) => this.heldBy(def));
      return referent.doubtful ? [...values, UNKNOWN_VALUE] : values;
    });
  }

  /** A field with no declared type holds whatever the subclasses that declare it again put there. */
  private redeclarations({ def, through }: Referent & { is: 'definition' }): Def[] {
    const { symbol } = def;
    if (
      !through ||
      symbol.kind !== 'property' ||
      has(symbol, Flag.annotated) ||
      this.heldBy(def).includes(UNKNOWN_VALUE)
    )
      return [];
    return this.sources.definitionsOf(symbol.name).filter((other) => {
      const owner = other !== def && has(other.symbol, Flag.member) && other.symbol.parent;
      return (
        owner && other.unit.language === def.unit.language && this.members.mayInherit(other.unit.def(owner), through)
      );
    });
  }

  private heldBy(def: Def): Value[] {
    const { unit, symbol } = def;
    if (has(symbol, Flag.getter))
      return this.once(def, () => this.evaluate(unit, symbol.returns, Space.value), this.held);
    const holdsValue = symbol.name !== '' && /^(variable|property)$/.test(symbol.kind) && !symbol.returns;
    const itself: Value = { is: 'static', def, exact: true };
    // Functions assigned to a variable's properties are its members, whatever else it holds.
    if (!holdsValue || symbol.members.length > 0) return [itself];
    return this.once(def, () => this.evaluate(unit, symbol.value, Space.value), this.held);
  }

  private ancestorsIn(unit: Unit, expr: Expr, heir: SymbolFact, asType: boolean): Ancestor[] {
    const referents = this.referents(unit, expr, asType ? Space.type : Space.value);
    if (referents.length > 0 && referents.every(({ is }) => is === 'outside')) return ['outside'];
    const values = asType ? this.instancesOf(unit, expr) : this.valuesOf(referents);
    const ancestors = values.map((value): Ancestor => {
      const isClass = (value.is === 'static' || value.is === 'instance') && value.def.symbol !== heir;
      return isClass ? value.def : 'unknown';
    });
    // Of several candidates for one base, any could be the real one.
    return ancestors.length === 1 ? ancestors : ['unknown', ...ancestors];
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
  return referents.filter((referent, at) => referents.findIndex((other) => isSame(other, referent)) === at);
}
