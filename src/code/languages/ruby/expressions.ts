// What the other expressions evaluate to. Nearly everything in Ruby has a value.
import { BUILTIN, either, eitherOf, NOTHING, UNKNOWN } from '../../facts/expressions.ts';
import type { Expr } from '../../facts/facts.ts';
import type { Visitor, Visitors, Walker } from '../common/walker.ts';
import { words } from '../natives.ts';
import { child, type SyntaxNode } from '../tree-sitter.ts';

/** The value of the last statement, or of a clause that rescues. */
function sequence(node: SyntaxNode, walker: Walker): Expr {
  let value = NOTHING;
  for (const each of node.children) {
    const next = walker.visit(each);
    if (each.type === 'rescue' || each.type === 'else') value = either(value, next);
    else if (each.type !== 'ensure' && each.type !== 'heredoc_body') value = next;
  }
  return value;
}

/** The value of any part but those that are only tested. */
const branches: Visitor = (node, walker) =>
  eitherOf(
    node.children.map((each) => {
      const value = walker.visit(each);
      return /^(condition|value|pattern|exceptions|variable)$/.test(each.field ?? '') ? NOTHING : value;
    }),
  );

const literal: Visitor = (node, walker) => walker.visitChildren(node) ?? BUILTIN;

const forAll = (types: string, visitor: Visitor): Visitors =>
  Object.fromEntries([...words(types)].map((type) => [type, visitor]));

export const expressionVisitors: Visitors = {
  ...forAll('begin body_statement else parenthesized_statements then', sequence),
  ...forAll('case conditional elsif if if_modifier rescue rescue_modifier unless unless_modifier when', branches),
  ...forAll(
    'array false float hash heredoc_beginning integer range regex simple_symbol string string_array symbol_array true',
    literal,
  ),
  self: (_, walker) => walker.frame.self,
  nil: () => NOTHING,
  binary(node, walker) {
    const operands = node.children.map((part) => walker.visit(part));
    const operator = walker.out.lines.text.slice(child(node, 'left')?.end, child(node, 'right')?.start);
    return /^\s*(\|\||&&|or\b|and\b)/.test(operator) ? eitherOf(operands) : UNKNOWN;
  },
  return(node, walker) {
    const [first = NOTHING, second] = node.children[0]?.children.map((part) => walker.visit(part)) ?? [];
    walker.frame.returned.push(second ? BUILTIN : first);
    return NOTHING;
  },
};
