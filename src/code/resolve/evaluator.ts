// What the expressions in facts may hold. Whatever it cannot follow is `unknown`.
import { remember } from '../../platform/collections.ts';
import {
  type Expr,
  Flag,
  has,
  itemsOf,
  nameOf,
  Space,
  type SymbolFact,
  UNNAMED,
  type UnaryOp,
} from '../facts/facts.ts';
import { Calls } from './calls.ts';
import { itemAt, itemsIn, keysIn, valuesIn } from './containers.ts';
import { type Ancestor, areOne } from './members.ts';
import type { Def, Definition, Referent, Unit } from './referents.ts';
import type { Resolver } from './resolver.ts';
import {
  type Bindings,
  BUILTIN_VALUE,
  bindings,
  container,
  type Declared,
  deeper,
  type Lazy,
  merge,
  once,
  substitute,
  UNKNOWN_NAME,
  UNKNOWN_VALUE,
  UNKNOWN_VALUES,
  type Value,
} from './values.ts';

export class Evaluator {
  readonly calls: Calls;
  private readonly known = [new Map<Unit, Map<Expr, Value[]>>(), new Map<Unit, Map<Expr, Value[]>>()] as const;
  private readonly held = new Map<Def, Value[]>();

  constructor(private readonly resolver: Resolver) {
    this.calls = new Calls(resolver, this);
  }

  of(unit: Unit, expr: Expr | undefined, space: Space = Space.value): Value[] {
    if (!expr) return UNKNOWN_VALUES;
    // A name is evaluated afresh, because while an import cycle is being followed it may show only a part.
    if (expr.op === 'symbol' || expr.op === 'module' || expr.op === 'free') return this.compute(unit, expr, space);
    const known = remember(this.known[space === Space.type ? 1 : 0], unit, () => new Map<Expr, Value[]>());
    return once(known, expr, () => this.compute(unit, expr, space));
  }

  /** Puts in place of each type parameter that is left what is known of it. */
  concrete(values: Value[]): Value[] {
    if (!values.some(({ is }) => is === 'parameter')) return values;
    const boundOf = (def: Def): Value[] =>
      has(def.symbol, Flag.typeParameter)
        ? deeper(() => this.concrete(this.of(def.unit, def.symbol.value)), UNKNOWN_VALUES)
        : [{ is: 'instance', def, exact: false }];
    return merge(values.flatMap((value) => (value.is === 'parameter' ? boundOf(value.def) : value)));
  }

  /** What the things that a name refers to hold. */
  heldBy(referents: Referent[]): Value[] {
    if (referents.length === 0) return UNKNOWN_VALUES;
    // An open member beside a record's value is only there so that no definition is passed over.
    const isRecord =
      referents.length === 2 && referents[0]?.is === 'outside' && referents[0].holds && referents[1]?.is === 'open';
    return (isRecord ? referents.slice(0, 1) : referents).flatMap((referent): Value[] => {
      if (referent.is === 'open') return [referent.access === 'member' ? UNKNOWN_VALUE : UNKNOWN_NAME];
      if (referent.is === 'outside') return referent.holds ?? [referent];
      const values =
        referent.is === 'module'
          ? [referent]
          : substitute(
              [referent.def, ...this.redeclarations(referent)].flatMap((def) => this.heldIn(def)),
              referent.bind,
            );
      return referent.doubtful ? [...values, UNKNOWN_VALUE] : values;
    });
  }

  /** What `this` and the type parameters of a receiver's class and its ancestors stand for. */
  bindingsOf(receiver: Declared): Bindings {
    const { def, bind } = receiver;
    const { members } = this.resolver;
    return bindings((parameter) => {
      const lineage = members.lineage(def);
      if (!has(parameter.symbol, Flag.typeParameter))
        return lineage.includes(parameter) ? [{ ...receiver, is: 'instance' }] : bind?.(parameter);
      const owner = parameter.symbol.parent && parameter.unit.def(parameter.symbol.parent);
      if (owner && has(owner.symbol, Flag.extension)) return this.standIn(parameter, owner, receiver);
      if (!owner || owner === def || !lineage.includes(owner)) return bind?.(parameter);
      const bases = members
        .partsOf(def)
        .flatMap(({ unit, symbol }) => symbol.bases.flatMap((base) => this.instancesOf(unit, base)));
      const heir = bases.find(
        (base) => base.is === 'instance' && base.def !== def && members.lineage(base.def).includes(owner),
      );
      const inherited = heir?.is === 'instance' ? this.bindingsOf(heir)(parameter) : undefined;
      return inherited && substitute(inherited, bind);
    });
  }

