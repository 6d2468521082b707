// Which files can use a definition.
import { Flag, has, nameOf, packageOf, type SymbolFact } from '../../facts/facts.ts';
import type { Placed, Reach } from '../language.ts';

const isJava = ({ path }: Placed): boolean => /\.java$/i.test(path);

export function reach(from: Placed, to: Placed, symbol: SymbolFact): Reach {
  const isBridge = symbol.forwards !== undefined && nameOf(symbol.forwards) !== symbol.name;
  if (isBridge) return isJava(from) === isJava(to) ? 'no' : 'sure';
  if (from === to) return 'sure';
  if (has(symbol, Flag.included)) return 'no';
  if (!has(symbol, Flag.packaged)) return 'sure';
  if (/\.kts$/i.test(to.path)) return 'no';
  // The global package is in every file's scope only so that full names can be found.
  const first = from.facts.symbols.find((each) => has(each, Flag.definition));
  return packageOf(symbol) === '' && first && packageOf(first) !== '' ? 'maybe' : 'sure';
}
