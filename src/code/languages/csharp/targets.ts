// `new()` and `[…]` take their type from where they stand.
import { remember } from '../../../platform/collections.ts';
import type { Expr, SymbolFact } from '../../facts/facts.ts';
import type { Frame, Walker } from '../common/walker.ts';
import type { SyntaxNode } from '../tree-sitter.ts';
import { type Type, UNTYPED } from './types.ts';

const expected = new WeakMap<SyntaxNode, Type>();
const declared = new WeakMap<SymbolFact, Map<string, Type>>();
/** What the function that is being walked is declared to return. */
export const returnTypes = new WeakMap<Frame, Type>();

export const expectedOf = (node: SyntaxNode): Type => expected.get(node) ?? UNTYPED;

/** Walks an expression in a place that has a type. */
export function visitAs(node: SyntaxNode | undefined, type: Type | undefined, walker: Walker): Expr {
  if (node && type) expected.set(node, type);
  return walker.visit(node);
}

/** The written types of a class's fields and properties, or of a variable under its own name. */
export const typesIn = (owner: SymbolFact): Map<string, Type> => remember(declared, owner, () => new Map());

/** The written type of `name` or `this.name`, if this file has it. */
export function typeOfVariable(written: string, walker: Walker): Type | undefined {
  const owner = walker.localNamed(written) ?? walker.frame.owner;
  return owner && declared.get(owner)?.get(written.replace(/^this\./, ''));
}
