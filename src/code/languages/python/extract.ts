import { Lines } from '../../../platform/text.ts';
import { addLostUses, restoreOffsets, syntaxGap } from '../broken-code.ts';
import type { Extractor } from '../language.ts';
import { loadGrammar, type SyntaxNode } from '../tree-sitter.ts';
import { repairs } from './repair.ts';
import { bindingVisitors } from './syntax/bindings.ts';
import { definitionVisitors } from './syntax/definitions.ts';
import { expressionVisitors, isStatement } from './syntax/expressions.ts';
import { importVisitors } from './syntax/imports.ts';
import { Walker } from './syntax/walker.ts';

const visitors = new Map(
  Object.entries({ ...expressionVisitors, ...bindingVisitors, ...definitionVisitors, ...importVisitors }),
);

function isLeaf(type: string, start: number, text: string): boolean {
  if (type === 'string') return !/^\w?[ft]/i.test(text.slice(start, start + 2));
  return type === 'identifier' || type === 'integer' || type === 'none';
}

/** The lines of the loose tokens that the parser could not place. */
function brokenLines(node: SyntaxNode, lines: Lines, found: Set<number>): Set<number> {
  const parts = node.type === 'ERROR' ? node.children.filter((part) => !isStatement(part)) : [];
  for (const { start, end } of node.children.length === 0 && node.type === 'ERROR' ? [node] : parts) {
    for (let line = lines.lineAt(start); line <= lines.lineAt(end); line++) found.add(line);
  }
  for (const child of node.children) brokenLines(child, lines, found);
  return found;
}

/** The parser blames the start of whatever the damage spoilt, so the first mended line after that is nearer. */
function firstChange(original: Lines, mended: Lines, from: number): number {
  for (let line = from; line <= original.count; line++) if (original.slice(line) !== mended.slice(line)) return line;
  return from;
}

/** How much of a tree parsed as whole statements. */
function soundness(node: SyntaxNode): number {
  const own = node.type === 'ERROR' ? -1 : Number(isStatement(node));
  return node.children.reduce((sum, child) => sum + soundness(child), own);
}

export async function loadExtractor(): Promise<Extractor> {
  const parse = await loadGrammar('python', isLeaf);
  return (text) => {
    const lines = new Lines(text);
    const { root, errorAt } = parse(text);
    if (errorAt === undefined) return { facts: new Walker(visitors, lines).run(root), specifiers: [] };

    const [{ mended, tree }] = repairs(text)
      .map((guess) => ({ mended: new Lines(guess), tree: guess === text ? root : parse(guess).root }))
      .sort((a, b) => soundness(b.tree) - soundness(a.tree)) as [{ mended: Lines; tree: SyntaxNode }];
    const facts = new Walker(visitors, mended).run(tree);
    restoreOffsets(facts, mended, lines);
    addLostUses(facts, lines, mended, brokenLines(tree, mended, new Set()));
    return { facts: { ...facts, gap: syntaxGap(firstChange(lines, mended, lines.lineAt(errorAt))) }, specifiers: [] };
  };
}
