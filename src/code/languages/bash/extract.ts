import { packageExpr } from '../../facts/expressions.ts';
import { loadExtractor } from '../common/extractor.ts';
import type { Extractor } from '../language.ts';
import { commandVisitors } from './commands.ts';
import { variableVisitors } from './variables.ts';

/** Valid code that the grammar rejects, and text of the same length that it takes. */
const REWRITES: [RegExp, string][] = [
  [/\\\r\n/g, ' \\\n'],
  [/\r|^\ufeff/g, ' '],
  // The base in `$((10#$n))`.
  [/#(?<=[( ]\d{1,2}#)(?=\$)/g, '+'],
  [/<>(?<=[\d ]<>)/g, '> '],
  // A here-string after another redirection.
  [/<<<(?<=> ?\S+ +<<<)/g, '<  '],
];

export function load(): Promise<Extractor> {
  return loadExtractor({
    grammar: 'bash',
    visitors: { ...commandVisitors, ...variableVisitors },
    walkFile(root, walker) {
      walker.addLevel(packageExpr(''));
      walker.visitChildren(root);
    },
    preamble: /^\s*#(?!!)/,
    prepare: (text) => REWRITES.reduce((current, [pattern, other]) => current.replace(pattern, other), text),
  });
}
