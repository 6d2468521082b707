// Branches. In each, a value that was tested with `instanceof` or a type guard is known better.
import type { Node } from 'oxc-parser';
import { BUILTIN, either } from '../../../facts/expressions.ts';
import type { Expr } from '../../../facts/facts.ts';
import { type Narrowing, pathOf } from './narrowings.ts';
import type { Visitors, Walker } from './walker.ts';

/** A condition's value, and what holds if it is true and if it is false. */
interface Tested {
  value: Expr;
  yes?: Narrowing[];
  no?: Narrowing[];
}

const both = (a: Narrowing[] | undefined, b: Narrowing[] | undefined): Narrowing[] | undefined =>
  a && b ? [...a, ...b] : (a ?? b);

function test(node: Node, walker: Walker): Tested {
  const { scope, narrowings } = walker;
  if (node.type === 'UnaryExpression' && node.operator === '!') {
    const { yes, no } = test(node.argument, walker);
    return { value: BUILTIN, yes: no, no: yes };
  }
  if (node.type === 'LogicalExpression') {
    const expected = walker.expectedOf(node);
    const left = test(node.left, walker);
    const holds = node.operator === '&&' ? left.yes : node.operator === '||' ? left.no : undefined;
    const right = narrowings.within(holds, () => test(walker.expect(node.right, expected), walker));
    if (node.operator === '&&') return { value: right.value, yes: both(left.yes, right.yes) };
    return { value: either(left.value, right.value), no: both(holds, right.no) };
  }
  if (node.type === 'BinaryExpression' && node.operator === 'instanceof') {
    walker.visit(node.left);
    const [path, by] = [pathOf(node.left), walker.visit(node.right)];
    if (!path) return { value: BUILTIN };
    return { value: BUILTIN, yes: [{ path, op: 'narrowed', by, scope }], no: [{ path, op: 'excluded', by, scope }] };
  }
  const value = walker.visit(node);
  const [subject] = walker.isTypeScript && node.type === 'CallExpression' ? node.arguments : [];
  const path = subject && value.op === 'call' && pathOf(subject);
  return path ? { value, yes: [{ path, op: 'guarded', by: value, scope }] } : { value };
}

function leaves(node: Node | undefined): boolean {
  if (node?.type === 'BlockStatement') return leaves(node.body.at(-1));
  return node !== undefined && /^(Return|Throw|Break|Continue)Statement$/.test(node.type);
}

export const conditionVisitors: Visitors = {
  LogicalExpression: (node, walker) => test(node, walker).value,
  ConditionalExpression(node, walker) {
    const expected = walker.expectedOf(node);
    const { yes, no } = test(node.test, walker);
    const branch = (holds: Narrowing[] | undefined, value: Node): Expr =>
      walker.narrowings.within(holds, () => walker.visit(walker.expect(value, expected)));
    return either(branch(yes, node.consequent), branch(no, node.alternate));
  },
  IfStatement({ test: condition, consequent, alternate }, walker) {
    const { narrowings } = walker;
    const { yes, no } = test(condition, walker);
    narrowings.within(yes, () => walker.visit(consequent));
    if (alternate) narrowings.within(no, () => walker.visit(alternate));
    if (no && leaves(consequent)) narrowings.add(no);
    if (yes && alternate && leaves(alternate)) narrowings.add(yes);
    return undefined;
  },
  WhileStatement({ test: condition, body }, walker) {
    walker.narrowings.within(test(condition, walker).yes, () => walker.visit(body));
    return undefined;
  },
  SwitchCase: (node, walker) => walker.narrowings.within(undefined, () => walker.visitChildren(node)),
};
