// A name that is being looked for, with what its use says about it.
import { arityOf, isCallable, type Space, type SymbolFact } from '../facts/facts.ts';
import type { Arguments } from './overloads.ts';
import type { Unit } from './referents.ts';

export interface Asked {
  from: Unit;
  name: string;
  space: Space;
  args?: Arguments;
  /** How many type arguments it is given. */
  arity?: number;
}

export function fitsArity(symbol: SymbolFact, { from, arity = 0 }: Asked): boolean {
  // A function's type arguments may be left to be inferred.
  return !from.language.countsTypeArguments || arityOf(symbol) === arity || (arity === 0 && isCallable(symbol));
}
