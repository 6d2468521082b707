// Calls, `new` with its initialisers, and attributes.
import {
  atPosition,
  binary,
  callExpr,
  giveArguments,
  listExpr,
  orElse,
  UNKNOWN,
  unary,
} from '../../facts/expressions.ts';
import { type Expr, Space } from '../../facts/facts.ts';
import type { Visitor, Visitors, Walker } from '../common/walker.ts';
import { child, childOfType, type SyntaxNode } from '../tree-sitter.ts';
import { partsOf } from './directives.ts';
import { memberName } from './expressions.ts';
import { exprOf, renamed, withTypeArguments, wordOf } from './names.ts';
import { expectedOf, visitAs } from './targets.ts';
import { type Type, typeName, typeNamed, walkType } from './types.ts';

/** Walks the arguments of `call`, and returns their list. */
function walkArguments(nodes: SyntaxNode[], call: Expr, walker: Walker): Expr {
  // Named arguments may come in any order.
  const isInOrder = !nodes.some((each) => child(each, 'name'));
  const values = nodes.map((argument, at) => {
    const expected = { value: isInOrder ? atPosition('argument', call, at) : UNKNOWN };
    const parts = argument.type.endsWith('argument') ? argument.children.filter(({ field }) => !field) : [argument];
    const given = parts.map((each) => visitAs(each, expected, walker))[0];
    // `out var` has the type of its parameter, which cannot in turn be worked out from it.
    if (given === expected.value) return UNKNOWN;
    return isInOrder ? (given ?? (walker.text(argument) === 'this' ? walker.frame.self : UNKNOWN)) : UNKNOWN;
  });
  const args = listExpr(values);
  giveArguments(call, args);
  return args;
}

/** Records that a constructor of `type` runs. */
export function instantiate(
  type: Expr | undefined,
  at: { start: number },
  list: SyntaxNode | undefined,
  walker: Walker,
): undefined {
  const args = walkArguments(list?.children ?? [], callExpr(type ?? UNKNOWN, UNKNOWN, 'new'), walker);
  if (type && type !== UNKNOWN) walker.use(type, at, { call: true, args, space: Space.type });
}

function invocation(node: SyntaxNode, walker: Walker): Expr | undefined {
  const [target, nodes] = [child(node, 'function'), child(node, 'arguments')?.children ?? []];
  if (walker.text(target) === 'nameof') return void walkArguments(nodes, UNKNOWN, walker);
  const named = memberName(target, walker);
  if (!named) {
    const call = callExpr(walker.visit(target));
    walkArguments(nodes, call, walker);
    return call;
  }
  // Only the number of arguments picks the overloads from which a lambda among them takes its types.
  const callee = (args: Expr): Expr => withTypeArguments(binary('fitting', named.meaning, args), named.typeArguments);
  const args = walkArguments(nodes, callExpr(callee(listExpr(nodes.map(() => UNKNOWN)))), walker);
  walker.use(exprOf(named), named.word, { call: true, args });
  return callExpr(callee(args), args);
}

/** Walks the `{ … }` after `new`, or the `[…]` of a collection. */
function walkInitializer(items: SyntaxNode[], type: Type, walker: Walker): void {
  for (const item of items) {
    const isAssignment = item.type === 'assignment_expression' || item.type === 'with_initializer';
    const [left, right] = isAssignment ? item.children : [];
    if (left?.type === 'identifier') visitAs(right, { value: walker.member(type.value, wordOf(left, walker)) }, walker);
    else visitAs(item, type.item, walker);
  }
}

function create(node: SyntaxNode, type: Type, at: { start: number }, walker: Walker): Expr {
  instantiate(type.named, at, childOfType(node, 'argument_list'), walker);
  walkInitializer(partsOf(childOfType(node, 'initializer_expression')), type, walker);
  return type.value;
}

function attribute(node: SyntaxNode, walker: Walker): undefined {
  const named = typeName(child(node, 'name'), walker);
  if (!named) return walker.visitChildren(node);
  const { word } = named;
  const type = exprOf(word.name.endsWith('Attribute') ? named : renamed(named, `${word.name}Attribute`));
  const given = childOfType(node, 'attribute_argument_list')?.children ?? [];
  const setters = given.filter((each) => child(each, 'name') && /^\S+\s*=/.test(walker.text(each)));
  const args = walkArguments(
    given.filter((each) => !setters.includes(each)),
    UNKNOWN,
    walker,
  );
  const usage = { call: true, args, space: Space.type };
  walker.use(type, word, usage);
  // A class without the suffix is meant only if it is an attribute.
  if (!word.name.endsWith('Attribute')) walker.use(orElse(exprOf(named), UNKNOWN), word, usage);
  walkInitializer(
    setters.map((each) => ({ ...each, type: 'assignment_expression' })),
    { value: unary('instance', type) },
    walker,
  );
}

export function walkAttributes(node: SyntaxNode, walker: Walker): void {
  for (const part of partsOf(node)) if (part.type === 'attribute_list') walker.visit(part);
}

const initializer: Visitor = (node, walker) => void walkInitializer(partsOf(node), expectedOf(node), walker);
const array: Visitor = (node, walker) => create(node, walkType(child(node, 'type'), walker), node, walker);

export const callVisitors: Visitors = {
  invocation_expression: invocation,
  object_creation_expression(node, walker) {
    const named = typeName(child(node, 'type'), walker);
    return named ? create(node, typeNamed(named, walker), named.word, walker) : array(node, walker);
  },
  implicit_object_creation_expression(node, walker) {
    const type = expectedOf(node);
    const value = create(node, type, node, walker);
    // As an argument it must not seem to have the type of the parameter that it is to pick.
    return type.named ? value : UNKNOWN;
  },
  array_creation_expression: array,
  stackalloc_expression: array,
  initializer_expression: initializer,
  collection_expression: initializer,
  with_expression(node, walker) {
    const changes = node.children.filter(({ type }) => type === 'with_initializer');
    const original = node.children.find((part) => !changes.includes(part));
    const value = original ? walker.visit(original) : walker.frame.self;
    walkInitializer(changes, { value }, walker);
    return value;
  },
  anonymous_object_creation_expression(node, walker) {
    const { text } = walker.out.lines;
    for (const part of node.children) if (!/^\s*=[^=]/.test(text.slice(part.end, part.end + 40))) walker.visit(part);
    return undefined;
  },
  attribute,
};
