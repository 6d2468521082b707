import type { Language } from '../language.ts';
import { RubyModules } from './modules.ts';
import { CORE_CONSTANTS } from './standard-names.ts';

export const ruby: Language = {
  dialects: { ruby: 'ruby' },
  dialectOf: (fileName) => (/\.(rb|rake|gemspec)$|^rakefile$/.test(fileName) ? 'ruby' : undefined),
  dialectOfScript: (shebang) => (/\bj?ruby[\d.]*\b/.test(shebang) ? 'ruby' : undefined),
  isGlobal: (name) => CORE_CONSTANTS.has(name),
  separateStatics: true,
  separateFields: true,
  mixins: true,
  extensions: 'tree',
  sharesNames: true,
  loadExtractor: async () => (await import('./extract.ts')).load(),
  modules: (tree) => new RubyModules(tree),
};
