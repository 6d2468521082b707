import type { Language } from '../language.ts';
import { NATIVES } from './natives.ts';

export const csharp: Language = {
  dialects: { csharp: 'csharp' },
  dialectOf: (fileName) => (/\.csx?$/.test(fileName) ? 'csharp' : undefined),
  isBuiltinType: () => true,
  checksTypes: () => true,
  natives: NATIVES,
  overloads: true,
  prototypes: true,
  countsTypeArguments: true,
  extensions: 'tree',
  sharesNames: true,
  loadExtractor: async () => (await import('./extract.ts')).load(),
};
