// Classes, interfaces, traits and enums, with their properties and constants.
import type { DefinitionKind } from '../../../protocol/results.ts';
import { callExpr, symbolExpr, UNKNOWN, unary } from '../../facts/expressions.ts';
import { type Expr, Flag, has, Space, type SymbolFact } from '../../facts/facts.ts';
import type { Visitor, Visitors, Walker } from '../common/walker.ts';
import { child, childOfType, type SyntaxNode } from '../tree-sitter.ts';
import { docBefore, docType } from './doc-types.ts';
import { inNamespace, isName, superclasses, traits, usedClass } from './names.ts';
import { bestType, keywordType } from './types.ts';

export function memberFlags(node: SyntaxNode): number {
  return Flag.member | (childOfType(node, 'static_modifier') ? Flag.static : 0);
}

/** A property is named without its `$`, as it is where it is read. */
export function defineProperty(
  variable: SyntaxNode,
  node: SyntaxNode,
  type: Expr | undefined,
  walker: Walker,
): SymbolFact {
  const word = { name: walker.text(variable).replace(/^&?\s*\$/, ''), start: variable.start };
  // Only what is private is sure to have all its assignments in this file.
  const isFollowed = !type && walker.text(childOfType(node, 'visibility_modifier')) === 'private';
  const flags = memberFlags(node) | (isFollowed ? 0 : Flag.annotated);
  const symbol = walker.out.inside(walker.frame.owner, () =>
    walker.define(word, node, 'property', flags, { space: Space.value }),
  );
  symbol.value = type;
  return symbol;
}

function walkClass(node: SyntaxNode, symbol: SymbolFact, walker: Walker): void {
  const namesIn = (clause: string): Expr[] =>
    childOfType(node, clause)?.children.map((each) => usedClass(each, walker)) ?? [];
  walker.within(symbol, { self: unary('this', symbolExpr(symbol)), owner: symbol }, () => {
    walker.visit(child(node, 'attributes'));
    const bases = namesIn('base_clause');
    if (bases[0]) superclasses.set(symbol, bases[0]);
    for (const part of node.children) if (part.field === 'body' || part.type === 'ERROR') walker.visitChildren(part);
    // Its traits, which the body has added, come before its superclass.
    symbol.bases.push(...bases, ...namesIn('class_interface_clause'));
  });
}

const ofKind =
  (kind: DefinitionKind): Visitor =>
  (node, walker) => {
    const id = child(node, 'name');
    if (!id) return walker.visitChildren(node);
    const flags = Flag.packaged | (kind === 'enum' || childOfType(node, 'final_modifier') ? Flag.final : 0);
    const symbol = inNamespace(walker, () => walker.define(id, node, kind, flags));
    if (node.type === 'trait_declaration') traits.add(symbol);
    return void walkClass(node, symbol, walker);
  };

/** `T::a insteadof U` and `T::a as b` each give the class a member that is the trait's. */
function adaptTrait(rule: SyntaxNode, owner: SymbolFact, walker: Walker): void {
  const [source, other] = rule.children.filter(({ type }) => type !== 'visibility_modifier');
  const [trait, id] = source?.type === 'name' ? [undefined, source] : (source?.children ?? []);
  if (!id) return;
  const from = trait ? usedClass(trait, walker) : unary('super', symbolExpr(owner));
  const method = walker.member(from, id, { args: UNKNOWN });
  const isChoice = rule.type === 'use_instead_of_clause';
  if (isChoice) usedClass(other, walker);
  const name = isChoice ? id : other;
  if (name) walker.out.declare(walker.text(name), 'method', Flag.member | Flag.alias, name.start).value = method;
}

function defineConstant(node: SyntaxNode, declaration: SyntaxNode, walker: Walker): SymbolFact | undefined {
  const id = childOfType(node, 'name');
  if (!id) return walker.visitChildren(node);
  const isMember = walker.frame.owner !== undefined;
  const flags = Flag.annotated | (isMember ? Flag.member | Flag.static : Flag.packaged);
  const symbol = walker.define(id, declaration, isMember ? 'property' : 'variable', flags, { space: Space.value });
  symbol.value = walker.out.inside(symbol, () =>
    node.children.map((part) => (part === id ? UNKNOWN : walker.visit(part))).at(-1),
  );
  return symbol;
}

export const classVisitors: Visitors = {
  class_declaration: ofKind('class'),
  trait_declaration: ofKind('class'),
  interface_declaration: ofKind('interface'),
  enum_declaration: ofKind('enum'),
  anonymous_class(node, walker) {
    walker.visit(childOfType(node, 'arguments'));
    const symbol = walker.out.declare('', 'class', 0, node.start, Space.both);
    walkClass(node, symbol, walker);
    const superclass = superclasses.get(symbol);
    const hasConstructor = symbol.members.some(({ name }) => name === '__construct');
    if (superclass && !hasConstructor) walker.use(superclass, node, { call: true, space: Space.type });
    return callExpr(symbolExpr(symbol), UNKNOWN, 'new');
  },
  use_declaration(node, walker) {
    const { owner } = walker.frame;
    if (!owner) return walker.visitChildren(node);
    owner.bases.push(...node.children.filter(isName).map((each) => usedClass(each, walker)));
    for (const rule of childOfType(node, 'use_list')?.children ?? []) adaptTrait(rule, owner, walker);
    return undefined;
  },
  property_declaration(node, walker) {
    for (const element of node.children.filter(({ type }) => type === 'property_element')) {
      const variable = child(element, 'name');
      const documented = docType(docBefore(node, walker), 'var', walker.text(variable), walker);
      const first = walker.out.useCount;
      const type = bestType(child(node, 'type'), documented, walker);
      walker.visit(child(node, 'attributes'));
      const initial = child(element, 'default_value') && walker.visit(child(element, 'default_value'));
      walker.visit(childOfType(node, 'property_hook_list'));
      if (!variable) continue;
      const symbol = defineProperty(variable, node, type, walker);
      if (!has(symbol, Flag.annotated)) symbol.value = initial;
      walker.out.creditUses(first, symbol);
    }
    return undefined;
  },
  const_declaration(node, walker) {
    for (const part of node.children) {
      if (part.type === 'const_element') defineConstant(part, node, walker);
      else walker.visit(part);
    }
    return undefined;
  },
  enum_case(node, walker) {
    const symbol = defineConstant(node, node, walker);
    if (symbol) symbol.value = keywordType('self', walker);
    return undefined;
  },
};
