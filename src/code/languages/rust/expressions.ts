// Expressions and statements: the uses in them, and what they evaluate to.
import { atPosition, BUILTIN, eitherOf, listExpr, NOTHING, UNKNOWN, unary } from '../../facts/expressions.ts';
import type { Expr } from '../../facts/facts.ts';
import type { Visitor, Visitors, Walker } from '../common/walker.ts';
import { child, type SyntaxNode } from '../tree-sitter.ts';
import { call, closure, structLiteral } from './calls.ts';
import { path } from './paths.ts';
import { bindPattern } from './patterns.ts';

const all = (node: SyntaxNode, walker: Walker): Expr[] => node.children.map((each) => walker.visit(each));
const last: Visitor = (node, walker) => all(node, walker).at(-1);
const builtin: Visitor = () => BUILTIN;
const leaves: Visitor = (node, walker) => walker.visitChildren(node) ?? NOTHING;
/** A future of the tree's own gives something else than itself, so `await` is no different from `?`. */
const unwrapped: Visitor = (node, walker) => unary('element', walker.visit(node.children[0]));

const binding: Visitor = (node, walker) => {
  const declared = child(node, 'type') && walker.visit(child(node, 'type'));
  const value = walker.visit(child(node, 'value'));
  walker.visit(child(node, 'alternative'));
  bindPattern(child(node, 'pattern'), declared ?? value, walker);
  return BUILTIN;
};

/** Walks `body` with the variables of a node's pattern in scope. */
function withPattern(node: SyntaxNode, value: Expr, body: string, walker: Walker): Expr {
  return walker.block(() => {
    bindPattern(child(node, 'pattern'), value, walker);
    return walker.visit(child(node, body));
  });
}

function field(node: SyntaxNode, walker: Walker): Expr {
  const [receiver, id] = [walker.visit(child(node, 'value')), child(node, 'field')];
  if (id?.type !== 'integer_literal') return walker.member(receiver, id);
  return atPosition('item', receiver, Number(walker.text(id)));
}

export const expressionVisitors: Visitors = {
  identifier: (node, walker) => (walker.text(node) === 'None' ? unary('list', NOTHING) : path(node, walker)),
  self: (_, walker) => walker.frame.self,
  scoped_identifier: path,
  field_expression: field,
  call_expression: call,
  closure_expression: closure,
  struct_expression: structLiteral,
  let_declaration: binding,
  let_condition: binding,
  if_expression(node, walker) {
    const value = walker.block(() => {
      walker.visit(child(node, 'condition'));
      return walker.visit(child(node, 'consequence'));
    });
    return eitherOf([value, walker.visit(child(node, 'alternative'))]);
  },
  match_expression(node, walker) {
    const tested = walker.visit(child(node, 'value'));
    const arms = child(node, 'body')?.children ?? [];
    return eitherOf(
      arms.map((arm) => (arm.type === 'match_arm' ? withPattern(arm, tested, 'value', walker) : walker.visit(arm))),
    );
  },
  for_expression: (node, walker) =>
    void withPattern(node, unary('each', walker.visit(child(node, 'value'))), 'body', walker),
  while_expression: (node, walker) => walker.block(() => walker.visitChildren(node)),
  expression_statement: last,
  else_clause: last,
  unsafe_block: last,
  parenthesized_expression: last,
  reference_expression: last,
  type_cast_expression: last,
  unary_expression(node, walker) {
    const value = last(node, walker);
    return walker.out.lines.text[node.start] === '*' ? value : UNKNOWN;
  },
  try_expression: unwrapped,
  await_expression: unwrapped,
  async_block: (node, walker) => unary('promise', last(node, walker) ?? UNKNOWN),
  index_expression(node, walker) {
    const [collection = UNKNOWN] = all(node, walker);
    return node.children[1]?.type === 'range_expression'
      ? unary('list', unary('element', collection))
      : unary('element', collection);
  },
  tuple_expression: (node, walker) => unary('tuple', listExpr(all(node, walker))),
  array_expression: (node, walker) => unary('list', all(node, walker)[0] ?? UNKNOWN),
  return_expression: leaves,
  break_expression: leaves,
  continue_expression: leaves,
  string_literal: builtin,
  raw_string_literal: builtin,
  char_literal: builtin,
  integer_literal: builtin,
  float_literal: builtin,
  boolean_literal: builtin,
};
