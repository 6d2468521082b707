// Functions and properties, wherever they stand.
import { atPosition, listExpr, UNKNOWN, unary } from '../../../facts/expressions.ts';
import { type Expr, Flag, has, nameOf, Space, type SymbolFact } from '../../../facts/facts.ts';
import type { Name, Visitors, Walker } from '../../common/walker.ts';
import { child, childOfType, type SyntaxNode } from '../../tree-sitter.ts';
import { bridgeProperty } from '../bridges.ts';
import { functionValue } from '../calls.ts';
import { hasModifier, hideLocal, visibility } from '../members.ts';
import { classOf, comparable } from '../types.ts';
import { genericsOf, isType, typeIn } from './types.ts';

/** Where a declaration stands. With no flags, it is local. */
export interface Place {
  flags: number;
  /** The parameters of the primary constructor, which initialisers see. */
  parameters?: SymbolFact[];
}

export const LOCAL: Place = { flags: 0 };

/** The type that is inferred from `Shape()` admits subclasses, though that value is not one. */
const widened = (value: Expr): Expr => (value.op === 'new' ? unary('instance', value.of) : value);

function flagsOf(node: SyntaxNode, { flags }: Place, walker: Walker): number {
  // A companion's override stands in for a method of instances.
  return (hasModifier(node, 'override', walker) ? flags & ~Flag.static : flags) | visibility(node, walker);
}

export function seeParameters({ parameters = [] }: Place, walker: Walker): void {
  for (const parameter of parameters) walker.bind(parameter);
}

/** Declares the parameters of a function or a secondary constructor, and returns the list of their types. */
export function declareParameters(node: SyntaxNode, symbol: SymbolFact | undefined, walker: Walker): Expr {
  const types: Expr[] = [];
  let isRest = false;
  for (const each of childOfType(node, 'function_value_parameters')?.children ?? []) {
    const value = walker.visit(each);
    if (each.type === 'parameter') {
      walker.local(each.children[0] ?? each, isRest ? unary('list', value) : value);
      types.push(isRest ? unary('rest', value) : value);
    } else if (each.type !== 'parameter_modifiers') {
      const type = types.pop() ?? UNKNOWN;
      types.push(type.op === 'rest' ? type : unary('optional', type));
    }
    isRest = each.type === 'parameter_modifiers' && /\bvararg\b/.test(walker.text(each));
  }
  return listExpr(symbol ? types.map((type) => comparable(type, symbol)) : types);
}

/** Defines a function or a property, as a member of its receiver if it has one, and walks the rest with `walk`. */
function define(
  node: SyntaxNode,
  id: SyntaxNode,
  place: Place,
  walker: Walker,
  walk: (symbol: SymbolFact) => void,
): SymbolFact {
  const receiver = node.children.find((each) => isType(each) && each.end <= id.start);
  const extension = receiver && walker.extension({ name: '', start: receiver.start }, UNKNOWN);
  const flags = flagsOf(node, place, walker) | Flag.annotated | (extension ? Flag.member : 0);
  const [plain, member] =
    node.type === 'function_declaration' ? (['function', 'method'] as const) : (['variable', 'property'] as const);
  const options = { space: Space.value, body: childOfType(node, 'function_body') };
  const symbol = walker.out.inside(extension, () =>
    walker.define(id, node, flags & Flag.member ? member : plain, flags, options),
  );
  if (place === LOCAL && !extension) walker.bind(symbol);
  walker.within(symbol, {}, () => {
    walker.visit(childOfType(node, 'modifiers'));
    symbol.generics = genericsOf(node, walker);
    if (extension) receive(extension, symbol, walker.visit(receiver), walker);
    walk(symbol);
  });
  return symbol;
}

function receive(extension: SymbolFact, member: SymbolFact, self: Expr, walker: Walker): void {
  const extended = classOf(self);
  extension.name = (extended && nameOf(extended)) ?? '';
  if (extended && !(extended.op === 'symbol' && has(extended.symbol, Flag.typeParameter))) extension.bases = [extended];
  else member.flags |= Flag.patches;
  walker.frame.self = self;
  walker.addLevel(self);
}

