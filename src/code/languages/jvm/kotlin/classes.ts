// Classes, objects and companions, and type aliases.
import { NOTHING, symbolExpr } from '../../../facts/expressions.ts';
import { Flag, type SymbolFact } from '../../../facts/facts.ts';
import type { Visitors, Walker } from '../../common/walker.ts';
import { child, childOfType, type SyntaxNode } from '../../tree-sitter.ts';
import { anonymousClass, defineEnumConstant, hasModifier, hideLocal, inClass, visibility } from '../members.ts';
import { basesOf } from './bases.ts';
import { walkArguments } from './calls.ts';
import { primaryConstructor, secondaryConstructor } from './constructors.ts';
import { LOCAL, type Place, seeParameters, walkFunction, walkProperty } from './declarations.ts';
import { genericsOf, typeIn } from './types.ts';

type Declare = (node: SyntaxNode, walker: Walker, place: Place) => unknown;

const MEMBER: Place = { flags: Flag.member };

const bodyOf = (node: SyntaxNode): SyntaxNode | undefined =>
  node.children.find(({ type }) => type.endsWith('class_body'));

export function walkDeclarations(nodes: SyntaxNode[] | undefined, place: Place, walker: Walker): void {
  for (const node of nodes ?? []) {
    const declare = DECLARATIONS.get(node.type);
    if (declare) declare(node, walker, place);
    else walker.visit(node);
  }
}

/** Declares a further name by which the members of a class are reached, as in `Cache.INSTANCE` or `Cart.Companion`. */
function declareHandle(name: string, owner: SymbolFact, at: number, walker: Walker): void {
  walker.out.declare(name, 'property', Flag.member | Flag.static | Flag.annotated, at).value = symbolExpr(owner);
}

function kindOf(node: SyntaxNode, id: SyntaxNode, walker: Walker): 'class' | 'interface' | 'enum' {
  if (hasModifier(node, 'enum', walker)) return 'enum';
  return /\binterface\s+$/.test(walker.out.lines.text.slice(node.start, id.start)) ? 'interface' : 'class';
}

function walkClass(node: SyntaxNode, walker: Walker, place: Place = LOCAL): undefined {
  const [id, body, primary] = [child(node, 'name'), bodyOf(node), childOfType(node, 'primary_constructor')];
  if (!id) return walker.visitChildren(node);
  const symbol = walker.define(id, node, kindOf(node, id, walker), place.flags | visibility(node, walker), { body });
  if (place === LOCAL) walker.bind(symbol);
  walker.within(symbol, {}, () => {
    symbol.generics = genericsOf(node, walker);
    const { levels } = walker;
    inClass(symbol, walker, () => {
      walker.visit(childOfType(node, 'modifiers'));
      const parameters = primary && walker.block(() => primaryConstructor(primary, walker));
      for (const each of parameters ?? []) if (each.kind === 'property') hideLocal(each, walker);
      const inside: Place = { flags: Flag.member, parameters };
      symbol.bases = walker.block(() => {
        seeParameters(inside, walker);
        return basesOf(node, walker, levels);
      });
      if (node.type === 'object_declaration') declareHandle('INSTANCE', symbol, id.start, walker);
      walkDeclarations(body?.children, inside, walker);
    });
  });
}

/** The members of a companion count as static members of its class, since that is how they are used. */
function companion(node: SyntaxNode, walker: Walker): void {
  const { owner } = walker.frame;
  walker.visit(childOfType(node, 'modifiers'));
  // Its bases are looked up around the class, whose own lineage they become part of.
  const bases = basesOf(node, walker, walker.levels.op === 'pair' ? walker.levels.other : NOTHING);
  if (owner) declareHandle(walker.text(child(node, 'name')) || 'Companion', owner, node.start, walker);
  owner?.bases.push(...bases);
  walkDeclarations(bodyOf(node)?.children, { flags: Flag.member | Flag.static }, walker);
}

function enumEntry(node: SyntaxNode, walker: Walker): void {
  const [id = node, body] = [childOfType(node, 'identifier'), bodyOf(node)];
  defineEnumConstant(id, node, body, walker, {
    walkArguments: (call) => walkArguments(childOfType(node, 'value_arguments'), call, walker),
    walkBody: () => walkDeclarations(body?.children, MEMBER, walker),
  });
}

function typeAlias(node: SyntaxNode, walker: Walker, { flags }: Place): void {
  const symbol = walker.define(child(node, 'type') ?? node, node, 'type', flags | visibility(node, walker));
  walker.within(symbol, {}, () => {
    walker.visit(childOfType(node, 'modifiers'));
    symbol.generics = genericsOf(node, walker);
    symbol.value = typeIn(node, walker);
  });
}

const DECLARATIONS: ReadonlyMap<string, Declare> = new Map<string, Declare>([
  ['class_declaration', walkClass],
  ['object_declaration', walkClass],
  ['companion_object', companion],
  ['function_declaration', walkFunction],
  ['property_declaration', walkProperty],
  ['secondary_constructor', secondaryConstructor],
  ['enum_entry', enumEntry],
  ['type_alias', typeAlias],
  ['ERROR', (node, walker, place) => walkDeclarations(node.children, place, walker)],
  [
    'anonymous_initializer',
    (node, walker, place) =>
      walker.block(() => {
        seeParameters(place, walker);
        walker.visitChildren(node);
      }),
  ],
]);

export const classVisitors: Visitors = {
  class_declaration: walkClass,
  object_declaration: walkClass,
  object_literal: (node, walker) =>
    anonymousClass(node, basesOf(node, walker, walker.levels), walker, () =>
      walkDeclarations(bodyOf(node)?.children, MEMBER, walker),
    ),
};
