import type { Language } from '../language.ts';
import { Includes } from './includes.ts';
import { reach } from './reach.ts';
import { NATIVES } from './standard-names.ts';

/** C and C++ are one language here, because they share headers and call each other. */
export const c: Language = {
  dialects: { c: 'c', cpp: 'cpp' },
  dialectOf(fileName) {
    if (/\.[ch]$/.test(fileName)) return 'c';
    return /\.(cc|hh|[chit]pp|[ch]xx|[ch]\+\+|inl|tcc)$/.test(fileName) ? 'cpp' : undefined;
  },
  isBuiltinType: () => true,
  natives: NATIVES,
  overloads: true,
  prototypes: true,
  sharesNames: true,
  reach,
  loadExtractor: async (dialect) => (await import('./extract.ts')).load(dialect),
  modules: (tree) => new Includes(tree),
};
