// Calls, their blocks, and the symbols that name methods.
import {
  BUILTIN,
  callExpr,
  listExpr,
  lookupExpr,
  memberExpr,
  orElse,
  packageExpr,
  symbolExpr,
  UNKNOWN,
  unary,
} from '../../facts/expressions.ts';
import type { Expr } from '../../facts/facts.ts';
import type { Name, Usage, Visitors, Walker } from '../common/walker.ts';
import { child, type SyntaxNode } from '../tree-sitter.ts';
import { constant, isConstant } from './constants.ts';
import { defineeOf, selfIn, unknownDefinee, withDefinee } from './context.ts';
import { declare, recordImport } from './declarations.ts';
import { callSuper, literalName, methodExpr } from './methods.ts';
import { EVALUATORS, REFLECTORS, RETURNS_RECEIVER, SENDERS, VISIBILITIES } from './standard-names.ts';
import { declareParameters } from './variables.ts';

const CALLED: Usage = { call: true, args: UNKNOWN };

/** A method that neither `self` nor the top level has may come from a subclass, or from whatever mixes this in. */
function bareCall(id: Name, walker: Walker): Expr {
  const { self } = walker.frame;
  const name = walker.text(id);
  if (name === 'new') return instantiate(self, id, walker);
  const levels = self === UNKNOWN ? [UNKNOWN, packageExpr('')] : [self, packageExpr(''), UNKNOWN];
  return callExpr(walker.use(lookupExpr(listExpr(levels), name), id, CALLED));
}

/** For a class that is not named by a constant. */
function instantiate(type: Expr, id: Name, walker: Walker): Expr {
  const instance = callExpr(type, UNKNOWN, 'new');
  walker.member(type, id, CALLED);
  if (type.op === 'subclass' || type.op === 'symbol')
    walker.use(type.op === 'subclass' ? type.of : type, id, { call: true });
  walker.use(methodExpr(instance, 'initialize'), id, { call: true });
  return instance;
}

/** A symbol is only data until something calls it, so the use is never more than possible. */
function mention(node: SyntaxNode | undefined, receiver: Expr, call: boolean, walker: Walker): undefined {
  const id = literalName(node, walker);
  if (id) walker.use(orElse(methodExpr(receiver, id.name), memberExpr(BUILTIN, id.name)), id, { call });
}

/** The symbols in `before_action :a, if: [:b]`. */
function symbolsIn(node: SyntaxNode | undefined): SyntaxNode[] {
  if (node?.type === 'simple_symbol' || node?.type === 'bare_symbol') return [node];
  if (node?.type === 'pair') return symbolsIn(child(node, 'value'));
  return node && /^(argument_list|array|symbol_array|hash)$/.test(node.type) ? node.children.flatMap(symbolsIn) : [];
}

function mentionSymbols(name: string, node: SyntaxNode, receiver: Expr | undefined, walker: Walker): undefined {
  const args = child(node, 'arguments');
  const { self } = walker.frame;
  if (SENDERS.has(name) || REFLECTORS.has(name))
    return mention(args?.children[0], receiver ?? self, SENDERS.has(name), walker);
  const definee = defineeOf(walker);
  // In a block such as `included do … end`, the class that is meant is not known.
  const isDeclaring =
    definee !== undefined || (self === UNKNOWN && walker.out.parent === walker.frame.owner && walker.out.parent?.name);
  if (receiver || !isDeclaring || name === 'autoload') return;
  const isOwn = definee && !/delegat/.test(name);
  const target = isOwn ? selfIn({ ...definee, isStatic: definee.isStatic || name.endsWith('_class_method') }) : UNKNOWN;
  for (const symbol of symbolsIn(args)) mention(symbol, target, !VISIBILITIES.has(name), walker);
}

/** Outside a method, blocks are mostly run on some other object. */
function walkBlock(node: SyntaxNode | undefined, walker: Walker, changesSelf = false): undefined {
  if (!node) return;
  const { frame } = walker;
  const { self, owner } = frame;
  if (changesSelf || defineeOf(walker)) frame.self = UNKNOWN;
  if (!owner && child(node, 'body')?.children.some(({ type }) => type === 'method'))
    frame.owner = unknownDefinee(node.start, walker).owner;
  withDefinee(undefined, walker, () =>
    walker.block(() => {
      declareParameters(child(node, 'parameters'), walker);
      for (const each of node.children) if (each.field !== 'parameters') walker.visit(each);
    }),
  );
  Object.assign(frame, { self, owner });
}

function callOn(receiver: Expr, written: SyntaxNode, id: SyntaxNode | undefined, walker: Walker): Expr {
  const name = walker.text(id);
  if (!id) return UNKNOWN;
  if (name === 'new' && !isConstant(written)) return instantiate(receiver, id, walker);
  const method = walker.use(methodExpr(receiver, name), id, { call: true });
  if (name === 'new') return callExpr(receiver, UNKNOWN, 'new');
  if (name === 'class' && receiver.op === 'this') return unary('subclass', receiver.of);
  return RETURNS_RECEIVER.has(name) ? receiver : callExpr(method);
}

function call(node: SyntaxNode, walker: Walker): Expr {
  const [written, id, args] = [child(node, 'receiver'), child(node, 'method'), child(node, 'arguments')];
  const name = walker.text(id);
  const receiver = written && constant(written, walker, { call: name === 'new' });
  const result = receiver
    ? callOn(receiver, written, id, walker)
    : id?.type === 'super'
      ? callSuper(id, walker)
      : id
        ? bareCall(id, walker)
        : UNKNOWN;
  if (!written) recordImport(name, args?.children ?? [], walker);
  if (written || !declare(name, node, walker)) {
    mentionSymbols(name, node, receiver, walker);
    // `raise Failure` makes an instance.
    args?.children.forEach((each, at) => {
      constant(each, walker, { call: at === 0 && name === 'raise' });
    });
  }
  walkBlock(child(node, 'block'), walker, EVALUATORS.has(name));
  for (const each of node.children) if (each.field === undefined) walker.visit(each);
  return result;
}

function identifier(node: SyntaxNode, walker: Walker): Expr {
  const name = walker.text(node);
  const local = walker.localNamed(name);
  if (local) return symbolExpr(local);
  if (name === 'module_function') declare(name, node, walker);
  return bareCall(node, walker);
}

export const callVisitors: Visitors = {
  call,
  identifier,
  lambda: walkBlock,
  block_argument(node, walker) {
    mention(node.children[0], UNKNOWN, true, walker);
    return walker.visitChildren(node);
  },
  pair(node, walker) {
    const key = child(node, 'key');
    // `f(name:)` passes whatever `name` means.
    return key && !child(node, 'value') ? identifier(key, walker) : walker.visitChildren(node);
  },
};
