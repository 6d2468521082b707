// Statements that open a block, and the lists of statements and declarations.
import { UNKNOWN, unary } from '../../facts/expressions.ts';
import type { Visitor, Visitors, Walker } from '../common/walker.ts';
import { child, type SyntaxNode } from '../tree-sitter.ts';
import { declareGiven } from './declarations.ts';
import { walkAsides } from './directives.ts';
import { fileOf, withState } from './file.ts';

/** A declaration starts with the macros that were taken out before it on its line. */
function withLeadingMacros(node: SyntaxNode, walker: Walker): SyntaxNode {
  if (!/^(declaration|field_declaration|function_definition)$/.test(node.type)) return node;
  const { lines } = walker.out;
  const lineStart = lines.startOf(lines.lineAt(node.start));
  const { asides, code } = fileOf(walker);
  const from = lineStart + code.slice(lineStart, node.start).trimEnd().length;
  const next = asides.findLast(({ start }) => start >= from);
  return next && next.start < node.start ? { ...node, start: next.start } : node;
}

/** Walks the children of a node in turn with the directives between them. */
export function walkSequence(node: SyntaxNode, walker: Walker): undefined {
  for (const each of node.children) {
    const whole = withLeadingMacros(each, walker);
    walkAsides(each.start, walker);
    walker.visit(whole);
  }
  walkAsides(node.end, walker);
}

const block: Visitor = (node, walker) => walker.block(() => walker.visitChildren(node));

export const statementVisitors: Visitors = {
  declaration_list: walkSequence,
  field_declaration_list: walkSequence,
  compound_statement: (node, walker) =>
    walker.block(() => {
      const { isCpp, place } = fileOf(walker);
      // A body that follows a macro, as a test's does, may be a method of any class.
      if (isCpp && place !== 'block') walker.addLevel(UNKNOWN);
      return withState(walker, { place: 'block' }, () => walkSequence(node, walker));
    }),
  for_range_loop: (node, walker) =>
    walker.block(() => {
      walker.visit(child(node, 'initializer'));
      declareGiven(node, unary('each', walker.visit(child(node, 'right'))), walker);
      return walker.visit(child(node, 'body'));
    }),
  return_statement(node, walker) {
    for (const each of node.children) walker.frame.returned.push(walker.visit(each));
    return undefined;
  },
  if_statement: block,
  for_statement: block,
  while_statement: block,
  switch_statement: block,
  catch_clause: block,
};