/** Walks the result type and the body of a function or a getter, and returns what it gives. */
function resultOf(node: SyntaxNode, walker: Walker): Expr {
  const list = childOfType(node, 'function_value_parameters');
  const type = node.children.find((each) => isType(each) && each.start >= (list?.end ?? 0));
  const [body] = childOfType(node, 'function_body')?.children ?? [];
  const [declared, value] = [type && walker.visit(type), walker.visit(body)];
  return declared ?? (body?.type === 'block' ? UNKNOWN : widened(value));
}

export function walkFunction(node: SyntaxNode, walker: Walker, place: Place = LOCAL): undefined {
  const id = child(node, 'name');
  if (!id) return walker.visitChildren(node);
  define(node, id, place, walker, (symbol) => {
    symbol.parameters = declareParameters(node, symbol, walker);
    symbol.returns = resultOf(node, walker);
  });
}

const DECLARES = /^(modifiers|type_\w+|\w+_type|(multi_)?variable_declaration|getter|setter)$/;

function initialValue(node: SyntaxNode, walker: Walker): Expr | undefined {
  return node.children
    .filter(({ type }) => !DECLARES.test(type))
    .map((each) => walker.visit(each))
    .at(-1);
}

export function walkProperty(node: SyntaxNode, walker: Walker, place: Place): undefined {
  const variable = childOfType(node, 'variable_declaration');
  const id = childOfType(variable, 'identifier');
  if (!id) return localProperty(node, walker);
  const isMutable = /\bvar\b/.test(
    walker.out.lines.text.slice(childOfType(node, 'modifiers')?.end ?? node.start, id.start),
  );
  const property = define(node, id, place, walker, (symbol) => {
    const declared = typeIn(variable, walker);
    const initial = walker.block(() => {
      seeParameters(place, walker);
      return initialValue(node, walker);
    });
    const accessors = node.children.filter(({ type }) => type === 'getter' || type === 'setter');
    const results = accessors.map((accessor) =>
      walker.block(() => walkAccessor(accessor, declared ?? initial, walker)),
    );
    symbol.value =
      declared ?? widened(initial ?? results[accessors.findIndex(({ type }) => type === 'getter')] ?? UNKNOWN);
  });
  if (property.parent !== walker.out.parent) return;
  hideLocal(property, walker);
  bridgeProperty(property, isMutable, walker);
}

function walkAccessor(node: SyntaxNode, type: Expr | undefined, walker: Walker): Expr {
  walker.visit(childOfType(node, 'modifiers'));
  const names: (Name | undefined)[] = [{ name: 'field', start: node.start }, childOfType(node, 'identifier')];
  for (const name of names) if (name) walker.local(name, type ?? UNKNOWN);
  return resultOf(node, walker);
}

/** Declares one variable, or one for each part of the value. */
export function declareVariables(node: SyntaxNode, value: Expr, walker: Walker): void {
  if (node.type === 'multi_variable_declaration') {
    for (const [at, part] of node.children.entries()) declareVariables(part, atPosition('item', value, at), walker);
    return;
  }
  walker.visit(childOfType(node, 'annotation'));
  const [id, declared] = [childOfType(node, 'identifier'), typeIn(node, walker)];
  if (id) walker.local(id, declared ?? value, declared ? Flag.annotated : 0);
}

export const variablesIn = (node: SyntaxNode | undefined): SyntaxNode | undefined =>
  node?.children.find(({ type }) => type.endsWith('variable_declaration'));

function localProperty(node: SyntaxNode, walker: Walker): undefined {
  walker.visit(childOfType(node, 'modifiers'));
  const [variables, value] = [variablesIn(node), initialValue(node, walker)];
  if (variables) declareVariables(variables, value ?? UNKNOWN, walker);
  // The grammar takes a call of `get` or `set` on the next line for an accessor.
  for (const each of node.children) if (/^[gs]etter$/.test(each.type)) walker.visit(each);
}

export const declarationVisitors: Visitors = {
  function_declaration: walkFunction,
  property_declaration: localProperty,
  property_delegate(node, walker) {
    const value = walker.visit(node.children[0]);
    return /^by\s+lazy\s*\{/.test(walker.text(node)) ? value : UNKNOWN;
  },
  anonymous_function: (node, walker) =>
    walker.block(() => {
      const [first] = node.children;
      if (first && isType(first)) walker.addLevel(walker.visit(first));
      const parameters = declareParameters(node, undefined, walker);
      return functionValue(resultOf(node, walker), parameters);
    }),
};
