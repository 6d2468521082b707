import type { Language } from '../language.ts';

export const php: Language = {
  dialects: {},
  dialectOf: () => undefined,
  loadExtractor: () => Promise.reject(new Error('no file has this language')),
};