  /** The type parameters of a class, an alias or a function. */
  genericsOf({ unit, symbol }: Def): Def[] {
    return itemsOf(symbol.generics)?.flatMap((each) => (each.op === 'symbol' ? unit.def(each.symbol) : [])) ?? [];
  }

  ancestorsIn(unit: Unit, expr: Expr, heir: SymbolFact, asType: boolean): Ancestor[] {
    const referents = this.resolver.meanings(unit, expr, asType ? Space.type : Space.value);
    if (referents.length > 0 && referents.every(({ is }) => is === 'outside')) return ['outside'];
    const values = asType ? this.instancesOf(unit, expr) : this.heldBy(referents);
    const ancestors = values.map((value): Ancestor => {
      if (value.is === 'builtin' || value.is === 'container') return asType ? 'outside' : 'unknown';
      return (value.is === 'static' || value.is === 'instance') && value.def.symbol !== heir ? value.def : 'unknown';
    });
    // All parts of an intersection are bases, but of several candidates for one base, any could be the real one.
    return ancestors.length === 1 || (asType && referents.length === 1 && ancestors.length > 0)
      ? ancestors
      : ['unknown', ...ancestors];
  }

  private compute(unit: Unit, expr: Expr, space: Space): Value[] {
    const later =
      (part: Expr): Lazy =>
      () =>
        this.of(unit, part);
    switch (expr.op) {
      case 'unknown':
      case 'pair':
        return UNKNOWN_VALUES;
      case 'argument':
        return this.calls.expected(unit, expr.of, Number(expr.name));
      case 'builtin':
        return [expr.name ? { is: 'builtin', named: expr.name } : BUILTIN_VALUE];
      case 'nothing':
        return [];
      case 'either':
        return [...this.of(unit, expr.of, space), ...this.of(unit, expr.other, space)];
      case 'starred':
        return this.resolver.denote(unit, expr, space).flatMap((referent) => this.heldBy([referent]));
      case 'symbol':
      case 'free':
      case 'module':
      case 'package':
      case 'member':
      case 'lookup':
      case 'fitting':
        return this.heldBy(this.resolver.denote(unit, expr, space));
      case 'generic':
      case 'optional':
      case 'rest':
        return this.of(unit, expr.of, space);
      case 'promise':
      case 'list':
      case 'iterable':
        return [container(expr.op, later(expr.of))];
      case 'map':
      case 'record':
        return [container(expr.op, later(expr.of), later(expr.other))];
      case 'tuple':
        return [container('tuple', ...(itemsOf(expr.of)?.map(later) ?? [() => UNKNOWN_VALUES]))];
      case 'predicate':
        return [{ is: 'builtin', implies: later(expr.of) }];
      case 'qualifier':
        return this.of(unit, expr.of, Space.type).map((value) =>
          value.is === 'static' ? { ...value, exact: false } : value,
        );
      case 'instance':
        return this.instancesOf(unit, expr.of);
      case 'this':
        return expr.of.op === 'symbol'
          ? [{ is: 'parameter', def: unit.def(expr.of.symbol) }]
          : this.instancesOf(unit, expr.of);
      case 'call':
      case 'new':
        return this.calls.result(unit, expr);
      case 'parameter':
        return this.calls.parameter(unit, expr.of, Number(expr.name));
      case 'narrowed':
      case 'excluded':
      case 'guarded':
        return this.narrow(unit, expr);
      case 'item':
        return this.operands(unit, expr.of).flatMap((value) =>
          value.is === 'container' ? itemAt(value, Number(expr.name), unit.language.natives) : UNKNOWN_VALUES,
        );
      default: {
        const { op } = expr;
        const operands = op === 'await' ? this.of(unit, expr.of) : this.operands(unit, expr.of);
        return operands.flatMap((value) => this.apply(op, value, unit));
      }
    }
  }

