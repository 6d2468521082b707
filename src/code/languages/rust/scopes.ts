// Modules and blocks. An item is visible throughout its scope, so it is found through a level and not as a local.
import { BUILTIN, eitherOf, moduleExpr, NOTHING, symbolExpr, unary } from '../../facts/expressions.ts';
import { type Expr, Flag, newSymbol, Space } from '../../facts/facts.ts';
import type { Visitors, Walker } from '../common/walker.ts';
import { child, type SyntaxNode } from '../tree-sitter.ts';
import { declareAlias, externCrate, own, walkUseTree } from './imports.ts';
import { macroName } from './macros.ts';
import { inlineModules, noteItem } from './paths.ts';

const ITEM = /^(?!attribute|inner|impl)\w+_item$|^(use|extern_crate)_declaration$/;
const PATH_ATTRIBUTE = /^#\[(?:cfg_attr\b.*)?\s*path\s*=\s*"([^"]*)"/s;

/** The children of a scope, with those of its `extern` blocks, which are no scopes. */
function itemsIn(scope: SyntaxNode | undefined): SyntaxNode[] {
  return (scope?.children ?? []).flatMap((node) =>
    node.type === 'foreign_mod_item' ? [node, ...itemsIn(child(node, 'body'))] : node,
  );
}

/** Of a file, `*` imports are passed on with its exports. Elsewhere they are a level below the scope's own items. */
function walkImports(nodes: SyntaxNode[], level: Expr, walker: Walker): void {
  let below = walker.levels;
  walker.addLevel(level);
  for (const node of nodes) {
    const stars = walkUseTree(child(node, 'argument'), walker);
    if (!walker.out.parent) walker.out.stars.push(...stars);
    else if (stars.length > 0) {
      walker.levels = below;
      for (const star of stars) walker.addLevel(unary('qualifier', star));
      below = walker.levels;
      walker.addLevel(level);
    }
  }
}

/** `use name;` may hand on a macro that stands above it, so it keeps its place. */
const isHoisted = (node: SyntaxNode): boolean =>
  node.type === 'use_declaration' && child(node, 'argument')?.type !== 'identifier';

/** Walks what a file, a module or a block holds, and returns the last value. `level` is where its items are found. */
export function walkItems(scope: SyntaxNode | undefined, level: Expr, walker: Walker): Expr {
  const nodes = itemsIn(scope);
  for (const node of nodes) {
    const id = ITEM.test(node.type) && child(node, 'name');
    if (id) noteItem(newSymbol(walker.text(id), 'type', 0, Space.both), walker);
  }
  walkImports(nodes.filter(isHoisted), level, walker);
  let value = BUILTIN;
  let attributes: string[] = [];
  for (const node of nodes) {
    if (node.type === 'mod_item' && !child(node, 'body')) fileModule(node, attributes, walker);
    else if (!isHoisted(node)) value = walker.visit(node);
    attributes = node.type === 'attribute_item' ? [...attributes, walker.text(node)] : [];
  }
  return value;
}

function fileModule(node: SyntaxNode, attributes: string[], walker: Walker): void {
  const id = child(node, 'name');
  if (!id) return;
  const folders = inlineModules(walker)
    .map(({ name }) => name)
    .reverse();
  const below = (name: string): string => ['.', ...folders, name.replace(/^r#/, '')].join('/');
  const specifiers = attributes
    .flatMap((text) => PATH_ATTRIBUTE.exec(text)?.[1] ?? [])
    .map((file) => (folders.length > 0 ? below(file) : `path=${file}`));
  if (!attributes.some((text) => /^#\[\s*path\b/.test(text))) specifiers.push(below(walker.text(id)));
  for (const specifier of specifiers) walker.out.import(specifier, id.start);
  declareAlias(id, eitherOf(specifiers.map(moduleExpr)), walker).space = Space.type;
}

function inlineModule(node: SyntaxNode, walker: Walker): undefined {
  const [id, body] = [child(node, 'name'), child(node, 'body')];
  if (!id) return walker.visitChildren(body);
  const module = own(walker, (flags) =>
    walker.define(id, node, 'namespace', flags | Flag.final, { space: Space.type }),
  );
  const seesParent = body?.children.some((each) => walker.text(child(each, 'argument')) === 'super::*');
  const walk = (): void => {
    if (!seesParent) walker.levels = NOTHING;
    walkItems(body, symbolExpr(module), walker);
  };
  walker.out.inside(module, () => walker.block(walk, { isolated: !seesParent }));
}

function block(node: SyntaxNode, walker: Walker): Expr {
  return walker.block(() => {
    if (!node.children.some(({ type }) => ITEM.test(type)))
      return node.children.reduce((_, each) => walker.visit(each), BUILTIN);
    const owner = walker.out.declare('', 'namespace', Flag.final, node.start, Space.both);
    return walker.out.inside(owner, () => walkItems(node, symbolExpr(owner), walker));
  });
}

export const scopeVisitors: Visitors = {
  block,
  mod_item: inlineModule,
  use_declaration: (node, walker) => void walkUseTree(child(node, 'argument'), walker),
  extern_crate_declaration: externCrate,
  foreign_mod_item(node, walker) {
    // It may be what `openConditionalBlocks` made of a macro call.
    const name = /^\w+(?=!)/.exec(walker.text(node))?.[0];
    if (name) macroName({ name, start: node.start }, walker);
    return undefined;
  },
};
