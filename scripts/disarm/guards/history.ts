import type { Guard } from '../guard.ts';

export const HISTORY: Guard[] = [
  {
    name: 'history-limit',
    edits: [{ find: 'limitedTo: permitted?.historyOf', replace: 'limitedTo: undefined' }],
    test: { file: 'test/history.test.ts', title: "history is this repository's alone, in every worktree" },
    message: 'sessions that MCP can see',
  },
  {
    name: 'confined-path',
    edits: [{ find: '(id || isConfined)', replace: 'id' }],
    test: {
      file: 'test/ledger-erase.test.ts',
      title: 'a repository leaves what another did at its path, and says so, as it does when nothing matches',
    },
    message: 'another repository is shown',
  },
  {
    name: 'textless-line',
    edits: [{ find: 'JSON.stringify(kept)', replace: 'JSON.stringify(body)' }],
    test: {
      file: 'test/ledger-secrets.test.ts',
      title: 'whose text is kept out because its place is not known, unless that turns out to be excluded',
    },
    message: 'the text was kept',
  },
  {
    name: 'search-operators',
    edits: [{ find: 'terms.map((term) =>', replace: 'terms.map((term) => term ||' }],
    test: { file: 'test/history.test.ts', title: 'takes operators as text' },
    message: 'syntax error',
  },
];
