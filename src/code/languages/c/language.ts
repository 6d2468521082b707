import type { Language } from '../language.ts';

export const c: Language = {
  dialects: {},
  dialectOf: () => undefined,
  loadExtractor: () => Promise.reject(new Error('no file has this language')),
};
