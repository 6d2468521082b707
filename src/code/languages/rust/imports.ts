// `use` trees, and how a module or a block comes to hold its items.
import { moduleExpr, symbolExpr } from '../../facts/expressions.ts';
import { type Expr, Flag, Space, type SymbolFact } from '../../facts/facts.ts';
import type { Name, Walker } from '../common/walker.ts';
import { child, type SyntaxNode } from '../tree-sitter.ts';
import { macroKey } from './macros.ts';
import { AS_TYPE, noteItem, path } from './paths.ts';

/** An item of a file is one of its exports. That of an inline module, a block or an `impl` is a member. */
export function own(walker: Walker, declare: (flags: number) => SymbolFact): SymbolFact {
  const { out } = walker;
  const symbol = declare(out.parent ? Flag.member | Flag.static : 0);
  if (!out.parent) out.exports.push({ name: symbol.name, expr: symbolExpr(symbol) });
  return symbol;
}

export function declareAlias(id: Name, value: Expr, walker: Walker): SymbolFact {
  const alias = own(walker, (flags) => walker.alias(id, value, flags));
  noteItem(alias, walker);
  return alias;
}

/** Declares the names that a tree imports, and returns what it imports with `*`. */
export function walkUseTree(
  node: SyntaxNode | undefined,
  walker: Walker,
  prefix?: Expr,
  prefixName?: SyntaxNode,
): Expr[] {
  if (!node) return [];
  switch (node.type) {
    case 'use_list':
      return node.children.flatMap((each) => walkUseTree(each, walker, prefix, prefixName));
    case 'scoped_use_list': {
      const before = child(node, 'path');
      const qualifier = before && path(before, walker, AS_TYPE, prefix);
      return walkUseTree(child(node, 'list'), walker, qualifier, child(before, 'name') ?? before);
    }
    case 'use_wildcard': {
      const module = node.children[0] ? path(node.children[0], walker, AS_TYPE, prefix) : prefix;
      return module ? [module] : [];
    }
    default: {
      const written = node.type === 'use_as_clause' ? child(node, 'path') : node;
      const module = written?.type === 'self' ? prefix : undefined;
      const macro = prefix ? undefined : walker.localNamed(macroKey(walker.text(written)));
      const named = module ?? path(written, walker, { space: Space.both }, prefix);
      const id = child(node, 'alias') ?? (module ? prefixName : (child(written, 'name') ?? written));
      if (!id || walker.text(id) === '_') return [];
      const alias = declareAlias(id, macro ? symbolExpr(macro) : named, walker);
      if (module) alias.space = Space.type;
      return [];
    }
  }
}

export function externCrate(node: SyntaxNode, walker: Walker): undefined {
  const id = child(node, 'name');
  if (!id) return;
  const name = walker.text(id) === 'self' ? 'crate' : walker.text(id);
  walker.out.import(name, id.start);
  declareAlias(child(node, 'alias') ?? id, moduleExpr(name), walker).space = Space.type;
}
