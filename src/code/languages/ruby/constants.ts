// Constants. One is looked up in the modules that it is written in, then in the innermost's ancestors, then globally.

import type { DefinitionKind } from '../../../protocol/results.ts';
import { listExpr, lookupExpr, packageExpr, symbolExpr, UNKNOWN } from '../../facts/expressions.ts';
import { type Expr, Flag, fullName, itemsOf, type SymbolFact } from '../../facts/facts.ts';
import type { Usage, Walker } from '../common/walker.ts';
import { child, type SyntaxNode } from '../tree-sitter.ts';

export const isConstant = (node: SyntaxNode | undefined): boolean =>
  node?.type === 'constant' || node?.type === 'scope_resolution';

/** The walker's levels are the classes and modules whose bodies it is in. */
export function nesting(walker: Walker): SymbolFact[] {
  return itemsOf(walker.levels)?.flatMap((level) => (level.op === 'symbol' ? level.symbol : [])) ?? [];
}

/** `inherited: false` is for a name that the ancestors themselves depend on. */
export function constant(node: SyntaxNode | undefined, walker: Walker, usage: Usage = {}, inherited = true): Expr {
  if (node?.type === 'scope_resolution') {
    const scope = child(node, 'scope');
    return walker.member(scope ? constant(scope, walker, {}, inherited) : packageExpr(''), child(node, 'name'), usage);
  }
  if (node?.type !== 'constant') return walker.visit(node);
  const around = nesting(walker);
  const ancestors = inherited && around[0] ? [symbolExpr(around[0])] : [];
  const levels = [...around.map((each) => packageExpr(fullName(each))), ...ancestors, packageExpr('')];
  return walker.use(lookupExpr(listExpr(levels), walker.text(node)), node, usage);
}

/** An owner that stands for the class or module which `node` names. */
export function extensionOf(node: SyntaxNode, walker: Walker): SymbolFact {
  const named = constant(node, walker, {}, false);
  const declare = (path: SyntaxNode, type: Expr): SymbolFact => {
    const [scope, id] = [child(path, 'scope'), child(path, 'name') ?? path];
    const extension = walker.extension(id, type);
    // In `module A`, the `A` of `class A::B` is that module and not a new one inside it.
    const namesake = nesting(walker).find(({ name }) => name === extension.name);
    if (scope) extension.parent = declare(scope, type.op === 'member' ? type.of : UNKNOWN);
    else extension.parent = path === id ? (namesake ? namesake.parent : nesting(walker)[0]) : undefined;
    return extension;
  };
  return declare(node, named);
}

/** Defines `Name`, `Outer::Name` or `::Name`. */
export function defineConstant(
  path: SyntaxNode,
  node: SyntaxNode,
  kind: DefinitionKind,
  flags: number,
  walker: Walker,
  signatureEnd?: number,
): SymbolFact {
  const [scope, id] = [child(path, 'scope'), child(path, 'name') ?? path];
  const owner = scope ? extensionOf(scope, walker) : path === id ? nesting(walker)[0] : undefined;
  const { out } = walker;
  const outer = out.parent;
  out.parent = owner;
  const body = signatureEnd === undefined ? undefined : { start: signatureEnd };
  const symbol = walker.define(id, node, kind, flags | Flag.packaged | (owner ? Flag.member | Flag.static : 0), {
    body,
  });
  out.parent = outer;
  return symbol;
}
