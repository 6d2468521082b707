// Simple, qualified and generic names, and the scopes in which they are looked up.
import { remember } from '../../../platform/collections.ts';
import {
  binary,
  either,
  listExpr,
  lookupExpr,
  memberExpr,
  packageExpr,
  symbolExpr,
  UNKNOWN,
} from '../../facts/expressions.ts';
import { type Expr, Flag, has, Space } from '../../facts/facts.ts';
import type { Word } from '../common/loose-code.ts';
import type { Walker } from '../common/walker.ts';
import { child, childOfType, type SyntaxNode } from '../tree-sitter.ts';

/** A name that has been walked, but whose use is not recorded yet. */
export interface Named {
  word: Word;
  meaning: Expr;
  typeArguments: Expr[];
}

/** `@class` is the name `class`. */
export function wordOf(id: SyntaxNode, walker: Walker): Word {
  const plain = id.type === 'generic_name' ? (childOfType(id, 'identifier') ?? id) : id;
  return { name: walker.text(plain).replace(/^@/, ''), start: id.start };
}

export function hasModifier(node: SyntaxNode, modifier: string, walker: Walker): boolean {
  return node.children.some((each) => each.type === 'modifier' && walker.text(each) === modifier);
}

/** Gives a way to add a level after all others. Lists are shared, to keep a file's facts small. */
export function endingWith(last: Expr): (levels: Expr) => Expr {
  const made = new WeakMap<Expr, Expr>();
  const extend = (levels: Expr): Expr =>
    remember(made, levels, () =>
      levels.op === 'pair' ? binary('pair', levels.of, extend(levels.other)) : listExpr([last]),
    );
  return extend;
}

/** A `global using static` in another file, or a base class outside the tree, may supply any member. */
const withUnseenMembers = endingWith(UNKNOWN);

export function bareMeaning(name: string, space: Space, walker: Walker): Expr {
  const local = walker.localNamed(name);
  if (local && (space !== Space.type || has(local, Flag.typeParameter))) return symbolExpr(local);
  return lookupExpr(space === Space.type ? walker.levels : withUnseenMembers(walker.levels), name);
}

/** What `global::` or `alias::` stands for. */
export function rootOf(node: SyntaxNode, walker: Walker): Expr {
  const alias = walker.text(child(node, 'alias'));
  return alias === 'global' ? packageExpr('') : lookupExpr(walker.levels, alias);
}

export function renamed({ meaning, ...rest }: Named, name: string): Named {
  if (meaning.op !== 'member' && meaning.op !== 'lookup') return { meaning, ...rest };
  return { ...rest, meaning: (meaning.op === 'member' ? memberExpr : lookupExpr)(meaning.of, name) };
}

/** Unlike `genericExpr`, it keeps arguments of which nothing is known, because their number tells types apart. */
export function withTypeArguments(name: Expr, typeArguments: Expr[]): Expr {
  return typeArguments.length > 0 ? binary('generic', name, listExpr(typeArguments)) : name;
}

export const exprOf = ({ meaning, typeArguments }: Named): Expr => withTypeArguments(meaning, typeArguments);

/** Each branch of an `#if` may declare the same variable with a type of its own. */
export function declareLocal(id: SyntaxNode | undefined, value: Expr, walker: Walker): undefined {
  if (!id) return;
  const word = wordOf(id, walker);
  const rival = walker.localNamed(word.name, { inThisBlock: true });
  if (rival?.kind === 'variable') rival.value = either(rival.value, value);
  else walker.local(word, value);
}
