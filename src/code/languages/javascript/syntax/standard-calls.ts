// The functions of the standard library that give back what they were given, in another collection.
import { BUILTIN, listExpr, unary } from '../../../facts/expressions.ts';
import type { Expr } from '../../../facts/facts.ts';
import { propertyName } from './nodes.ts';
import type { NodeOf } from './walker.ts';

const listOfItems = (of: Expr): Expr => unary('list', unary('each', of));

const RESULTS = new Map<string, (argument: Expr) => Expr>([
  ['Array.from', listOfItems],
  ['new Set', listOfItems],
  ['Object.freeze', (of) => of],
  ['Object.values', (of) => unary('list', unary('element', of))],
  ['Object.entries', (of) => unary('list', unary('tuple', listExpr([BUILTIN, unary('element', of)])))],
  ['Promise.resolve', (of) => unary('promise', unary('await', of))],
  ['Promise.all', (of) => unary('promise', unary('list', unary('await', unary('each', of))))],
]);

export function standardResult(
  { type, callee }: NodeOf<'CallExpression' | 'NewExpression'>,
  args: Expr[],
): Expr | undefined {
  const [only] = args;
  if (!only || args.length > 1) return undefined;
  if (callee.type === 'Identifier')
    return type === 'NewExpression' ? RESULTS.get(`new ${callee.name}`)?.(only) : undefined;
  const isStatic =
    callee.type === 'MemberExpression' && callee.object.type === 'Identifier' && /^[AOP]/.test(callee.object.name);
  return isStatic
    ? RESULTS.get(`${(callee.object as NodeOf<'Identifier'>).name}.${propertyName(callee)}`)?.(only)
    : undefined;
}
