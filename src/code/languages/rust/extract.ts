import { THIS_MODULE } from '../../facts/expressions.ts';
import { loadExtractor } from '../common/extractor.ts';
import type { Extractor } from '../language.ts';
import { expressionVisitors } from './expressions.ts';
import { itemVisitors } from './items.ts';
import { macroVisitors, openConditionalBlocks } from './macros.ts';
import { scopeVisitors, walkItems } from './scopes.ts';
import { typeVisitors } from './types.ts';

export function load(): Promise<Extractor> {
  return loadExtractor({
    grammar: 'rust',
    visitors: { ...scopeVisitors, ...itemVisitors, ...typeVisitors, ...expressionVisitors, ...macroVisitors },
    walkFile: (root, walker) => walkItems(root, THIS_MODULE, walker),
    preamble: /^\s*(\/\/(?!!)|\/\*|\*( |\/|$)|#\[)/,
    isLeaf: (type) => /^token_tree|string_literal$|attribute_item$|^(lifetime|label|visibility_modifier)$/.test(type),
    prepare: openConditionalBlocks,
  });
}
