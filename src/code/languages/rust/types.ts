// Types and bounds. Each evaluates to "a value of this type", and a reference or a pointer to what it points to.
import { BUILTIN, binary, eitherOf, listExpr, NOTHING, symbolExpr, UNKNOWN, unary } from '../../facts/expressions.ts';
import { type Expr, Space } from '../../facts/facts.ts';
import type { Visitor, Visitors, Walker } from '../common/walker.ts';
import { child, childOfType, type SyntaxNode } from '../tree-sitter.ts';
import { AS_TYPE, path, standardName } from './paths.ts';
import { ITERATORS, LISTS, MAPS, POINTERS } from './standard-names.ts';

export function typesIn(list: SyntaxNode | undefined, walker: Walker): Expr[] {
  return (list?.children ?? [])
    .filter(({ type }) => !/lifetime|attribute/.test(type))
    .map((each) => walker.visit(each));
}

/** A value of a standard type that holds these, or `undefined` for any other type. */
export function standardType(name: string | undefined, [first = UNKNOWN, second = UNKNOWN]: Expr[]): Expr | undefined {
  if (name === undefined) return undefined;
  if (POINTERS.has(name)) return first;
  if (LISTS.has(name)) return unary('list', first);
  if (MAPS.has(name)) return binary('map', first, second);
  if (ITERATORS.has(name)) return unary('iterable', first);
  return name === 'Future' ? unary('promise', first) : undefined;
}

/** What a type is called, with its arguments, and a value of it. */
export function namedType(node: SyntaxNode, walker: Walker): { name: Expr; value: Expr } {
  const isGeneric = node.type === 'generic_type';
  const plain = path(isGeneric ? child(node, 'type') : node, walker, AS_TYPE);
  const args = typesIn(child(node, 'type_arguments'), walker);
  // Even unknown arguments are kept: an outside type that has any may dereference to one.
  const name = args.length > 0 ? binary('generic', plain, listExpr(args)) : plain;
  return { name, value: standardType(standardName(plain, walker), args) ?? unary('instance', name) };
}

/** Declares the type parameters of an item, each with its bounds and those of the `where` clause. */
export function declareGenerics(node: SyntaxNode, walker: Walker): Expr | undefined {
  const parameters =
    child(node, 'type_parameters')?.children.filter(({ type }) => !/lifetime|attribute/.test(type)) ?? [];
  const symbols = parameters.map((each) => walker.typeParameter(child(each, 'name') ?? each));
  for (const each of [...parameters, ...(childOfType(node, 'where_clause')?.children ?? [])]) {
    const bounded = child(each, 'name') ?? child(each, 'left');
    const symbol = symbols.find(({ name }) => name === walker.text(bounded));
    for (const part of each.children) {
      const type = part === bounded && symbol ? undefined : walker.visit(part);
      if (symbol && type && part.field === 'bounds')
        symbol.value = symbol.value === UNKNOWN ? type : eitherOf([symbol.value ?? NOTHING, type]);
    }
  }
  return symbols.length > 0 ? listExpr(symbols.map(symbolExpr)) : undefined;
}

const named: Visitor = (node, walker) => (walker.text(node) === '_' ? UNKNOWN : namedType(node, walker).value);
const last: Visitor = (node, walker) => typesIn(node, walker).at(-1);
const bounds: Visitor = (node, walker) => {
  const types = typesIn(node, walker);
  return types.length > 0 ? eitherOf(types) : UNKNOWN;
};

export const typeVisitors: Visitors = {
  type_identifier: (node, walker) => (walker.text(node) === 'Self' ? walker.frame.self : named(node, walker)),
  scoped_type_identifier: named,
  generic_type: named,
  primitive_type: () => BUILTIN,
  unit_type: () => BUILTIN,
  never_type: () => NOTHING,
  reference_type: last,
  dynamic_type: last,
  abstract_type: last,
  higher_ranked_trait_bound: (node, walker) => walker.visit(child(node, 'type')),
  type_binding: (node, walker) => walker.visit(child(node, 'type')),
  removed_trait_bound: () => BUILTIN,
  bounded_type: bounds,
  trait_bounds: bounds,
  tuple_type: (node, walker) => unary('tuple', listExpr(typesIn(node, walker))),
  array_type: (node, walker) => unary('list', typesIn(node, walker)[0] ?? UNKNOWN),
  function_type(node, walker) {
    const symbol = walker.out.declare('', 'function', 0, node.start, Space.value);
    symbol.parameters = listExpr(typesIn(child(node, 'parameters'), walker));
    symbol.returns = walker.visit(child(node, 'return_type'));
    return symbolExpr(symbol);
  },
  parameter: (node, walker) => walker.visit(child(node, 'type')),
};
