// Ranks definitions by how well their names fit some words.
import { compareText } from '../../platform/text.ts';
import { Flag, has, qualifiedName, type SymbolFact } from '../facts/facts.ts';
import type { Unit } from '../resolve/referents.ts';
import type { Located } from './definitions.ts';
import { nearest } from './suggestions.ts';
import type { View } from './view.ts';
import { noteAllGaps, walkTree } from './whole-tree.ts';

/** `parseHTTPHeader2` has `parse`, `http`, `header` and `2`. */
function wordsOf(name: string): string[] {
  return (name.match(/\p{Lu}+(?!\p{Ll})|\p{Lu}?[\p{Ll}\p{Lo}\p{M}]+|\p{N}+/gu) ?? []).map((word) => word.toLowerCase());
}

/** Whether each wanted word starts a word of its own, in order or not. */
function startWords(wanted: string[], words: string[], inOrder: boolean): boolean {
  const left = [...words];
  return wanted.every((start) => {
    const at = left.findIndex((word) => word.startsWith(start));
    if (at >= 0) left.splice(inOrder ? 0 : at, inOrder ? at + 1 : 1);
    return at >= 0;
  });
}

/** From 0 for the best fit, or -1 for none. */
function rankOf(typed: string, wanted: string[], symbol: SymbolFact): number {
  const words = wordsOf(symbol.name);
  const [joined, sought] = [words.join(''), wanted.join('')];
  // A word that only the owner has would bring in all its members.
  const isNamed = (): boolean => wanted.some((start) => words.some((word) => word.startsWith(start)));
  const fits = [
    (): boolean => symbol.name === typed,
    (): boolean => joined === sought,
    (): boolean => joined.startsWith(sought),
    (): boolean => startWords(wanted, words, true),
    (): boolean => isNamed() && startWords(wanted, wordsOf(qualifiedName(symbol)), false),
    (): boolean => words.length > 1 && words.map(([first]) => first).join('') === sought,
    (): boolean => sought.length > 2 && joined.includes(sought),
  ];
  return fits.findIndex((fit) => fit());
}

/** A definition without its file's facts, which a walk of the tree must not keep. */
interface Match extends Located {
  name: string;
  rank: number;
  isHidden: number;
}

/** Best first. Among equals, shorter and then exported names come first. Only with no fit are misspellings tried. */
export async function definitionsLike(view: View, typed: string): Promise<Located[]> {
  const wanted = wordsOf(typed);
  const matches: Match[] = [];
  const consider = (unit: Unit, rankOfSymbol: (symbol: SymbolFact) => number): void => {
    for (const [at, symbol] of unit.facts.symbols.entries()) {
      const rank = has(symbol, Flag.definition) ? rankOfSymbol(symbol) : -1;
      if (rank < 0) continue;
      const { name, kind, line } = symbol;
      matches.push({ path: unit.path, line, kind, at, name, rank, isHidden: Number(!has(symbol, Flag.exported)) });
    }
  };
  const names = new Set<string>();
  await walkTree(view, (unit) =>
    consider(unit, (symbol) => {
      if (matches.length === 0) names.add(symbol.name);
      return wanted.length > 0 ? rankOf(typed, wanted, symbol) : symbol.name.indexOf(typed);
    }),
  );
  noteAllGaps(view);
  const near = matches.length > 0 ? [] : nearest(wanted.join(''), [...names]);
  if (near.length > 0) {
    view.account.notes.add('no name has these words, so these are near spellings');
    for (const unit of await view.unitsWith('defines', near)) consider(unit, ({ name }) => near.indexOf(name));
  }
  return matches.sort(
    (a, b) =>
      a.rank - b.rank || a.name.length - b.name.length || a.isHidden - b.isHidden || compareText(a.name, b.name),
  );
}
