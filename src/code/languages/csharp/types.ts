// Types. Each evaluates to "a value of this type". A type is written as an expression is, so it has no visitor.
import { builtinExpr, either, listExpr, memberExpr, symbolExpr, UNKNOWN, unary } from '../../facts/expressions.ts';
import { type Expr, Space } from '../../facts/facts.ts';
import type { Walker } from '../common/walker.ts';
import { child, childOfType, children, type SyntaxNode } from '../tree-sitter.ts';
import { bareMeaning, exprOf, type Named, rootOf, withTypeArguments, wordOf } from './names.ts';
import { standardMeaning } from './standard-types.ts';

/** A written type. `named` is what `new()` makes where this type is expected, and `item` the same for its items. */
export interface Type {
  value: Expr;
  named?: Expr;
  item?: Type;
}

export const UNTYPED: Type = { value: UNKNOWN };

const TOP_TYPE = /^(object|Object|dynamic|var)$/;
/** An override may spell a parameter's type in either way. */
const KEYWORDS = new Map(
  Object.entries({
    Boolean: 'bool',
    Int16: 'short',
    Int32: 'int',
    Int64: 'long',
    UInt16: 'ushort',
    UInt32: 'uint',
    UInt64: 'ulong',
  }),
);

/** Walks `Name` or `Name<T>`, as a member of `owner` if there is one. */
export function simpleName(
  id: SyntaxNode,
  owner: Expr | undefined,
  space: Space,
  walker: Walker,
): Named & { item?: Type } {
  const word = wordOf(id, walker);
  const list = childOfType(id, 'type_argument_list');
  const written = list?.children.map((each) => walkType(each, walker)) ?? [];
  // `typeof(Map<,>)` leaves its arguments out.
  const types =
    list && written.length === 0
      ? walker
          .text(list)
          .split(',')
          .map(() => UNTYPED)
      : written;
  const meaning = owner ? memberExpr(owner, word.name) : bareMeaning(word.name, space, walker);
  return { word, meaning, typeArguments: types.map(({ value }) => value), item: types.at(-1) };
}

export function typeName(node: SyntaxNode | undefined, walker: Walker): (Named & { item?: Type }) | undefined {
  if (node?.type === 'identifier' || node?.type === 'generic_name')
    return simpleName(node, undefined, Space.type, walker);
  const id = node?.type.endsWith('qualified_name') ? child(node, 'name') : undefined;
  if (!node || !id) return undefined;
  const qualifier = child(node, 'qualifier');
  return simpleName(id, qualifier ? usedName(qualifier, walker) : rootOf(node, walker), Space.type, walker);
}

/** Records the use of a type or a namespace, and returns that itself. */
export function usedName(node: SyntaxNode | undefined, walker: Walker): Expr {
  return walkType(node, walker).named ?? UNKNOWN;
}

export function typeNamed(named: Named & { item?: Type }, walker: Walker): Type {
  const { word, meaning, typeArguments, item } = named;
  if (TOP_TYPE.test(word.name)) return UNTYPED;
  const keyword = KEYWORDS.get(word.name);
  const standard = meaning.op === 'lookup' ? standardMeaning(word.name, typeArguments.length, walker) : undefined;
  const value = keyword
    ? builtinExpr(keyword)
    : unary('instance', withTypeArguments(standard ?? meaning, typeArguments));
  return { value, named: exprOf(named), item: standard && item };
}

export function walkType(node: SyntaxNode | undefined, walker: Walker): Type {
  const named = typeName(node, walker);
  if (named) {
    walker.use(exprOf(named), named.word, { space: Space.type });
    return typeNamed(named, walker);
  }
  switch (node?.type) {
    case 'predefined_type':
      return TOP_TYPE.test(walker.text(node)) ? UNTYPED : { value: builtinExpr(walker.text(node)) };
    case 'array_type': {
      walker.visit(child(node, 'rank'));
      const item = walkType(child(node, 'type'), walker);
      return { value: unary('list', item.value), item };
    }
    case 'nullable_type':
    case 'pointer_type':
    case 'ref_type':
    case 'scoped_type':
    case 'tuple_element':
    case 'function_pointer_parameter':
      return walkType(child(node, 'type'), walker);
    default:
      for (const part of node?.children ?? []) walkType(part, walker);
      return UNTYPED;
  }
}

/** The type that a node declares, or `undefined` for `var` and for none. */
export function declaredType(node: SyntaxNode | undefined, walker: Walker): Type | undefined {
  const type = child(node, 'type') ?? child(node, 'returns');
  return type && type.type !== 'implicit_type' ? walkType(type, walker) : undefined;
}

export function declareGenerics(node: SyntaxNode, walker: Walker): Expr | undefined {
  const ids = childOfType(node, 'type_parameter_list')?.children.flatMap((each) => children(each, 'name'));
  const declared = ids?.map((id) => walker.typeParameter(id));
  for (const { type, children: parts } of node.children) {
    if (type !== 'type_parameter_constraints_clause') continue;
    const bounds = parts.flatMap((each) => declaredType(each, walker)?.value ?? []);
    const parameter = declared?.find(({ name }) => name === walker.text(parts[0]));
    if (parameter && bounds[0]) parameter.value = bounds.reduce(either);
  }
  return declared && listExpr(declared.map(symbolExpr));
}
