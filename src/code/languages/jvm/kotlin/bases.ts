// What follows the colon of a class or an object.
import { genericExpr, UNKNOWN } from '../../../facts/expressions.ts';
import { type Expr, Space } from '../../../facts/facts.ts';
import { walkLooseCode } from '../../common/loose-code.ts';
import type { Walker } from '../../common/walker.ts';
import { childOfType, type SyntaxNode } from '../../tree-sitter.ts';
import { walkCall } from '../calls.ts';
import { classOf } from '../types.ts';
import { walkArguments } from './calls.ts';
import { isType, typeName } from './types.ts';

/** The superclass, which is the one that is called, comes first. The names of bases are looked up in `levels`. */
export function basesOf(node: SyntaxNode, walker: Walker, levels: Expr): Expr[] {
  const outside = <Result>(walk: () => Result): Result =>
    walker.block(() => {
      walker.levels = levels;
      return walk();
    });
  const bases: Expr[] = [];
  for (const specifier of childOfType(node, 'delegation_specifiers')?.children ?? []) {
    const { start, end } = specifier;
    const invocation = childOfType(specifier, 'constructor_invocation');
    const called = childOfType(invocation, 'user_type');
    // `prepare` made a base of this delegate.
    if (walker.out.lines.text.startsWith(' by ', start - 4)) {
      walkLooseCode({ start, end, head: (word, usage) => walker.name(word, usage) }, walker);
    } else if (called) {
      const { id, named, typeArguments } = outside(() => typeName(called, walker, { calls: true }));
      const walk = (call: Expr): Expr => walkArguments(childOfType(invocation, 'value_arguments'), call, walker);
      walkCall({ callee: named, at: id, op: 'new', space: Space.type, typeArguments, walkArguments: walk }, walker);
      if (walker.text(id) !== 'Any') bases.unshift(genericExpr(named, typeArguments));
    } else {
      for (const part of (childOfType(specifier, 'explicit_delegation') ?? specifier).children) {
        if (!isType(part)) walker.visit(part);
        else bases.push(classOf(outside(() => walker.visit(part))) ?? UNKNOWN);
      }
    }
  }
  return bases;
}
