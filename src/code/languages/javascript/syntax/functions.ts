import type { Node } from 'oxc-parser';
import {
  atPosition,
  callExpr,
  eitherOf,
  listExpr,
  NOTHING,
  symbolExpr,
  UNKNOWN,
  unary,
} from '../../../facts/expressions.ts';
import {
  DEFAULT_EXPORT,
  type Expr,
  Flag,
  has,
  newSymbol,
  Space,
  type SymbolFact,
  UNNAMED,
} from '../../../facts/facts.ts';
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
 * Walks a function's signature and body, and returns the function. `symbol` is its definition, if it has one;
 * `receiver` says what `this` is, if the function is a method.
 */
export function walkFunction(
  node: Callable,
  walker: Walker,
  symbol?: SymbolFact,
  receiver?: Omit<Frame, 'returned'>,
): Expr {
  const expected = walker.expectedOf(node);
  const inherited = node.type === 'ArrowFunctionExpression' ? walker.frame : (receiver ?? { self: UNKNOWN });
  const { self, owner, isStatic } = inherited;
  const frame: Frame = { self, owner, isStatic, returned: [], returns: undefined };
  const signature = signatureFor(symbol, node, walker);
  const walk = (): void => {
    const { id } = node as Partial<FunctionNode>;
    if (symbol && id && node.type === 'FunctionExpression') walker.scope.bind(symbol, id.name);
    walker.scoped('function', () => {
      signature.generics = declareGenerics(node.typeParameters, walker);
      const parameters: Expr[] = [];
      for (const parameter of node.params) {
        const given = expected && atPosition('parameter', expected, parameters.length);
        const type = declareParameter(parameter, given, walker);
        if (type) parameters.push(type);
      }
      signature.parameters = walker.isTypeScript ? listExpr(parameters) : undefined;
      const declared = node.returnType ? walker.visit(node.returnType) : undefined;
      const returns = declared ?? (expected && callExpr(expected));
      frame.returns = returns && node.async ? unary('await', returns) : returns;
      if (node.body?.type === 'BlockStatement') walker.visitAll(node.body.body);
      else if (node.body) frame.returned.push(walker.visit(walker.expect(node.body, frame.returns)));
      signature.returns = declared ?? inferredReturn(node, frame);
    });
  };
  walker.out.inside(symbol, () => walker.framed(frame, () => walker.scoped('block', walk)));
  return symbolExpr(symbol ?? signature);
}

/** What takes a function's parameters and result. Callers see the overloads of a function, and not its own. */
function signatureFor(symbol: SymbolFact | undefined, node: Callable, walker: Walker): SymbolFact {
  if (symbol && !symbol.returns) return symbol;
  const isOverload = symbol !== undefined && !node.body;
  const signature = newSymbol(isOverload ? UNNAMED.call : '', 'function', isOverload ? Flag.member : 0, Space.value);
  if (isOverload) walker.out.adopt(symbol, signature);
  return signature;
}

/** Declares type parameters in the current scope, and returns the list of them. */
export function declareGenerics(node: Node | null | undefined, walker: Walker): Expr | undefined {
  return node?.type === 'TSTypeParameterDeclaration'
    ? listExpr(node.params.map((each) => walker.visit(each)))
    : undefined;
}

function inferredReturn(node: Callable, { returned }: Frame): Expr {
  if (node.generator || !node.body) return UNKNOWN;
  return node.async ? unary('promise', unary('await', eitherOf(returned))) : eitherOf(returned);
}

/** Returns its declared type, unless it is `this`. `given` is what the place of the function says that it gets. */
function declareParameter(parameter: Node, given: Expr | undefined, walker: Walker): Expr | undefined {
  const node = parameter.type === 'TSParameterProperty' ? parameter.parameter : parameter;
  if ('decorators' in parameter) walker.visitAll(parameter.decorators as Node[] | undefined);
  const annotation = annotationOf(node.type === 'AssignmentPattern' ? node.left : node, walker);
  if (node.type === 'Identifier' && node.name === 'this') {
    walker.frame.self = annotation ?? UNKNOWN;
    return undefined;
  }
  const isRest = node.type === 'RestElement';
  // TypeScript gives a parameter the type of its default.
  const fallback = walker.isTypeScript && node.type === 'AssignmentPattern' ? NOTHING : UNKNOWN;
  const binding = {
    value: annotation ?? (isRest ? UNKNOWN : (given ?? fallback)),
    annotated: annotation !== undefined,
    picked: false,
  };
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
  const type = annotation ?? UNKNOWN;
  if (isRest) return unary('rest', unary('element', type));
  return node.type === 'AssignmentPattern' || ('optional' in node && node.optional) ? unary('optional', type) : type;
}

/** Declares a function statement. Its overloads and its implementation are one definition. */
function declareFunction(node: NodeOf<'FunctionDeclaration'>, walker: Walker): Expr {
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
  if (!id) return walkFunction(node, walker);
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
    if (node.argument) walker.frame.returned.push(walker.visit(walker.expect(node.argument, walker.frame.returns)));
    return undefined;
  },
};
