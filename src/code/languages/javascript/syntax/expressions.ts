// Expressions: the uses in them, and what they evaluate to.
import type { Node } from 'oxc-parser';

import {
  atPosition,
  BUILTIN,
  callExpr,
  either,
  eitherOf,
  genericExpr,
  giveArguments,
  listExpr,
  memberExpr,
  NOTHING,
  THIS_MODULE,
  UNKNOWN,
  unary,
} from '../../../facts/expressions.ts';
import { type Expr, nameOf } from '../../../facts/facts.ts';
import { bare, isExports, isNamed, propertyName, requiredBy, stringOf } from './nodes.ts';
import { standardResult } from './standard-calls.ts';
import { standardType, typeArguments } from './types.ts';
import type { NodeOf, Visitors, Walker } from './walker.ts';

function member(node: NodeOf<'MemberExpression'>, walker: Walker, call: boolean): Expr {
  const name = propertyName(node);
  // `save.call(…)` and `save.apply(…)` are calls of `save`.
  const borrowed = call && (name === 'call' || name === 'apply');
  const visited = borrowed ? callee(node.object, walker) : walker.visit(node.object);
  const object = isExports(node.object) ? THIS_MODULE : visited;
  if (name !== undefined)
    return walker.narrowings.apply(
      node,
      walker.out.use(memberExpr(object, name), node.property.start, call),
      walker.scope,
    );
  walker.visit(node.property);
  const { property } = node;
  const isNumber = property.type === 'Literal' && typeof property.value === 'number';
  return isNumber ? atPosition('item', object, property.value as number) : unary('element', object);
}

/** Walks what is being called, recording its last name as a call. */
function callee(node: Node, walker: Walker): Expr {
  switch (node.type) {
    case 'Identifier':
    case 'JSXIdentifier':
      if (node.name === 'this') return walker.frame.self;
      return walker.out.use(walker.name(node.name), node.start, true);
    case 'MemberExpression':
      return member(node, walker, true);
    case 'JSXMemberExpression':
      return walker.out.use(memberExpr(jsxObject(node.object, walker), node.property.name), node.property.start, true);
    case 'Super': {
      const base = walker.frame.owner?.bases[0];
      return base && nameOf(base) ? walker.out.use(base, node.start, true) : UNKNOWN;
    }
    case 'SequenceExpression':
      walker.visitAll(node.expressions.slice(0, -1));
      return callee(node.expressions.at(-1) as Node, walker);
    case 'ConditionalExpression':
      walker.visit(node.test);
      return either(callee(node.consequent, walker), callee(node.alternate, walker));
    case 'LogicalExpression':
      return either(callee(node.left, walker), callee(node.right, walker));
    default: {
      if (bare(node) === node) return calledModule(node, walker);
      const { expression, typeAnnotation, typeArguments } = node as Record<string, Node | undefined> & Node;
      walker.visit(typeAnnotation ?? typeArguments);
      return callee(expression as Node, walker);
    }
  }
}

/** `require('./setup')()` calls whatever that module is. */
function calledModule(node: Node, walker: Walker): Expr {
  const value = walker.visit(node);
  return value.op === 'module' ? walker.out.use(value, node.start, true) : value;
}

function jsxObject(node: NodeOf<'JSXMemberExpression'>['object'], walker: Walker): Expr {
  if (node.type === 'JSXMemberExpression') {
    return walker.out.use(memberExpr(jsxObject(node.object, walker), node.property.name), node.property.start, false);
  }
  return node.name === 'this' ? walker.frame.self : walker.out.use(walker.name(node.name), node.start, false);
}

