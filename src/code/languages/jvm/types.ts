// What types mean in both languages.
import { builtinExpr, listExpr, lookupExpr, makeExpr, symbolExpr, unary } from '../../facts/expressions.ts';
import { type Expr, Flag, has, nameOf, Space, type SymbolFact } from '../../facts/facts.ts';
import type { Usage, Walker } from '../common/walker.ts';
import type { SyntaxNode } from '../tree-sitter.ts';
import { shapeOf, withoutMutable } from './standard-names.ts';

export const AS_TYPE: Usage = { space: Space.type };
export const BOOLEAN: Expr = builtinExpr('boolean');
export const STRING: Expr = builtinExpr('string');
/** `Object` or `Any`. Its values are unknown, but as a parameter's type it tells overloads apart. */
export const TOP: Expr = makeExpr('unknown', 'object');

/** Java's names for the types that Kotlin calls otherwise. */
const UNBOXED = new Map([
  ['Integer', 'int'],
  ['Character', 'char'],
]);

/** A variable does not hide a type. */
export function typeMeaning(name: string, walker: Walker): Expr {
  const local = walker.localNamed(name);
  return local && local.space & Space.type ? symbolExpr(local) : lookupExpr(walker.levels, name);
}

/** The class that a value of a written type is of. */
export function classOf(type: Expr): Expr | undefined {
  return type.op === 'instance' ? type.of : undefined;
}

export function numberType(literal: string): Expr {
  if (/l$/i.test(literal)) return builtinExpr('long');
  if (/u$/i.test(literal)) return builtinExpr('uint');
  if (/^(0[xb][\da-f_]+|[\d_]+)$/i.test(literal)) return builtinExpr('int');
  return builtinExpr(/f$/i.test(literal) ? 'float' : 'double');
}

/** Declares all type parameters before any bound is walked, because a bound may name them. */
export function declareGenerics(
  list: SyntaxNode | undefined,
  walker: Walker,
  boundOf: (parameter: SyntaxNode, id: SyntaxNode) => Expr,
): Expr | undefined {
  const declared = list?.children.flatMap((node) => {
    const id = node.children.find(({ type }) => type.endsWith('identifier'));
    return id ? { node, id, symbol: walker.typeParameter(id) } : [];
  });
  for (const { node, id, symbol } of declared ?? []) symbol.value = boundOf(node, id);
  return declared && listExpr(declared.map(({ symbol }) => symbolExpr(symbol)));
}

function erasure(type: Expr): string | undefined {
  if (type === TOP) return 'object';
  if (type.op === 'builtin') return type.name;
  if (type.op === 'list') return erasure(type.of)?.concat('[]');
  const named = classOf(type);
  if (!named || (named.op === 'symbol' && has(named.symbol, Flag.typeParameter))) return undefined;
  const name = withoutMutable(nameOf(named) ?? '');
  return UNBOXED.get(name) ?? name;
}

/**
 * A parameter's type, as overloads compare it. Arrays and collections are all lists to the resolver, so they go by
 * name, unless a type parameter is to be inferred from them.
 */
export function comparable(type: Expr, callable: SymbolFact): Expr {
  if (type.op === 'optional' || type.op === 'rest') return unary(type.op, comparable(type.of, callable));
  const infers = callable.generics ?? (has(callable, Flag.constructs) ? callable.parent?.generics : undefined);
  const name = nameOf(classOf(type) ?? type) ?? '';
  const goesByName = type === TOP || UNBOXED.has(name) || (!infers && (type.op === 'list' || shapeOf(name)));
  const erased = goesByName ? erasure(type) : undefined;
  return erased ? builtinExpr(erased) : type;
}
