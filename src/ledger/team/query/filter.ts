// What a question to a store can be narrowed by, as the arguments of its text search.
import type { Filter } from '../../query/filter.ts';
import type { Located } from '../../repositories.ts';
import { wordsForPlace, wordsIn } from '../derived.ts';

export interface TeamFilter extends Pick<Filter, 'agent' | 'since' | 'until'> {
  repo: Located | undefined;
}

/** For `candor.matches`. Words hold only letters and digits, so none is an operator of a query or of LIKE. */
export function matching(terms: string[], repo: Located | undefined): [string, string[], string[], boolean] {
  const phrases = terms.map((term) => wordsIn(term).trim()).filter(Boolean);
  const places = repo ? wordsForPlace(repo) : [];
  const quoted = (words: string[], operator: string): string => words.map((word) => `'${word}'`).join(operator);
  const query = [
    quoted(
      phrases.flatMap((phrase) => phrase.split(' ')),
      ' & ',
    ),
    repo && `(${quoted(places, ' | ')})`,
  ];
  const patterns = (texts: string[]): string[] => texts.map((text) => `% ${text} %`);
  const hasPhrase = phrases.some((phrase) => phrase.includes(' '));
  return [query.filter(Boolean).join(' & '), patterns(phrases), patterns(places), hasPhrase];
}
