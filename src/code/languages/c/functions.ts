// Functions, methods and lambdas, with or without a body.
import { eitherOf, symbolExpr, UNKNOWN, unary } from '../../facts/expressions.ts';
import { type Expr, Flag, newSymbol, Space, type SymbolFact, UNNAMED } from '../../facts/facts.ts';
import type { Name, Walker } from '../common/walker.ts';
import { child, childOfType, type SyntaxNode } from '../tree-sitter.ts';
import { atHomeOf, define } from './definitions.ts';
import { fileOf, withState } from './file.ts';
import { pathOf, usePath, visitArguments } from './names.ts';
import { applyLayers, type Declarator, takeApart, walkSignature } from './types.ts';

export function hasSpecifier(node: SyntaxNode, keyword: string, walker: Walker): boolean {
  return node.children.some((each) => each.type === 'storage_class_specifier' && walker.text(each) === keyword);
}

function nameOfFunction(id: SyntaxNode, walker: Walker): Name {
  return id.type === 'operator_cast' ? { name: walker.text(id).replace(/\s*\([\s\S]*/, ''), start: id.start } : id;
}

/** Walks all of a function but its type and declarator. One with an `auto` result gives what it returns. */
function walkBody(node: SyntaxNode, symbol: SymbolFact, walker: Walker): void {
  withState(walker, { place: 'block' }, () => {
    for (const part of node.children) if (!/^(type|declarator|captures)$/.test(part.field ?? '')) walker.visit(part);
  });
  const isDeduced = (child(node, 'type')?.type ?? 'placeholder_type_specifier') === 'placeholder_type_specifier';
  const { returned } = walker.frame;
  if (isDeduced && symbol.returns === UNKNOWN && returned.length > 0) symbol.returns = eitherOf(returned);
}

/** A class with one of these operators is a pointer or a container of the tree's own. */
function declareElement({ name, parent, returns = UNKNOWN }: SymbolFact, at: number, walker: Walker): void {
  const operator = /^operator\s*(->|\[\])$/.exec(name)?.[1];
  if (!operator || !parent) return;
  const element = walker.out.declare(UNNAMED.index, 'property', Flag.member | Flag.annotated, at);
  element.value = operator === '->' ? unary('element', returns) : returns;
}

/** `result` walks the type before the declarator. */
export function declareFunction(
  node: SyntaxNode,
  { id, layers }: Declarator,
  result: () => Expr,
  walker: Walker,
): void {
  const signature = layers.at(-1);
  if (!id || !signature) return;
  const path = pathOf(id);
  const isStatic = hasSpecifier(node, 'static', walker);
  const isDefined = node.type === 'function_definition' || child(node, 'default_value') !== undefined;
  const { place } = fileOf(walker);
  // These announce something that the same file goes on to define, or that only one block can see.
  if (!isDefined && (place === 'block' || (isStatic && place === 'namespace'))) {
    applyLayers(result(), layers, walker);
    usePath(path, {}, walker);
    return;
  }
  const firstUse = walker.out.useCount;
  const base = result();
  const name = nameOfFunction(path.id, walker);
  atHomeOf(path, walker, () => {
    const isMember = fileOf(walker).place === 'class';
    const constructs = isMember && !child(node, 'type') && walker.text(name) === walker.out.parent?.name;
    const flags =
      (constructs ? Flag.constructs : 0) | (isDefined ? 0 : Flag.prototype) | (isStatic ? Flag.included : 0);
    const body = childOfType(node, 'field_initializer_list') ?? child(node, 'body');
    const symbol = define(
      name,
      node,
      constructs ? 'constructor' : isMember ? 'method' : 'function',
      { flags, body },
      walker,
    );
    walker.out.creditUses(firstUse, symbol);
    walker.within(symbol, {}, () => {
      visitArguments(path, walker);
      walkSignature(signature, applyLayers(base, layers.slice(0, -1), walker), symbol, walker);
      walkBody(node, symbol, walker);
    });
    if (isMember) declareElement(symbol, id.start, walker);
  });
}

export function lambda(node: SyntaxNode, walker: Walker): Expr {
  const symbol = newSymbol('', 'function', 0, Space.value);
  symbol.returns = UNKNOWN;
  walker.within(undefined, {}, () => {
    for (const capture of child(node, 'captures')?.children ?? []) {
      const id = child(capture, 'left');
      const value = walker.visit(child(capture, 'right') ?? capture);
      if (id) walker.local(id, value);
    }
    const [signature] = takeApart(child(node, 'declarator')).layers;
    if (signature) walkSignature(signature, UNKNOWN, symbol, walker);
    walkBody(node, symbol, walker);
  });
  return symbolExpr(symbol);
}
