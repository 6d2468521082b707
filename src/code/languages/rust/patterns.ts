// Patterns: the variables that they declare, and the variants, fields and constants that they use.
import { atPosition, memberExpr, UNKNOWN, unary } from '../../facts/expressions.ts';
import type { Expr } from '../../facts/facts.ts';
import type { Walker } from '../common/walker.ts';
import { child, type SyntaxNode } from '../tree-sitter.ts';
import { AS_TYPE, path, standardName } from './paths.ts';

/** The grammar has no node for `_`, so positions are counted by commas. After `..` they are not known. */
function bindInOrder(node: SyntaxNode, valueAt: (position: number) => Expr, walker: Walker): undefined {
  let [position, from, isCounted] = [0, node.start, true];
  for (const each of node.children) {
    position +=
      walker.out.lines.text
        .slice(from, each.start)
        .replace(/\/\/.*/g, '')
        .split(',').length - 1;
    from = each.end;
    isCounted &&= each.type !== 'remaining_field_pattern';
    if (each.field !== 'type') bindPattern(each, isCounted ? valueAt(position) : UNKNOWN, walker);
  }
}

function bindFields(node: SyntaxNode, walker: Walker): undefined {
  const owner = unary('instance', path(child(node, 'type'), walker, AS_TYPE));
  for (const field of node.children.filter(({ type }) => type === 'field_pattern')) {
    const [id, pattern] = [child(field, 'name'), child(field, 'pattern')];
    const value = walker.member(owner, id);
    if (id?.type === 'shorthand_field_identifier') walker.local(id, value);
    else bindPattern(pattern, value, walker);
  }
}

export function bindPattern(node: SyntaxNode | undefined, value: Expr, walker: Walker): undefined {
  if (!node) return;
  switch (node.type) {
    case 'self':
      return;
    case 'identifier':
      // Only its case tells a constant or a variant from a new variable.
      return void (/^\p{Lu}/u.test(walker.text(node)) ? walker.name(node) : walker.local(node, value));
    case 'tuple_pattern':
      return bindInOrder(
        node,
        (at) => (walker.text(node).includes(',') ? atPosition('item', value, at) : value),
        walker,
      );
    case 'tuple_struct_pattern': {
      const type = path(child(node, 'type'), walker, AS_TYPE);
      const holdsValue = /^(Some|Ok)$/.test(standardName(type, walker) ?? '');
      const valueAt = (at: number): Expr =>
        holdsValue ? unary('element', value) : memberExpr(unary('instance', type), String(at));
      return bindInOrder(node, valueAt, walker);
    }
    case 'struct_pattern':
      return bindFields(node, walker);
    case 'slice_pattern':
      for (const each of node.children)
        bindPattern(each, each.type === 'captured_pattern' ? UNKNOWN : unary('element', value), walker);
      return;
    default:
      if (!node.type.endsWith('_pattern')) return void walker.visit(node);
      for (const each of node.children) {
        if (each.field === 'condition') walker.visit(each);
        else bindPattern(each, value, walker);
      }
  }
}
