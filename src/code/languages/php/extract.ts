import { loadExtractor } from '../common/extractor.ts';
import type { Extractor } from '../language.ts';
import { callableVisitors } from './callables.ts';
import { classVisitors } from './classes.ts';
import { expressionVisitors } from './expressions.ts';
import { functionVisitors } from './functions.ts';
import { includeVisitors } from './includes.ts';
import { namespaceVisitors, walkFile } from './namespaces.ts';
import { narrowingVisitors } from './narrowing.ts';
import { typeVisitors } from './types.ts';
import { variableVisitors } from './variables.ts';

export function load(): Promise<Extractor> {
  return loadExtractor({
    grammar: 'php',
    visitors: {
      ...namespaceVisitors,
      ...includeVisitors,
      ...classVisitors,
      ...functionVisitors,
      ...typeVisitors,
      ...variableVisitors,
      ...expressionVisitors,
      ...narrowingVisitors,
      ...callableVisitors,
    },
    walkFile,
    preamble: /^\s*(\/\/|\/\*|\*( |\/|\s*$)|#(?!\[.*\]\s*\S))/,
    isLeaf: (type) => type === 'string' || type === 'nowdoc' || type === 'variable_name',
  });
}
