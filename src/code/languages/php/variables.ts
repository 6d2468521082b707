// Variables. One lives as long as its function, and may hold anything that it is given there.
import { either, NOTHING, symbolExpr, UNKNOWN, unary } from '../../facts/expressions.ts';
import type { Expr, SymbolFact } from '../../facts/facts.ts';
import type { Visitor, Visitors, Walker } from '../common/walker.ts';
import { child, type SyntaxNode } from '../tree-sitter.ts';
import { docBefore, docType } from './doc-types.ts';

export function withoutReference(node: SyntaxNode | undefined): SyntaxNode | undefined {
  return node?.type === 'by_ref' ? node.children[0] : node;
}

/** One that is read before it is given a value has that from an including file or through a reference. */
export function variableNamed(id: SyntaxNode, walker: Walker): SymbolFact {
  return walker.localNamed(walker.text(id)) ?? walker.local(id, UNKNOWN, 0);
}

/** Gives a value to whatever can be assigned to. `doc` is the comment before the statement. */
function give(written: SyntaxNode | undefined, value: Expr, doc: string, walker: Walker): Expr {
  const target = withoutReference(written);
  switch (target?.type) {
    case 'variable_name': {
      const held = docType(doc, 'var', walker.text(target), walker) ?? value;
      walker.assign(target, held);
      return held;
    }
    case 'list_literal':
      for (const item of target.children) give(item, UNKNOWN, doc, walker);
      return value;
    case 'subscript_expression':
      for (const key of target.children.slice(1)) walker.visit(key);
      give(target.children[0], unary('list', value), '', walker);
      return value;
    case 'member_access_expression':
    case 'scoped_property_access_expression':
      walker.out.assignMember(walker.text(child(target, 'name')).replace('$', ''), value);
  }
  walker.visit(target);
  return value;
}

const assignment: Visitor = (node, walker) =>
  give(child(node, 'left'), walker.visit(child(node, 'right')), docBefore(node, walker), walker);

function foreach(node: SyntaxNode, walker: Walker): undefined {
  const [source, target, ...body] = node.children;
  const [key, item] = target?.type === 'pair' ? target.children : [undefined, target];
  const each = unary('each', walker.visit(source));
  give(key, UNKNOWN, '', walker);
  // A `@var` that names no variable may be about the collection.
  give(item, each, docBefore(node, walker).includes('$') ? docBefore(node, walker) : '', walker);
  for (const part of body) walker.visit(part);
}

export const variableVisitors: Visitors = {
  variable_name: (node, walker) =>
    walker.text(node) === '$this' ? walker.frame.self : symbolExpr(variableNamed(node, walker)),
  assignment_expression: assignment,
  reference_assignment_expression: assignment,
  augmented_assignment_expression(node, walker) {
    const [left, right] = [child(node, 'left'), child(node, 'right')];
    if (!walker.out.lines.text.slice(left?.end, right?.start).includes('??=')) return walker.visitChildren(node);
    return either(walker.visit(left), assignment(node, walker) ?? UNKNOWN);
  },
  foreach_statement: foreach,
  global_declaration: (node, walker) =>
    void node.children.map((each) => give(each, UNKNOWN, docBefore(node, walker), walker)),
  static_variable_declaration: (node, walker) =>
    give(child(node, 'name'), child(node, 'value') ? walker.visit(child(node, 'value')) : NOTHING, '', walker),
  catch_clause(node, walker) {
    give(child(node, 'name'), walker.visit(child(node, 'type')), '', walker);
    return void walker.visit(child(node, 'body'));
  },
};
