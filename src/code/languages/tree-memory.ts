// Copies a syntax tree straight out of tree-sitter's WebAssembly memory. Its cursor would cross into WebAssembly five
// times for each node, which costs nearly as much as the parse. The layout is private to the pinned version of
// `web-tree-sitter`, so test/syntax-trees.test.ts compares the result with the cursor's, in every grammar.
import type { Language, Tree } from 'web-tree-sitter';

/** A named node. Punctuation, keywords and comments are left out. */
export interface SyntaxNode {
  type: string;
  /** The role that it has in its parent. */
  field: string | undefined;
  start: number;
  end: number;
  children: SyntaxNode[];
}

/** Says whether a node's inside is of no interest, which saves walking it. */
export type IsLeaf = (type: string, start: number, text: string) => boolean;

/** Byte offsets. A subtree is 8 bytes: a small leaf in place, or the address of a node whose children precede it. */
const GRAMMAR = { longestProduction: 36, fieldSlices: 64, fieldEntries: 68, aliases: 84 };
const SMALL = { symbol: 1, padding: 6, size: 7, isSmall: 1, isVisible: 2, isExtra: 8 };
// guard: tree-layout
const NODE = { padding: 4, size: 16, childCount: 36, symbol: 40, flags: 44, production: 66, isVisible: 1, isExtra: 4 };
const SUBTREE_BYTES = 8;
const ERROR_SYMBOL = 0xffff;

const addressOf = (object: Language | Tree): number => (object as unknown as [number])[0];

export function treeReader(
  memory: { buffer: ArrayBuffer },
  language: Language,
  isLeaf: IsLeaf,
): (tree: Tree, text: string) => SyntaxNode {
  const types = language.types.map((type, id) =>
    language.nodeTypeIsNamed(id) && !type.endsWith('comment') ? type : undefined,
  );
  const { fields } = language;
  let heap = new DataView(memory.buffer);
  let source = '';
  const short = (address: number): number => heap.getUint16(address, true);
  const word = (address: number): number => heap.getUint32(address, true);
  const grammar = addressOf(language);
  const longestProduction = short(grammar + GRAMMAR.longestProduction);
  const [slices, entries, aliases] = [GRAMMAR.fieldSlices, GRAMMAR.fieldEntries, GRAMMAR.aliases].map((at) =>
    word(grammar + at),
  ) as [number, number, number];

  function fieldOf(production: number, position: number): string | undefined {
    if (fields.length < 2) return undefined;
    const first = entries + 4 * short(slices + 4 * production);
    for (let entry = first, end = first + 4 * short(slices + 4 * production + 2); entry < end; entry += 4) {
      const isInherited = heap.getUint8(entry + 3) !== 0;
      if (!isInherited && heap.getUint8(entry + 2) === position) return fields[short(entry)] ?? undefined;
    }
    return undefined;
  }

  /** Adds what is under a node to `into`. `from` is where its padding starts, in bytes of UTF-16. */
  function addChildren(parent: number, from: number, outerField: string | undefined, into: SyntaxNode[]): void {
    const count = word(parent + NODE.childCount);
    const production = count > 0 ? short(parent + NODE.production) : 0;
    let offset = from;
    for (let subtree = parent - count * SUBTREE_BYTES, position = 0; subtree < parent; subtree += SUBTREE_BYTES) {
      const head = word(subtree);
      const isSmall = (head & SMALL.isSmall) !== 0;
      const flags = isSmall ? head : heap.getUint8(head + NODE.flags);
      const isExtra = (flags & (isSmall ? SMALL.isExtra : NODE.isExtra)) !== 0;
      const before = offset;
      const start = before + (isSmall ? heap.getUint8(subtree + SMALL.padding) : word(head + NODE.padding));
      offset = start + (isSmall ? heap.getUint8(subtree + SMALL.size) : word(head + NODE.size));
      const place = isExtra ? -1 : position++;
      const alias = production > 0 && !isExtra ? short(aliases + 2 * (production * longestProduction + place)) : 0;
      const isVisible = alias > 0 || (flags & (isSmall ? SMALL.isVisible : NODE.isVisible)) !== 0;
      const symbol = alias || (isSmall ? heap.getUint8(subtree + SMALL.symbol) : short(head + NODE.symbol));
      const type = symbol === ERROR_SYMBOL ? 'ERROR' : types[symbol];
      if (isVisible ? type === undefined : isSmall) continue;

      const field = isExtra ? undefined : ((production > 0 ? fieldOf(production, place) : undefined) ?? outerField);
      if (!isVisible || type === undefined) {
        addChildren(head, before, field, into);
        continue;
      }
      const node: SyntaxNode = { type, field, start: start >> 1, end: offset >> 1, children: [] };
      into.push(node);
      if (!isSmall && !isLeaf(type, node.start, source)) addChildren(head, before, undefined, node.children);
    }
  }

  return (tree, text) => {
    // The buffer is replaced whenever the memory grows.
    heap = new DataView(memory.buffer);
    source = text;
    const { type, startIndex: start, endIndex: end } = tree.rootNode;
    const root: SyntaxNode = { type, field: undefined, start, end, children: [] };
    const head = word(addressOf(tree));
    if (!(head & SMALL.isSmall)) addChildren(head, 0, undefined, root.children);
    return root;
  };
}
