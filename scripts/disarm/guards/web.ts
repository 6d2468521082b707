import type { Guard } from '../guard.ts';

const file = 'test/ui.test.ts';
const READ_ONLY = { file, title: 'nothing that writes or names a file to read is offered' };

export const WEB: Guard[] = [
  {
    name: 'ui-token',
    edits: [{ find: '!isToken(first, token)', replace: 'false' }],
    test: { file, title: 'nothing is served without the token' },
    message: 'served without the token',
  },
  {
    name: 'ui-host',
    edits: [{ find: "!isOwnHost(req.header('host'))", replace: 'false' }],
    test: { file, title: 'nothing is served under another name, even with the token' },
    message: 'served under another name',
  },
  {
    name: 'ui-launch-once',
    edits: [{ find: 'unused = undefined;', replace: '' }],
    test: { file, title: 'a browser is started with an address that works once, and does not hold the token' },
    message: 'the address worked twice',
  },
  {
    name: 'ui-arguments',
    edits: [{ find: 'other !== undefined', replace: 'false' }],
    test: READ_ONLY,
    message: 'secrets was answered',
  },
  {
    name: 'ui-folders',
    edits: [{ find: '.total > 0', replace: '.total >= 0' }],
    test: { file, title: "files are shown only of the server's own root, and of folders where something was recorded" },
    message: 'a file of another folder',
  },
];
