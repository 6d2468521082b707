// Statements that declare variables or open a block.
import { atPosition, BUILTIN, UNKNOWN, unary } from '../../facts/expressions.ts';
import type { Expr } from '../../facts/facts.ts';
import type { Visitor, Visitors, Walker } from '../common/walker.ts';
import { child, children, type SyntaxNode } from '../tree-sitter.ts';

/** The values that the right of an assignment gives to this many names. */
export function spread(right: SyntaxNode | undefined, count: number, walker: Walker): Expr[] {
  const nodes = right?.type === 'expression_list' ? right.children : [right];
  const values = nodes.map((each) => walker.visit(each));
  const [only = UNKNOWN] = values;
  if (values.length >= count) return values;
  // Anything but a call gives a value and whether there was one.
  if (nodes[0]?.type !== 'call_expression') return [only, BUILTIN];
  return Array.from({ length: count }, (_, at) => atPosition('item', only, at));
}

/** Gives values to the names on the left, which `:=` declares unless this block has. */
function give(node: SyntaxNode, values: Expr[], walker: Walker): undefined {
  const [left, right] = [child(node, 'left'), child(node, 'right')];
  const declares = walker.out.lines.text.slice(left?.end, right?.start).includes(':=');
  left?.children.forEach((id, at) => {
    if (!declares) walker.visit(id);
    else if (!walker.localNamed(walker.text(id), { inThisBlock: true })) walker.local(id, values[at] ?? UNKNOWN);
  });
}

const assignment: Visitor = (node, walker) =>
  give(node, spread(child(node, 'right'), child(node, 'left')?.children.length ?? 0, walker), walker);

const block: Visitor = (node, walker) => walker.block(() => walker.visitChildren(node));

function typeSwitch(node: SyntaxNode, walker: Walker): undefined {
  walker.visit(child(node, 'initializer'));
  const tested = walker.visit(child(node, 'value'));
  const alias = child(node, 'alias')?.children[0];
  for (const branch of node.children.filter(({ field }) => field === undefined)) {
    walker.block(() => {
      const types = children(branch, 'type').map((type) => walker.visit(type));
      if (alias) walker.local(alias, types.length === 1 ? (types[0] as Expr) : tested);
      for (const part of branch.children) if (part.field !== 'type') walker.visit(part);
    });
  }
}

export const statementVisitors: Visitors = {
  short_var_declaration: assignment,
  receive_statement: assignment,
  range_clause(node, walker) {
    const collection = walker.visit(child(node, 'right'));
    return give(node, [unary('key', collection), unary('element', collection)], walker);
  },
  type_switch_statement: (node, walker) => walker.block(() => typeSwitch(node, walker)),
  block,
  if_statement: block,
  for_statement: block,
  expression_switch_statement: block,
  expression_case: block,
  default_case: block,
  communication_case: block,
};
