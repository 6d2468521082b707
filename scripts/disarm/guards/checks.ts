import type { Guard } from '../guard.ts';

export const CHECKS: Guard[] = [
  {
    name: 'stale-build',
    edits: [{ find: 'inputs === hashInputs(root) &&', replace: '' }],
    test: { file: 'test/project/build.test.ts', title: 'a change to src/a.ts calls for a new build' },
    message: 'a stale build would be tested',
  },
  {
    name: 'stale-row',
    edits: [{ find: "'why' in patch", replace: 'false' }],
    test: {
      file: 'test/project/disarm.test.ts',
      title: 'the lint names each row that cannot run, and each marker without a row',
    },
    message: 'to deeply equal',
  },
];
