// A file's package and imports.
import { Flag, has, isCallable } from '../../../facts/facts.ts';
import type { Walker } from '../../common/walker.ts';
import { childOfType, type SyntaxNode } from '../../tree-sitter.ts';
import { type Import, inFileScope } from '../imports.ts';
import { walkDeclarations } from './classes.ts';

const pathIn = (node: SyntaxNode | undefined): SyntaxNode[] =>
  childOfType(node, 'qualified_identifier')?.children ?? [];

export function walkFile(root: SyntaxNode, walker: Walker): void {
  const header = childOfType(root, 'package_header');
  const imports = root.children
    .filter(({ type }) => type === 'import')
    .map(
      (node): Import => ({
        path: pathIn(node),
        isStar: walker.text(node).includes('*'),
        rename: childOfType(node, 'identifier'),
      }),
    );
  const rest = root.children.filter((node) => node !== header && node.type !== 'import');
  inFileScope(pathIn(header), imports, walker, () => walkDeclarations(rest, { flags: Flag.packaged }, walker));
  // Java then calls the file's functions on a class that nothing declares.
  if (rest.some((node) => node.type === 'file_annotation' && walker.text(node).includes('JvmName')))
    for (const symbol of walker.out.symbols)
      if (has(symbol, Flag.packaged) && isCallable(symbol)) symbol.flags |= Flag.global;
}
