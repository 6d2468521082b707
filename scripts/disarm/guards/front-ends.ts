import type { Guard } from '../guard.ts';

export const FRONT_ENDS: Guard[] = [
  {
    name: 'cli-strict',
    edits: [{ find: 'strict && gaps.length > 0', replace: 'false' }],
    test: { file: 'test/files.test.ts', title: "'page.astro' is a gap where it could matter, and only there" },
    message: 'expected +0 to be 3',
  },
  {
    name: 'library-rejects',
    edits: [{ find: "'error' in reply", replace: 'false' }],
    test: { file: 'test/questions.test.ts', title: 'an unknown symbol is an error with near names and a receipt' },
    message: 'instead of rejecting',
  },
  {
    name: 'channels-library-input',
    edits: [{ find: 'checkInput(CHANNEL_OPERATIONS[name].parameters, input)', replace: 'input' }],
    test: { file: 'test/channels.test.ts', title: 'odd ids stay distinct, and unfit ones get a named error' },
    message: "to match object { code: 'bad-usage' }",
  },
];
