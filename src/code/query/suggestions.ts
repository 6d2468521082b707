import { distance } from 'fastest-levenshtein';
import { unique } from '../../platform/collections.ts';
import { compareText } from '../../platform/text.ts';
import { Flag, has } from '../facts/facts.ts';
import type { View } from './view.ts';

const SUGGESTIONS = 5;
/** The answer is already known to be "none", so a cold tree is not waited for at length. */
const WAIT_MS = 3000;

const fold = (name: string): string => name.toLowerCase().replaceAll('_', '');

/** Names within a few edits of `name`, then names that contain it. */
export function nearest(name: string, candidates: string[], most: number = SUGGESTIONS): string[] {
  const wanted = fold(name);
  // One edit turns a name of two letters into almost any other.
  const allowed = wanted.length > 2 ? Math.min(3, Math.ceil(wanted.length / 3)) : 0;
  const scored = unique(candidates).flatMap((candidate) => {
    const folded = fold(candidate);
    const extra = Math.abs(folded.length - wanted.length);
    const edits = extra <= allowed ? distance(folded, wanted) : extra;
    if (edits <= allowed) return { candidate, score: edits };
    return wanted.length > 2 && folded.includes(wanted) ? { candidate, score: allowed + extra } : [];
  });
  scored.sort((a, b) => a.score - b.score || compareText(a.candidate, b.candidate));
  return scored.slice(0, most).map(({ candidate }) => candidate);
}

/** Names defined in this tree that are near one that is not. */
export async function nearNames(view: View, typed: string): Promise<string[]> {
  const { late } = await view.analyse(view.pending(), performance.now() + WAIT_MS);
  if (late.length > 0) view.account.notes.add('near names come from the files analysed so far');
  const name = typed.split('.').at(-1) || typed;
  const found: string[] = [];
  // The store's names are in lower case and come from every worktree, so each is looked up in this one.
  for (const folded of nearest(name, view.store.definedNames(), Number.POSITIVE_INFINITY)) {
    if (new Set(found.map((each) => each.toLowerCase())).size >= SUGGESTIONS) break;
    const stored = view.store.filedUnder('defines', folded).filter(({ key }) => view.tree.snapshot.byContent.has(key));
    for (const { symbols } of stored.map((each) => view.store.facts(each))) {
      const defined = symbols.filter(
        (symbol) => has(symbol, Flag.definition) && symbol.name.toLowerCase() === folded.toLowerCase(),
      );
      found.push(...defined.map((symbol) => symbol.name));
    }
  }
  return nearest(name, found);
}
