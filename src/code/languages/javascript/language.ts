import globals from 'globals/globals.json' with { type: 'json' };
import type { Language } from '../language.ts';
import { natives } from '../natives.ts';
import { JavaScriptModules } from './modules.ts';
import { configsUsedBy } from './tsconfig.ts';

const TYPESCRIPT_GLOBALS = `
  ArrayLike AsyncGenerator AsyncIterable AsyncIterableIterator AsyncIterator Awaited Capitalize
  ConstructorParameters Exclude Extract Generator InstanceType Iterable IterableIterator IteratorResult JSX
  Lowercase NodeJS NoInfer NonNullable Omit Parameters Partial Pick PromiseLike PropertyKey Readonly ReadonlyArray
  ReadonlyMap ReadonlySet Record Required ReturnType TemplateStringsArray ThisType Uncapitalize Uppercase`;

const GLOBALS = new Set([
  ...[globals.builtin, globals.node, globals.browser, globals.jest, globals.mocha].flatMap(Object.keys),
  ...TYPESCRIPT_GLOBALS.trim().split(/\s+/),
]);

const BUILTIN_TYPES =
  /^((Readonly|Weak)?(Map|Set)|(Readonly|\w+\d+)?Array|Promise|Date|RegExp|String|Number|Buffer|URL|URLSearchParams)$/;

const BUILTIN_OBJECTS = [String, Number, Array, Map, Set, Promise, Date, RegExp, Buffer, URL, URLSearchParams].map(
  ({ prototype }): object => prototype,
);

/** TypeScript and JavaScript import each other, so they are one language here. */
export const javascript: Language = {
  dialects: { ts: 'typescript', dts: 'typescript', tsx: 'tsx', js: 'javascript', vue: 'vue', svelte: 'svelte' },
  dialectOf(fileName) {
    if (/\.d\.[cm]?ts$/.test(fileName)) return 'dts';
    if (/\.[cm]?ts$/.test(fileName)) return 'ts';
    const own = /\.(tsx|vue|svelte)$/.exec(fileName)?.[1];
    if (own) return own;
    return /\.([cm]?js|jsx)$/.test(fileName) ? 'js' : undefined;
  },
  dialectOfScript(shebang) {
    if (/\b(tsx|ts-node|deno|bun)\b/.test(shebang)) return 'ts';
    return /\bnode(js)?\b/.test(shebang) ? 'js' : undefined;
  },
  isConfig: (fileName) => /^(package\.json|[jt]sconfig.*\.json|pnpm-workspace\.yaml|lerna\.json)$/.test(fileName),
  configsUsedBy,
  isGlobal: (name) => GLOBALS.has(name),
  isBuiltinType: (name) => BUILTIN_TYPES.test(name),
  isBuiltinMember: (name) => BUILTIN_OBJECTS.some((each) => name in each),
  checksTypes: (path) => /\.[cm]?tsx?$/i.test(path),
  natives: natives({
    methods: {
      itself: 'filter slice sort reverse toSorted toReversed splice finally',
      value: 'at find findLast pop shift get',
      values: 'values',
      keys: 'keys',
      entries: 'entries',
      mapped: 'map',
      flattened: 'flatMap then',
      builtin: 'join',
    },
    passes: {
      first: 'every filter find findIndex findLast findLastIndex flatMap forEach map some then',
      second: 'reduce reduceRight',
      both: 'sort toSorted',
    },
    mapsPassValues: true,
  }),
  separateStatics: true,
  readsEscapes: true,
  loadExtractor: async () => (await import('./extract.ts')).extract,
  modules: (tree) => new JavaScriptModules(tree),
};
