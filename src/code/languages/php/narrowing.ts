// Conditions. Where `$x instanceof C` is known to hold, `$x` is a `C`.
import { admitType } from '../../facts/builder.ts';
import { binary, either, NOTHING, symbolExpr, UNKNOWN } from '../../facts/expressions.ts';
import type { Expr } from '../../facts/facts.ts';
import type { Visitor, Visitors, Walker } from '../common/walker.ts';
import { child, type SyntaxNode } from '../tree-sitter.ts';
import { classNamed, isName, usedClass } from './names.ts';
import { variableNamed } from './variables.ts';

function operatorOf(node: SyntaxNode, { out: { lines } }: Walker): string {
  return lines.text.slice(child(node, 'left')?.end, child(node, 'right')?.start).trim().toLowerCase();
}

/** The `instanceof` tests that hold if a condition does. */
function testsIn(node: SyntaxNode | undefined, walker: Walker): SyntaxNode[] {
  if (node?.type === 'parenthesized_expression') return testsIn(node.children[0], walker);
  if (node?.type !== 'binary_expression') return [];
  const operator = operatorOf(node, walker);
  if (operator === '&&' || operator === 'and') return node.children.flatMap((each) => testsIn(each, walker));
  return operator === 'instanceof' && node.children[0]?.type === 'variable_name' && isName(node.children[1])
    ? [node]
    : [];
}

/** Whether a variable may be given a value in a node. */
function mayChange(name: string, node: SyntaxNode, walker: Walker): boolean {
  const targets = /^(foreach_statement|catch_clause)$/.test(node.type)
    ? node.children.slice(1, 2)
    : node.type.endsWith('assignment_expression')
      ? node.children.slice(0, 1)
      : [];
  return (
    targets.some((each) => walker.text(each).includes(name) && each.type !== 'member_access_expression') ||
    node.children.some((each) => mayChange(name, each, walker))
  );
}

/** Walks what runs only if `condition`, which has been walked, is true. */
function visitIfTrue(condition: SyntaxNode | undefined, node: SyntaxNode | undefined, walker: Walker): Expr {
  const hidden = testsIn(condition, walker).flatMap(({ children: [id, type] }) => {
    const name = walker.text(id);
    if (
      !id ||
      !node ||
      !condition ||
      name === '$this' ||
      [condition, node].some((each) => mayChange(name, each, walker))
    )
      return [];
    const variable = variableNamed(id, walker);
    walker.local(id, binary('narrowed', symbolExpr(variable), classNamed(walker.text(type), walker)));
    return variable;
  });
  const value = walker.visit(node);
  for (const variable of hidden.toReversed()) walker.bind(variable);
  return value;
}

const branches: Visitor = (node, walker) => {
  const condition = child(node, 'condition');
  for (const part of node.children) visitIfTrue(part.field === 'body' ? condition : undefined, part, walker);
  return undefined;
};

export const narrowingVisitors: Visitors = {
  if_statement: branches,
  else_if_clause: branches,
  while_statement: branches,
  conditional_expression(node, walker) {
    const [condition, body] = [child(node, 'condition'), child(node, 'body')];
    const tested = walker.visit(condition);
    return either(body ? visitIfTrue(condition, body, walker) : tested, walker.visit(child(node, 'alternative')));
  },
  binary_expression(node, walker) {
    const [left, right, operator] = [child(node, 'left'), child(node, 'right'), operatorOf(node, walker)];
    const first = walker.visit(left);
    if (operator === 'instanceof') {
      const type = usedClass(right, walker);
      admitType(first, isName(right) ? type : UNKNOWN);
      return NOTHING;
    }
    const second = visitIfTrue(operator === '&&' || operator === 'and' ? left : undefined, right, walker);
    // `+` joins arrays too.
    return operator === '??' || operator === '+' ? either(first, second) : NOTHING;
  },
};
