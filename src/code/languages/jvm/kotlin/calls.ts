// Calls, and what the standard library's functions do with their lambdas.
import {
  atPosition,
  binary,
  eitherOf,
  genericExpr,
  listExpr,
  memberExpr,
  orElse,
  symbolExpr,
  UNKNOWN,
  unary,
} from '../../../facts/expressions.ts';
import { type Expr, Flag, has } from '../../../facts/facts.ts';
import type { Walker } from '../../common/walker.ts';
import { words } from '../../natives.ts';
import { childOfType, type SyntaxNode } from '../../tree-sitter.ts';
import { functionValue, isFunctionValue, walkCall } from '../calls.ts';
import { isCapitalised } from '../imports.ts';
import { calledName } from '../members.ts';
import { NATIVES, shapeOf } from '../standard-names.ts';
import { ANYWHERE, type Given, lambda, walkLambda } from './lambdas.ts';
import { typeArgumentsOf } from './types.ts';

const PASSES_SUBJECT = words('also let takeIf takeUnless use');
const RETURNS_SUBJECT = words('also apply takeIf takeUnless');
/** `lazy` gives what its lambda does, as far as the property that is delegated to it is concerned. */
const RETURNS_RESULT = words('lazy let run synchronized use with');
const HAS_NO_RECEIVER = words('check checkNotNull getOrElse getOrPut lazy repeat require requireNotNull synchronized');
const MAKES_LIST = /^(array|arrayList|hashSet|list|mutableList|mutableSet|sequence|set)Of$|^empty(List|Set)$/;
const MAKES_MAP = /^(hashMap|linkedMap|map|mutableMap)Of$|^emptyMap$/;
/** A lambda after the parentheses is for the last parameter, however many are left out before it. */
const LAST = -1;

interface Callee {
  callee: Expr;
  at?: SyntaxNode;
  receiver?: Expr;
}

/** A member, or an extension that was imported under this name. */
export function memberOf(receiver: Expr, name: string, walker: Walker): Expr {
  const renamed = walker.localNamed(name);
  const member = memberExpr(receiver, name);
  return renamed && has(renamed, Flag.alias) ? orElse(member, symbolExpr(renamed)) : member;
}

/** A variable hides a function only if it can be called, and a local function only if the arguments suit it. */
export function functionNamed(name: string, walker: Walker): Expr {
  const local = walker.localNamed(name);
  if (!local) return calledName(name, walker);
  const hides =
    local.kind === 'variable' ? has(local, Flag.alias) || isFunctionValue(local.value) : local.kind !== 'property';
  return hides ? symbolExpr(local) : orElse(calledName(name, walker), symbolExpr(local));
}

function calleeOf(node: SyntaxNode | undefined, walker: Walker): Callee {
  if (node?.type === 'identifier') return { callee: functionNamed(walker.text(node), walker), at: node };
  // The grammar reads `!f(x)` as a call of `!f`.
  if (node?.type === 'unary_expression') return calleeOf(node.children[0], walker);
  if (node?.type !== 'navigation_expression') return { callee: walker.visit(node) };
  const [receiver, at] = [walker.visit(node.children[0]), node.children.at(-1)];
  return { callee: memberOf(receiver, walker.text(at), walker), at, receiver };
}

/** An argument that is given by name counts, but its position is not known. */
function argumentValues(list: SyntaxNode | undefined, call: Expr, walker: Walker): Expr[] {
  return (list?.children ?? []).map((argument, at) => {
    const node = argument.type === 'value_argument' ? argument.children.at(-1) : argument;
    const isNamed = argument.children.length > 1;
    const type = isNamed ? UNKNOWN : atPosition('argument', call, at);
    const value = node?.type === 'lambda_literal' ? lambda(node, walker, { ...ANYWHERE, type }) : walker.visit(node);
    return isNamed ? UNKNOWN : value;
  });
}

function listOf(values: Expr[], list: SyntaxNode | undefined): Expr {
  const isUncounted = ({ type, children }: SyntaxNode): boolean =>
    type === 'ERROR' || children.at(-1)?.type === 'spread_expression';
  return list?.children.some(isUncounted) ? UNKNOWN : listExpr(values);
}

export function walkArguments(list: SyntaxNode | undefined, call: Expr, walker: Walker): Expr {
  return listOf(argumentValues(list, call, walker), list);
}

function givenBy(name: string, subject: Expr | undefined, call: Expr): Given {
  if (name === 'apply' || name === 'run' || name === 'with') return { receiver: subject };
  if (subject && PASSES_SUBJECT.has(name)) return { it: subject };
  const type = atPosition('argument', call, LAST);
  return HAS_NO_RECEIVER.has(name) || (subject && NATIVES.passes.has(name)) ? { type } : { ...ANYWHERE, type };
}

/** What the standard functions that make collections give. */
function collection(name: string, typeArguments: Expr[], values: Expr[]): Expr | undefined {
  const [first, second] = typeArguments;
  if (MAKES_LIST.test(name)) return unary('list', first ?? (values.length > 0 ? eitherOf(values) : UNKNOWN));
  return MAKES_MAP.test(name) ? binary('map', first ?? UNKNOWN, second ?? UNKNOWN) : undefined;
}

export function call(node: SyntaxNode, walker: Walker): Expr {
  const trailing = childOfType(node, 'annotated_lambda');
  // The grammar reads `f(x) { … }` as a call of `f(x)`.
  const [first] = node.children;
  const isSplit = trailing && first?.type === 'call_expression' && !childOfType(first, 'annotated_lambda');
  const head = isSplit && node.children.length === 2 ? first : node;
  const { callee, at, receiver } = calleeOf(head.children[0], walker);
  const [name, list] = [walker.text(at), childOfType(head, 'value_arguments')];
  const typeArguments = typeArgumentsOf(childOfType(head, 'type_arguments'), walker);
  let known: Expr | undefined;
  const walk = (made: Expr): Expr => {
    const values = argumentValues(list, made, walker);
    const block = childOfType(trailing, 'lambda_literal');
    if (!receiver) known = collection(name, typeArguments, listOf(values, list) === UNKNOWN ? [] : values);
    if (!block) return listOf(values, list);
    const subject = name === 'with' ? values[0] : receiver;
    const result = walkLambda(block, givenBy(name, subject, made), walker);
    known = RETURNS_SUBJECT.has(name) ? subject : RETURNS_RESULT.has(name) ? result : undefined;
    return listOf([...values, functionValue(result)], list);
  };
  const op = isCapitalised(name) ? 'new' : 'call';
  const made = walkCall({ callee, at, op, typeArguments, walkArguments: walk }, walker);
  return known ?? (shapeOf(name) ? unary('instance', genericExpr(callee, typeArguments)) : made);
}

export function infixCall(node: SyntaxNode, walker: Walker): Expr {
  const [left, at, ...right] = node.children;
  const callee = memberOf(walker.visit(left), walker.text(at), walker);
  return walkCall({ callee, at, walkArguments: () => listExpr(right.map((each) => walker.visit(each))) }, walker);
}
