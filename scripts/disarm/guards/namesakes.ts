import type { Guard } from '../guard.ts';

/** Without it, the work grows faster than the namesakes. */
const growth = (name: string, find: string, replace: string, title: string): Guard => ({
  name,
  edits: [{ find, replace }],
  test: { file: 'test/growth.test.ts', title },
  message: 'the growth of the work',
});

/** Without it, a search among namesakes passes over a file that has a site. */
const nomination = (name: string, find: string, replace: string, what: string): Guard => ({
  name,
  edits: [{ find, replace }],
  test: { file: 'test/quick/namesakes.test.ts', title: `a bare name keeps the sites of ${what}` },
  message: 'the sites among namesakes',
});

export const NAMESAKES: Guard[] = [
  growth(
    'namesakes-by-place',
    'this.nominated(name, place).flatMap',
    'this.nominated(name).flatMap',
    '`map` does no more work for a package among many: Java',
  ),
  growth('namesakes-by-folder', 'remember(this.definers,', 'remember(new Map(),', 'a class: Go'),
  growth(
    'bodies-by-class',
    'fullName(each.def.symbol) : IN_ANY_CLASS',
    'IN_ANY_CLASS : IN_ANY_CLASS',
    '`map` does no more work for a package among many: C++',
  ),
  growth('heirs-by-base', 'remember(this.extenders,', 'remember(new Map(),', 'a method: Java'),
  growth('default-importers', "keys.includes('') ? module.path : ''", 'module.path', 'a default export'),
  growth('lineup', 'new Set(this.unsettled)', 'new Set(this.all)', 'a method: Java'),
  nomination(
    'lineup-unsettled',
    'new Set(this.unsettled)',
    'new Set<Unit>()',
    'an override, called through each of its bases',
  ),
  nomination('lineup-bases', '...members.supertypes(each)', 'each', 'an override, called through each of its bases'),
  nomination('lineup-unknown-base', "key === 'unknown' ?", 'false ?', 'a method of a class whose base is not known'),
  nomination(
    'lineup-shape',
    'has(through.symbol, Flag.structural)',
    'false',
    'a method that has the shape of an interface',
  ),
  nomination('lineup-heirs', ', ...members.heirsOf(owner)', '', 'a method that an heir lends to an interface'),
  nomination('lineup-mixins', 'unit.language.mixins &&', 'false &&', 'a method of a mixin'),
  nomination('lineup-outside', "referent.is === 'outside'", 'false', 'an override of a method outside the tree'),
  nomination('lineup-patches', 'Flag.global | Flag.patches', 'Flag.global', 'a function that is patched into a class'),
  nomination('lineup-forwards', 'if (handedOn)', 'if (false)', 'a function that a variable hands on'),
  nomination('lineup-aliases', 'isRenamed(symbol.name)', 'false', 'a function that is renamed on its way'),
  {
    name: 'lineup-exports',
    // A renaming export is found as an export, and also as a use that is no call.
    edits: [
      { find: 'isRenamed(each.name)', replace: 'false' },
      { find: 'usesOf(name))', replace: 'usesOf(name).filter(({ call }) => call))' },
    ],
    test: {
      file: 'test/quick/namesakes.test.ts',
      title: 'a bare name keeps the sites of a function that is renamed on its way',
    },
    message: 'the sites among namesakes',
  },
  {
    name: 'lineup-bodies',
    edits: [{ find: 'this.resolver.overloads.withBodies(def)', replace: '[def]' }],
    test: { file: 'test/quick/namesakes.test.ts', title: 'a prototype has the callers of its body' },
    message: 'to deeply equal',
  },
  {
    name: 'own-nested-type',
    edits: [{ find: 'this.holdsType(receiver, matches, asked)', replace: 'false' }],
    test: {
      file: 'test/quick/resolve-types.test.ts',
      title: "a base in the namespace of one's own heir is no cycle, with the base used first",
    },
    message: 'to deeply equal',
  },
];
