// Lambdas. Only the function that takes one says whether it has a receiver, so unless that is one of the standard
// library's, any member may be meant by a bare name in it.
import { atPosition, eitherOf, UNKNOWN } from '../../../facts/expressions.ts';
import type { Expr } from '../../../facts/facts.ts';
import type { Walker } from '../../common/walker.ts';
import { childOfType, type SyntaxNode } from '../../tree-sitter.ts';
import { functionValue } from '../calls.ts';
import { declareVariables } from './declarations.ts';

/** What the place of a lambda says about it. */
export interface Given {
  /** The type of function that is expected. */
  type?: Expr;
  /** Its only parameter. */
  it?: Expr;
  /** What `this` is in it. Left out, it is what it was. */
  receiver?: Expr;
}

export const ANYWHERE: Given = { receiver: UNKNOWN };

/** Returns what the lambda returns. */
export function walkLambda(node: SyntaxNode, { type = UNKNOWN, it, receiver }: Given, walker: Walker): Expr {
  return walker.within(undefined, { self: receiver }, () => {
    if (receiver) walker.addLevel(receiver);
    const list = childOfType(node, 'lambda_parameters');
    const parameter = (at: number): Expr => it ?? atPosition('parameter', type, at);
    for (const [at, each] of list?.children.entries() ?? []) declareVariables(each, parameter(at), walker);
    const takesNothing = type === UNKNOWN && !it && receiver !== UNKNOWN;
    if (!list && !takesNothing) walker.local({ name: 'it', start: node.start }, parameter(0));
    const values = node.children.filter((each) => each !== list).map((each) => walker.visit(each));
    return eitherOf([...walker.frame.returned, values.at(-1) ?? UNKNOWN]);
  });
}

export function lambda(node: SyntaxNode, walker: Walker, given: Given = ANYWHERE): Expr {
  return functionValue(walkLambda(node, given, walker));
}
