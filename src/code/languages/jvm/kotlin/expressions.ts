// Expressions: the uses in them, and what they evaluate to.
import { builtinExpr, either, NOTHING, UNKNOWN, unary } from '../../../facts/expressions.ts';
import type { Expr } from '../../../facts/facts.ts';
import type { Visitor, Visitors, Walker } from '../../common/walker.ts';
import { childOfType, type SyntaxNode } from '../../tree-sitter.ts';
import { REFERENCE, referenceReceiver } from '../calls.ts';
import { isCapitalised } from '../imports.ts';
import { superOf } from '../members.ts';
import { BOOLEAN, classOf, numberType, STRING, typeMeaning } from '../types.ts';
import { call, functionNamed, infixCall, memberOf, walkArguments } from './calls.ts';
import { lambda } from './lambdas.ts';
import { assume, operatorOf } from './statements.ts';
import { typeIn } from './types.ts';

/** The grammar takes these for names. */
const KEYWORDS: ReadonlyMap<string, Expr> = new Map([
  ['true', BOOLEAN],
  ['false', BOOLEAN],
  ['null', NOTHING],
  ['break', NOTHING],
  ['continue', NOTHING],
]);

const valuesOf = (node: SyntaxNode, walker: Walker): Expr[] => node.children.map((each) => walker.visit(each));

/** `a.b`, `a::b` or `::b`. */
function navigation(node: SyntaxNode, walker: Walker): Expr {
  const id = node.children.at(-1);
  const object = node.children.length > 1 || id?.type !== 'identifier' ? node.children[0] : undefined;
  if (!object) return id ? walker.use(functionNamed(walker.text(id), walker), id, REFERENCE) : UNKNOWN;
  const isReference = walker.out.lines.text.slice(object.end, id === object ? node.end : id?.start).includes('::');
  const receiver = isReference ? beforeColons(object, walker) : walker.visit(object);
  const name = walker.text(id);
  if (!id || id === object || name === 'class') return builtinExpr('KClass');
  return walker.use(memberOf(receiver, name, walker), id, isReference ? REFERENCE : {});
}

/** What stands before `::` is a type or a value, and the grammar cannot tell which. */
function beforeColons(node: SyntaxNode, walker: Walker): Expr {
  const isPath = node.type === 'user_type' && node.children.every(({ type }) => type === 'identifier');
  const [first = node, ...rest] = isPath ? node.children : [];
  const head = walker.text(first) === 'this' ? walker.frame.self : walker.visit(first);
  return referenceReceiver(rest.reduce((owner, id) => walker.member(owner, id), head));
}

function operation(node: SyntaxNode, walker: Walker): Expr {
  const [operator, [left, ...right]] = [operatorOf(node, walker), node.children];
  const first = walker.visit(left);
  const second = walker.block(() => {
    if (operator === '&&' || operator === '||') assume(left, operator === '&&', walker);
    return right.map((each) => walker.visit(each)).at(-1) ?? UNKNOWN;
  });
  if (operator === '?:') return either(first, second);
  if (/^([=!]==?|[<>]=?|&&|\|\|)$/.test(operator)) return BOOLEAN;
  // Any class may define the others.
  return first === STRING ? STRING : UNKNOWN;
}

/** The grammar leaves `$name` in the text of a one-line string. */
function template(node: SyntaxNode, walker: Walker): Expr {
  for (const part of node.children) {
    if (part.type === 'interpolation') walker.visitChildren(part);
    const name =
      walker.text(part) === '$' &&
      /^[\p{L}_][\p{L}\p{N}_]*/u.exec(walker.out.lines.text.slice(part.end, node.end))?.[0];
    if (name) walker.name({ name, start: part.end });
  }
  return STRING;
}

const first: Visitor = (node, walker) => valuesOf(node, walker)[0];
const last: Visitor = (node, walker) => valuesOf(node, walker).at(-1);
const number: Visitor = (node, walker) => numberType(walker.text(node));

export const expressionVisitors: Visitors = {
  identifier: (node, walker) => KEYWORDS.get(walker.text(node)) ?? walker.name(node),
  this_expression(node, walker) {
    const label = walker.text(node.children[0]);
    if (!label) return walker.frame.self;
    return isCapitalised(label) ? unary('instance', typeMeaning(label, walker)) : UNKNOWN;
  },
  super_expression(node, walker) {
    const type = typeIn(node, walker);
    if (type) return classOf(type);
    return childOfType(node, 'identifier') ? UNKNOWN : superOf(walker);
  },
  navigation_expression: navigation,
  callable_reference: navigation,
  call_expression: call,
  infix_expression: infixCall,
  value_arguments: (node, walker) => walkArguments(node, UNKNOWN, walker),
  lambda_literal: lambda,
  binary_expression: operation,
  index_expression: (node, walker) => unary('element', first(node, walker) ?? UNKNOWN),
  // The grammar reads `!a.b` as a member of `!a`, so an operator must keep the value.
  unary_expression: first,
  parenthesized_expression: first,
  as_expression: last,
  annotated_expression: last,
  labeled_expression: last,
  string_literal: template,
  multiline_string_literal: template,
  character_literal: () => builtinExpr('char'),
  number_literal: number,
  float_literal: number,
};
