// `require` and `include`, where the path is written out or starts at the file's own folder.
import { posix } from 'node:path';
import type { Visitor, Visitors, Walker } from '../common/walker.ts';
import { child, type SyntaxNode } from '../tree-sitter.ts';
import { literalOf } from './names.ts';

/** The path that an expression spells, with `.` for the file's folder. */
function pathOf(node: SyntaxNode | undefined, walker: Walker): string | undefined {
  switch (node?.type) {
    case 'name':
      return new Map([
        ['__DIR__', '.'],
        ['__FILE__', './file'],
        ['DIRECTORY_SEPARATOR', '/'],
      ]).get(walker.text(node));
    case 'parenthesized_expression':
    case 'argument':
      return pathOf(node.children[0], walker);
    case 'binary_expression': {
      const [left, right] = node.children.map((each) => pathOf(each, walker));
      return left && right && left + right;
    }
    case 'function_call_expression': {
      const [path, levels] = child(node, 'arguments')?.children ?? [];
      const inner = /^\\?dirname$/.test(walker.text(child(node, 'function'))) ? pathOf(path, walker) : undefined;
      const count = levels ? walker.text(levels) : '1';
      return inner && /^\d$/.test(count) ? inner + '/..'.repeat(Number(count)) : undefined;
    }
    default:
      return literalOf(node, walker);
  }
}

const include: Visitor = (node, walker) => {
  const path = pathOf(node.children[0], walker);
  if (!path) return walker.visitChildren(node);
  const plain = posix.normalize(path);
  return void walker.out.import(path.startsWith('.') && !plain.startsWith('../') ? `./${plain}` : plain, node.start);
};

export const includeVisitors: Visitors = {
  include_expression: include,
  include_once_expression: include,
  require_expression: include,
  require_once_expression: include,
};
