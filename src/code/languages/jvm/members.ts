// What classes and their members share in both languages.
import { lookupExpr, memberExpr, symbolExpr, UNKNOWN, unary } from '../../facts/expressions.ts';
import { type Expr, Flag, Space, type SymbolFact } from '../../facts/facts.ts';
import { SLASH_COMMENT } from '../common/extractor.ts';
import type { Walker } from '../common/walker.ts';
import { childOfType, type SyntaxNode } from '../tree-sitter.ts';
import { walkCall } from './calls.ts';

/** A comment, or a line of nothing but annotations. */
export const PREAMBLE: RegExp = new RegExp(
  `${SLASH_COMMENT.source}|^\\s*(@[\\w.:]+(\\([^()]*\\))?\\s+)*@[\\w.:]+(\\([^()]*\\))?\\s*$`,
);

export function hasModifier(node: SyntaxNode, word: string, { out: { lines } }: Walker): boolean {
  const modifiers = childOfType(node, 'modifiers');
  if (!modifiers) return false;
  let [text, from] = ['', modifiers.start];
  for (const annotation of modifiers.children.filter(({ type }) => type.endsWith('annotation'))) {
    text += `${lines.text.slice(from, annotation.start)} `;
    from = annotation.end;
  }
  return (text + lines.text.slice(from, modifiers.end)).split(/\s+/).includes(word);
}

/** What is private is seen by its own file at most. */
export function visibility(node: SyntaxNode, walker: Walker): number {
  return hasModifier(node, 'private', walker) ? Flag.included : 0;
}

/** Walks the body of a class, in which its members have bare names. */
export function inClass(symbol: SymbolFact, walker: Walker, walk: () => void): void {
  const self = unary('this', symbolExpr(symbol));
  walker.within(symbol, { self, owner: symbol }, () => {
    walker.addLevel(self);
    walk();
  });
}

/** Walks the body of a class with no name, and returns its instance. */
export function anonymousClass(node: SyntaxNode, bases: Expr[], walker: Walker, walk: () => void): Expr {
  const symbol = walker.out.declare('', 'class', 0, node.start, Space.both);
  symbol.bases = bases;
  inClass(symbol, walker, walk);
  return unary('instance', symbolExpr(symbol));
}

/** A constant calls its enum's constructor, and with a body it is of a class of its own. */
export function defineEnumConstant(
  id: SyntaxNode,
  node: SyntaxNode,
  body: SyntaxNode | undefined,
  walker: Walker,
  { walkArguments, walkBody }: { walkArguments(call: Expr): Expr; walkBody(): void },
): undefined {
  const callee = walker.frame.owner ? symbolExpr(walker.frame.owner) : UNKNOWN;
  const flags = Flag.member | Flag.static | Flag.annotated;
  const symbol = walker.define(id, node, 'property', flags, { space: Space.value, body });
  symbol.value = unary('instance', callee);
  walker.within(symbol, {}, () => {
    walker.visit(childOfType(node, 'modifiers'));
    walkCall({ callee, at: id, walkArguments }, walker);
    if (body) anonymousClass(body, [callee], walker, walkBody);
  });
}

/** A field of a local class hides a variable of the function around it. */
export function hideLocal(field: SymbolFact, walker: Walker): void {
  if (walker.localNamed(field.name)?.space === Space.value) walker.bind(field);
}

/** What a bare name means when it is called. Every class has the methods of `Object`, so no outer class's are meant. */
export function calledName(name: string, walker: Walker): Expr {
  const isUniversal = name === 'toString' || name === 'hashCode';
  return isUniversal ? memberExpr(walker.frame.self, name) : lookupExpr(walker.levels, name);
}

export function superOf({ frame: { owner } }: Walker): Expr {
  return owner ? unary('super', symbolExpr(owner)) : UNKNOWN;
}

/** Records `this(…)` or `super(…)` as a call of that class. */
export function delegate(keyword: SyntaxNode, args: Expr, walker: Walker): undefined {
  const { owner } = walker.frame;
  const target = walker.text(keyword).startsWith('this') ? owner && symbolExpr(owner) : owner?.bases[0];
  if (target) walker.use(target, keyword, { call: true, args, space: Space.type });
}
