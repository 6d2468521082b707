// Namespaces, and the `use` declarations in them.
import { UNKNOWN } from '../../facts/expressions.ts';
import { joinNames, Space } from '../../facts/facts.ts';
import type { Usage, Visitors, Walker } from '../common/walker.ts';
import { child, childOfType, type SyntaxNode } from '../tree-sitter.ts';
import { absolute, addImport, dotted, enterNamespace, type NameKind } from './names.ts';

const USAGES: Record<NameKind, Usage> = { class: { space: Space.type }, function: { args: UNKNOWN }, const: {} };

export function walkFile(root: SyntaxNode, walker: Walker): void {
  enterNamespace('', 0, walker);
  walker.visitChildren(root);
}

function kindOf(node: SyntaxNode, walker: Walker): NameKind | undefined {
  return /^(?:use\s+)?(function|const)\s/i.exec(walker.text(node))?.[1]?.toLowerCase() as NameKind | undefined;
}

export const namespaceVisitors: Visitors = {
  namespace_definition(node, walker) {
    enterNamespace(dotted(walker.text(child(node, 'name'))), node.start, walker);
    return walker.visitChildren(child(node, 'body'));
  },
  namespace_use_declaration(node, walker) {
    const prefix = dotted(walker.text(childOfType(node, 'namespace_name')));
    for (const clause of (child(node, 'body') ?? node).children) {
      const [target, alias] = clause.children;
      if (!target) continue;
      const kind = kindOf(clause, walker) ?? kindOf(node, walker) ?? 'class';
      const fullName = joinNames(prefix, dotted(walker.text(target)));
      addImport(kind, walker.text(alias) || fullName.slice(fullName.lastIndexOf('.') + 1), fullName, walker);
      walker.use(absolute(fullName), target, USAGES[kind]);
    }
    return undefined;
  },
};