  /** The values that something is taken out of. A type that is declared as a collection holds what that does. */
  private operands(unit: Unit, expr: Expr): Value[] {
    const values = this.concrete(this.of(unit, expr)).flatMap((value) =>
      value.is === 'instance' && value.def.symbol.kind === 'type'
        ? substitute(this.of(value.def.unit, value.def.symbol.value), value.bind)
        : value,
    );
    return values.length > 0 ? values : UNKNOWN_VALUES;
  }

  private apply(op: UnaryOp, value: Value, unit: Unit): Value[] {
    if (op === 'await') {
      if (value.is === 'container' && value.shape === 'promise') return valuesIn(value);
      return [value.is === 'builtin' && !value.named ? UNKNOWN_VALUE : value];
    }
    if (value.is === 'container') {
      if (op === 'each') return itemsIn(value, unit.language.natives);
      return op === 'element' ? valuesIn(value) : op === 'key' ? keysIn(value) : UNKNOWN_VALUES;
    }
    if (value.is === 'instance' && op === 'element') {
      return this.heldBy(
        this.resolver.receivers.declared(value, { from: unit, name: UNNAMED.index, space: Space.value }),
      );
    }
    if (value.is === 'module') return this.wholeOf(value).flatMap((each) => this.apply(op, each, unit));
    if (value.is !== 'static') return UNKNOWN_VALUES;
    if (op === 'super') return [{ is: 'super', def: value.def }];
    return op === 'subclass' ? [{ is: 'static', def: value.def, exact: false }] : UNKNOWN_VALUES;
  }

  /** What a CommonJS module was assigned. */
  wholeOf(module: Value & { is: 'module' }): Value[] {
    const whole = this.heldBy(this.resolver.unwrap([module], Space.value).filter(({ is }) => is !== 'module'));
    // It may hold itself.
    return whole.map((value) => (value.is === 'module' ? UNKNOWN_VALUE : value));
  }

  /** Values of the type that an expression names. */
  private instancesOf(unit: Unit, type: Expr): Value[] {
    const typeArguments = type.op === 'generic' ? itemsOf(type.other) : undefined;
    const referents = this.resolver.meanings(unit, type, Space.type);
    if (referents.length === 0) return UNKNOWN_VALUES;
    return referents.flatMap((referent): Value[] => {
      if (referent.is === 'outside') {
        const { isBuiltinType, shapeOf } = unit.language;
        const shape = shapeOf?.(nameOf(type) ?? '');
        const part =
          (at: number): Lazy =>
          () =>
            this.of(unit, typeArguments?.[at]);
        if (shape) return [container(shape, ...(shape === 'map' ? [0, 1] : [0]).map(part))];
        // The tree's own classes may implement an outside interface, and a wrapper may pass for what it wraps.
        const isBuiltin = isBuiltinType?.(referent.global ?? '') && (referent.global || !typeArguments || shapeOf);
        return [isBuiltin ? { is: 'builtin', overridable: true, named: nameOf(type) } : UNKNOWN_VALUE];
      }
      if (referent.is !== 'definition') return UNKNOWN_VALUES;
      const { def } = referent;
      if (has(def.symbol, Flag.typeParameter)) return [{ is: 'parameter', def }];
      const bind = typeArguments && this.bindInOrder(def, unit, typeArguments);
      const values: Value[] =
        def.symbol.kind === 'type' && !has(def.symbol, Flag.final)
          ? substitute(this.of(def.unit, def.symbol.value), bind)
          : this.heldIn(def).map((value) =>
              value.is === 'static' ? { is: 'instance', def: value.def, exact: false, bind } : UNKNOWN_VALUE,
            );
      return referent.doubtful ? [...values, UNKNOWN_VALUE] : values;
    });
  }

