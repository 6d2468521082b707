// Expressions: the uses in them, and what they evaluate to.
import {
  BUILTIN,
  binary,
  callExpr,
  genericExpr,
  listExpr,
  lookupExpr,
  NOTHING,
  UNKNOWN,
  unary,
} from '../../facts/expressions.ts';
import type { Expr } from '../../facts/facts.ts';
import type { Usage, Visitor, Visitors, Walker } from '../common/walker.ts';
import { child, type SyntaxNode } from '../tree-sitter.ts';
import { BASIC_TYPES } from './standard-names.ts';
import { anonymousFunction, typeName } from './types.ts';

const CALLED: Usage = { call: true };

function selector(node: SyntaxNode, walker: Walker, usage?: Usage): Expr {
  return walker.member(walker.visit(child(node, 'operand')), child(node, 'field'), usage);
}

/** Walks what is being called, recording its last name as a call. */
function callee(node: SyntaxNode | undefined, walker: Walker): Expr {
  switch (node?.type) {
    case 'identifier':
      return BASIC_TYPES.has(walker.text(node)) ? UNKNOWN : walker.name(node, CALLED);
    case 'selector_expression':
      return selector(node, walker, CALLED);
    case 'parenthesized_expression':
      return callee(node.children[0], walker);
    case 'index_expression': {
      // Only types could tell `Map[int](x)` from `handlers[i](x)`.
      const operand = callee(child(node, 'operand'), walker);
      walker.visit(child(node, 'index'));
      return unary('element', operand);
    }
    case 'generic_type':
      return typeName(node, walker, CALLED);
    default:
      return walker.visit(node);
  }
}

function call(node: SyntaxNode, walker: Walker): Expr {
  const target = child(node, 'function');
  const called = callee(target, walker);
  const types = child(node, 'type_arguments')?.children.map((each) => walker.visit(each)) ?? [];
  const nodes = child(node, 'arguments')?.children ?? [];
  const args = nodes.map((each) => walker.visit(each));
  const name = called.op === 'lookup' ? called.name : '';
  if (name === 'make' || name === 'new' || name === 'append') return args[0] ?? UNKNOWN;
  // Arguments only matter to a generic function, which is rare and takes few.
  return callExpr(genericExpr(called, types), args.length === 1 || args.length === 2 ? listExpr(args) : UNKNOWN);
}

/** Walks the inside of `T{…}`. A key is a field if the type has one of that name. */
function walkLiteral(node: SyntaxNode | undefined, type: Expr, walker: Walker): void {
  const walkItem = (item: SyntaxNode | undefined, itemType: () => Expr): void => {
    const inner = item?.type === 'literal_element' ? item.children[0] : item;
    if (inner?.type === 'literal_value') walkLiteral(inner, itemType(), walker);
    else walker.visit(inner);
  };
  const held = (): Expr => (type.op === 'list' ? type.of : type.op === 'map' ? type.other : unary('element', type));
  for (const element of node?.children ?? []) {
    const key = child(element, 'key');
    const id = key?.children[0]?.type === 'identifier' ? key.children[0] : undefined;
    if (!id || type.op === 'map' || type.op === 'list') walkItem(key, () => unary('key', type));
    else if (type.op === 'instance' && type.of.op === 'member') walker.member(type, id);
    else walker.use(lookupExpr(binary('pair', type, walker.levels), walker.text(id)), id);
    walkItem(key ? child(element, 'value') : element, held);
  }
}

const builtin: Visitor = () => BUILTIN;
const operand: Visitor = (node, walker) => node.children.map((each) => walker.visit(each))[0];

export const expressionVisitors: Visitors = {
  identifier: (node, walker) => (walker.text(node) === '_' ? UNKNOWN : walker.name(node)),
  selector_expression: selector,
  call_expression: call,
  composite_literal(node, walker) {
    const type = walker.visit(child(node, 'type'));
    walkLiteral(child(node, 'body'), type, walker);
    return type;
  },
  func_literal: anonymousFunction,
  parenthesized_expression: operand,
  slice_expression: operand,
  unary_expression(node, walker) {
    const value = walker.visit(child(node, 'operand'));
    return walker.out.lines.text.startsWith('<-', node.start) ? unary('element', value) : value;
  },
  binary_expression(node, walker) {
    const [left, right] = [child(node, 'left'), child(node, 'right')];
    const [first, second] = [walker.visit(left), walker.visit(right)];
    const operator = walker.out.lines.text.slice(left?.end, right?.start).trim();
    if (/^([=!<>]=|[<>]|&&|\|\|)$/.test(operator)) return BUILTIN;
    // Both sides have one type, unless one is a constant.
    if (operator === '<<' || operator === '>>' || second === BUILTIN) return first;
    return first === BUILTIN
      ? second
      : first === UNKNOWN || second === UNKNOWN
        ? UNKNOWN
        : binary('either', first, second);
  },
  index_expression: (node, walker) => unary('element', operand(node, walker) ?? UNKNOWN),
  type_assertion_expression(node, walker) {
    walker.visit(child(node, 'operand'));
    return walker.visit(child(node, 'type'));
  },
  type_conversion_expression(node, walker) {
    const type = child(node, 'type');
    // The grammar reads the call of a generic function with one argument as a conversion.
    const value = type?.type === 'generic_type' ? callExpr(callee(type, walker)) : walker.visit(type);
    walker.visit(child(node, 'operand'));
    return value;
  },
  nil: () => NOTHING,
  int_literal: builtin,
  float_literal: builtin,
  rune_literal: builtin,
  interpreted_string_literal: builtin,
  raw_string_literal: builtin,
  true: builtin,
  false: builtin,
  iota: builtin,
};
