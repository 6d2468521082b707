// Constructors for expressions. All share one object layout, which keeps the hot loops monomorphic and lets
// a name be bound in place once its file's scopes are complete.
import type { Expr, SymbolFact, UnaryOp } from './facts.ts';

export interface ExprLayout {
  op: Expr['op'];
  name: string;
  symbol: SymbolFact | undefined;
  of: Expr | undefined;
  other: Expr | undefined;
}

export function makeExpr(op: Expr['op'], name: string, symbol?: SymbolFact, of?: Expr, other?: Expr): Expr {
  const layout: ExprLayout = { op, name, symbol, of, other };
  return layout as Expr;
}

export const UNKNOWN: Expr = makeExpr('unknown', '');
export const BUILTIN: Expr = makeExpr('builtin', '');
export const NOTHING: Expr = makeExpr('nothing', '');
/** The module that the expression stands in. No import can name it, because no specifier is empty. */
export const THIS_MODULE: Expr = makeExpr('module', '');

export const symbolExpr = (symbol: SymbolFact): Expr => makeExpr('symbol', '', symbol);
export const freeExpr = (name: string): Expr => makeExpr('free', name);
export const starredExpr = (name: string): Expr => makeExpr('starred', name);
export const moduleExpr = (specifier: string): Expr => makeExpr('module', specifier);
export const memberExpr = (of: Expr, name: string): Expr => makeExpr('member', name, undefined, of);

export function unary(op: UnaryOp, of: Expr): Expr {
  // A list of unknown things is still a list.
  if (of === UNKNOWN && op !== 'list' && op !== 'promise') return UNKNOWN;
  return makeExpr(op, '', undefined, of);
}

const MOST_ALTERNATIVES = 8;

/** One of the two. With too many alternatives, nothing useful is known. */
export function either(first: Expr | undefined, second: Expr): Expr {
  if (first === undefined || first === NOTHING || first === second) return second;
  if (second === NOTHING) return first;
  let count = 1;
  for (let rest = first; rest.op === 'either'; rest = rest.of) count++;
  return count < MOST_ALTERNATIVES ? makeExpr('either', '', undefined, first, second) : UNKNOWN;
}

/** Unlike `either`, this never gives up, because a use must keep every name that it could be found by. */
export function orElse(first: Expr, second: Expr): Expr {
  return makeExpr('either', '', undefined, first, second);
}

export function eitherOf(alternatives: Expr[]): Expr {
  return alternatives.reduce(either, NOTHING);
}

/** Turns a free name into what it was found to mean, for everything that already holds it. */
export function bindInPlace(name: Expr, meaning: Expr): void {
  const target = name as ExprLayout;
  const source = meaning as ExprLayout;
  target.op = source.op;
  target.name = source.name;
  target.symbol = source.symbol;
  target.of = source.of;
  target.other = source.other;
}
