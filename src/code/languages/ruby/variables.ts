// Parameters, locals, instance variables, and whatever else can be assigned to.
import { either, memberExpr, NOTHING, symbolExpr, UNKNOWN } from '../../facts/expressions.ts';
import { type Expr, Flag, has, Space } from '../../facts/facts.ts';
import type { Visitor, Visitors, Walker } from '../common/walker.ts';
import { child, type SyntaxNode } from '../tree-sitter.ts';
import { assignedClass } from './classes.ts';
import { defineConstant, isConstant, nesting } from './constants.ts';

export function declareParameters(list: SyntaxNode | undefined, walker: Walker): undefined {
  for (const parameter of list?.children ?? []) {
    const id = parameter.type === 'identifier' ? parameter : child(parameter, 'name');
    if (parameter.type === 'destructured_parameter') declareParameters(parameter, walker);
    else if (id) walker.local(id, UNKNOWN, 0);
    walker.visit(child(parameter, 'value'));
  }
}

function field(node: SyntaxNode, walker: Walker): Expr {
  const [around] = nesting(walker);
  const shared = around ? symbolExpr(around) : UNKNOWN;
  return walker.member(node.type === 'class_variable' ? shared : walker.frame.self, node);
}

/** The first assignment in the body of a class defines the variable, and the others use it. */
function assignField(id: SyntaxNode, node: SyntaxNode, value: Expr, walker: Walker): undefined {
  const { frame, out } = walker;
  const name = walker.text(id);
  const isStatic = id.type === 'class_variable' || frame.self.op !== 'this';
  const owner = frame.self === UNKNOWN ? undefined : frame.owner;
  out.assignMember(name, value);
  if (!owner || owner.members.some((each) => each.name === name && has(each, Flag.static) === isStatic))
    return void field(id, walker);
  const flags = Flag.member | Flag.assigned | (isStatic ? Flag.static : 0);
  out.inside(owner, () => walker.define(id, node, 'property', flags, { space: Space.value }));
}

function assignTo(target: SyntaxNode | undefined, node: SyntaxNode, value: Expr, walker: Walker): undefined {
  switch (target?.type) {
    case undefined:
      return;
    case 'identifier':
      return void walker.assign(target, value);
    case 'instance_variable':
    case 'class_variable':
      return assignField(target, node, value, walker);
    case 'constant':
    case 'scope_resolution':
      defineConstant(target, node, 'variable', 0, walker).value = value;
      return;
    case 'call': {
      const [receiver, id] = [walker.visit(child(target, 'receiver')), child(target, 'method')];
      if (node.type === 'operator_assignment') walker.member(receiver, id, { call: true, args: UNKNOWN });
      return void walker.member(receiver, id, { call: true });
    }
    case 'left_assignment_list':
    case 'destructured_left_assignment':
    case 'rest_assignment':
      for (const each of target.children) assignTo(each, node, UNKNOWN, walker);
      return;
    default:
      walker.visit(target);
  }
}

function assignment(node: SyntaxNode, walker: Walker): Expr {
  const [left, right] = [child(node, 'left'), child(node, 'right')];
  if (left && isConstant(left)) {
    const symbol = assignedClass(node, left, walker) ?? defineConstant(left, node, 'variable', 0, walker);
    if (symbol.kind === 'variable') symbol.value = walker.out.inside(symbol, () => walker.visit(right));
    return symbolExpr(symbol);
  }
  // In `x = x`, the second is the variable already.
  if (left?.type === 'identifier') walker.assign(left, NOTHING);
  const given = walker.visit(right);
  const operator = walker.out.lines.text.slice(left?.end, right?.start).trim();
  const value = /^(\|\||&&)?=/.test(operator) ? given : UNKNOWN;
  assignTo(left, node, value, walker);
  if (node.type === 'assignment') return value;
  if (left?.type === 'instance_variable') return either(value, memberExpr(walker.frame.self, walker.text(left)));
  return left?.type === 'identifier' ? walker.meaning(walker.text(left)) : UNKNOWN;
}

/** In a pattern, a bare name is a new variable. */
function bindPattern(node: SyntaxNode | undefined, walker: Walker): undefined {
  if (!node) return;
  const isShorthand = node.type === 'keyword_pattern' && !child(node, 'value');
  const id = isShorthand ? child(node, 'key') : node.type === 'identifier' ? node : undefined;
  if (id) walker.assign(id, UNKNOWN);
  else if (/^(?!variable|expression)\w+_(pattern|parameter)$/.test(node.type))
    for (const each of node.children) bindPattern(each, walker);
  else walker.visit(node);
}

const matching: Visitor = (node, walker) => {
  for (const each of node.children) {
    if (each.field === 'pattern') bindPattern(each, walker);
    else walker.visit(each);
  }
  return undefined;
};

export const variableVisitors: Visitors = {
  assignment,
  operator_assignment: assignment,
  instance_variable: field,
  class_variable: field,
  in_clause: matching,
  match_pattern: matching,
  test_pattern: matching,
  exception_variable: (node, walker) => void assignTo(node.children[0], node, UNKNOWN, walker),
  for(node, walker) {
    assignTo(child(node, 'pattern'), node, UNKNOWN, walker);
    for (const each of node.children) if (each.field !== 'pattern') walker.visit(each);
    return undefined;
  },
};
