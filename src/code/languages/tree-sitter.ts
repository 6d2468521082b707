// Parses with a WebAssembly grammar, and gives the tree as plain objects.
import { readFileSync } from 'node:fs';
import { setFlagsFromString } from 'node:v8';
import { Language, Parser, type Tree } from 'web-tree-sitter';
import { distFile } from '../../platform/build.ts';
import { type IsLeaf, type SyntaxNode, treeReader } from './tree-memory.ts';

export type { IsLeaf, SyntaxNode };

export interface SyntaxTree {
  root: SyntaxNode;
  /** The offset of the first syntax error. */
  errorAt: number | undefined;
}

// Node's types do not declare it.
declare const WebAssembly: { Memory: new (pages: { initial: number; maximum: number }) => { buffer: ArrayBuffer } };

/** In pages of 64 KiB, as tree-sitter would make it. */
const memory = new WebAssembly.Memory({ initial: 512, maximum: 32768 });
const LARGE_GRAMMAR_BYTES = 1_200_000;
let runtime: Promise<void> | undefined;

export async function loadGrammar(name: string, isLeaf: IsLeaf): Promise<(text: string) => SyntaxTree> {
  runtime ??= Parser.init({ wasmBinary: readFileSync(distFile('web-tree-sitter.wasm')), wasmMemory: memory });
  await runtime;
  const bytes = readFileSync(distFile(`tree-sitter-${name}.wasm`));
  // From Node 24 on, optimising the huge lexer of a large grammar takes half a gigabyte.
  if (bytes.length > LARGE_GRAMMAR_BYTES && Number.parseInt(process.versions.node, 10) >= 24)
    setFlagsFromString('--no-wasm-dynamic-tiering --no-wasm-tier-up');
  const language = await Language.load(bytes);
  const parser = new Parser().setLanguage(language);
  const read = treeReader(memory, language, isLeaf);
  return (text) => {
    const tree = parser.parse(text);
    if (!tree) throw new Error('tree-sitter returned no tree');
    try {
      return { root: read(tree, text), errorAt: firstError(tree) };
    } finally {
      tree.delete();
    }
  };
}

function firstError({ rootNode }: Tree): number | undefined {
  let broken = rootNode.hasError ? rootNode : undefined;
  for (let inner = broken; inner; inner = inner.children.find((child) => child.hasError)) broken = inner;
  return broken?.startIndex;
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
