// Blocks, branches and loops, and the smart casts that their tests give.
import { binary, eitherOf, NOTHING, UNKNOWN, unary } from '../../../facts/expressions.ts';
import type { Expr } from '../../../facts/facts.ts';
import type { Visitors, Walker } from '../../common/walker.ts';
import { child, childOfType, children, type SyntaxNode } from '../../tree-sitter.ts';
import { BOOLEAN, classOf } from '../types.ts';
import { declareVariables, variablesIn } from './declarations.ts';
import { typeIn } from './types.ts';

/** The class that each `is` tests for, kept from when it was walked. */
const testedClasses = new WeakMap<SyntaxNode, Expr | undefined>();

export function operatorOf(node: SyntaxNode, walker: Walker): string {
  return walker.out.lines.text.slice(child(node, 'left')?.end, child(node, 'right')?.start).trim();
}

/** Makes a local variable or `this` a value of a class, until the block ends. */
function narrow(subject: SyntaxNode | undefined, tested: Expr | undefined, walker: Walker): void {
  if (!subject || !tested || subject.children.length > 0) return;
  const local = walker.localNamed(walker.text(subject));
  if (local?.kind === 'variable') walker.local(subject, binary('narrowed', local.value ?? UNKNOWN, tested), 0);
  if (subject.type === 'this_expression') walker.addLevel(binary('narrowed', walker.frame.self, tested));
}

/** Applies what follows from a condition that has been walked, if it came out as `truth`. */
export function assume(condition: SyntaxNode | undefined, truth: boolean, walker: Walker): void {
  if (condition?.type === 'parenthesized_expression') assume(condition.children[0], truth, walker);
  if (condition?.type !== 'is_expression' && condition?.type !== 'binary_expression') return;
  const operator = operatorOf(condition, walker);
  if (operator === (truth ? 'is' : '!is')) narrow(child(condition, 'left'), testedClasses.get(condition), walker);
  if (operator === (truth ? '&&' : '||')) for (const side of condition.children) assume(side, truth, walker);
}

function leaves(node: SyntaxNode | undefined, walker: Walker): boolean {
  if (node?.type === 'block') return leaves(node.children.at(-1), walker);
  if (node?.type === 'identifier') return /^(break|continue)$/.test(walker.text(node));
  return node?.type === 'return_expression' || node?.type === 'throw_expression';
}

function conditional(node: SyntaxNode, walker: Walker): Expr {
  const [condition, ...branches] = node.children;
  walker.visit(condition);
  const isFirstEmpty = /\belse\b/.test(walker.out.lines.text.slice(condition?.end, branches[0]?.start ?? 0));
  const values = branches.map((branch, at) =>
    walker.block(() => {
      assume(condition, at === 0 && !isFirstEmpty, walker);
      return walker.visit(branch);
    }),
  );
  if (!isFirstEmpty && leaves(branches[0], walker)) assume(condition, false, walker);
  return eitherOf(values);
}

function when(node: SyntaxNode, walker: Walker): Expr {
  const header = childOfType(node, 'when_subject');
  const [variable, tested] = [variablesIn(header), header?.children.at(-1)];
  const value = walker.visit(tested);
  if (variable) declareVariables(variable, value, walker);
  const subject = variable ? childOfType(variable, 'identifier') : tested;
  const entry = (each: SyntaxNode): Expr => {
    const conditions = children(each, 'condition');
    const [type = UNKNOWN] = conditions.map((one) =>
      one.type === 'type_test' ? typeIn(one, walker) : walker.visit(one),
    );
    const only = conditions.length === 1 ? conditions[0] : undefined;
    if (only?.type === 'type_test' && walker.text(only).startsWith('is')) narrow(subject, classOf(type), walker);
    if (!header) assume(only, true, walker);
    return (
      each.children
        .slice(conditions.length)
        .map((part) => walker.visit(part))
        .at(-1) ?? UNKNOWN
    );
  };
  return eitherOf(node.children.filter((each) => each !== header).map((each) => walker.block(() => entry(each))));
}

function loop(node: SyntaxNode, walker: Walker): undefined {
  const variables = variablesIn(node);
  const [collection, ...body] = node.children.filter(({ start }) => start >= (variables?.end ?? 0));
  const item = unary('each', walker.visit(collection));
  if (variables) declareVariables(variables, item, walker);
  for (const each of body) walker.visit(each);
}

export const statementVisitors: Visitors = {
  block: (node, walker) => walker.block(() => node.children.map((each) => walker.visit(each)).at(-1)),
  if_expression: conditional,
  when_expression: (node, walker) => walker.block(() => when(node, walker)),
  for_statement: (node, walker) => walker.block(() => loop(node, walker)),
  // The condition sees the variables of the body.
  do_while_statement: (node, walker) =>
    walker.block(() => {
      for (const each of node.children.flatMap((part) => (part.type === 'block' ? part.children : part)))
        walker.visit(each);
      return undefined;
    }),
  catch_block: (node, walker) =>
    walker.block(() => {
      declareVariables(node, UNKNOWN, walker);
      return walker.visit(childOfType(node, 'block'));
    }),
  is_expression(node, walker) {
    walker.visit(child(node, 'left'));
    testedClasses.set(node, classOf(walker.visit(child(node, 'right'))));
    return BOOLEAN;
  },
  return_expression(node, walker) {
    const value = walker.visit(node.children.find(({ field }) => field !== 'label'));
    if (child(node, 'label')) walker.frame.returned.push(value);
    return NOTHING;
  },
  throw_expression(node, walker) {
    walker.visitChildren(node);
    return NOTHING;
  },
  assignment(node, walker) {
    const left = child(node, 'left');
    const [target, value] = [walker.visit(left), walker.visit(child(node, 'right'))];
    if (left && target.op === 'symbol' && operatorOf(node, walker) === '=') walker.assign(left, value);
    return undefined;
  },
};
