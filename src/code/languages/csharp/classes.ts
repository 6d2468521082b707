// Classes, structs, records, interfaces, enums and delegates.
import type { DefinitionKind } from '../../../protocol/results.ts';
import { listExpr, NOTHING, symbolExpr, UNKNOWN, unary } from '../../facts/expressions.ts';
import { Flag, has, Space, type SymbolFact } from '../../facts/facts.ts';
import type { Visitor, Visitors, Walker } from '../common/walker.ts';
import { child, childOfType, type SyntaxNode } from '../tree-sitter.ts';
import { instantiate, walkAttributes } from './calls.ts';
import { partsOf } from './directives.ts';
import { declareParameters } from './functions.ts';
import { hasModifier, wordOf } from './names.ts';
import { functionType } from './standard-types.ts';
import { declaredType, declareGenerics, usedName } from './types.ts';

function defineType(id: SyntaxNode, node: SyntaxNode, kind: DefinitionKind, walker: Walker): SymbolFact {
  const { parent } = walker.out;
  const isFinal = kind === 'struct' || kind === 'enum' || hasModifier(node, 'sealed', walker);
  const flags =
    (parent && has(parent, Flag.package) ? Flag.packaged : Flag.member | Flag.static) |
    (hasModifier(node, 'partial', walker) ? Flag.partial : 0) |
    (isFinal ? Flag.final : 0);
  return walker.define(wordOf(id, walker), node, kind, flags);
}

/** A constructor that is not written out is no definition, but it is a rival to those that are. */
function impliedConstructor(owner: SymbolFact, at: number, walker: Walker): SymbolFact {
  return walker.out.declare(owner.name, 'constructor', Flag.member | Flag.constructs, at);
}

/** Those of a record are its properties, and those of a class are variables that its whole body sees. */
function primaryConstructor(node: SyntaxNode, list: SyntaxNode, owner: SymbolFact, walker: Walker): void {
  const asProperty = (id: SyntaxNode, parameter: SyntaxNode): SymbolFact =>
    walker.define(wordOf(id, walker), parameter, 'property', Flag.member | Flag.annotated, { space: Space.value });
  const parameters = declareParameters(list, walker, node.type === 'record_declaration' ? { declare: asProperty } : {});
  impliedConstructor(owner, list.start, walker).parameters = listExpr(parameters);
}

const isField = ({ type }: SyntaxNode): boolean => type === 'field_declaration' || type === 'property_declaration';

function walkClass(node: SyntaxNode, kind: DefinitionKind, walker: Walker): undefined {
  const id = child(node, 'name');
  if (!id) return walker.visitChildren(node);
  const symbol = defineType(id, node, kind, walker);
  const self = unary('this', symbolExpr(symbol));
  walker.within(symbol, { self, owner: symbol }, () => {
    symbol.generics = declareGenerics(node, walker);
    const written = partsOf(childOfType(node, 'base_list')).flatMap((each) =>
      each.type === 'primary_constructor_base_type' ? each.children : each,
    );
    const bases = written.filter(({ type }) => type !== 'argument_list').map((each) => usedName(each, walker));
    if (kind !== 'enum') symbol.bases = bases.filter((base) => base !== UNKNOWN);
    walker.addLevel(self);
    walkAttributes(node, walker);
    const parameters = childOfType(node, 'parameter_list');
    if (parameters) primaryConstructor(node, parameters, symbol, walker);
    const passed = written.find(({ type }) => type === 'argument_list');
    if (passed) instantiate(bases[0], written[0] ?? passed, passed, walker);
    const body = child(node, 'body');
    const members = node.children.flatMap((part) => (part === body || part.type === 'ERROR' ? partsOf(part) : []));
    // Fields come first, so that `field = new()` in a method knows the type wherever that is declared.
    for (const member of members.filter(isField)) walker.visit(member);
    for (const member of members) if (!isField(member)) walker.visit(member);
    const isEmptyConstructor = (each: SymbolFact): boolean => has(each, Flag.constructs) && each.parameters === NOTHING;
    if (kind === 'struct' && !symbol.members.some(isEmptyConstructor))
      impliedConstructor(symbol, id.start, walker).parameters = NOTHING;
  });
}

const ofKind =
  (kind: DefinitionKind): Visitor =>
  (node, walker) =>
    walkClass(node, kind, walker);

export const classVisitors: Visitors = {
  class_declaration: ofKind('class'),
  struct_declaration: ofKind('struct'),
  interface_declaration: ofKind('interface'),
  enum_declaration: ofKind('enum'),
  record_declaration(node, walker) {
    const head = walker.out.lines.text.slice(node.start, child(node, 'name')?.start);
    return walkClass(node, /\bstruct\s*$/.test(head) ? 'struct' : 'class', walker);
  },
  delegate_declaration(node, walker) {
    const id = child(node, 'name');
    if (!id) return walker.visitChildren(node);
    const symbol = defineType(id, node, 'type', walker);
    walker.within(symbol, {}, () => {
      walkAttributes(node, walker);
      symbol.generics = declareGenerics(node, walker);
      const returns = declaredType(node, walker)?.value ?? UNKNOWN;
      symbol.value = functionType(declareParameters(child(node, 'parameters'), walker), returns);
    });
    return undefined;
  },
};
