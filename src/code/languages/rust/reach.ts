// How far private items and macros are seen. It goes by paths, which `#[path]` can belie, so it never says no.
import { Flag, has, type SymbolFact } from '../../facts/facts.ts';
import { folderOf, isUnder } from '../../folders.ts';
import type { Placed, Reach } from '../language.ts';
import { STANDARD_MACROS } from './standard-names.ts';

const sourceFolder = ({ path }: Placed): string | undefined => /^(.*\/)?src\//.exec(path)?.[0];

export function reach(from: Placed, to: Placed, symbol: SymbolFact): Reach {
  if (from === to) return 'sure';
  if (symbol.kind === 'macro') {
    const isSameCrate = sourceFolder(to) !== undefined && sourceFolder(from) === sourceFolder(to);
    return isSameCrate && !STANDARD_MACROS.has(symbol.name) ? 'sure' : 'maybe';
  }
  if (!has(symbol, Flag.included)) return 'sure';
  const home = /(^|\/)(mod|lib|main)\.rs$/.test(to.path) ? folderOf(to.path) : to.path.slice(0, -'.rs'.length);
  return isUnder(home, from.path) ? 'sure' : 'maybe';
}
