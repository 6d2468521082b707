// Primary and secondary constructors.
import { listExpr, UNKNOWN, unary } from '../../../facts/expressions.ts';
import { type Expr, Flag, Space, type SymbolFact } from '../../../facts/facts.ts';
import type { Walker } from '../../common/walker.ts';
import { childOfType, type SyntaxNode } from '../../tree-sitter.ts';
import { bridgeProperty } from '../bridges.ts';
import { delegate, hasModifier, visibility } from '../members.ts';
import { comparable } from '../types.ts';
import { walkArguments } from './calls.ts';
import { declareParameters } from './declarations.ts';

/** A constructor has no name in Kotlin, so it takes that of its class, as in Java. */
function defineConstructor(node: SyntaxNode, walker: Walker): SymbolFact {
  const list = node.children.find(({ type }) => type.endsWith('_parameters')) ?? node;
  const id = { name: walker.frame.owner?.name ?? 'constructor', start: list.start };
  const flags = Flag.member | Flag.constructs | visibility(node, walker);
  const symbol = walker.define(id, node, 'constructor', flags, {
    space: Space.value,
    body: childOfType(node, 'block'),
  });
  walker.out.inside(symbol, () => walker.visit(childOfType(node, 'modifiers')));
  return symbol;
}

/** Returns the parameters, of which those with `val` or `var` are properties. */
export function primaryConstructor(node: SyntaxNode, walker: Walker): SymbolFact[] {
  const symbol = defineConstructor(node, walker);
  const types: Expr[] = [];
  const parameters = (childOfType(node, 'class_parameters')?.children ?? []).map((each) => {
    const [modifiers, id = each] = [childOfType(each, 'modifiers'), childOfType(each, 'identifier')];
    const rest = each.children.filter((part) => part !== id && part !== modifiers);
    walker.visit(modifiers);
    const [type = UNKNOWN, fallback] = walker.out.inside(symbol, () => rest.map((part) => walker.visit(part)));
    const isRest = hasModifier(each, 'vararg', walker);
    types.push(comparable(isRest ? unary('rest', type) : fallback ? unary('optional', type) : type, symbol));
    const value = isRest ? unary('list', type) : type;
    const keyword = walker.out.lines.text.slice(modifiers?.end ?? each.start, id.start).trim();
    if (!keyword) return walker.local(id, value);
    const flags = Flag.member | Flag.annotated | visibility(each, walker);
    const property = walker.define(id, each, 'property', flags, { space: Space.value, body: { start: each.end } });
    property.value = value;
    bridgeProperty(property, keyword === 'var', walker);
    return property;
  });
  symbol.parameters = listExpr(types);
  return parameters;
}

export function secondaryConstructor(node: SyntaxNode, walker: Walker): void {
  const symbol = defineConstructor(node, walker);
  walker.within(symbol, {}, () => {
    symbol.parameters = declareParameters(node, symbol, walker);
    const call = childOfType(node, 'constructor_delegation_call');
    if (call) delegate(call, walkArguments(call.children[0], UNKNOWN, walker), walker);
    walker.visit(childOfType(node, 'block'));
  });
}
