import { loadExtractor } from '../../common/extractor.ts';
import type { Extractor } from '../../language.ts';
import { PREAMBLE } from '../members.ts';
import { classVisitors } from './classes.ts';
import { declarationVisitors } from './declarations.ts';
import { expressionVisitors } from './expressions.ts';
import { walkFile } from './file.ts';
import { prepare } from './prepare.ts';
import { statementVisitors } from './statements.ts';
import { typeVisitors } from './types.ts';

export function load(): Promise<Extractor> {
  return loadExtractor({
    grammar: 'kotlin',
    visitors: {
      ...classVisitors,
      ...declarationVisitors,
      ...typeVisitors,
      ...statementVisitors,
      ...expressionVisitors,
    },
    walkFile,
    preamble: PREAMBLE,
    prepare,
  });
}
