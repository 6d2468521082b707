import type { Language } from '../language.ts';
import { phpModules } from './modules.ts';

export const php: Language = {
  dialects: { php: 'php' },
  dialectOf: (fileName) => (/\.(php|phtml)$/.test(fileName) ? 'php' : undefined),
  dialectOfScript: (shebang) => (/\bphp[\d.]*\b/.test(shebang) ? 'php' : undefined),
  // Only a function or a constant is looked up, and one that is in neither of its two places is outside the tree.
  isGlobal: () => true,
  isBuiltinType: (name) => name === '',
  separateFields: true,
  sharesNames: true,
  loadExtractor: async () => (await import('./extract.ts')).load(),
  modules: phpModules,
};
