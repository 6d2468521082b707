import { loadExtractor } from '../common/extractor.ts';
import type { Extractor } from '../language.ts';
import { declarationVisitors, walkFile } from './declarations.ts';
import { expressionVisitors } from './expressions.ts';
import { statementVisitors } from './statements.ts';
import { typeVisitors } from './types.ts';

export function load(): Promise<Extractor> {
  return loadExtractor({
    grammar: 'go',
    visitors: { ...declarationVisitors, ...typeVisitors, ...statementVisitors, ...expressionVisitors },
    walkFile,
    isLeaf: (type) => type.endsWith('string_literal'),
  });
}
