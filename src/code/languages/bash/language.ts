import type { Language } from '../language.ts';
import { Sourcing } from './sourcing.ts';

export const bash: Language = {
  dialects: { bash: 'bash' },
  dialectOf: (fileName) => (/\.(ba)?sh$/.test(fileName) ? 'bash' : undefined),
  dialectOfScript: (shebang) => (/[/ ](ba|da)?sh(\s|$)/.test(shebang) ? 'bash' : undefined),
  sharesNames: true,
  // Whatever sources a file may have sourced any other first.
  reach: (_from, _to, _symbol, isIncluded) => (isIncluded() ? 'sure' : 'maybe'),
  loadExtractor: async () => (await import('./extract.ts')).load(),
  modules: (tree) => new Sourcing(tree),
};
