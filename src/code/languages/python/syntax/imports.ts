import { memberExpr, moduleExpr, symbolExpr } from '../../../facts/expressions.ts';
import { type Expr, Flag } from '../../../facts/facts.ts';
import { child, type SyntaxNode } from '../../tree-sitter.ts';
import type { Visitor, Walker } from './walker.ts';

function declareAlias(name: string, at: number, value: Expr, walker: Walker): Expr {
  const scope = walker.scope.borrowed.get(name) ?? walker.scope;
  const alias = walker.declare(name, at, 'variable', Flag.alias, scope);
  alias.value = value;
  scope.bind(alias, at, scope === walker.scope && scope.conditions === 0);
  return symbolExpr(alias);
}

const dotted = (node: SyntaxNode | undefined, walker: Walker): string => walker.text(node).replace(/[\s\\]/g, '');

/** The imported names of a statement, each with the name that it is bound to, if that is another. */
function importedNames(node: SyntaxNode, walker: Walker): { name: string; alias: string; at: number }[] {
  return node.children
    .filter(({ field }) => field === 'name')
    .map((each) => ({
      name: dotted(each.type === 'aliased_import' ? child(each, 'name') : each, walker),
      alias: walker.text(child(each, 'alias')),
      at: each.start,
    }));
}

export const importVisitors: Record<string, Visitor> = {
  import_statement(node, walker) {
    for (const { name, alias, at } of importedNames(node, walker)) {
      walker.out.import(name, node.start);
      // `import a.b` binds `a`; `import a.b as c` binds `a.b`.
      const module = alias ? name : (name.split('.')[0] as string);
      declareAlias(alias || module, at, moduleExpr(module), walker);
    }
    return undefined;
  },
  import_from_statement(node, walker) {
    const specifier = dotted(child(node, 'module_name'), walker);
    if (node.children.some(({ type }) => type === 'wildcard_import')) {
      walker.out.import(specifier, node.start);
      walker.out.stars.push(moduleExpr(specifier));
      walker.scope.stars.push(node.start);
    }
    for (const { name, alias, at } of importedNames(node, walker)) {
      walker.out.import(specifier, node.start, name);
      walker.out.use(declareAlias(alias || name, at, memberExpr(moduleExpr(specifier), name), walker), at, false);
    }
    return undefined;
  },
  future_import_statement: () => undefined,
};
