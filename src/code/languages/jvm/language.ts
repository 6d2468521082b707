import type { Language } from '../language.ts';
import { reach } from './reach.ts';
import { NATIVES, shapeOf } from './standard-names.ts';

export const jvm: Language = {
  dialects: { java: 'java', kotlin: 'kotlin' },
  dialectOf: (fileName) => (fileName.endsWith('.java') ? 'java' : /\.kts?$/.test(fileName) ? 'kotlin' : undefined),
  isBuiltinType: () => true,
  isTypeName: (name) => /^\p{Lu}.*\p{Ll}/u.test(name),
  shapeOf,
  natives: NATIVES,
  overloads: true,
  inheritsOverloads: true,
  skipsMisfits: true,
  extensions: 'tree',
  importsExtensions: true,
  sharesNames: true,
  reach,
  loadExtractor: async (dialect) =>
    (await (dialect === 'java' ? import('./java/extract.ts') : import('./kotlin/extract.ts'))).load(),
};
