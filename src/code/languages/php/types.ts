// Declared types. Each evaluates to "a value of this type". A scalar has no members, so it counts as null does.
import { eitherOf, NOTHING, symbolExpr, UNKNOWN, unary } from '../../facts/expressions.ts';
import type { Expr } from '../../facts/facts.ts';
import type { Visitor, Visitors, Walker } from '../common/walker.ts';
import { words } from '../natives.ts';
import type { SyntaxNode } from '../tree-sitter.ts';
import { classNamed, traits, usedClass } from './names.ts';

const SCALARS = words('int integer float double string bool boolean true false null void never resource');
const VAGUE = words('mixed object callable iterable');

export const ARRAY: Expr = unary('list', UNKNOWN);

export function keywordType(written: string, walker: Walker): Expr | undefined {
  const { owner } = walker.frame;
  const name = written.toLowerCase();
  if (SCALARS.has(name)) return NOTHING;
  if (VAGUE.has(name)) return UNKNOWN;
  if (name === 'array') return ARRAY;
  if (name === 'parent') return unary('instance', classNamed(name, walker));
  if (name !== 'self' && name !== 'static' && name !== '$this') return undefined;
  return owner ? unary(name === 'self' && !traits.has(owner) ? 'instance' : 'this', symbolExpr(owner)) : UNKNOWN;
}

/** A declared type, unless it says little and a doc comment says more. */
export function bestType(node: SyntaxNode | undefined, documented: Expr | undefined, walker: Walker): Expr | undefined {
  const declared = node && walker.visit(node);
  return declared === undefined || declared === UNKNOWN || declared === ARRAY ? (documented ?? declared) : declared;
}

const named: Visitor = (node, walker) =>
  keywordType(walker.text(node), walker) ?? unary('instance', usedClass(node.children[0], walker));
const anyOf: Visitor = (node, walker) => eitherOf(node.children.map((each) => walker.visit(each)));

export const typeVisitors: Visitors = {
  named_type: named,
  primitive_type: named,
  optional_type: anyOf,
  union_type: anyOf,
  intersection_type: anyOf,
  disjunctive_normal_form_type: anyOf,
  type_list: anyOf,
};
