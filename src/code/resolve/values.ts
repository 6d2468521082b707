// What an expression can hold. Type arguments and what collections hold are worked out only when asked for.
import type { Language } from '../languages/language.ts';
import type { Def, Outside } from './referents.ts';

export type Lazy = () => Value[];
/** What a type parameter stands for, or the `this` of a class. */
export type Bindings = (parameter: Def) => Value[] | undefined;

/** A class, function, namespace or object itself, or an instance. One that is not `exact` may be of a subtype. */
export interface Declared {
  is: 'static' | 'instance';
  def: Def;
  exact: boolean;
  bind?: Bindings;
}

/** The parts of a map or a record are its keys and its values. */
export interface Container {
  is: 'container';
  shape: 'list' | 'iterable' | 'promise' | 'map' | 'record' | 'tuple';
  parts: Lazy[];
}

/** One thing that an expression may evaluate to. */
export type Value =
  | Declared
  | Container
  | { is: 'super'; def: Def }
  /** Stands for a type parameter, or for the `this` of a class, until that is substituted. */
  | { is: 'parameter'; def: Def }
  | { is: 'module'; path: string; language: Language }
  /** A method of a container. */
  | { is: 'native'; name: string; on: Container }
  /** An outside module or something that it exports. */
  | Outside
  /** An object whose methods are outside the tree, though what they return may not be. */
  | { is: 'builtin'; named?: string; overridable?: boolean; implies?: Lazy }
  | { is: 'unknown'; mayBeModule?: boolean };

export const UNKNOWN_VALUE: Value = { is: 'unknown' };
export const UNKNOWN_NAME: Value = { is: 'unknown', mayBeModule: true };
export const BUILTIN_VALUE: Value = { is: 'builtin' };
export const UNKNOWN_VALUES: Value[] = [UNKNOWN_VALUE];

/** Deeper chains of receivers, aliases and type arguments are left unsettled rather than overflow the stack. */
export const DEEPEST = 150;
const MOST_VALUES = 8;
let depth = 0;

/** Runs one step of a recursion that the source could make as deep as it likes. */
export function deeper<Result>(step: () => Result, tooDeep: Result): Result {
  if (depth > DEEPEST) return tooDeep;
  depth++;
  try {
    return step();
  } finally {
    depth--;
  }
}

/** Computes values once. Whatever depends on itself holds something unknown there. */
export function once<Key, Values extends Value[] | undefined>(
  known: Map<Key, Value[] | Values>,
  key: Key,
  compute: () => Values,
): Value[] | Values {
  if (known.has(key)) return known.get(key) as Values;
  if (depth > DEEPEST) return UNKNOWN_VALUES;
  known.set(key, UNKNOWN_VALUES);
  const values = deeper<Value[] | Values>(compute, UNKNOWN_VALUES);
  const kept = values && merge(values);
  known.set(key, kept);
  return kept;
}

function lazy(compute: Lazy): Lazy {
  let known: Map<0, Value[]> | undefined;
  return () => {
    known ??= new Map();
    return once(known, 0, compute);
  };
}

export function bindings(compute: Bindings): Bindings {
  let known: Map<Def, Value[] | undefined> | undefined;
  return (parameter) => {
    known ??= new Map();
    return once(known, parameter, () => compute(parameter));
  };
}

export function container(shape: Container['shape'], ...parts: Lazy[]): Container {
  return { is: 'container', shape, parts: parts.map(lazy) };
}

export function substitute(values: Value[], outer: Bindings | undefined): Value[] {
  if (!outer) return values;
  return values.flatMap((value): Value | Value[] => {
    switch (value.is) {
      case 'parameter':
        return outer(value.def) ?? value;
      case 'static':
      case 'instance':
        return { ...value, bind: compose(value.bind, outer) };
      case 'container':
        return container(value.shape, ...value.parts.map((part) => () => substitute(part(), outer)));
      case 'builtin': {
        const { implies } = value;
        return implies ? { ...value, implies: () => substitute(implies(), outer) } : value;
      }
      default:
        return value;
    }
  });
}

function compose(inner: Bindings | undefined, outer: Bindings): Bindings {
  if (!inner) return outer;
  return bindings((parameter) => {
    const own = inner(parameter);
    return own ? substitute(own, outer) : outer(parameter);
  });
}

/** Both values as one, if they differ only in what they hold. */
function joined(a: Value, b: Value): Value | undefined {
  if (a === b) return a;
  if ((a.is === 'static' || a.is === 'instance') && b.is === a.is && a.def === b.def) {
    const both = bindings((parameter) => {
      const [first, second] = [a.bind?.(parameter), b.bind?.(parameter)];
      const itself: Value[] = [{ is: 'parameter', def: parameter }];
      return first || second ? [...(first ?? itself), ...(second ?? itself)] : undefined;
    });
    return { ...a, exact: a.exact && b.exact, bind: a.bind === b.bind ? a.bind : both };
  }
  if (a.is === 'container' && b.is === 'container' && a.shape === b.shape && a.parts.length === b.parts.length)
    return container(a.shape, ...a.parts.map((part, at) => () => [...part(), ...(b.parts[at]?.() ?? [])]));
  if (a.is === 'builtin' && b.is === 'builtin' && a.implies === b.implies)
    return { ...a, named: a.named === b.named ? a.named : undefined, overridable: a.overridable || b.overridable };
  return a.is === 'parameter' && b.is === 'parameter' && a.def === b.def ? a : undefined;
}

/** Drops repeats. With too many alternatives, nothing useful is known. */
export function merge(values: Value[]): Value[] {
  if (values.length < 2) return values;
  const merged: Value[] = [];
  for (const value of values) {
    const isJoined = merged.some((other, at) => {
      const both = joined(other, value);
      if (both) merged[at] = both;
      return both;
    });
    if (!isJoined && merged.push(value) > MOST_VALUES) return UNKNOWN_VALUES;
  }
  return merged;
}
