// Where a walk stands: in which class, and on which side of it.
import { symbolExpr, UNKNOWN, unary } from '../../facts/expressions.ts';
import { type Expr, Flag, has, type SymbolFact } from '../../facts/facts.ts';
import type { Walker } from '../common/walker.ts';

/** What `def` adds a method to. */
export interface Definee {
  owner: SymbolFact;
  isStatic: boolean;
}

const definees = new WeakMap<Walker, Definee | undefined>();

/** Known directly in the body of a class, and not in a method or a block. */
export const defineeOf = (walker: Walker): Definee | undefined => definees.get(walker);

export function withDefinee<Result>(definee: Definee | undefined, walker: Walker, walk: () => Result): Result {
  const outer = definees.get(walker);
  definees.set(walker, definee);
  const result = walk();
  definees.set(walker, outer);
  return result;
}

export const classOf = (owner: SymbolFact): Expr =>
  has(owner, Flag.extension) ? (owner.bases[0] ?? UNKNOWN) : symbolExpr(owner);

/** What `self` is in a method. */
export function selfIn({ owner, isStatic }: Definee): Expr {
  return unary(isStatic ? 'subclass' : 'this', classOf(owner));
}

export const memberFlags = ({ isStatic }: Definee): number => Flag.member | (isStatic ? Flag.static : 0);

/** An owner for the methods of an object that cannot be named. It could inherit from anything. */
export function unknownDefinee(at: number, walker: Walker): Definee {
  const owner = walker.out.declare('', 'class', 0, at);
  owner.bases = [UNKNOWN];
  return { owner, isStatic: false };
}
