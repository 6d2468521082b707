import type { Guard } from '../guard.ts';

const file = 'test/quick/mentions.test.ts';
const property = { file, title: 'each line that holds the name is accounted for, cold and after edits (seed 1)' };
const edit = { file, title: 'an edit to a template is in the next answer (watch: true)' };
const UNACCOUNTED = 'a line is not accounted for as it should be';

export const MENTIONS: Guard[] = [
  {
    name: 'mentions-in-other-files',
    edits: [{ find: 'reachable.length > 0', replace: 'false' }],
    test: property,
    message: UNACCOUNTED,
  },
  {
    name: 'mentions-across-languages',
    edits: [{ find: 'isForeign ? this.unresolvedLines(unit, name) : []', replace: '[]' }],
    test: property,
    message: UNACCOUNTED,
  },
  {
    name: 'other-files-stamp',
    edits: [{ find: 'old && isUnchanged(old.stamp, stats)', replace: 'old' }],
    test: edit,
    message: 'the edit was missed',
  },
  {
    name: 'other-files-fresh',
    edits: [{ find: ' && last.tree.listing.folders === listing.folders', replace: '' }],
    test: edit,
    message: 'the edit was missed',
  },
];
