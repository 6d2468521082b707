// The guards, each with the edit that disables it and the test that must then fail.
import type { Guard } from './guard.ts';

export const GUARDS: Guard[] = [
  {
    name: 'release-check',
    edits: [{ file: 'scripts/check-release.ts', find: 'if (code.length > 0)', replace: 'if (false)' }],
    test: { file: 'test/project/release.test.ts', title: 'refuses changed code under a tagged version' },
    message: /No code has changed since v1\.2\.3.*expected \+0 to be 1/s,
  },
];
