import type { Language } from '../language.ts';
import { declarationPattern } from './declares.ts';
import { GoModules } from './modules.ts';
import { reach } from './reach.ts';
import { BASIC_TYPES, PREDECLARED } from './standard-names.ts';

export const go: Language = {
  dialects: { go: 'go' },
  dialectOf: (fileName) => (fileName.endsWith('.go') ? 'go' : undefined),
  isConfig: (fileName) => fileName === 'go.mod',
  isGlobal: (name) => PREDECLARED.has(name) || BASIC_TYPES.has(name),
  isBuiltinType: (name) => name === '' || name === 'error',
  checksTypes: () => true,
  implicitInterfaces: true,
  extensions: 'folder',
  foldersAreModules: true,
  sharesNames: true,
  reach,
  declarationPattern,
  loadExtractor: async () => (await import('./extract.ts')).load(),
  modules: (tree) => new GoModules(tree),
};
