// Types and signatures. Each type evaluates to "a value of this type". A pointer is taken for what it points to.
import { BUILTIN, binary, genericExpr, listExpr, symbolExpr, UNKNOWN, unary } from '../../facts/expressions.ts';
import { type Expr, Flag, has, newSymbol, Space, type SymbolFact } from '../../facts/facts.ts';
import type { Usage, Visitor, Visitors, Walker } from '../common/walker.ts';
import { child, children, type SyntaxNode } from '../tree-sitter.ts';
import { BASIC_TYPES } from './standard-names.ts';

/** The name of a type, with its package and arguments. */
export function typeName(node: SyntaxNode | undefined, walker: Walker, usage?: Usage): Expr {
  switch (node?.type) {
    case 'type_identifier':
      return walker.name(node, usage);
    case 'qualified_type':
      return walker.member(walker.meaning(walker.text(child(node, 'package'))), child(node, 'name'), usage);
    case 'generic_type': {
      const name = typeName(child(node, 'type'), walker, usage);
      return genericExpr(name, child(node, 'type_arguments')?.children.map((each) => walker.visit(each)) ?? []);
    }
    default:
      walker.visit(node);
      return UNKNOWN;
  }
}

export function declareGenerics(node: SyntaxNode, walker: Walker): Expr | undefined {
  const groups = child(node, 'type_parameters')?.children;
  // A constraint may name any of the parameters.
  const declared = groups?.map((group) => children(group, 'name').map((id) => walker.typeParameter(id)));
  groups?.forEach((group, at) => {
    const bound = walker.visit(child(group, 'type'));
    for (const symbol of declared?.[at] ?? []) symbol.value = bound;
  });
  return declared && listExpr(declared.flat().map(symbolExpr));
}

/** Declares the names in a list of parameters or results, and returns the type of each. */
function declareAll(list: SyntaxNode | undefined, walker: Walker, later: (() => void)[]): Expr[] {
  if (list?.type !== 'parameter_list') return list ? [walker.visit(list)] : [];
  return list.children.flatMap((group) => {
    const written = walker.visit(child(group, 'type'));
    const type = group.type === 'variadic_parameter_declaration' ? unary('list', written) : written;
    const ids = children(group, 'name');
    later.push(() => ids.map((id) => walker.local(id, type)));
    return ids.length > 0 ? ids.map(() => type) : type;
  });
}

/** Walks parameters and results in the current block. A parameter may hide a package only after all the types. */
export function walkSignature(node: SyntaxNode, symbol: SymbolFact, walker: Walker): Expr {
  const later: (() => void)[] = [];
  const parameters = declareAll(child(node, 'parameters'), walker, later);
  const results = declareAll(child(node, 'result'), walker, later);
  for (const declare of later) declare();
  // Their number is enough to tell most methods that cannot implement an interface.
  if (symbol.kind === 'method') symbol.parameters = listExpr(parameters.map(() => UNKNOWN));
  symbol.returns = results.length > 1 ? unary('tuple', listExpr(results)) : (results[0] ?? UNKNOWN);
  return symbolExpr(symbol);
}

export function anonymousFunction(node: SyntaxNode, walker: Walker): Expr {
  return walker.block(() => {
    const itself = walkSignature(node, newSymbol('', 'function', 0, Space.value), walker);
    walker.visitChildren(child(node, 'body'));
    return itself;
  });
}

/** Walks the inside of a struct or an interface. Those of a type that is written in place are not definitions. */
export function walkMembers(type: SyntaxNode, owner: SymbolFact, walker: Walker): undefined {
  const declare = (id: SyntaxNode, node: SyntaxNode, kind: 'method' | 'property'): SymbolFact =>
    has(owner, Flag.definition)
      ? walker.define(id, node, kind, Flag.member | Flag.annotated)
      : walker.out.declare(walker.text(id), kind, Flag.member | Flag.annotated, id.start, Space.both);
  for (const node of (type.type === 'struct_type' ? type.children[0] : type)?.children ?? []) {
    const ids = children(node, 'name');
    if (node.type === 'method_elem' && ids[0]) {
      const method = declare(ids[0], node, 'method');
      walker.within(method, {}, () => walkSignature(node, method, walker));
      continue;
    }
    const written = child(node, 'type') ?? node;
    const value = walker.visit(written);
    for (const id of ids) declare(id, node, 'property').value = value;
    if (ids.length > 0 || value.op !== 'instance') continue;
    owner.bases.push(value.of);
    // An embedded type is a field of its own name too.
    const plain = written.type === 'generic_type' ? child(written, 'type') : written;
    if (type.type === 'struct_type' && plain) declare(child(plain, 'name') ?? plain, node, 'property').value = value;
  }
}

function anonymousType(node: SyntaxNode, walker: Walker): Expr {
  const isStruct = node.type === 'struct_type';
  if (!isStruct && node.children.length === 0) return UNKNOWN;
  const owner = walker.out.declare(
    '',
    isStruct ? 'struct' : 'interface',
    isStruct ? Flag.final : Flag.structural,
    node.start,
    Space.both,
  );
  walker.out.inside(owner, () => walkMembers(node, owner, walker));
  return unary('instance', symbolExpr(owner));
}

const named: Visitor = (node, walker) => unary('instance', typeName(node, walker));
const inner: Visitor = (node, walker) =>
  node.children.length === 1 ? walker.visit(node.children[0]) : walker.visitChildren(node);
const sequence: Visitor = (node, walker) => {
  walker.visit(child(node, 'length'));
  return unary('list', walker.visit(child(node, 'element') ?? child(node, 'value')));
};

export const typeVisitors: Visitors = {
  type_identifier: (node, walker) => (BASIC_TYPES.has(walker.text(node)) ? BUILTIN : named(node, walker)),
  qualified_type: named,
  generic_type: named,
  pointer_type: inner,
  parenthesized_type: inner,
  type_elem: inner,
  type_constraint: inner,
  slice_type: sequence,
  array_type: sequence,
  implicit_length_array_type: sequence,
  // A loop's first variable gets a key, and a channel's items count as both.
  channel_type(node, walker) {
    const item = walker.visit(child(node, 'value'));
    return binary('map', item, item);
  },
  map_type: (node, walker) => binary('map', walker.visit(child(node, 'key')), walker.visit(child(node, 'value'))),
  function_type: anonymousFunction,
  struct_type: anonymousType,
  interface_type: anonymousType,
};
