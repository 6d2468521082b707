// Ranks definitions by how well their names fit some words.
import { compareText } from '../../platform/text.ts';
import { Flag, has, qualifiedName } from '../facts/facts.ts';
import type { Def } from '../resolve/referents.ts';
import { definitionsIn } from './definitions.ts';
import { nearest } from './suggestions.ts';
import type { View } from './view.ts';
import { allUnits, noteAllGaps } from './whole-tree.ts';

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
function rankOf(typed: string, wanted: string[], { symbol }: Def): number {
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

/** Best first. Among equals, shorter and then exported names come first. Only with no fit are misspellings tried. */
export async function definitionsLike(view: View, typed: string): Promise<Def[]> {
  const wanted = wordsOf(typed);
  const all = (await allUnits(view)).flatMap(definitionsIn);
  noteAllGaps(view);
  const fitting = (rank: (def: Def) => number): Def[] =>
    all
      .map((def) => ({
        def,
        rank: rank(def),
        isHidden: Number(!has(def.symbol, Flag.exported)),
        name: def.symbol.name,
      }))
      .filter((each) => each.rank >= 0)
      .sort(
        (a, b) =>
          a.rank - b.rank || a.name.length - b.name.length || a.isHidden - b.isHidden || compareText(a.name, b.name),
      )
      .map(({ def }) => def);
  const found = fitting((def) => (wanted.length > 0 ? rankOf(typed, wanted, def) : def.symbol.name.indexOf(typed)));
  if (found.length > 0) return found;
  const near = nearest(
    wanted.join(''),
    all.map(({ symbol }) => symbol.name),
  );
  if (near.length > 0) view.account.notes.add('no name has these words, so these are near spellings');
  return fitting(({ symbol }) => near.indexOf(symbol.name));
}
