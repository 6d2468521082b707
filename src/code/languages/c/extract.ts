import { packageExpr } from '../../facts/expressions.ts';
import { loadExtractor } from '../common/extractor.ts';
import type { Extraction, Extractor } from '../language.ts';
import { declarationVisitors } from './declarations.ts';
import { withoutDecorations } from './decorations.ts';
import { walkAsides } from './directives.ts';
import { expressionVisitors } from './expressions.ts';
import { startFile } from './file.ts';
import { namespaceVisitors } from './namespaces.ts';
import { type Prepared, preprocess } from './preprocessor.ts';
import { recordVisitors } from './records.ts';
import { statementVisitors, walkSequence } from './statements.ts';
import { typeVisitors } from './types.ts';

const ONLY_IN_CPP = /\w::\w|\btemplate\s*<|\bnamespace\b[\w\s]*\{|\bclass\s+\w+\s*[:;{]|\b(?:virtual|using)\s+\w/;

async function loadGrammar(grammar: 'c' | 'cpp'): Promise<(text: string, prepared: Prepared) => Extraction> {
  let current: Prepared;
  const extract = await loadExtractor({
    grammar,
    visitors: {
      ...declarationVisitors,
      ...recordVisitors,
      ...namespaceVisitors,
      ...typeVisitors,
      ...statementVisitors,
      ...expressionVisitors,
    },
    prepare: () => current.code,
    walkFile(root, walker) {
      startFile(walker, current, grammar === 'cpp');
      walker.addLevel(packageExpr(''));
      walkSequence(root, walker);
      walkAsides(Number.POSITIVE_INFINITY, walker);
    },
    isLeaf: (type) => type === 'string_literal' || type === 'char_literal',
  });
  return (text, prepared) => {
    current = prepared;
    return extract(text, grammar);
  };
}

const prepare = (text: string): Prepared => withoutDecorations(preprocess(text));

export async function load(dialect: string): Promise<Extractor> {
  const asCpp = await loadGrammar('cpp');
  if (dialect === 'cpp') return (text) => asCpp(text, prepare(text));
  const asC = await loadGrammar('c');
  // The name of a `.h` file does not say which of the two it holds.
  return (text) => {
    const prepared = prepare(text);
    if (ONLY_IN_CPP.test(prepared.code)) return asCpp(text, prepared);
    const first = asC(text, prepared);
    const second = first.facts.gap ? asCpp(text, prepared) : first;
    return second.facts.gap ? first : second;
  };
}
