// JSON with comments, as Candor's settings and the agents' are written.
import { type Node, type ParseError, parseTree, printParseErrorCode } from 'jsonc-parser';
import { Lines } from '../platform/text.ts';

/** Undefined if there is nothing but comments and white space. Throws with the line of a fault, and none of the text. */
export function parseJsonc(text: string): Node | undefined {
  const errors: ParseError[] = [];
  const tree = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const [error] = errors;
  if (error) throw new Error(`${printParseErrorCode(error.error)} at line ${new Lines(text).lineAt(error.offset)}`);
  return tree;
}

/** The keys that stand twice, by their dotted paths. `{"a.b": 1}` and `{"a": {"b": 2}}` have the same. */
export function repeatedKeys(tree: Node): string[] {
  const seen = new Set<string>();
  const repeatedIn = (node: Node | undefined, prefix: string): string[] =>
    (node?.type === 'object' ? (node.children ?? []) : []).flatMap(({ children: [name, value] = [] }) => {
      const key = `${prefix}${name?.value}`;
      if (seen.has(key)) return key;
      seen.add(key);
      return repeatedIn(value, `${key}.`);
    });
  return repeatedIn(tree, '');
}
