// What a call returns, and what it gives to the callbacks among its arguments.
import { type Expr, Flag, has, isCallable, isClass, itemsOf, Space, UNNAMED } from '../facts/facts.ts';
import { given, passed, valuesIn } from './containers.ts';
import type { Evaluator } from './evaluator.ts';
import { takes } from './overloads.ts';
import type { Def, Unit } from './referents.ts';
import type { Resolver } from './resolver.ts';
import {
  type Bindings,
  BUILTIN_VALUE,
  bindings,
  type Declared,
  type Lazy,
  substitute,
  UNKNOWN_VALUES,
  type Value,
} from './values.ts';

/** One way to call something. `makes` is the class, if it is a constructor. */
interface Signature {
  def: Def;
  bind: Bindings | undefined;
  makes?: Declared;
}

/** A call, as far as it is known. */
interface Call {
  unit: Unit;
  isNew: boolean;
  args: Expr[] | undefined;
  typeArguments?: Expr[];
  /** Whether callbacks are passed over, because it is their parameters that are being worked out. */
  isForCallback?: boolean;
}

/** How deep in a parameter's type a type parameter is looked for. */
const DEEPEST_MATCH = 3;

const isFunction = (expr: Expr): boolean => expr.op === 'symbol' && expr.symbol.name === '' && isCallable(expr.symbol);

function callOf(unit: Unit, { op, of, other }: Extract<Expr, { other: Expr }>): Call {
  const typeArguments = of.op === 'generic' ? itemsOf(of.other) : undefined;
  return { unit, isNew: op === 'new', args: itemsOf(other), typeArguments };
}

export class Calls {
  constructor(
    private readonly resolver: Resolver,
    private readonly values: Evaluator,
  ) {}

  result(unit: Unit, expr: Extract<Expr, { other: Expr }>): Value[] {
    const callees = this.values.of(unit, expr.of);
    return callees.length > 0 ? this.resultOf(callees, callOf(unit, expr)) : UNKNOWN_VALUES;
  }

  /** The type that a call expects of one of its arguments. */
  expected(unit: Unit, expr: Expr, position: number): Value[] {
    if (expr.op !== 'call' && expr.op !== 'new') return UNKNOWN_VALUES;
    const call = { ...callOf(unit, expr), isForCallback: true };
    return this.values.concrete(this.values.of(unit, expr.of)).flatMap((callee) => {
      if (callee.is === 'native') return position <= 0 ? [callee] : UNKNOWN_VALUES;
      const signatures = this.signaturesOf(callee, call);
      if (signatures.length === 0) return UNKNOWN_VALUES;
      return signatures.flatMap((each) =>
        substitute(this.declaredAt(each.def, position), this.bindingsFor(each, call)),
      );
    });
  }

  /** What a function of some type is given. Of a union, only the types of functions count. */
  parameter(unit: Unit, type: Expr, position: number): Value[] {
    const found = this.values.concrete(this.values.of(unit, type)).flatMap((value): Value[] => {
      if (value.is === 'native') return passed(value.name, value.on, position, unit.language.natives);
      if (value.is === 'unknown' || value.is === 'outside') return UNKNOWN_VALUES;
      const signatures = this.signaturesOf(value, { unit, isNew: false, args: undefined });
      const fitting = signatures.filter(
        ({ def }) => (itemsOf(def.symbol.parameters)?.length ?? 0) > position || takes(def.symbol, position + 1),
      );
      return fitting.flatMap(({ def, bind }) => substitute(this.declaredAt(def, position), bind));
    });
    return found.length > 0 ? found : UNKNOWN_VALUES;
  }

  /** What a type parameter must be, for the `actual` values to be of the `declared` type. */
  match(parameter: Def, declared: Value[], actual: Lazy, depth = 0): Value[] | undefined {
    const inside =
      depth < DEEPEST_MATCH ? declared.flatMap((type) => this.matchInside(parameter, type, actual, depth + 1)) : [];
    if (inside.length > 0) return inside;
    if (!declared.some((type) => type.is === 'parameter' && type.def === parameter)) return undefined;
    const values = actual().map((value) => (value.is === 'instance' ? { ...value, exact: false } : value));
    return values.length > 0 ? values : undefined;
  }

  private matchInside(parameter: Def, type: Value, actual: Lazy, depth: number): Value[] {
    const match = (declared: Value[] | undefined, inner: (value: Value) => Value[] | undefined): Value[] => {
      const within = (): Value[] => this.values.concrete(actual()).flatMap((value) => inner(value) ?? []);
      return (declared && this.match(parameter, declared, within, depth)) ?? [];
    };
    if (type.is === 'container') {
      const isAlike = (value: Value): boolean =>
        value.is === 'container' && (value.shape === 'promise') === (type.shape === 'promise');
      return type.parts.flatMap((part, at) =>
        match(part(), (value) => {
          if (value.is !== 'container' || !isAlike(value)) return undefined;
          if (type.parts.length > 1) return value.parts.length === type.parts.length ? value.parts[at]?.() : undefined;
          return value.shape === 'map' || value.shape === 'record' ? undefined : valuesIn(value);
        }),
      );
    }
    if (type.is !== 'static' && type.is !== 'instance') return [];
    const byArguments = this.values
      .genericsOf(type.def)
      .flatMap((each) =>
        match(type.bind?.(each), (value) =>
          value.is === 'instance' ? this.values.bindingsOf(value)(each) : undefined,
        ),
      );
    if (byArguments.length > 0) return byArguments;
    return [false, true].flatMap((isNew) => {
      const call = { unit: type.def.unit, isNew, args: undefined };
      if (isClass(type.def.symbol) || this.signaturesOf(type, call).length === 0) return [];
      return match(this.resultOf([type], call), (value) => this.resultOf([value], call));
    });
  }

