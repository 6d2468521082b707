// Functions, methods and closures. Each has variables of its own, and sees outer ones only if it captures them.
import { UNKNOWN, unary } from '../../facts/expressions.ts';
import { Flag, Space, type SymbolFact } from '../../facts/facts.ts';
import type { Visitors, Walker } from '../common/walker.ts';
import { child, childOfType, type SyntaxNode } from '../tree-sitter.ts';
import { defineProperty, memberFlags } from './classes.ts';
import { docBefore, docType } from './doc-types.ts';
import { inNamespace } from './names.ts';
import { bestType } from './types.ts';
import { variableNamed, withoutReference } from './variables.ts';

function declareParameter(node: SyntaxNode, doc: string, walker: Walker): void {
  const id = withoutReference(child(node, 'name'));
  const type = bestType(child(node, 'type'), docType(doc, 'param', walker.text(id), walker), walker) ?? UNKNOWN;
  for (const part of node.children) if (part.field !== 'name' && part.field !== 'type') walker.visit(part);
  if (!id) return;
  if (node.type === 'property_promotion_parameter') defineProperty(id, node, type, walker);
  walker.local(id, node.type === 'variadic_parameter' ? unary('list', type) : type, 0);
}

/** Walks a function in the current block. */
function walkInside(node: SyntaxNode, symbol: SymbolFact | undefined, walker: Walker): undefined {
  const doc = docBefore(node, walker);
  walker.visit(child(node, 'attributes'));
  for (const parameter of child(node, 'parameters')?.children ?? []) declareParameter(parameter, doc, walker);
  const returns = bestType(child(node, 'return_type'), docType(doc, 'return', '', walker), walker);
  if (symbol) symbol.returns = returns ?? UNKNOWN;
  for (const part of node.children) if (part.field === 'body' || part.type === 'ERROR') walker.visit(part);
}

function walkFunction(
  node: SyntaxNode,
  symbol: SymbolFact | undefined,
  walker: Walker,
  captured: SymbolFact[] = [],
): undefined {
  const walk = (): undefined => {
    for (const variable of captured) walker.bind(variable);
    return walkInside(node, symbol, walker);
  };
  return walker.out.inside(symbol, () => walker.block(walk, { isolated: true }));
}

export const functionVisitors: Visitors = {
  function_definition(node, walker) {
    const id = child(node, 'name');
    const symbol =
      id && inNamespace(walker, () => walker.define(id, node, 'function', Flag.packaged, { space: Space.value }));
    return walkFunction(node, symbol, walker);
  },
  method_declaration(node, walker) {
    const id = child(node, 'name');
    const constructs = walker.text(id).toLowerCase() === '__construct';

    const role = constructs ? Flag.constructs : 0;
    const symbol =
      id &&
      walker.define(id, node, constructs ? 'constructor' : 'method', memberFlags(node) | role, { space: Space.value });
    return walkFunction(node, symbol, walker);
  },
  anonymous_function(node, walker) {
    const captured = childOfType(node, 'anonymous_function_use_clause')?.children ?? [];
    return walkFunction(
      node,
      undefined,
      walker,
      captured.map((each) => variableNamed(withoutReference(each) ?? each, walker)),
    );
  },
  arrow_function: (node, walker) => walker.block(() => walkInside(node, undefined, walker)),
  property_hook: (node, walker) => walkFunction(node, undefined, walker),
};
