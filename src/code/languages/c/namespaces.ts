// Namespaces, and the declarations that bring their names into scope.
import { listExpr, packageExpr, symbolExpr } from '../../facts/expressions.ts';
import { type Expr, Flag, joinNames, Space } from '../../facts/facts.ts';
import type { Visitors, Walker } from '../common/walker.ts';
import { child, type SyntaxNode } from '../tree-sitter.ts';
import { fileOf, inNamespace, withState } from './file.ts';
import { levelsOf, meaningOf, namespacesFor, pathOf } from './names.ts';

const partsOf = (node: SyntaxNode | undefined, walker: Walker): string[] => walker.text(node).match(/[^\s:]+/g) ?? [];
const namesIn = (level: Expr): string[] => (level.op === 'package' ? level.name.split(' ') : []);

function namespacesNamed(node: SyntaxNode | undefined, walker: Walker): string[] {
  return namespacesFor(partsOf(node, walker), walker.text(node).startsWith('::'), walker).flatMap(namesIn);
}

/** What is brought in counts as the innermost namespace's, so the members of a class still come first. */
function widenNamespace(walker: Walker, widen: (level: Expr) => Expr[]): void {
  const levels = levelsOf(walker);
  const innermost = levels.findIndex(({ op }) => op === 'package');
  walker.levels = listExpr(levels.flatMap((level, at) => (at === innermost ? widen(level) : level)));
}

/** Each directive could be relative to each one before it, which would double the candidates every time. */
const MOST_NAMESPACES = 64;

function useNamespaces(names: string[], walker: Walker): undefined {
  widenNamespace(walker, (level) => {
    const shortestFirst = names.toSorted((a, b) => a.length - b.length);
    const known = namesIn(level);
    return [packageExpr(...new Set([...known, ...shortestFirst.slice(0, known.length < MOST_NAMESPACES ? 8 : 1)]))];
  });
}

function useName(node: SyntaxNode, walker: Walker): undefined {
  const path = pathOf(node);
  const meaning = walker.use(meaningOf(path, false, walker), path.id, { space: Space.both });
  if (fileOf(walker).place === 'class') return;
  // A standard function does not hide the tree's own overloads.
  if (partsOf(node, walker)[0] === 'std') return useNamespaces(['std'], walker);
  widenNamespace(walker, (level) => {
    const known = levelsOf(walker).find(({ op }, at, all) => op === 'symbol' && all[at + 1] === level);
    const isOwn = known?.op === 'symbol' && known.symbol.parent === walker.out.parent;
    const owner = isOwn ? known.symbol : walker.out.declare('', 'namespace', 0, node.start, Space.both);
    walker.out.inside(owner, () => walker.alias(path.id, meaning, Flag.member));
    return isOwn ? [level] : [symbolExpr(owner), level];
  });
}

export const namespaceVisitors: Visitors = {
  namespace_definition(node, walker) {
    const file = fileOf(walker);
    // The names of an inline namespace are those of the one around it.
    const parts = file.code.startsWith('inline', node.start) ? [] : partsOf(child(node, 'name'), walker);
    return walker.block(() => {
      let { namespace } = file;
      for (const part of parts) {
        namespace = walker.package(joinNames(namespace?.name ?? '', part), node.start);
        walker.addLevel(packageExpr(namespace.name));
      }
      const isPrivate = file.isPrivate || !child(node, 'name');
      return inNamespace(walker, namespace, () =>
        withState(walker, { isPrivate }, () => walker.visit(child(node, 'body'))),
      );
    });
  },
  namespace_alias_definition(node, walker) {
    const [id, target] = node.children;
    if (id) walker.local(id, packageExpr(...namespacesNamed(target, walker)));
    return undefined;
  },
  using_declaration(node, walker) {
    const name = node.children.at(-1);
    if (!name || !/^using\s+namespace\b/.test(walker.text(node))) return name && useName(name, walker);
    return useNamespaces(walker.text(name) === 'std' ? ['std'] : namespacesNamed(name, walker), walker);
  },
};
