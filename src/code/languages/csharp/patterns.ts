// Patterns, and the other places in an expression that declare a variable.
import { UNKNOWN } from '../../facts/expressions.ts';
import type { Expr } from '../../facts/facts.ts';
import type { Visitor, Visitors, Walker } from '../common/walker.ts';
import { child, children, type SyntaxNode } from '../tree-sitter.ts';
import { declareLocal, wordOf } from './names.ts';
import { expectedOf, visitAs } from './targets.ts';
import { declaredType } from './types.ts';

/** The `A.B` of `{ A.B: pattern }`. */
function memberPath(node: SyntaxNode | undefined, tested: Expr, walker: Walker): Expr {
  if (node?.type === 'identifier') return walker.member(tested, wordOf(node, walker));
  if (node?.type !== 'member_access_expression') return walker.visit(node);
  return memberPath(child(node, 'name'), memberPath(child(node, 'expression'), tested, walker), walker);
}

/** Its variables have the type that it names, or else that of what it tests. */
const declaring: Visitor = (node, walker) => {
  const { value } = declaredType(node, walker) ?? expectedOf(node);
  for (const id of children(node, 'name')) declareLocal(id, value, walker);
  for (const part of node.children.filter(({ field }) => !field)) {
    if (part.type === 'property_pattern_clause') for (const each of part.children) visitAs(each, { value }, walker);
    else walker.visit(part);
  }
  return value;
};

const combining: Visitor = (node, walker) => void node.children.map((each) => visitAs(each, expectedOf(node), walker));

export const patternVisitors: Visitors = {
  declaration_pattern: declaring,
  recursive_pattern: declaring,
  var_pattern: declaring,
  list_pattern: declaring,
  type_pattern: declaring,
  parenthesized_variable_designation: declaring,
  declaration_expression: declaring,
  catch_declaration: declaring,
  negated_pattern: combining,
  parenthesized_pattern: combining,
  or_pattern: combining,
  subpattern(node, walker) {
    const [name, pattern] = node.children.length > 1 ? node.children : [undefined, node.children[0]];
    return visitAs(pattern, { value: name ? memberPath(name, expectedOf(node).value, walker) : UNKNOWN }, walker);
  },
  is_pattern_expression(node, walker) {
    const value = walker.visit(child(node, 'expression'));
    return void visitAs(child(node, 'pattern'), { value }, walker);
  },
};
