import { loadExtractor } from '../common/extractor.ts';
import type { Extractor } from '../language.ts';
import { callVisitors } from './calls.ts';
import { classVisitors } from './classes.ts';
import { hideDirectives } from './directives.ts';
import { expressionVisitors } from './expressions.ts';
import { functionVisitors } from './functions.ts';
import { memberVisitors } from './members.ts';
import { namespaceVisitors, walkFile } from './namespaces.ts';
import { patternVisitors } from './patterns.ts';
import { statementVisitors } from './statements.ts';

export function load(): Promise<Extractor> {
  return loadExtractor({
    grammar: 'c_sharp',
    visitors: {
      ...namespaceVisitors,
      ...classVisitors,
      ...memberVisitors,
      ...functionVisitors,
      ...statementVisitors,
      ...patternVisitors,
      ...expressionVisitors,
      ...callVisitors,
    },
    walkFile,
    preamble: /^\s*(\/\/|\/\*|\*( |\/|$)|\[.*\]\s*$)/,
    isLeaf: (type) => type.endsWith('string_literal'),
    prepare: hideDirectives,
  });
}
