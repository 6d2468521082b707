// Expressions other than calls: the uses in them, and what they evaluate to.
import { builtinExpr, eitherOf, NOTHING, symbolExpr, UNKNOWN, unary } from '../../facts/expressions.ts';
import { type Expr, Space } from '../../facts/facts.ts';
import type { Visitor, Visitors, Walker } from '../common/walker.ts';
import { child, type SyntaxNode } from '../tree-sitter.ts';
import { exprOf, type Named, rootOf } from './names.ts';
import { expectedOf, typeOfVariable, visitAs } from './targets.ts';
import { declaredType, simpleName, usedName, walkType } from './types.ts';

const [STRING, BOOL] = [builtinExpr('string'), builtinExpr('bool')];
const SUFFIXES: Record<string, string> = {
  f: 'float',
  d: 'double',
  m: 'decimal',
  l: 'long',
  u: 'uint',
  ul: 'ulong',
  lu: 'ulong',
};

/** What an access starts with. The grammar has no node for `this` and `base`. */
function receiver(node: SyntaxNode, walker: Walker): Expr {
  const written = child(node, 'expression') ?? child(node, 'condition');
  const { self, owner } = walker.frame;
  if (written) return walker.visit(written);
  return owner && walker.out.lines.text.startsWith('base', node.start) ? unary('super', symbolExpr(owner)) : self;
}

/** Walks an expression that ends in a name, without recording the use of that. */
export function memberName(node: SyntaxNode | undefined, walker: Walker): Named | undefined {
  const ending = (id: SyntaxNode | undefined, owner: () => Expr | undefined): Named | undefined =>
    id && simpleName(id, owner(), Space.value, walker);
  switch (node?.type) {
    case 'identifier':
    case 'generic_name':
      return ending(node, () => undefined);
    case 'member_access_expression':
      return ending(child(node, 'name'), () => receiver(node, walker));
    case 'conditional_access_expression':
      return ending(child(node.children.at(-1), 'name'), () => receiver(node, walker));
    case 'alias_qualified_name':
      return ending(child(node, 'name'), () => rootOf(node, walker));
    default:
      return undefined;
  }
}

const element: Visitor = (node, walker) => {
  const collection = receiver(node, walker);
  const subscript = node.children.at(-1);
  if (subscript?.type.match(/^(bracketed_argument_list|element_binding_expression)$/)) walker.visit(subscript);
  return subscript?.children[0]?.children[0]?.type === 'range_expression' ? collection : unary('element', collection);
};

const name: Visitor = (node, walker) => {
  const named = memberName(node, walker);
  return named ? walker.use(exprOf(named), named.word) : element(node, walker);
};

/** The operands that may be the result, each walked with the type that is expected of the whole. */
function anyOf(operands: (SyntaxNode | undefined)[], whole: SyntaxNode, walker: Walker): Expr {
  const values = operands.map((each) => visitAs(each, expectedOf(whole), walker));
  return values.length > 0 ? eitherOf(values) : UNKNOWN;
}

function binaryExpression(node: SyntaxNode, walker: Walker): Expr {
  const [left, right] = [child(node, 'left'), child(node, 'right')];
  const operator = walker.out.lines.text.slice(left?.end ?? node.start, right?.start ?? node.end).trim();
  if (operator === '??') return anyOf([left, right], node, walker);
  const operands = [walker.visit(left), walker.visit(right)];
  if (/^([=!<>]=|[<>]|&&|\|\|)$/.test(operator)) return BOOL;
  return operator === '+' && operands.includes(STRING) ? STRING : UNKNOWN;
}

const number =
  (plain: string, suffix: RegExp): Visitor =>
  (node, walker) =>
    builtinExpr(SUFFIXES[suffix.exec(walker.text(node).toLowerCase())?.[0] ?? ''] ?? plain);

const inner: Visitor = (node, walker) => anyOf(node.children, node, walker);
const string: Visitor = (node, walker) => walker.visitChildren(node) ?? STRING;
const aboutType: Visitor = (node, walker) => void declaredType(node, walker);

export const expressionVisitors: Visitors = {
  identifier: name,
  generic_name: name,
  alias_qualified_name: name,
  member_access_expression: name,
  conditional_access_expression: name,
  qualified_name: usedName,
  predefined_type: (node, walker) => walkType(node, walker).value,
  element_access_expression: element,
  argument: (node, walker) =>
    anyOf(
      node.children.filter(({ field }) => !field),
      node,
      walker,
    ),
  parenthesized_expression: inner,
  postfix_unary_expression: inner,
  ref_expression: inner,
  collection_element: inner,
  expression_element: inner,
  throw_expression: (node, walker) => walker.visitChildren(node) ?? NOTHING,
  await_expression: (node, walker) => unary('await', node.children.map((each) => walker.visit(each))[0] ?? UNKNOWN),
  binary_expression: binaryExpression,
  conditional_expression(node, walker) {
    walker.visit(child(node, 'condition'));
    return anyOf([child(node, 'consequence'), child(node, 'alternative')], node, walker);
  },
  assignment_expression(node, walker) {
    const left = child(node, 'left');
    const value = walker.visit(left);
    visitAs(child(node, 'right'), typeOfVariable(walker.text(left), walker) ?? { value }, walker);
    return value;
  },
  cast_expression(node, walker) {
    const type = walkType(child(node, 'type'), walker);
    visitAs(child(node, 'value'), type, walker);
    return type.value;
  },
  as_expression(node, walker) {
    walker.visit(child(node, 'left'));
    return walkType(child(node, 'right'), walker).value;
  },
  typeof_expression: (node, walker) => aboutType(node, walker) ?? builtinExpr('Type'),
  sizeof_expression: aboutType,
  default_expression: (node, walker) => declaredType(node, walker)?.value,
  null_literal: () => NOTHING,
  boolean_literal: () => BOOL,
  character_literal: () => builtinExpr('char'),
  integer_literal: number('int', /[ul]+$/),
  real_literal: number('double', /[fdm]$/),
  string_literal: string,
  verbatim_string_literal: string,
  raw_string_literal: string,
  interpolated_string_expression: string,
};
