import { loadExtractor } from '../common/extractor.ts';
import type { Extractor } from '../language.ts';
import { callVisitors } from './calls.ts';
import { classVisitors } from './classes.ts';
import { expressionVisitors } from './expressions.ts';
import { methodVisitors } from './methods.ts';
import { variableVisitors } from './variables.ts';

export function load(): Promise<Extractor> {
  return loadExtractor({
    grammar: 'ruby',
    visitors: { ...classVisitors, ...methodVisitors, ...variableVisitors, ...callVisitors, ...expressionVisitors },
    walkFile: (root, walker) => walker.visitChildren(root),
    preamble: /^\s*#(?!!)/,
  });
}
