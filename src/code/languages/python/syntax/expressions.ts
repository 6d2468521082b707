// Expressions: the uses in them, and what they evaluate to.

import { admitType } from '../../../facts/builder.ts';
import {
  BUILTIN,
  callExpr,
  either,
  eitherOf,
  listExpr,
  memberExpr,
  NOTHING,
  symbolExpr,
  UNKNOWN,
  unary,
} from '../../../facts/expressions.ts';
import { type Expr, nameOf } from '../../../facts/facts.ts';
import { child, type SyntaxNode } from '../../tree-sitter.ts';
import { annotation } from './annotations.ts';
import type { Visitor, Walker } from './walker.ts';

const TYPE_FORMS = /^(Optional|Union|Annotated|Type|List|Dict|Set|Tuple|Sequence|Iterable|Mapping)$/;

function reference(node: SyntaxNode, walker: Walker, call: boolean): Expr {
  if (node.type === 'identifier') return walker.out.use(walker.name(walker.text(node), node.start), node.start, call);
  const [object, ...names] = node.children;
  return names.reduce(
    (of, name, position) =>
      walker.out.use(memberExpr(of, walker.text(name)), name.start, call && position === names.length - 1),
    walker.visit(object),
  );
}

/** The attribute that `getattr(x, "name")` reads. */
function attributeByName(node: SyntaxNode, walker: Walker, call: boolean): Expr | undefined {
  const [object, name, ...rest] = child(node, 'arguments')?.children ?? [];
  const written = name?.type === 'string' ? /^['"]([\p{ID_Continue}]+)['"]$/u.exec(walker.text(name))?.[1] : undefined;
  if (!name || !written || walker.text(child(node, 'function')) !== 'getattr') return undefined;
  const attribute = walker.out.use(memberExpr(walker.visit(object), written), name.start, call);
  return eitherOf([attribute, ...rest.map((fallback) => walker.visit(fallback))]);
}

/** Walks what is being called, recording its last name as a call. */
export function callee(node: SyntaxNode | undefined, walker: Walker): Expr {
  switch (node?.type) {
    case 'identifier':
    case 'attribute':
      return reference(node, walker, true);
    case 'parenthesized_expression':
    case 'boolean_operator':
      return eitherOf(node.children.map((part) => callee(part, walker)));
    case 'conditional_expression':
      walker.visit(node.children[1]);
      return either(callee(node.children[0], walker), callee(node.children[2], walker));
    case 'list_splat':
      // The grammar reads `*f(x)` as a call of `*f`.
      return callee(node.children[0], walker);
    case 'call':
      return attributeByName(node, walker, true) ?? walker.visit(node);
    default:
      return walker.visit(node);
  }
}

function call(node: SyntaxNode, walker: Walker): Expr {
  const attribute = attributeByName(node, walker, false);
  if (attribute) return attribute;
  const target = child(node, 'function');
  const parameters = child(node, 'arguments');
  const [first, second] = parameters?.children ?? [];
  const { owner } = walker.frame;
  const name = target?.type === 'identifier' || target?.type === 'attribute' ? walker.text(target) : '';
  if (name === 'super') {
    walker.visit(parameters);
    return owner && (!first || walker.text(first) === owner.name) ? unary('super', symbolExpr(owner)) : UNKNOWN;
  }
  const called =
    owner && namesOwnClass(target, walker)
      ? walker.out.instantiateOwn(owner, '__init__', node.start)
      : callee(target, walker);
  if (parameters?.children.length !== 2 || !/^((typing\.)?cast|isinstance)$/.test(name)) {
    // Only the fallback of a lookup says anything about the result.
    const args =
      parameters?.type === 'argument_list'
        ? parameters.children.map((each) => walker.visit(each))
        : [walker.visit(parameters)];
    return callExpr(called, /^(get|pop)$/.test(nameOf(called) ?? '') ? listExpr(args) : UNKNOWN);
  }
  if (name !== 'isinstance') {
    walker.visit(second);
    return annotation(first, walker);
  }
  const tested = walker.visit(first);
  const types = (second?.type === 'tuple' ? second.children : [second]).map((type) => walker.visit(type));
  for (const type of types) walker.whenBound(() => admitType(tested, type));
  return BUILTIN;
}

/** Whether this is `cls`, `type(self)` or `self.__class__`. */
function namesOwnClass(node: SyntaxNode | undefined, walker: Walker): boolean {
  const { receiver } = walker.frame;
  if (!receiver || !node || node.end - node.start > receiver.name.length + '.__class__'.length) return false;
  const spellings =
    receiver.value?.op === 'subclass' ? [receiver.name] : [`type(${receiver.name})`, `${receiver.name}.__class__`];
  return spellings.includes(walker.text(node));
}

const builtin: Visitor = (node, walker) => walker.visitChildren(node) ?? BUILTIN;
const tuple: Visitor = ({ children }, walker) => {
  const items = children.map((each) => walker.visit(each));
  return children.some(({ type }) => type === 'list_splat') ? BUILTIN : unary('tuple', listExpr(items));
};
const read: Visitor = (node, walker) => reference(node, walker, false);

export const expressionVisitors: Record<string, Visitor> = {
  identifier: read,
  attribute: read,
  dotted_name: read,
  member_type: read,
  call,
  keyword_argument(node, walker) {
    const value = child(node, 'value');
    return value?.type === 'string' && walker.text(child(node, 'name')) === 'bound'
      ? annotation(value, walker)
      : walker.visit(value);
  },
  type: (node, walker) => walker.visit(node.children[0]),
  subscript(node, walker) {
    const [collection, ...keys] = node.children;
    // In a type alias, quoted names are uses.
    if (collection?.type === 'identifier' && TYPE_FORMS.test(walker.text(collection))) {
      annotation(node, walker);
      return UNKNOWN;
    }
    const of = walker.visit(collection);
    for (const key of keys) walker.visit(key);
    return keys[0]?.type === 'slice' ? UNKNOWN : unary('element', of);
  },
  await: (node, walker) => unary('await', walker.visit(node.children[0])),
  parenthesized_expression: (node, walker) => eitherOf(node.children.map((part) => walker.visit(part))),
  boolean_operator: (node, walker) => eitherOf(node.children.map((part) => walker.visit(part))),
  conditional_expression({ children: [chosen, condition, otherwise] }, walker) {
    walker.visit(condition);
    return either(walker.visit(chosen), walker.visit(otherwise));
  },
  none: () => NOTHING,
  string: builtin,
  concatenated_string: builtin,
  integer: builtin,
  float: builtin,
  true: builtin,
  false: builtin,
  list: builtin,
  set: builtin,
  tuple,
  expression_list: tuple,
  dictionary: builtin,
  // Loose tokens in broken code may be anything, such as the parameters of an unfinished header.
  ERROR(node, walker) {
    for (const part of node.children) if (isStatement(part)) walker.visit(part);
    return undefined;
  },
};

export function isStatement({ type }: SyntaxNode): boolean {
  return /_(definition|statement)$/.test(type);
}