  private bindInOrder(def: Def, unit: Unit, typeArguments: Expr[]): Bindings {
    return (parameter) => {
      const positions = this.resolver.members.partsOf(def).map((part) => this.genericsOf(part).indexOf(parameter));
      const position = Math.max(...positions);
      const given = typeArguments[position];
      return given && this.of(unit, given);
    };
  }

  /** An extension has its own names for the type parameters of what it extends, as in `impl<T> Stack<T>`. */
  private standIn(parameter: Def, extension: Def, receiver: Declared): Value[] | undefined {
    const extended = extension.symbol.bases.flatMap((base) => this.instancesOf(extension.unit, base));
    return this.calls.match(parameter, extended, () => [receiver]);
  }

  private narrow(unit: Unit, { op, of, other }: Extract<Expr, { other: Expr }>): Value[] {
    const { members } = this.resolver;
    const before = this.of(unit, of);
    const tested = this.concrete(this.of(unit, other)).flatMap((value): Value[] => {
      if (op === 'guarded') return (value.is === 'builtin' && value.implies?.()) || [];
      return [value.is === 'static' ? { is: 'instance', def: value.def, exact: false } : UNKNOWN_VALUE];
    });
    const classes = tested.filter((value) => value.is === 'instance');
    const isKindOf = (heir: Value, base: Value): boolean =>
      heir.is === 'instance' &&
      base.is === 'instance' &&
      [...members.supertypes(heir.def)].some((each) => typeof each !== 'string' && areOne(each, base.def));
    if (op === 'excluded') {
      const rest = before.filter((value) => !classes.some((type) => isKindOf(value, type)));
      return rest.length > 0 ? rest : before;
    }
    if (classes.length === 0 || classes.length < tested.length)
      return op === 'guarded' ? [...before, ...classes] : [...before, ...tested];
    // A value that has the shape of an interface is still whatever else it was.
    const isShape = classes.some((type) => type.is === 'instance' && has(type.def.symbol, Flag.structural));
    return classes.flatMap((type) => {
      const known = this.concrete(before);
      const heirs = known.filter((value) => isKindOf(value, type));
      const others = isShape ? known.filter((value) => value.is === 'instance' && !isKindOf(type, value)) : [];
      return heirs.length > 0 &&
        !known.some((value) => value !== type && !heirs.includes(value) && isKindOf(type, value))
        ? heirs
        : [type, ...others];
    });
  }

  /** A field with no declared type holds whatever the subclasses that declare it again put there. */
  private redeclarations({ def, through }: Definition): Def[] {
    const { symbol } = def;
    if (!through || symbol.kind !== 'property' || has(symbol, Flag.annotated)) return [];
    if (this.heldIn(def).includes(UNKNOWN_VALUE)) return [];
    return this.resolver.members.declaredByHeirs(through, symbol.name).filter((other) => other !== def);
  }

  private heldIn(def: Def): Value[] {
    const { unit, symbol } = def;
    if (has(symbol, Flag.getter)) return once(this.held, def, () => this.of(unit, symbol.returns));
    // `Alias.member` and `Alias(x)` mean those of the type that it names.
    if (symbol.kind === 'type' && !has(symbol, Flag.final) && symbol.space === Space.both) {
      const named = has(symbol, Flag.typeParameter)
        ? this.concrete([{ is: 'parameter', def }])
        : this.of(unit, symbol.value);
      return named.map((value) => (value.is === 'instance' ? { ...value, is: 'static' } : UNKNOWN_VALUE));
    }
    const holdsValue =
      symbol.name !== '' && (symbol.kind === 'variable' || symbol.kind === 'property') && !symbol.returns;
    // Functions assigned to a variable's properties are its members, whatever else it holds.
    if (!holdsValue || symbol.members.length > 0) return [{ is: 'static', def, exact: true }];
    return once(this.held, def, () => this.of(unit, symbol.value));
  }
}
