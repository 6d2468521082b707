// Expressions: the uses in them, and what they evaluate to.
import {
  BUILTIN,
  builtinExpr,
  callExpr,
  either,
  genericExpr,
  listExpr,
  UNKNOWN,
  unary,
} from '../../facts/expressions.ts';
import { type Expr, Space } from '../../facts/facts.ts';
import type { Usage, Visitor, Visitors, Walker } from '../common/walker.ts';
import { child, type SyntaxNode } from '../tree-sitter.ts';
import { fileOf } from './file.ts';
import { lambda } from './functions.ts';
import { addMacroArguments, memberInitialiser, walkArguments, walkInitialiser } from './initialisers.ts';
import { pathOf, standardName, usePath, visitArguments } from './names.ts';
import { MAKERS, POINTER_CASTS } from './standard-names.ts';
import { isNamedType, namedType } from './types.ts';

const isName = ({ type }: SyntaxNode): boolean => /^(identifier|qualified_identifier|template_function)$/.test(type);

function between(first: SyntaxNode | undefined, second: SyntaxNode | undefined, walker: Walker): string {
  return fileOf(walker).code.slice(first?.end, second?.start).trim();
}

function field(node: SyntaxNode, walker: Walker, usage: Usage = {}): Expr {
  const [object, name] = [child(node, 'argument'), child(node, 'field')];
  const value = walker.visit(object);
  if (!name) return UNKNOWN;
  const path = pathOf(name);
  if (path.scopes.length > 0) return usePath(path, usage, walker);
  const receiver = between(object, name, walker).startsWith('->') ? unary('element', value) : value;
  return genericExpr(walker.member(receiver, path.id, usage), visitArguments(path, walker));
}

/** Walks what is being called, recording its last name as a call. */
function callee(node: SyntaxNode | undefined, usage: Usage, walker: Walker): Expr {
  if (node && isName(node)) return usePath(pathOf(node), usage, walker);
  if (node?.type === 'field_expression') return field(node, walker, usage);
  // `(*handler)(x)` calls `handler`.
  const isWrapped = node?.type === 'parenthesized_expression' || node?.type === 'pointer_expression';
  return isWrapped ? callee(node.children[0], usage, walker) : walker.visit(node);
}

/** A value of a type, made with these arguments. */
function construct(type: SyntaxNode | undefined, args: Expr, walker: Walker): Expr {
  const plain = type?.type === 'type_descriptor' && type.children.length === 1 ? type.children[0] : type;
  return plain && isNamedType(plain) ? namedType(plain, walker, args) : walker.visit(type);
}

/** What a cast or one of the standard library's functions gives. */
function standardCall(target: SyntaxNode, args: Expr[], walker: Walker): Expr | undefined {
  const path = pathOf(target);
  const [type] = path.typeArguments ?? [];
  const name = standardName(path, walker) ?? '';
  if (type && /^(static|dynamic|reinterpret|const)_cast$/.test(walker.text(path.id))) return walker.visit(type);
  if (type && POINTER_CASTS.has(name)) return unary('list', walker.visit(type));
  if (type && MAKERS.has(name)) return unary('list', construct(type, listExpr(args), walker));
  return /^(move|forward)$/.test(name) && path.scopes.length > 0 && !type ? args[0] : undefined;
}

function call(node: SyntaxNode, walker: Walker): Expr {
  const [target, list] = [child(node, 'function'), child(node, 'arguments')];
  const values = walkArguments(list, walker);
  const standard = target && isName(target) ? standardCall(target, values, walker) : undefined;
  if (standard) return standard;
  if (target?.type === 'identifier') addMacroArguments(list, walker);
  const args = list?.children.some(({ type }) => type === 'parameter_pack_expansion') ? UNKNOWN : listExpr(values);
  return callExpr(callee(target, { call: true, args }, walker), args);
}

const name: Visitor = (node, walker) => {
  const path = pathOf(node);
  return /type_identifier/.test(path.id.type) ? namedType(node, walker) : usePath(path, {}, walker);
};
const first: Visitor = (node, walker) => node.children.map((each) => walker.visit(each))[0];
const last: Visitor = (node, walker) => node.children.map((each) => walker.visit(each)).at(-1);
const literal =
  (type: string): Visitor =>
  () =>
    builtinExpr(type);
const text: Visitor = (node, walker) => {
  walker.visitChildren(node);
  return unary('list', builtinExpr('char'));
};

export const expressionVisitors: Visitors = {
  identifier: (node, walker) => walker.name(node),
  qualified_identifier: name,
  template_function: name,
  this: (_, walker) => unary('list', walker.frame.self),
  field_expression: field,
  call_expression: call,
  lambda_expression: lambda,
  field_initializer: memberInitialiser,
  initializer_list: (node, walker) => walkInitialiser(node, UNKNOWN, walker),
  new_expression(node, walker) {
    walker.visit(child(node, 'placement'));
    walker.visit(child(node, 'declarator'));
    return unary(
      'list',
      construct(child(node, 'type'), listExpr(walkArguments(child(node, 'arguments'), walker)), walker),
    );
  },
  compound_literal_expression(node, walker) {
    const [type, list] = [child(node, 'type'), child(node, 'value')];
    if (type && isNamedType(type) && list?.children[0]?.type !== 'initializer_pair')
      return construct(type, listExpr(walkArguments(list, walker)), walker);
    const value = walker.visit(type);
    walkInitialiser(list, value, walker);
    return value;
  },
  pointer_expression: (node, walker) =>
    unary(fileOf(walker).code[node.start] === '&' ? 'list' : 'element', walker.visit(child(node, 'argument'))),
  subscript_expression: (node, walker) => unary('element', first(node, walker) ?? UNKNOWN),
  cast_expression: first,
  update_expression: first,
  parenthesized_expression: last,
  comma_expression: last,
  assignment_expression(node, walker) {
    const target = walker.visit(child(node, 'left'));
    walkInitialiser(child(node, 'right'), target, walker);
    return target;
  },
  conditional_expression(node, walker) {
    const [, yes = UNKNOWN, no = UNKNOWN] = node.children.map((each) => walker.visit(each));
    return either(yes, no);
  },
  sizeof_expression(node, walker) {
    // The grammar cannot tell `sizeof(type)` from `sizeof(variable)`.
    const inner = child(node, 'value')?.children[0];
    if (inner?.type === 'identifier' && child(node, 'value')?.type === 'parenthesized_expression')
      walker.name(inner, { space: Space.both });
    else walker.visitChildren(node);
    return BUILTIN;
  },
  offsetof_expression(node, walker) {
    walker.member(walker.visit(child(node, 'type')), child(node, 'member'));
    return BUILTIN;
  },
  number_literal(node, walker) {
    const digits = walker.text(node);
    return /^-?\d{1,9}$/.test(digits)
      ? builtinExpr('int')
      : /^-?\d*\.\d*$/.test(digits)
        ? builtinExpr('double')
        : BUILTIN;
  },
  char_literal: literal('char'),
  true: literal('bool'),
  false: literal('bool'),
  string_literal: text,
  concatenated_string: text,
};
