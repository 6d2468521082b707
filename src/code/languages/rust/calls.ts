// Calls, closures and struct literals.
import {
  atPosition,
  BUILTIN,
  binary,
  callExpr,
  genericExpr,
  giveArguments,
  listExpr,
  memberExpr,
  NOTHING,
  orElse,
  symbolExpr,
  UNKNOWN,
  unary,
} from '../../facts/expressions.ts';
import { type Expr, Space } from '../../facts/facts.ts';
import type { Name, Walker } from '../common/walker.ts';
import { child, type SyntaxNode } from '../tree-sitter.ts';
import { path, standardName } from './paths.ts';
import { bindPattern } from './patterns.ts';
import { POINTER_METHODS, POINTERS } from './standard-names.ts';
import { standardType, typesIn } from './types.ts';

export function methodOf(receiver: Expr, id: Name, walker: Walker): Expr {
  const name = walker.text(id);
  const method = memberExpr(receiver, name);
  walker.use(POINTER_METHODS.has(name) ? orElse(method, memberExpr(BUILTIN, name)) : method, id, {
    call: true,
    args: UNKNOWN,
  });
  return binary('fitting', method, UNKNOWN);
}

/** `expected` is the type that the closure is passed as. */
export function closure(node: SyntaxNode, walker: Walker, expected: Expr = UNKNOWN): Expr {
  const symbol = walker.out.declare('', 'function', 0, node.start);
  walker.block(() => {
    const list = child(node, 'parameters');
    // A `_` has no node, which would shift the positions.
    const isCounted = !/[|,]\s*_\s*,/.test(walker.text(list));
    list?.children.forEach((each, at) => {
      if (each.type === 'parameter') bindPattern(child(each, 'pattern'), walker.visit(each), walker);
      else bindPattern(each, isCounted ? atPosition('parameter', expected, at) : UNKNOWN, walker);
    });
    const declared = child(node, 'return_type') && walker.visit(child(node, 'return_type'));
    const value = walker.visit(child(node, 'body'));
    symbol.returns = declared ?? value;
  });
  return symbolExpr(symbol);
}

/** What the standard library's constructors give, such as `Some(x)` and `Box::new(x)`. */
function standardResult(callee: Expr, [first = UNKNOWN]: Expr[], walker: Walker): Expr | undefined {
  const name = standardName(callee, walker);
  if (name === 'Some' || name === 'Ok') return unary('list', first);
  if (name === 'Err') return unary('list', NOTHING);
  if (callee.op !== 'fitting' || callee.of.op !== 'member') return undefined;
  const type = standardName(callee.of.of, walker);
  if (name === 'new') return standardType(type, [first]);
  return (name === 'clone' || name === 'pin') && POINTERS.has(type ?? '') ? first : undefined;
}

export function call(node: SyntaxNode, walker: Walker): Expr {
  const written = child(node, 'function');
  const target = written?.type === 'generic_function' ? child(written, 'function') : written;
  const id = target?.type === 'field_expression' ? child(target, 'field') : undefined;
  const receiver = id && walker.visit(child(target, 'value'));
  const isPath = /identifier$/.test(target?.type ?? '');
  const callee = receiver
    ? methodOf(receiver, id, walker)
    : isPath
      ? path(target, walker, { call: true })
      : walker.visit(target);
  const types = typesIn(child(written, 'type_arguments'), walker);
  const result = callExpr(genericExpr(callee, types));
  const args = (child(node, 'arguments')?.children ?? []).map((each, at) =>
    each.type === 'closure_expression' ? closure(each, walker, atPosition('argument', result, at)) : walker.visit(each),
  );
  giveArguments(result, listExpr(args));
  if (!receiver) return standardResult(callee, args, walker) ?? result;
  const name = walker.text(id);
  return name === 'clone' ? receiver : name === 'collect' ? (types[0] ?? result) : result;
}

export function structLiteral(node: SyntaxNode, walker: Walker): Expr {
  const value = unary('instance', path(child(node, 'name'), walker, { call: true, space: Space.type }));
  for (const field of child(node, 'body')?.children ?? []) {
    const isShorthand = field.type === 'shorthand_field_initializer';
    walker.member(value, isShorthand ? field.children.at(-1) : child(field, 'field'));
    walker.visit(child(field, 'value') ?? field);
  }
  return value;
}
