// Types and annotations. Each type evaluates to "a value of this type".
import { builtinExpr, genericExpr, memberExpr, NOTHING, UNKNOWN, unary } from '../../../facts/expressions.ts';
import type { Expr } from '../../../facts/facts.ts';
import type { Visitor, Visitors, Walker } from '../../common/walker.ts';
import { child, childOfType, type SyntaxNode } from '../../tree-sitter.ts';
import { AS_TYPE, declareGenerics, TOP, typeMeaning } from '../types.ts';

/** Walks all children, and returns the value of the last. */
export const lastOf: Visitor = (node, walker) => node.children.map((each) => walker.visit(each)).at(-1);

export interface TypeName {
  id: SyntaxNode;
  named: Expr;
  typeArguments: Expr[];
}

/** Walks a type's name, but leaves the use of its last part to the caller. */
export function splitName(node: SyntaxNode, walker: Walker): TypeName {
  const [first, last] = [node.children[0], node.children.at(-1)];
  if (!first || !last) return { id: node, named: typeMeaning(walker.text(node), walker), typeArguments: [] };
  if (node.type === 'generic_type')
    return { ...splitName(first, walker), typeArguments: last.children.map((each) => walker.visit(each)) };
  for (const annotation of node.children.slice(1, -1)) walker.visit(annotation);
  return { id: last, named: memberExpr(typeName(first, walker), walker.text(last)), typeArguments: [] };
}

export function typeName(node: SyntaxNode | undefined, walker: Walker): Expr {
  if (!node) return UNKNOWN;
  const { id, named, typeArguments } = splitName(node, walker);
  return genericExpr(walker.use(named, id, AS_TYPE), typeArguments);
}

/** The type that brackets after a type or a name make. */
export function withDimensions(type: Expr, node: SyntaxNode | undefined, walker: Walker): Expr {
  let whole = type;
  for (const each of node?.children.filter(({ field }) => field === 'dimensions') ?? []) {
    walker.visitChildren(each);
    const count = each.type === 'dimensions' ? walker.text(each).split('[').length - 1 : 1;
    for (let done = 0; done < count; done++) whole = unary('list', whole);
  }
  return whole;
}

export function genericsOf(node: SyntaxNode, walker: Walker): Expr | undefined {
  return declareGenerics(child(node, 'type_parameters'), walker, (parameter) => {
    for (const each of parameter.children) if (each.type.endsWith('annotation')) walker.visit(each);
    const bounds = childOfType(parameter, 'type_bound')?.children.map((each) => walker.visit(each)) ?? [];
    return (bounds.length === 1 && bounds[0]) || UNKNOWN;
  });
}

function annotation(node: SyntaxNode, walker: Walker): undefined {
  const type = unary('instance', typeName(child(node, 'name'), walker));
  for (const each of child(node, 'arguments')?.children ?? []) {
    const key = child(each, 'key');
    if (key) walker.member(type, key, { args: NOTHING });
    walker.visit(key ? child(each, 'value') : each);
  }
}

const named: Visitor = (node, walker) => {
  const type = unary('instance', typeName(node, walker));
  return /^(java\.lang\.)?Object$/.test(walker.text(node)) ? TOP : type;
};
const primitive: Visitor = (node, walker) => builtinExpr(walker.text(node));

export const typeVisitors: Visitors = {
  type_identifier: named,
  scoped_type_identifier: named,
  scoped_identifier: named,
  generic_type: named,
  integral_type: primitive,
  floating_point_type: primitive,
  boolean_type: primitive,
  void_type: primitive,
  annotated_type: lastOf,
  array_type: (node, walker) => withDimensions(walker.visit(child(node, 'element')), node, walker),
  wildcard: (node, walker) => (childOfType(node, 'super') ? walker.visitChildren(node) : lastOf(node, walker)),
  annotation,
  marker_annotation: annotation,
};
