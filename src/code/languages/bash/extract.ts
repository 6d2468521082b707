import { packageExpr } from '../../facts/expressions.ts';
import { loadExtractor } from '../common/extractor.ts';
import type { Extractor } from '../language.ts';
import { commandVisitors } from './commands.ts';
import { variableVisitors } from './variables.ts';

export function load(): Promise<Extractor> {
  return loadExtractor({
    grammar: 'bash',
    visitors: { ...commandVisitors, ...variableVisitors },
    walkFile(root, walker) {
      walker.addLevel(packageExpr(''));
      walker.visitChildren(root);
    },
    preamble: /^\s*#(?!!)/,
    prepare: (text) => text.replace(/\\\r\n/g, ' \\\n').replace(/\r|^\ufeff/g, ' '),
  });
}
