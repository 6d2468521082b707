import type { Guard } from '../guard.ts';

export const HISTORY: Guard[] = [
  {
    name: 'history-limit',
    edits: [{ file: 'src/mcp/server.ts', find: 'limitedTo: whereabouts.root', replace: 'limitedTo: undefined' }],
    test: { file: 'test/history.test.ts', title: "history is this repository's alone, in every worktree" },
    message: 'sessions that MCP can see',
  },
  {
    name: 'search-operators',
    edits: [
      { file: 'src/ledger/store/search-index.ts', find: 'terms.map((term) =>', replace: 'terms.map((term) => term ||' },
    ],
    test: { file: 'test/history.test.ts', title: 'takes operators as text' },
    message: 'syntax error',
  },
];
