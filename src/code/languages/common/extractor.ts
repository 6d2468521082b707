// Makes an extractor of a grammar and its visitors.
import { Lines } from '../../../platform/text.ts';
import { addLostUses, syntaxGap } from '../broken-code.ts';
import type { Extractor } from '../language.ts';
import { type IsLeaf, loadGrammar, type SyntaxNode } from '../tree-sitter.ts';
import { type Visitors, Walker } from './walker.ts';

export interface Syntax {
  /** As in `tree-sitter-<grammar>.wasm`. */
  grammar: string;
  visitors: Visitors;
  /** Walks a whole file. Unlike a visitor, it also runs when the file is so broken that its root is an error. */
  walkFile(root: SyntaxNode, walker: Walker): void;
  /** Matches a line that belongs to the definition below it. */
  preamble?: RegExp;
  isLeaf?: IsLeaf;
  /** Rewrites what the grammar is known to stumble on, keeping every offset and line break. */
  prepare?(text: string): string;
}

export const SLASH_COMMENT = /^\s*(\/\/|\/\*|\*( |\/|$))/;

/** Adds the lines of the loose tokens that the parser could not place, and of whatever holds a missing one. */
function addBrokenLines(node: SyntaxNode, lines: Lines, found: Set<number>): Set<number> {
  if (node.type === 'ERROR')
    for (let line = lines.lineAt(node.start); line <= lines.lineAt(node.end); line++) found.add(line);
  else for (const each of node.children) addBrokenLines(each, lines, found);
  return found;
}

export async function loadExtractor(syntax: Syntax): Promise<Extractor> {
  const parse = await loadGrammar(syntax.grammar, syntax.isLeaf ?? (() => false));
  const visitors = new Map(Object.entries(syntax.visitors));
  return (text) => {
    const lines = new Lines(text);
    const { root, errorAt } = parse(syntax.prepare?.(text) ?? text);
    const walker = new Walker(visitors, lines, syntax.preamble ?? SLASH_COMMENT);
    syntax.walkFile(root, walker);
    const facts = walker.out.finish();
    if (errorAt === undefined) return { facts, specifiers: [] };
    const line = lines.lineAt(errorAt);
    addLostUses(facts, lines, lines, addBrokenLines(root, lines, new Set([line])));
    return { facts: { ...facts, gap: syntaxGap(line) }, specifiers: [] };
  };
}
