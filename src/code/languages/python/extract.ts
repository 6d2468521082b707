import { Lines } from '../../../platform/text.ts';
import { addLostUses, restoreOffsets, syntaxGap } from '../broken-code.ts';
import type { Extractor } from '../language.ts';
import { loadGrammar } from '../tree-sitter.ts';
import { repair } from './repair.ts';
import { bindingVisitors } from './syntax/bindings.ts';
import { definitionVisitors } from './syntax/definitions.ts';
import { expressionVisitors } from './syntax/expressions.ts';
import { importVisitors } from './syntax/imports.ts';
import { Walker } from './syntax/walker.ts';

const visitors = new Map(
  Object.entries({ ...expressionVisitors, ...bindingVisitors, ...definitionVisitors, ...importVisitors }),
);

function isLeaf(type: string, start: number, text: string): boolean {
  if (type === 'string') return !/^\w?[ft]/i.test(text.slice(start, start + 2));
  return type === 'identifier' || type === 'integer' || type === 'none';
}

export async function loadExtractor(): Promise<Extractor> {
  const parse = await loadGrammar('python', isLeaf);
  return (text) => {
    const lines = new Lines(text);
    const { root, errorAt } = parse(text);
    if (errorAt === undefined) return { facts: new Walker(visitors, lines).run(root), specifiers: [] };

    const mended = new Lines(repair(text));
    const walker = new Walker(visitors, mended);
    const facts = walker.run(parse(mended.text).root);
    restoreOffsets(facts, mended, lines);
    for (const line of walker.brokenLines) addLostUses(facts, lines.slice(line), line);
    return { facts: { ...facts, gap: syntaxGap(lines.lineAt(errorAt)) }, specifiers: [] };
  };
}
