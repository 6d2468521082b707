import type { Guard } from '../guard.ts';

const inFile = (title: string): Guard['test'] => ({ file: 'test/exclusion.test.ts', title });
const ofFilter = (title: string): Guard['test'] => ({ file: 'test/quick/exclusion-filter.test.ts', title });
const FOLLOWS = ofFilter('leaves out what follows from such an event, also in a later pass');

export const EXCLUSION: Guard[] = [
  {
    name: 'excluded-mention',
    edits: [{ find: 'await this.names(event, mentions)', replace: 'false' }],
    test: ofFilter('leaves out what names an excluded place, however it is spelt'),
    message: 'excluded text would be stored',
  },
  {
    name: 'excluded-repeat',
    edits: [{ find: 'HOLDS_CONVERSATION.test(text)', replace: 'false' }],
    test: FOLLOWS,
    message: 'excluded text would be stored',
  },
  {
    name: 'excluded-quotation',
    edits: [{ find: 'QUOTATION.test(text)', replace: 'false' }],
    test: FOLLOWS,
    message: 'excluded text would be stored',
  },
  {
    name: 'unplaced-waits',
    edits: [{ find: 'if (firstPlace) return', replace: 'return' }],
    test: inFile('waits until a transcript names its folder, here /work/payroll'),
    message: 'text was stored before its folder was known',
  },
  {
    name: 'push-excluded',
    edits: [{ find: 'await this.isExcluded(event)', replace: 'false' }],
    test: {
      file: 'test/team/sharing.test.ts',
      title: 'what has been excluded since it was recorded does not leave, until that is lifted',
    },
    message: 'excluded content was sent',
  },
  {
    name: 'config-repeats',
    edits: [{ find: 'repeatedKeys(tree)', replace: '[]' }],
    test: inFile('stops recording and pushing in each form that would drop an exclusion'),
    message: 'recording would go on',
  },
  {
    name: 'confined-title',
    edits: [{ find: 'toSession(mayHideSome ?', replace: 'toSession(false ?' }],
    test: inFile('a session that moved shows nothing of its other repository'),
    message: 'text of another repository',
  },
  {
    name: 'mcp-ignored-root',
    edits: [{ find: 'return itself(holder)', replace: 'return itself(root)' }],
    test: inFile('root opens no ignored folder'),
    message: 'an ignored file was read',
  },
];
