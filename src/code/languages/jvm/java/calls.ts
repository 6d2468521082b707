// Calls, instantiations, method references and lambdas.
import {
  atPosition,
  eitherOf,
  genericExpr,
  listExpr,
  lookupExpr,
  memberExpr,
  packageExpr,
  UNKNOWN,
  unary,
} from '../../../facts/expressions.ts';
import { type Expr, packageOf, Space } from '../../../facts/facts.ts';
import type { Walker } from '../../common/walker.ts';
import { child, childOfType, type SyntaxNode } from '../../tree-sitter.ts';
import { functionValue, REFERENCE, referenceReceiver, walkCall } from '../calls.ts';
import { isFacade } from '../imports.ts';
import { anonymousClass, calledName } from '../members.ts';
import { shapeOf } from '../standard-names.ts';
import { declareParameter } from './statements.ts';
import { splitName } from './types.ts';

/** `expected` is the type that the lambda's place gives it. */
export function lambda(node: SyntaxNode, walker: Walker, expected: Expr = UNKNOWN): Expr {
  const [list, body] = [child(node, 'parameters'), child(node, 'body')];
  return walker.within(undefined, {}, () => {
    (list?.type === 'identifier' ? [list] : (list?.children ?? [])).forEach((parameter, at) => {
      if (parameter.type === 'identifier') walker.local(parameter, atPosition('parameter', expected, at));
      else declareParameter(parameter, walker);
    });
    const value = walker.visit(body);
    return functionValue(body?.type === 'block' ? eitherOf(walker.frame.returned) : value);
  });
}

export function walkArguments(node: SyntaxNode, call: Expr, walker: Walker): Expr {
  const nodes = child(node, 'arguments')?.children ?? [];
  const values = nodes.map((each, at) =>
    each.type === 'lambda_expression' ? lambda(each, walker, atPosition('argument', call, at)) : walker.visit(each),
  );
  return nodes.some(({ type }) => type === 'ERROR') ? UNKNOWN : listExpr(values);
}

/** A method of a class, or a top-level function of the Kotlin file that Java knows by that name. */
function methodOf(object: SyntaxNode, name: string, walker: Walker): Expr {
  const receiver = walker.visit(object);
  const path = /^(identifier|field_access)$/.test(object.type) ? walker.text(object) : '';
  if (!isFacade(path) || !walker.out.parent) return memberExpr(receiver, name);
  const home = path.includes('.') ? path.replace(/\.[^.]*$/, '') : packageOf(walker.out.parent);
  return lookupExpr(listExpr([receiver, packageExpr(home)]), name);
}

export function invocation(node: SyntaxNode, walker: Walker): Expr {
  const [object, at] = [child(node, 'object'), child(node, 'name')];
  const name = walker.text(at);
  const callee = object ? methodOf(object, name, walker) : calledName(name, walker);
  const typeArguments = child(node, 'type_arguments')?.children.map((each) => walker.visit(each));
  const walk = (call: Expr): Expr => {
    const args = walkArguments(node, call, walker);
    // Java passes the receiver of an extension function as one more argument.
    return object && callee.op === 'lookup' ? UNKNOWN : args;
  };
  return walkCall({ callee, at, typeArguments, walkArguments: walk }, walker);
}

export function creation(node: SyntaxNode, walker: Walker): Expr | undefined {
  const [type, body] = [child(node, 'type'), childOfType(node, 'class_body')];
  if (!type) return walker.visitChildren(node);
  const others = node.children.filter((each) => each !== type && each !== body && each.field !== 'arguments');
  const [outer = UNKNOWN] = others.map((each) => walker.visit(each));
  const { id, named, typeArguments } = splitName(type, walker);
  const name = walker.text(id);
  const isQualified = others[0]?.start === node.start;
  const callee = isQualified ? memberExpr(outer, name) : named;
  const walk = (call: Expr): Expr => walkArguments(node, call, walker);
  const made = walkCall({ callee, at: id, op: 'new', space: Space.type, typeArguments, walkArguments: walk }, walker);
  const written = genericExpr(callee, typeArguments);
  if (body) return anonymousClass(body, name === 'Object' ? [] : [written], walker, () => walker.visitChildren(body));
  return shapeOf(name) ? unary('instance', written) : made;
}

export function methodReference(node: SyntaxNode, walker: Walker): Expr | undefined {
  const [object, ...rest] = node.children;
  if (!object) return undefined;
  const id = rest.find(({ type }) => type === 'identifier');
  for (const each of rest) if (each !== id) walker.visit(each);
  if (!id && object.type !== 'array_type') {
    const { id: last, named } = splitName(object, walker);
    return walker.use(named, last, { ...REFERENCE, space: Space.type });
  }
  return walker.member(referenceReceiver(walker.visit(object)), id, REFERENCE);
}
