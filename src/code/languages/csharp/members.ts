// Fields, properties, events, indexers and the values of enums.
import { symbolExpr, unary } from '../../facts/expressions.ts';
import { Flag, Space, type SymbolFact, UNNAMED } from '../../facts/facts.ts';
import type { Visitor, Visitors, Walker } from '../common/walker.ts';
import { child, childOfType, type SyntaxNode } from '../tree-sitter.ts';
import { walkAttributes } from './calls.ts';
import { declareParameters, memberFlags, walkBody } from './functions.ts';
import { wordOf } from './names.ts';
import { typesIn, visitAs } from './targets.ts';
import { declaredType, type Type, UNTYPED, usedName } from './types.ts';

function defineField(id: SyntaxNode, node: SyntaxNode, walker: Walker): SymbolFact {
  const options = { space: Space.value, body: child(node, 'accessors') };
  return walker.define(wordOf(id, walker), node, 'property', memberFlags(node, walker) | Flag.annotated, options);
}

function giveType(symbol: SymbolFact, type: Type = UNTYPED): Type {
  symbol.value = type.value;
  if (symbol.parent) typesIn(symbol.parent).set(symbol.name, type);
  return type;
}

/** Walks a property, an event or an indexer. */
function walkAccessors(node: SyntaxNode, symbol: SymbolFact, walker: Walker): undefined {
  walker.within(symbol, {}, () => {
    walkAttributes(node, walker);
    const type = giveType(symbol, declaredType(node, walker));
    walker.visit(childOfType(node, 'explicit_interface_specifier'));
    declareParameters(child(node, 'parameters'), walker);
    for (const accessor of child(node, 'accessors')?.children ?? []) {
      walker.block(() => {
        const isGetter = /\bget\s*$/.test(walker.out.lines.text.slice(accessor.start, child(accessor, 'body')?.start));
        if (!isGetter) walker.local({ name: 'value', start: accessor.start }, type.value);
        walkAttributes(accessor, walker);
        walkBody(accessor, type, walker);
      });
    }
    walkBody(node, type, walker);
  });
}

const property: Visitor = (node, walker) => {
  const id = child(node, 'name');
  return id ? walkAccessors(node, defineField(id, node, walker), walker) : walker.visitChildren(node);
};

const fields: Visitor = (node, walker) => {
  const declaration = childOfType(node, 'variable_declaration');
  let shared: Type | undefined;
  for (const declarator of declaration?.children.filter(({ field }) => field !== 'type') ?? []) {
    const id = child(declarator, 'name');
    const symbol = id && defineField(id, node, walker);
    walker.within(symbol, {}, () => {
      if (!shared) walkAttributes(node, walker);
      shared ??= declaredType(declaration, walker) ?? UNTYPED;
      if (symbol) giveType(symbol, shared);
      for (const part of declarator.children) if (part !== id) visitAs(part, shared, walker);
    });
  }
  return undefined;
};

export const memberVisitors: Visitors = {
  field_declaration: fields,
  event_field_declaration: fields,
  property_declaration: property,
  event_declaration: property,
  indexer_declaration: (node, walker) =>
    walkAccessors(
      node,
      walker.out.declare(UNNAMED.index, 'property', Flag.member | Flag.annotated, node.start),
      walker,
    ),
  enum_member_declaration(node, walker) {
    const [id, { owner }] = [child(node, 'name'), walker.frame];
    const symbol = id && defineField(id, node, walker);
    if (symbol && owner) symbol.value = unary('instance', symbolExpr(owner));
    walker.within(symbol, {}, () => node.children.map((part) => part !== id && walker.visit(part)));
    return undefined;
  },
  explicit_interface_specifier: (node, walker) => usedName(node.children[0], walker),
};
