// Expressions: the uses in them, and what they evaluate to.
import { BUILTIN, builtinExpr, either, NOTHING, UNKNOWN, unary } from '../../../facts/expressions.ts';
import type { Expr } from '../../../facts/facts.ts';
import type { Visitor, Visitors, Walker } from '../../common/walker.ts';
import { child, children, type SyntaxNode } from '../../tree-sitter.ts';
import { delegate, superOf } from '../members.ts';
import { BOOLEAN, numberType, STRING } from '../types.ts';
import { creation, invocation, lambda, methodReference, walkArguments } from './calls.ts';
import { lastOf, withDimensions } from './types.ts';

function fieldAccess(node: SyntaxNode, walker: Walker): Expr {
  const [object, field] = [walker.visit(child(node, 'object')), child(node, 'field')];
  return field?.type === 'this' ? unary('instance', object) : walker.member(object, field);
}

/** A long chain of operators is as deep as it is long, so it is walked with a loop. */
function operation(node: SyntaxNode, walker: Walker): Expr {
  const operator = walker.out.lines.text.slice(child(node, 'left')?.end, child(node, 'right')?.start).trim();
  const operands: SyntaxNode[] = [];
  let left: SyntaxNode | undefined = node;
  for (; left?.type === 'binary_expression'; left = left.children[0])
    operands.push(...left.children.slice(1).reverse());
  const values = [left, ...operands.reverse()].map((each) => walker.visit(each));
  if (/^([=!<>]=|[<>]|&&|\|\|)$/.test(operator)) return BOOLEAN;
  return operator === '+' && values.includes(STRING) ? STRING : BUILTIN;
}

const number: Visitor = (node, walker) => numberType(walker.text(node));

export const expressionVisitors: Visitors = {
  identifier: (node, walker) => walker.name(node),
  this: (_, walker) => walker.frame.self,
  super: (_, walker) => superOf(walker),
  field_access: fieldAccess,
  method_invocation: invocation,
  object_creation_expression: creation,
  method_reference: methodReference,
  lambda_expression: lambda,
  explicit_constructor_invocation(node, walker) {
    walker.visit(child(node, 'object'));
    walker.visit(child(node, 'type_arguments'));
    return delegate(child(node, 'constructor') ?? node, walkArguments(node, UNKNOWN, walker), walker);
  },
  assignment_expression(node, walker) {
    const left = child(node, 'left');
    const [target, value] = [walker.visit(left), walker.visit(child(node, 'right'))];
    if (left && target.op === 'symbol') walker.assign(left, value);
    return target;
  },
  instanceof_expression(node, walker) {
    const id = child(node, 'name');
    const [, type = UNKNOWN] = node.children.filter((each) => each !== id).map((each) => walker.visit(each));
    if (id) walker.local(id, type);
    return BOOLEAN;
  },
  cast_expression(node, walker) {
    const types = children(node, 'type').map((each) => walker.visit(each));
    walker.visit(child(node, 'value'));
    return types.length === 1 ? types[0] : UNKNOWN;
  },
  ternary_expression(node, walker) {
    const [, first, second = UNKNOWN] = walker.block(() => node.children.map((each) => walker.visit(each)));
    return either(first, second);
  },
  array_creation_expression(node, walker) {
    for (const each of node.children) if (!each.field || each.field === 'value') walker.visit(each);
    return withDimensions(walker.visit(child(node, 'type')), node, walker);
  },
  array_access: (node, walker) => unary('element', node.children.map((each) => walker.visit(each))[0] ?? UNKNOWN),
  class_literal(node, walker) {
    walker.visitChildren(node);
    return builtinExpr('class');
  },
  binary_expression: operation,
  parenthesized_expression: lastOf,
  unary_expression(node, walker) {
    const value = lastOf(node, walker);
    // A sign widens a small number to an `int`.
    return walker.out.lines.text[node.start] === '!'
      ? BOOLEAN
      : node.children[0]?.type.endsWith('literal')
        ? value
        : BUILTIN;
  },
  null_literal: () => NOTHING,
  true: () => BOOLEAN,
  false: () => BOOLEAN,
  string_literal: () => STRING,
  character_literal: () => builtinExpr('char'),
  decimal_integer_literal: number,
  hex_integer_literal: number,
  decimal_floating_point_literal: number,
};
