// Parses with a WebAssembly grammar and copies the tree into plain objects. Every question put to a
// tree-sitter node crosses into WebAssembly, so one pass with a cursor is much cheaper than a lazy walk.
import { readFileSync } from 'node:fs';
import { Language, Parser, type TreeCursor } from 'web-tree-sitter';
import { distFile } from '../../platform/build.ts';

/** A named node. Punctuation and keywords are left out. */
export interface SyntaxNode {
  type: string;
  /** The role that it has in its parent. */
  field: string | undefined;
  start: number;
  end: number;
  children: SyntaxNode[];
}

export interface SyntaxTree {
  root: SyntaxNode;
  /** The offset of the first syntax error. */
  errorAt: number | undefined;
}

/** Says whether a node's inside is of no interest, which saves walking it. */
export type IsLeaf = (type: string, start: number, text: string) => boolean;

const ERROR_TYPE = 0xffff;
let runtime: Promise<void> | undefined;

export async function loadGrammar(name: string, isLeaf: IsLeaf): Promise<(text: string) => SyntaxTree> {
  runtime ??= Parser.init({ wasmBinary: readFileSync(distFile('web-tree-sitter.wasm')) });
  await runtime;
  const language = await Language.load(readFileSync(distFile(`tree-sitter-${name}.wasm`)));
  const parser = new Parser().setLanguage(language);
  const namedTypes = language.types.map((type, id) =>
    language.nodeTypeIsNamed(id) && !type.endsWith('comment') ? type : undefined,
  );

  const copy = (cursor: TreeCursor, type: string, text: string): SyntaxNode => {
    const field = language.fields[cursor.currentFieldId] ?? undefined;
    const node: SyntaxNode = { type, field, start: cursor.startIndex, end: cursor.endIndex, children: [] };
    if (isLeaf(type, node.start, text) || !cursor.gotoFirstChild()) return node;
    do {
      const id = cursor.nodeTypeId;
      const childType = id === ERROR_TYPE ? 'ERROR' : namedTypes[id];
      if (childType) node.children.push(copy(cursor, childType, text));
    } while (cursor.gotoNextSibling());
    cursor.gotoParent();
    return node;
  };

  return (text) => {
    const tree = parser.parse(text);
    if (!tree) throw new Error('tree-sitter returned no tree');
    const cursor = tree.walk();
    try {
      let broken = tree.rootNode.hasError ? tree.rootNode : undefined;
      for (let inner = broken; inner; inner = inner.children.find((child) => child.hasError)) broken = inner;
      return { root: copy(cursor, tree.rootNode.type, text), errorAt: broken?.startIndex };
    } finally {
      cursor.delete();
      tree.delete();
    }
  };
}

export function child(node: SyntaxNode | undefined, field: string): SyntaxNode | undefined {
  return node?.children.find((each) => each.field === field);
}

export function children(node: SyntaxNode | undefined, field: string): SyntaxNode[] {
  return node?.children.filter((each) => each.field === field) ?? [];
}

/** The first child of a type, for a grammar that gives it no field. */
export function childOfType(node: SyntaxNode | undefined, type: string): SyntaxNode | undefined {
  return node?.children.find((each) => each.type === type);
}
