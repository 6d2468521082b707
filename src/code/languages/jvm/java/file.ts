// A file's package and imports.
import type { Walker } from '../../common/walker.ts';
import { childOfType, type SyntaxNode } from '../../tree-sitter.ts';
import { type Import, inFileScope } from '../imports.ts';

/** The parts of the dotted name in a node. */
function pathIn(node: SyntaxNode | undefined): SyntaxNode[] {
  const parts = node?.children.filter(({ type }) => type.endsWith('identifier')) ?? [];
  return parts.flatMap((part) => (part.type === 'identifier' ? part : pathIn(part)));
}

export function walkFile(root: SyntaxNode, walker: Walker): void {
  const header = childOfType(root, 'package_declaration');
  const imports = root.children
    .filter(({ type }) => type === 'import_declaration')
    .map(
      (node): Import => ({
        path: pathIn(node),
        isStar: childOfType(node, 'asterisk') !== undefined,
        isStatic: /^import\s+static\s/.test(walker.text(node)),
      }),
    );
  inFileScope(pathIn(header), imports, walker, () => {
    for (const node of header?.children ?? []) if (node.type.endsWith('annotation')) walker.visit(node);
    for (const node of root.children) if (node !== header && node.type !== 'import_declaration') walker.visit(node);
  });
}
