// Functions as values, and calls whose lambdas take their types from the callee.
import { binary, callExpr, genericExpr, giveArguments, symbolExpr, UNKNOWN, unary } from '../../facts/expressions.ts';
import { type Expr, newSymbol, Space } from '../../facts/facts.ts';
import type { Usage, Walker } from '../common/walker.ts';

/** A reference to a method counts as a call of it, with any arguments. */
export const REFERENCE: Usage = { call: true, args: UNKNOWN };

/** The receiver in `Shape::area` is any shape, so an override may run. Unlike a type, a constant has no small letters. */
export function referenceReceiver(value: Expr): Expr {
  const isType = (value.op === 'lookup' || value.op === 'member') && /^\p{Lu}.*\p{Ll}/u.test(value.name);
  return isType ? unary('instance', value) : value;
}

/** A function with no name: a lambda, or the type of one. */
export function functionValue(returns: Expr, parameters?: Expr): Expr {
  const symbol = newSymbol('', 'function', 0, Space.value);
  symbol.returns = returns;
  symbol.parameters = parameters;
  return symbolExpr(symbol);
}

export const isFunctionValue = (value: Expr | undefined): boolean =>
  value?.op === 'symbol' && value.symbol.kind === 'function';

export interface Call {
  callee: Expr;
  /** Where its name stands. Left out, what is called has no name. */
  at: { start: number } | undefined;
  op?: 'call' | 'new';
  space?: Space;
  typeArguments?: Expr[];
  /** Walks the arguments of the call that it is given, and returns the list of them. */
  walkArguments(call: Expr): Expr;
}

export function walkCall({ callee, at, op, space, typeArguments = [], walkArguments }: Call, walker: Walker): Expr {
  const chosen = at ? binary('fitting', callee, UNKNOWN) : callee;
  const call = callExpr(genericExpr(chosen, typeArguments), UNKNOWN, op);
  if (at) walker.use(chosen, at, { call: true, space });
  const args = walkArguments(call);
  if (at) giveArguments(chosen, args);
  giveArguments(call, args);
  return call;
}
