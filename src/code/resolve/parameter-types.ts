// Compares types by their names, which is as much as telling overloads apart needs.
import type { Value } from './values.ts';

/** The name of a value's type, if it has exactly one. */
export function spelling([value, other]: Value[], depth = 0): string | undefined {
  if (!value || other) return undefined;
  if (value.is === 'builtin') return value.named?.toLowerCase();
  if (value.is === 'instance') return value.def.symbol.name;
  const held = value.is === 'container' && depth < 3 ? spelling(value.parts.at(-1)?.() ?? [], depth + 1) : undefined;
  return held && value.is === 'container' ? `${value.shape} of ${held}` : undefined;
}

/** Whether an argument could be passed for a parameter only by a conversion that some class declares. */
export function contradicts(
  given: Value[],
  declared: Value[],
  mayInherit: (heir: Value & { is: 'instance' | 'static' }, base: Value & { is: 'instance' | 'static' }) => boolean,
): boolean {
  const [[argument], [parameter]] = [given, declared];
  const wanted = spelling(declared);
  if (!argument || !parameter || !wanted || given.length > 1 || spelling(given) === wanted) return false;
  if (parameter.is === 'instance') {
    if (argument.is === 'instance') return !mayInherit(argument, parameter);
    return argument.is === 'container' || spelling(given) !== undefined;
  }
  // An outside type may be a supertype of anything, and numbers widen.
  if (parameter.is !== 'builtin' || (parameter.overridable && wanted !== 'string')) return false;
  if (argument.is !== 'builtin')
    return argument.is === 'instance' || argument.is === 'container' || argument.is === 'static';
  return argument.named !== undefined && (wanted === 'string' || spelling(given) === 'string');
}
