import type { Guard } from '../guard.ts';

const file = 'test/channels.test.ts';

export const CHANNELS: Guard[] = [
  {
    name: 'commit-before-return',
    edits: [
      {
        find: 'const result = db.transaction(() => {',
        replace: `const behind = <R>(run: () => R): R => {
          db.exec('BEGIN IMMEDIATE');
          setTimeout(() => db.exec('COMMIT'), 50);
          return run();
        };
        const result = behind(() => {`,
      },
    ],
    test: { file, title: '50 kills right after an acknowledgement lose nothing' },
    message: 'an acknowledged session was lost',
  },
  {
    name: 'revision-check',
    edits: [{ find: '      checkRevision(now, ifRevision);\n', replace: '' }],
    test: { file, title: 'changes only what is given, and only at the revision that is given' },
    message: 'a stale revision',
  },
  {
    name: 'redelivery-check',
    edits: [
      { find: '  if (earlier)', replace: '  if (earlier && false)' },
      { find: 'INSERT INTO deliveries', replace: 'REPLACE INTO deliveries' },
    ],
    test: { file, title: 'gives the same result and makes no second session' },
    message: 'the result of a redelivery',
  },
  {
    name: 'damaged-store',
    edits: [{ find: 'const hasBegun = isMarked || this.wasOpened;', replace: 'const hasBegun = false;' }],
    test: { file, title: 'is refused and kept when emptied' },
    message: 'a damaged store was used',
  },
];
