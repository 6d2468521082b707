// Expressions: the uses in them, and what they evaluate to.
import type { Node } from 'oxc-parser';
import { admitType } from '../../../facts/builder.ts';
import { BUILTIN, either, memberExpr, NOTHING, THIS_MODULE, UNKNOWN, unary } from '../../../facts/expressions.ts';
import { type Expr, nameOf } from '../../../facts/facts.ts';
import { bare, isExports, isNamed, propertyName, requiredBy, stringOf } from './nodes.ts';
import type { NodeOf, Visitors, Walker } from './walker.ts';

function member(node: NodeOf<'MemberExpression'>, walker: Walker, call: boolean): Expr {
  const name = propertyName(node);
  // `save.call(…)` and `save.apply(…)` are calls of `save`.
  const borrowed = call && (name === 'call' || name === 'apply');
  const visited = borrowed ? callee(node.object, walker) : walker.visit(node.object);
  const object = isExports(node.object) ? THIS_MODULE : visited;
  if (name !== undefined) return walker.out.use(memberExpr(object, name), node.property.start, call);
  walker.visit(node.property);
  return unary('element', object);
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
  walker.visit(node.typeArguments);
  walker.visitAll(node.arguments);
  return unary(node.type === 'NewExpression' ? 'new' : 'call', called);
}

function builtin(node: Node, walker: Walker): Expr {
  walker.visitChildren(node);
  return BUILTIN;
}

function asserted(node: NodeOf<'TSAsExpression' | 'TSTypeAssertion'>, walker: Walker): Expr {
  const value = walker.visit(node.expression);
  const type = node.typeAnnotation;
  if (type.type === 'TSTypeReference' && isNamed(type.typeName, 'const')) return value;
  const claimed = walker.visit(type);
  return claimed === UNKNOWN ? either(value, UNKNOWN) : claimed;
}

export const expressionVisitors: Visitors = {
  Identifier: (node, walker) =>
    node.name === 'undefined' ? NOTHING : walker.out.use(walker.name(node.name), node.start, false),
  MemberExpression: (node, walker) => member(node, walker, false),
  NewExpression: walkCall,
  TaggedTemplateExpression(node, walker) {
    const tag = callee(node.tag, walker);
    walker.visitAll([node.typeArguments ?? null, node.quasi]);
    return unary('call', tag);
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
  BinaryExpression(node, walker) {
    const [left, right] = [walker.visit(node.left), walker.visit(node.right)];
    if (node.operator === 'instanceof') walker.whenBound(() => admitType(left, right));
    return BUILTIN;
  },
  UnaryExpression: builtin,
  ArrayExpression(node, walker) {
    walker.visitAll(node.elements);
    // Anything may be pushed later.
    return unary('list', UNKNOWN);
  },
  AwaitExpression: (node, walker) => unary('await', walker.visit(node.argument)),
  LogicalExpression(node, walker) {
    const left = walker.visit(node.left);
    return node.operator === '&&' ? walker.visit(node.right) : either(left, walker.visit(node.right));
  },
  ConditionalExpression(node, walker) {
    walker.visit(node.test);
    return either(walker.visit(node.consequent), walker.visit(node.alternate));
  },
  SequenceExpression: (node, walker) => node.expressions.map((each) => walker.visit(each)).at(-1),
  ChainExpression: (node, walker) => walker.visit(node.expression),
  TSNonNullExpression: (node, walker) => walker.visit(node.expression),
  TSAsExpression: asserted,
  TSTypeAssertion: asserted,
  TSSatisfiesExpression(node, walker) {
    walker.visit(node.typeAnnotation);
    return walker.visit(node.expression);
  },
  TSInstantiationExpression(node, walker) {
    walker.visit(node.typeArguments);
    return walker.visit(node.expression);
  },
};
