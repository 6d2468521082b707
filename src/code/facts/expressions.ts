// Constructors for expressions. All share one object layout, which keeps the hot loops monomorphic and lets
// a name be bound in place once its file's scopes are complete.
import type { BinaryOp, Expr, PositionOp, SymbolFact, UnaryOp } from './facts.ts';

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

export const lookupExpr = (receivers: Expr, name: string): Expr => makeExpr('lookup', name, undefined, receivers);
export const packageExpr = (...names: string[]): Expr => makeExpr('package', names.join(' '));
export const builtinExpr = (typeName: string): Expr => makeExpr('builtin', typeName);
export const binary = (op: BinaryOp, of: Expr, other: Expr): Expr => makeExpr(op, '', undefined, of, other);

/** A list of unknown things is still a list. */
const WRAPPERS = new Set<UnaryOp>(['list', 'promise', 'optional', 'rest']);

export function unary(op: UnaryOp, of: Expr): Expr {
  return of === UNKNOWN && !WRAPPERS.has(op) ? UNKNOWN : makeExpr(op, '', undefined, of);
}

export function atPosition(op: PositionOp, of: Expr, position: number): Expr {
  return of === UNKNOWN ? UNKNOWN : makeExpr(op, String(position), undefined, of);
}

const LONGEST_LIST = 40;

export function listExpr(items: Expr[]): Expr {
  if (items.length > LONGEST_LIST) return UNKNOWN;
  let list = NOTHING;
  for (let at = items.length - 1; at >= 0; at--) list = binary('pair', items[at] as Expr, list);
  return list;
}

export function callExpr(callee: Expr, args: Expr = UNKNOWN, op: 'call' | 'new' = 'call'): Expr {
  return callee === UNKNOWN ? UNKNOWN : binary(op, callee, args);
}

/** A call is made before its arguments are walked, because a callback among them takes its types from it. */
export function giveArguments(call: Expr, args: Expr): void {
  if (call !== UNKNOWN) (call as ExprLayout).other = args;
}

export function genericExpr(name: Expr, typeArguments: Expr[]): Expr {
  const says = name !== UNKNOWN && typeArguments.some((each) => each !== UNKNOWN);
  return says ? binary('generic', name, listExpr(typeArguments)) : name;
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