export function walkCall(node: NodeOf<'CallExpression' | 'NewExpression'>, walker: Walker): Expr {
  const specifier = requiredBy(node);
  if (specifier !== undefined) {
    walker.isModule = true;
    return walker.importOf(specifier, node);
  }
  const { owner } = walker.frame;
  const makesOwnClass =
    node.callee.type === 'ThisExpression' ||
    (node.callee.type === 'MemberExpression' &&
      node.callee.object.type === 'ThisExpression' &&
      propertyName(node.callee) === 'constructor');
  const called =
    node.type === 'NewExpression' && makesOwnClass && owner
      ? walker.out.instantiateOwn(owner, 'constructor', node.callee.start)
      : callee(node.callee, walker);
  const types = typeArguments(node.typeArguments, walker);
  const call = callExpr(genericExpr(called, types), UNKNOWN, node.type === 'NewExpression' ? 'new' : 'call');
  const args = node.arguments.map((each, at) =>
    walker.visit(takesType(each) ? walker.expect(each, atPosition('argument', call, at)) : each),
  );
  if (node.arguments.every(({ type }) => type !== 'SpreadElement')) giveArguments(call, listExpr(args));
  const standard =
    node.type === 'NewExpression' && types.length > 0 ? standardType(node.callee, types, walker) : undefined;
  return standard ?? standardResult(node, args) ?? call;
}

const takesType = ({ type }: Node): boolean =>
  type.endsWith('FunctionExpression') || type === 'ObjectExpression' || type === 'ArrayExpression';

function builtin(node: Node, walker: Walker): Expr {
  walker.visitChildren(node);
  return BUILTIN;
}

function asserted(node: NodeOf<'TSAsExpression' | 'TSTypeAssertion'>, walker: Walker): Expr {
  const type = node.typeAnnotation;
  if (type.type === 'TSTypeReference' && isNamed(type.typeName, 'const')) return walker.visit(node.expression);
  const claimed = walker.visit(type);
  const value = walker.visit(walker.expect(node.expression, claimed));
  return claimed === UNKNOWN ? either(value, UNKNOWN) : claimed;
}

export const expressionVisitors: Visitors = {
  Identifier: (node, walker) =>
    node.name === 'undefined'
      ? NOTHING
      : walker.narrowings.apply(node, walker.out.use(walker.name(node.name), node.start, false), walker.scope),
  MemberExpression: (node, walker) => member(node, walker, false),
  NewExpression: walkCall,
  TaggedTemplateExpression(node, walker) {
    const tag = callee(node.tag, walker);
    walker.visitAll([node.typeArguments ?? null, node.quasi]);
    return callExpr(tag);
  },
  Decorator: ({ expression }, walker) =>
    expression.type === 'CallExpression' ? walker.visit(expression) : callee(expression, walker),
  JSXOpeningElement(node, walker) {
    const isMarkup =
      node.name.type === 'JSXNamespacedName' || (node.name.type === 'JSXIdentifier' && /^[a-z]|-/.test(node.name.name));
    if (!isMarkup) callee(node.name, walker);
    walker.visit(node.typeArguments);
    walker.visitAll(node.attributes);
    return undefined;
  },
  JSXClosingElement: () => undefined,
  ImportExpression(node, walker) {
    const specifier = stringOf(node.source);
    if (specifier === undefined) return walker.visitChildren(node);
    // `lazy(() => import('./Page'))` is how its default export is used.
    return unary('promise', walker.out.use(walker.importOf(specifier, node), node.start, false));
  },
  MetaProperty: () => UNKNOWN,
  Literal: (node) => (node.raw === 'null' ? NOTHING : BUILTIN),
  TemplateLiteral: builtin,
  BinaryExpression: builtin,
  UnaryExpression: builtin,
  ArrayExpression(node, walker) {
    const expected = walker.expectedOf(node);
    const items = node.elements.map((each) =>
      each?.type === 'SpreadElement'
        ? unary('each', walker.visit(each.argument))
        : walker.visit(walker.expect(each, expected && unary('element', expected))),
    );
    // Unless a compiler objects, anything may be pushed later.
    return unary('list', walker.isTypeScript && items.length > 0 ? eitherOf(items) : UNKNOWN);
  },
  AwaitExpression: (node, walker) => unary('await', walker.visit(node.argument)),
  SequenceExpression: (node, walker) => node.expressions.map((each) => walker.visit(each)).at(-1),
  ChainExpression: (node, walker) => walker.visit(node.expression),
  TSNonNullExpression: (node, walker) => walker.visit(node.expression),
  TSAsExpression: asserted,
  TSTypeAssertion: asserted,
  TSSatisfiesExpression(node, walker) {
    return walker.visit(walker.expect(node.expression, walker.visit(node.typeAnnotation)));
  },
  TSInstantiationExpression(node, walker) {
    walker.visit(node.typeArguments);
    return walker.visit(node.expression);
  },
};
