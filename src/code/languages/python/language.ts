import type { Language } from '../language.ts';
import { natives } from '../natives.ts';
import { PythonModules } from './modules.ts';
import { BUILTINS } from './standard-names.ts';

export const python: Language = {
  dialects: { py: 'python' },
  dialectOf: (fileName) => (/\.py[iw]?$/.test(fileName) ? 'py' : undefined),
  dialectOfScript: (shebang) => (/\b(python|pypy)[\d.]*\b|\buv run\b/.test(shebang) ? 'py' : undefined),
  isConfig: (fileName) => fileName === 'pyproject.toml' || fileName === 'setup.cfg',

  isGlobal: (name) => BUILTINS.has(name),
  isBuiltinType: (name) => /^(str|bytes|int|float|bool|list|dict|set|frozenset|tuple)$/.test(name),
  natives: natives({
    methods: { itself: 'copy', value: 'get pop', values: 'values', keys: 'keys', entries: 'items' },
    mapItems: 'keys',
  }),
  starsBindNames: true,

  loadExtractor: async () => (await import('./extract.ts')).loadExtractor(),
  modules: (tree) => new PythonModules(tree),
};