  private resultOf(callees: Value[], call: Call): Value[] {
    const { unit, isNew, args } = call;
    const { natives, isBuiltinType } = unit.language;
    return this.values.concrete(callees).flatMap((callee): Value[] => {
      if (callee.is === 'module') return this.resultOf(this.values.wholeOf(callee), call);
      if (callee.is === 'outside') {
        const isBuiltin = callee.global ? isBuiltinType?.(callee.global) : isNew && !call.typeArguments;
        return isBuiltin ? [BUILTIN_VALUE] : UNKNOWN_VALUES;
      }
      if (callee.is === 'native') {
        const returned = (): Value[] =>
          this.resultOf(this.values.of(unit, args?.[0]), { unit, isNew: false, args: undefined });
        const gives = natives?.methods.get(callee.name);
        // As in `get(key, fallback)`.
        const fallback =
          gives === 'value' && callee.on.shape === 'map' && args?.length !== 1 ? this.values.of(unit, args?.[1]) : [];
        return [...given(gives, callee.on, natives, returned), ...fallback];
      }
      if (callee.is === 'static' && makesInstances(callee, isNew)) {
        const bind = bindings((parameter) => {
          const [signature = { def: callee.def, bind: callee.bind, makes: callee }] = this.signaturesOf(callee, call);
          return this.values.genericsOf(callee.def).includes(parameter)
            ? this.bindingsFor(signature, call)?.(parameter)
            : undefined;
        });
        return [{ is: 'instance', def: callee.def, exact: callee.exact, bind: callee.def.symbol.generics && bind }];
      }
      const signatures = this.signaturesOf(callee, call);
      if (signatures.length === 0) return UNKNOWN_VALUES;
      return signatures.flatMap((each) =>
        substitute(this.values.of(each.def.unit, each.def.symbol.returns), this.bindingsFor(each, call)),
      );
    });
  }

  /** Those that take as many arguments, or all if none does. */
  private signaturesOf(callee: Value, call: Call): Signature[] {
    const all = callee.is === 'static' || callee.is === 'instance' ? this.allSignatures(callee, call) : [];
    const fitting = all.filter(({ def }) => takes(def.symbol, call.args?.length));
    return fitting.length > 0 ? fitting : all;
  }

  private allSignatures(callee: Declared, { unit, isNew }: Call): Signature[] {
    const { def, bind } = callee;
    if (callee.is === 'static' && makesInstances(callee, isNew)) {
      const inherited = this.values.bindingsOf({ ...callee, is: 'instance' });
      return this.resolver.classes
        .constructorsOf(def, undefined)
        .flatMap((each) => withOverloads(each.def).map((one) => ({ def: one, bind: inherited, makes: callee })));
    }
    if (callee.is === 'static')
      return def.symbol.returns ? withOverloads(def).map((each) => ({ def: each, bind })) : [];
    // Where a lambda can stand for an interface, that has one method.
    const methods =
      unit.language.overloads && def.symbol.kind === 'interface' ? def.symbol.members.filter(isCallable) : [];
    const name = methods.length === 1 ? (methods[0]?.name ?? '') : isNew ? UNNAMED.construct : UNNAMED.call;
    return this.resolver.receivers
      .declared(callee, { from: unit, name, space: Space.value })
      .flatMap((each) => (each.is === 'definition' ? { def: each.def, bind: each.bind } : []));
  }

  private declaredAt({ unit, symbol }: Def, position: number): Value[] {
    const parameters = itemsOf(symbol.parameters) ?? [];
    const last = parameters.at(-1);
    return this.values.of(unit, parameters.at(position) ?? (last?.op === 'rest' ? last : undefined));
  }

  private bindingsFor({ def, bind, makes }: Signature, call: Call): Bindings | undefined {
    if (!def.symbol.generics && !makes?.def.symbol.generics) return bind;
    const generics = this.values.genericsOf(makes?.def ?? def);
    const inferred = bindings((parameter) => {
      const position = generics.indexOf(parameter);
      if (position < 0) return undefined;
      if (call.typeArguments?.[position]) return this.values.of(call.unit, call.typeArguments[position]);
      const found = (call.args ?? []).flatMap((arg, at) => {
        if (call.isForCallback && isFunction(arg)) return [];
        const declared = substitute(this.declaredAt(def, at), makes && bind);
        return this.match(parameter, declared, () => this.values.of(call.unit, arg)) ?? [];
      });
      return found.length > 0 ? found : this.values.concrete([{ is: 'parameter', def: parameter }]);
    });
    return (parameter) => {
      const outer = inferred(parameter) ? undefined : bind?.(parameter);
      return outer ? substitute(outer, makes && inferred) : inferred(parameter);
    };
  }
}

function makesInstances({ def: { symbol } }: Declared, isNew: boolean): boolean {
  return (
    isClass(symbol) ||
    symbol.kind === 'enum' ||
    has(symbol, Flag.final) ||
    (isNew && symbol.name !== '') ||
    symbol.kind === 'interface'
  );
}

function withOverloads(def: Def): Def[] {
  return [def, ...def.symbol.members.filter(({ name }) => name === UNNAMED.call).map((each) => def.unit.def(each))];
}
