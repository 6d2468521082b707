import type { Language } from '../language.ts';
import { RustModules } from './modules.ts';
import { reach } from './reach.ts';
import { NATIVES, PRELUDE } from './standard-names.ts';

export const rust: Language = {
  dialects: { rust: 'rust' },
  dialectOf: (fileName) => (fileName.endsWith('.rs') ? 'rust' : undefined),
  isConfig: (fileName) => fileName === 'Cargo.toml',
  isGlobal: (name) => PRELUDE.has(name),
  isBuiltinType: () => true,
  // A value has several types only through bounds, and then a method that one trait declares is that trait's.
  isBuiltinMember: () => false,
  checksTypes: () => true,
  natives: NATIVES,
  separateFields: true,
  traits: true,
  extensions: 'tree',
  namesMayBeModules: true,
  sharesNames: true,
  reach,
  loadExtractor: async () => (await import('./extract.ts')).load(),
  modules: (tree) => new RustModules(tree),
};
