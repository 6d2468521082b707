// Types and annotations. Each type evaluates to "a value of this type", whether or not it may be null.
import { builtinExpr, genericExpr, listExpr, memberExpr, UNKNOWN, unary } from '../../../facts/expressions.ts';
import type { Expr } from '../../../facts/facts.ts';
import type { Name, Visitor, Visitors, Walker } from '../../common/walker.ts';
import { childOfType, type SyntaxNode } from '../../tree-sitter.ts';
import { functionValue } from '../calls.ts';
import { AS_TYPE, declareGenerics, TOP, typeMeaning } from '../types.ts';

const PRIMITIVE_ARRAY = /^(Boolean|Byte|Char|Double|Float|Int|Long|Short)Array$/;

export const isType = ({ type }: SyntaxNode): boolean => type.endsWith('_type');

/** The value of the first type among a node's children. */
export function typeIn(node: SyntaxNode | undefined, walker: Walker): Expr | undefined {
  const type = node?.children.find(isType);
  return type && walker.visit(type);
}

/** Records each part of a dotted name. That of the last is left to a caller who `calls` it. */
function pathValue(ids: Name[], walker: Walker, calls = false): Expr {
  let named: Expr | undefined;
  for (const id of ids) {
    named = named ? memberExpr(named, walker.text(id)) : typeMeaning(walker.text(id), walker);
    if (!calls || id !== ids.at(-1)) walker.use(named, id, AS_TYPE);
  }
  return named ?? UNKNOWN;
}

function instanceOf(name: string, named: Expr, typeArguments: Expr[]): Expr {
  if (name === 'Any') return TOP;
  if (name === 'Array') return unary('list', typeArguments[0] ?? UNKNOWN);
  const item = PRIMITIVE_ARRAY.exec(name)?.[1];
  return item ? unary('list', builtinExpr(item)) : unary('instance', genericExpr(named, typeArguments));
}

export function typeArgumentsOf(list: SyntaxNode | undefined, walker: Walker): Expr[] {
  const written = walker.text(list).slice(1, -1);
  // `prepare` put a star in place of a single name.
  if (list && !list.children[0]?.children[0] && /^[\w.]+$/.test(written)) {
    const ids = written.split('.').map((name) => ({ name, start: list.start }));
    return [instanceOf(written, pathValue(ids, walker), [])];
  }
  return (list?.children ?? []).map((each) => {
    const type = typeIn(each, walker) ?? UNKNOWN;
    return walker.text(childOfType(each, 'variance_modifier')) === 'in' ? UNKNOWN : type;
  });
}

export interface TypeName {
  id: SyntaxNode | undefined;
  named: Expr;
  typeArguments: Expr[];
}

export function typeName(node: SyntaxNode, walker: Walker, { calls = false } = {}): TypeName {
  walker.visit(childOfType(node, 'type_modifiers'));
  const ids = node.children.filter(({ type }) => type === 'identifier');
  const lists = node.children.filter(({ type }) => type === 'type_arguments');
  const typeArguments = lists.map((list) => typeArgumentsOf(list, walker)).at(-1) ?? [];
  return { id: ids.at(-1), named: pathValue(ids, walker, calls), typeArguments };
}

export function genericsOf(node: SyntaxNode, walker: Walker): Expr | undefined {
  const constraints = childOfType(node, 'type_constraints')?.children ?? [];
  return declareGenerics(childOfType(node, 'type_parameters'), walker, (parameter, id) => {
    walker.visit(childOfType(parameter, 'type_parameter_modifiers'));
    const own = constraints.filter(({ children }) => walker.text(children[0]) === walker.text(id));
    const bounds = [parameter, ...own].flatMap((each) => typeIn(each, walker) ?? []);
    return (bounds.length === 1 && bounds[0]) || UNKNOWN;
  });
}

const inner: Visitor = (node, walker) => node.children.map((each) => walker.visit(each)).at(-1);

export const typeVisitors: Visitors = {
  user_type(node, walker) {
    const { id, named, typeArguments } = typeName(node, walker);
    return instanceOf(walker.text(id), named, typeArguments);
  },
  nullable_type: inner,
  parenthesized_type: inner,
  parameter: typeIn,
  function_type(node, walker) {
    const list = childOfType(node, 'function_type_parameters');
    const others = node.children.filter((each) => each !== list).map((each) => walker.visit(each));
    return functionValue(others.at(-1) ?? UNKNOWN, listExpr(list?.children.map((each) => walker.visit(each)) ?? []));
  },
};
