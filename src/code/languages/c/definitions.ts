// Where a definition belongs: to a namespace, a class or a block, or to the class that its qualifier names.
import type { DefinitionKind } from '../../../protocol/results.ts';
import { listExpr, symbolExpr, UNKNOWN, unary } from '../../facts/expressions.ts';
import { Flag, Space, type SymbolFact } from '../../facts/facts.ts';
import type { Name, Walker } from '../common/walker.ts';
import type { SyntaxNode } from '../tree-sitter.ts';
import { fileOf, withState } from './file.ts';
import { AS_TYPE, namespacesFor, type Path, usePath } from './names.ts';

interface Details {
  /** `Flag.included` counts only in a namespace. */
  flags?: number;
  space?: Space;
  body?: { start: number };
}

export function define(id: Name, node: SyntaxNode, kind: DefinitionKind, details: Details, walker: Walker): SymbolFact {
  const { flags = 0, space = Space.value, body } = details;
  const { place, isPrivate, generics } = fileOf(walker);
  const placed =
    place === 'namespace'
      ? flags | Flag.packaged | (isPrivate ? Flag.included : 0)
      : (flags & ~Flag.included) | (place === 'class' ? Flag.member : 0);
  const symbol = walker.define(id, node, kind, placed, { space, body });
  if (generics.length > 0) symbol.generics = listExpr(generics.map(symbolExpr));
  for (const parameter of generics.splice(0)) parameter.parent = symbol;
  return place === 'block' ? walker.bind(symbol) : symbol;
}

/** Walks the declaration of `Cart::add` as if it stood in `Cart`, and that of a plain name where it is. */
export function atHomeOf<Result>({ scopes, isRooted }: Path, walker: Walker, walk: () => Result): Result {
  const last = scopes.at(-1);
  if (!last) return walk();
  const types = scopes.map((scope, at) =>
    usePath({ ...scope, scopes: scopes.slice(0, at), isRooted }, AS_TYPE, walker),
  );
  const names = scopes.map(({ id }) => walker.text(id));
  const levels = types.flatMap((type, at) => [
    ...namespacesFor(names.slice(0, at + 1), isRooted, walker).reverse(),
    unary('instance', type),
  ]);
  const owner = walker.extension(last.id, types.at(-1) ?? UNKNOWN);
  // The base of a `class` would be looked up as a value, and a function may have its name.
  owner.kind = 'struct';
  return walker.within(owner, { owner, self: levels.at(-1) }, () => {
    for (const level of levels) walker.addLevel(level);
    return withState(walker, { place: 'class' }, walk);
  });
}
