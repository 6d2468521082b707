import type { Node } from 'oxc-parser';
import { eitherOf, symbolExpr, UNKNOWN, unary } from '../../../facts/expressions.ts';
import { DEFAULT_EXPORT, type Expr, Flag, has, type SymbolFact } from '../../../facts/facts.ts';
import type { FunctionNode } from './nodes.ts';
import { annotationOf, destructure } from './patterns.ts';
import type { Frame, NodeOf, Visitors, Walker } from './walker.ts';

/** Functions, and the signatures in types. */
export interface Callable {
  type: string;
  params: Node[];
  typeParameters?: Node | null;
  returnType?: Node | null;
  body?: Node | null;
  async?: boolean;
  generator?: boolean;
}

/** Where a function's signature ends. */
export function bodyStart(node: { body?: { start: number } | null; end: number }): number {
  return node.body?.start ?? node.end;
}

/**
 * Walks a function's signature and body. `symbol` is its definition, if it has one; `receiver` says what
 * `this` is, if the function is a method.
 */
export function walkFunction(
  node: Callable,
  walker: Walker,
  symbol?: SymbolFact,
  receiver?: Omit<Frame, 'returned'>,
): void {
  const inherited = node.type === 'ArrowFunctionExpression' ? walker.frame : (receiver ?? { self: UNKNOWN });
  const frame: Frame = { self: inherited.self, owner: inherited.owner, isStatic: inherited.isStatic, returned: [] };
  const walk = (): void => {
    const { id } = node as Partial<FunctionNode>;
    if (symbol && id && node.type === 'FunctionExpression') walker.scope.bind(symbol, id.name);
    walker.scoped('function', () => {
      walker.visit(node.typeParameters);
      for (const parameter of node.params) declareParameter(parameter, walker);
      const declared = node.returnType ? walker.visit(node.returnType) : undefined;
      if (node.body?.type === 'BlockStatement') walker.visitAll(node.body.body);
      else if (node.body) frame.returned.push(walker.visit(node.body));
      if (symbol) addReturn(symbol, declared ?? inferredReturn(node, frame));
    });
  };
  walker.out.inside(symbol, () => walker.framed(frame, () => walker.scoped('block', walk)));
}

function inferredReturn(node: Callable, { returned }: Frame): Expr {
  if (node.generator || !node.body) return UNKNOWN;
  return node.async ? unary('promise', eitherOf(returned)) : eitherOf(returned);
}

function addReturn(symbol: SymbolFact, returns: Expr): void {
  symbol.returns = symbol.returns ? eitherOf([symbol.returns, returns]) : returns;
}

function declareParameter(parameter: Node, walker: Walker): void {
  const node = parameter.type === 'TSParameterProperty' ? parameter.parameter : parameter;
  if ('decorators' in parameter) walker.visitAll(parameter.decorators as Node[] | undefined);
  const annotation = annotationOf(node.type === 'AssignmentPattern' ? node.left : node, walker);
  if (node.type === 'Identifier' && node.name === 'this') {
    walker.frame.self = annotation ?? UNKNOWN;
    return;
  }
  const binding = { value: annotation ?? UNKNOWN, annotated: annotation !== undefined, picked: false };
  destructure(node, binding, walker, (id, { value, annotated, picked }) => {
    const local = walker.declare(id, 'variable', annotated ? Flag.annotated : 0);
    local.value = value;
    if (picked) local.forwards = value;
    const { owner } = walker.frame;
    if (parameter.type !== 'TSParameterProperty' || !owner) return;
    const flags = Flag.definition | Flag.member | Flag.annotated;
    const field = walker.out.inside(owner, () => walker.out.declare(id.name, 'property', flags, id.start));
    field.value = value;
    walker.place(field, parameter, id.start, parameter.end);
  });
}

/** Declares a function statement. Its overloads and its implementation are one definition. */
export function declareFunction(node: NodeOf<'FunctionDeclaration'>, walker: Walker): Expr {
  const id = node.id ?? { name: DEFAULT_EXPORT, start: node.start };
  const overloaded = walker.scope.own(id.name).find((other) => other.kind === 'function' && isSignature.has(other));
  const symbol = overloaded ?? walker.declare(id, 'function', Flag.definition);
  noteOverload(symbol, node);
  walker.place(symbol, node, id.start, bodyStart(node));
  walkFunction(node, walker, symbol);
  return symbolExpr(symbol);
}

/** Functions and methods of which only signatures have been seen so far. */
export const isSignature = new WeakSet<SymbolFact>();

export function noteOverload(symbol: SymbolFact, node: Pick<Callable, 'body'>): void {
  if (node.body) isSignature.delete(symbol);
  else isSignature.add(symbol);
}

function functionExpression(node: FunctionNode, walker: Walker): Expr {
  const { id } = node;
  if (!id) {
    walkFunction(node, walker);
    return UNKNOWN;
  }
  // In `const Row = memo(function Row() {})`, the inner name is the same definition again.
  const { parent } = walker.out;
  if (parent?.name === id.name && parent.kind === 'variable' && has(parent, Flag.definition)) {
    walkFunction(node, walker, parent);
    return UNKNOWN;
  }
  const symbol = walker.out.declare(id.name, 'function', Flag.definition, id.start);
  walker.place(symbol, node, id.start, bodyStart(node));
  walkFunction(node, walker, symbol);
  return symbolExpr(symbol);
}

export const functionVisitors: Visitors = {
  FunctionDeclaration: declareFunction,
  TSDeclareFunction: declareFunction,
  FunctionExpression: functionExpression,
  ArrowFunctionExpression: functionExpression,
  ReturnStatement(node, walker) {
    if (node.argument) walker.frame.returned.push(walker.visit(node.argument));
    return undefined;
  },
};
