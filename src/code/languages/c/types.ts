// Types and declarators. Each type evaluates to "a value of this type". A pointer is a list of what it points to, which
// keeps `p.reset()` on a smart pointer apart from `p->reset()`.
import { binary, builtinExpr, listExpr, symbolExpr, UNKNOWN, unary } from '../../facts/expressions.ts';
import { type Expr, newSymbol, Space, type SymbolFact } from '../../facts/facts.ts';
import type { Usage, Visitor, Visitors, Walker } from '../common/walker.ts';
import { child, childOfType, type SyntaxNode } from '../tree-sitter.ts';
import { fileOf } from './file.ts';
import { AS_TYPE, type Path, pathOf, standardName, usePath, visitArguments } from './names.ts';
import { HOLDERS, MAPS } from './standard-names.ts';

/** A declarator taken apart. `layers` go from the type to the name, so the last says what the name is. */
export interface Declarator {
  id: SyntaxNode | undefined;
  layers: SyntaxNode[];
  initialiser: SyntaxNode | undefined;
}

export const isFunction = (
  layer: SyntaxNode | undefined,
): layer is SyntaxNode & { type: `${string}function_declarator` } =>
  layer?.type.endsWith('function_declarator') === true;
export const isNamedType = ({ type }: SyntaxNode): boolean =>
  /^(type_identifier|qualified_identifier|template_type)$/.test(type);
const isInner = ({ type }: SyntaxNode): boolean =>
  /(declarator|identifier|_name)$|^template_|^operator_cast|^primitive_type/.test(type);

export function takeApart(node: SyntaxNode | undefined): Declarator {
  const layers: SyntaxNode[] = [];
  let id = node;
  while (id?.type.endsWith('declarator') && id.type !== 'structured_binding_declarator') {
    if (/(pointer|reference|array|function)_declarator$/.test(id.type)) layers.push(id);
    id = child(id, 'declarator') ?? id.children.find((each) => !each.field && isInner(each));
  }
  const cast = id && pathOf(id).id;
  if (cast?.type === 'operator_cast') layers.push(...takeApart(child(cast, 'declarator')).layers);
  return { id, layers, initialiser: child(node, 'value') };
}

/** The type of a name whose declarator has these layers. */
export function applyLayers(base: Expr, layers: SyntaxNode[], walker: Walker): Expr {
  return layers.reduce((type, layer, at) => {
    if (isFunction(layer))
      return walker.block(() => walkSignature(layer, type, newSymbol('', 'function', 0, Space.value), walker));
    walker.visit(child(layer, 'size'));
    return layer.type.endsWith('reference_declarator') || isFunction(layers[at - 1]) ? type : unary('list', type);
  }, base);
}

/** Walks a type and one declarator, as a parameter has, and declares the name if there is one. */
function typed(node: SyntaxNode, walker: Walker): Expr {
  const { id, layers } = takeApart(child(node, 'declarator'));
  const type = applyLayers(walker.visit(child(node, 'type')), layers, walker);
  walker.visit(child(node, 'default_value'));
  if (id) walker.local(id, type);
  return type;
}

/** Declares a function's parameters in the current block. */
export function walkSignature(layer: SyntaxNode, result: Expr, symbol: SymbolFact, walker: Walker): Expr {
  const list = child(layer, 'parameters');
  const written = fileOf(walker).code.slice(list?.start, list?.end);
  const nodes = /^\(\s*void\s*\)$/.test(written)
    ? []
    : (list?.children.filter(({ type }) => type.endsWith('declaration')) ?? []);
  const types = nodes.map((node) => {
    const type = typed(node, walker);
    if (node.type.startsWith('variadic')) return unary('rest', type);
    return node.type.startsWith('optional') ? unary('optional', type) : type;
  });
  if (/\.\.\.\s*\)$/.test(written) && types.at(-1)?.op !== 'rest') types.push(unary('rest', UNKNOWN));
  // In C, `f()` and `f(a, b)` say nothing of the parameters.
  if (fileOf(walker).isCpp || nodes.length > 0 || written.includes('void')) symbol.parameters = listExpr(types);
  const trailing = childOfType(layer, 'trailing_return_type');
  for (const part of layer.children) if (!part.field && part !== trailing) walker.visit(part);
  symbol.returns = trailing ? walker.visit(trailing.children[0]) : result;
  return symbolExpr(symbol);
}

/** A value of a standard container or smart pointer, or an iterator over one. */
function standardType(path: Path, walker: Walker): Expr | undefined {
  const holder = path.scopes.at(-1);
  if (holder && walker.text(path.id).endsWith('iterator')) {
    const container = standardType({ ...path, ...holder, scopes: path.scopes.slice(0, -1) }, walker);
    return container && unary('list', unary('each', container));
  }
  const name = (path.typeArguments && standardName(path, walker)) ?? '';
  if (!HOLDERS.has(name) && !MAPS.has(name) && name !== 'pair' && name !== 'tuple') return undefined;
  usePath({ ...path, typeArguments: undefined }, AS_TYPE, walker);
  const held = visitArguments(path, walker);
  const [first = UNKNOWN, second = UNKNOWN] = held;
  if (HOLDERS.has(name)) return unary('list', first);
  return MAPS.has(name) ? binary('map', first, second) : unary('tuple', listExpr(held));
}

/** A value of a named type. With `args`, the use is a call of its constructor. */
export function namedType(node: SyntaxNode, walker: Walker, args?: Expr): Expr {
  const path = pathOf(node);
  const usage: Usage = args ? { ...AS_TYPE, call: true, args } : AS_TYPE;
  return standardType(path, walker) ?? unary('instance', usePath(path, usage, walker));
}

const primitive: Visitor = (node, walker) => builtinExpr(walker.text(node).replace(/\s+/g, '_'));
const named: Visitor = (node, walker) => namedType(node, walker);
const inner: Visitor = (node, walker) => walker.visit(node.children[0]);

export const typeVisitors: Visitors = {
  primitive_type: primitive,
  sized_type_specifier: primitive,
  type_identifier: named,
  template_type: named,
  type_descriptor: typed,
  parameter_declaration: typed,
  optional_parameter_declaration: typed,
  dependent_type: inner,
  decltype: inner,
};
