// Classes and their members.
import { listExpr, NOTHING, symbolExpr } from '../../../facts/expressions.ts';
import { type Expr, Flag, has, Space, type SymbolFact } from '../../../facts/facts.ts';
import type { Visitor, Visitors, Walker } from '../../common/walker.ts';
import { child, childOfType, children, type SyntaxNode } from '../../tree-sitter.ts';
import { bridgeAccessors } from '../bridges.ts';
import { defineEnumConstant, hasModifier, hideLocal, inClass, visibility } from '../members.ts';
import { classOf, comparable } from '../types.ts';
import { walkArguments } from './calls.ts';
import { declareParameter } from './statements.ts';
import { genericsOf, withDimensions } from './types.ts';

const AS_VALUE = { space: Space.value };

function memberFlags(node: SyntaxNode, walker: Walker): number {
  const isStatic = node.type === 'constant_declaration' || hasModifier(node, 'static', walker);
  return Flag.member | Flag.annotated | visibility(node, walker) | (isStatic ? Flag.static : 0);
}

function basesOf(node: SyntaxNode, walker: Walker): Expr[] {
  const interfaces = child(node, 'interfaces') ?? childOfType(node, 'extends_interfaces');
  const types = [...(child(node, 'superclass')?.children ?? []), ...(interfaces?.children[0]?.children ?? [])];
  return types.flatMap((type) => classOf(walker.visit(type)) ?? []);
}

function typeDeclaration(kind: 'class' | 'interface' | 'enum'): Visitor {
  return (node, walker) => {
    const [id, body] = [child(node, 'name'), child(node, 'body')];
    if (!id) return walker.visitChildren(node);
    const { parent } = walker.out;
    const place = parent === walker.frame.owner ? Flag.member : parent && has(parent, Flag.package) ? Flag.packaged : 0;
    const symbol = walker.define(id, node, kind, place | visibility(node, walker));
    if (!place) walker.bind(symbol);
    walker.within(symbol, {}, () => {
      symbol.generics = genericsOf(node, walker);
      symbol.bases = basesOf(node, walker);
      inClass(symbol, walker, () => {
        walker.visit(childOfType(node, 'modifiers'));
        walker.visit(child(node, 'permits'));
        if (node.type === 'record_declaration') walkRecord(node, symbol, walker);
        else walker.visitChildren(body);
        bridgeAccessors(symbol, walker);
      });
    });
  };
}

/** A component is a field, a method of the same name, and a parameter of the canonical constructor. */
function walkRecord(node: SyntaxNode, record: SymbolFact, walker: Walker): void {
  const [components, members] = [child(node, 'parameters'), child(node, 'body')?.children ?? []];
  const types = (components?.children ?? []).map((component) =>
    declareParameter(component, walker, (id, type) => {
      const isWritten = members.some(
        (each) => walker.text(child(each, 'name')) === walker.text(id) && !child(each, 'parameters')?.children[0],
      );
      if (isWritten) {
        walker.define(id, component, 'property', Flag.member | Flag.annotated, AS_VALUE).value = type;
        return;
      }
      const accessor = walker.define(id, component, 'method', Flag.member, AS_VALUE);
      accessor.parameters = NOTHING;
      accessor.returns = type;
      const field = walker.out.declare(accessor.name, 'property', Flag.member | Flag.annotated, id.start);
      field.value = type;
      field.forwards = symbolExpr(accessor);
    }),
  );
  for (const member of members) walker.visit(member);
  const spelled = (list: SyntaxNode | undefined): string => walker.text(list).replace(/\s|\bfinal\b/g, '');
  const isCanonical = (each: SyntaxNode): boolean =>
    each.type === 'constructor_declaration' && spelled(child(each, 'parameters')) === spelled(components);
  if (members.some(isCanonical)) return;
  const canonical =
    record.members.find((each) => has(each, Flag.constructs) && !each.parameters) ??
    walker.out.declare(record.name, 'constructor', Flag.member | Flag.constructs, node.start);
  canonical.parameters = listExpr(types.map((type) => comparable(type, canonical)));
}

function callable(node: SyntaxNode, walker: Walker): undefined {
  const id = child(node, 'name');
  if (!id) return walker.visitChildren(node);
  const constructs = node.type.endsWith('constructor_declaration');
  const flags = memberFlags(node, walker) | (constructs ? Flag.constructs : 0);
  const symbol = walker.define(id, node, constructs ? 'constructor' : 'method', flags, AS_VALUE);
  walker.within(symbol, {}, () => {
    symbol.generics = genericsOf(node, walker);
    symbol.returns = withDimensions(walker.visit(child(node, 'type')), node, walker);
    const types = child(node, 'parameters')?.children.flatMap((each) =>
      each.type === 'receiver_parameter' ? [] : comparable(declareParameter(each, walker), symbol),
    );
    symbol.parameters = node.type.startsWith('annotation') ? NOTHING : types && listExpr(types);
    for (const each of node.children)
      if (!each.field || each.field === 'value' || each.field === 'body') walker.visit(each);
  });
}

function fields(node: SyntaxNode, walker: Walker): undefined {
  let type: Expr | undefined;
  for (const declarator of children(node, 'declarator')) {
    const id = child(declarator, 'name') ?? declarator;
    const symbol = walker.define(id, node, 'property', memberFlags(node, walker), AS_VALUE);
    hideLocal(symbol, walker);
    walker.within(symbol, {}, () => {
      if (!type) walker.visit(childOfType(node, 'modifiers'));
      type ??= walker.visit(child(node, 'type'));
      symbol.value = withDimensions(type, declarator, walker);
      walker.visit(child(declarator, 'value'));
    });
  }
}

function enumConstant(node: SyntaxNode, walker: Walker): undefined {
  const body = child(node, 'body');
  defineEnumConstant(child(node, 'name') ?? node, node, body, walker, {
    walkArguments: (call) => walkArguments(node, call, walker),
    walkBody: () => walker.visitChildren(body),
  });
}

export const declarationVisitors: Visitors = {
  class_declaration: typeDeclaration('class'),
  record_declaration: typeDeclaration('class'),
  interface_declaration: typeDeclaration('interface'),
  annotation_type_declaration: typeDeclaration('interface'),
  enum_declaration: typeDeclaration('enum'),
  enum_constant: enumConstant,
  method_declaration: callable,
  constructor_declaration: callable,
  compact_constructor_declaration: callable,
  annotation_type_element_declaration: callable,
  field_declaration: fields,
  constant_declaration: fields,
};
