// Lists of arguments, braced lists, and a constructor's member initialisers.
import { callExpr, listExpr, lookupExpr, orElse, UNKNOWN, unary } from '../../facts/expressions.ts';
import { type Expr, Space } from '../../facts/facts.ts';
import type { Walker } from '../common/walker.ts';
import { child, children, type SyntaxNode } from '../tree-sitter.ts';
import { AS_TYPE, levelsOf, pathOf, usePath } from './names.ts';
import { takeApart } from './types.ts';

/** An argument that the grammar took for a parameter, such as `name` or `next(item)`. */
function misreadArgument(node: SyntaxNode, walker: Walker): Expr {
  const type = child(node, 'type');
  if (!type) return UNKNOWN;
  const layers = takeApart(child(node, 'declarator')).layers.reverse();
  const inside = layers.map((layer) => {
    const list = child(layer, 'parameters');
    walker.visit(child(layer, 'size'));
    return list && listExpr(walkArguments(list, walker));
  });
  const name = usePath(pathOf(type), inside[0] ? { call: true, args: inside[0] } : {}, walker);
  return inside.reduce<Expr>((value, args) => (args ? callExpr(value, args) : unary('element', value)), name);
}

export function walkArguments(list: SyntaxNode | undefined, walker: Walker): Expr[] {
  return (list?.children ?? []).map((node) =>
    node.type === 'parameter_declaration' ? misreadArgument(node, walker) : walker.visit(node),
  );
}

/** What is called may be a macro, which can take a type or a field that no scope here has as a value. */
export function addMacroArguments(list: SyntaxNode | undefined, walker: Walker): void {
  for (const node of list?.children ?? []) {
    if (node.type !== 'identifier' || walker.localNamed(walker.text(node))) continue;
    const anywhere = lookupExpr(listExpr([...levelsOf(walker), UNKNOWN]), walker.text(node));
    walker.use(orElse(anywhere, UNKNOWN), node, { space: Space.both });
  }
}

function designated(pair: SyntaxNode, type: Expr, walker: Walker): Expr {
  return children(pair, 'designator').reduce((outer, designator) => {
    if (designator.type.startsWith('field_')) return walker.member(outer, designator.children[0] ?? designator);
    walker.visitChildren(designator);
    return unary('element', outer);
  }, type);
}

/** Walks what a value of `type` is initialised with. */
export function walkInitialiser(node: SyntaxNode | undefined, type: Expr, walker: Walker): Expr {
  if (node?.type === 'argument_list') return walkArguments(node, walker)[0] ?? UNKNOWN;
  if (node?.type !== 'initializer_list') return walker.visit(node);
  for (const item of node.children) {
    if (item.type === 'initializer_pair') walkInitialiser(child(item, 'value'), designated(item, type, walker), walker);
    else walkInitialiser(item, unary('element', type), walker);
  }
  return UNKNOWN;
}

/** The name is a field, or else a class whose constructor runs. Parameters do not hide either. */
export function memberInitialiser(node: SyntaxNode, walker: Walker): undefined {
  const [name, list] = node.children;
  if (!name) return;
  const args = listExpr(walkArguments(list, walker));
  const path = pathOf(name);
  if (name.type === 'field_identifier') walker.use(lookupExpr(walker.levels, walker.text(name)), name);
  usePath(path, { ...AS_TYPE, call: true, args }, walker);
}
