import type { Guard } from '../guard.ts';

const FILE = 'test/why.test.ts';
const [SHELL, HISTORY] = ['test/why-shell.test.ts', 'test/why-history.test.ts'];
const OVER_MCP = { file: FILE, title: 'limits the prompts that MCP shows, and root picks the worktree' };

export const WHY: Guard[] = [
  {
    name: 'successful-edits-only',
    edits: [{ find: 'tool && !isError &&', replace: 'tool &&' }],
    test: { file: FILE, title: 'is credited only to an edit that succeeded' },
    message: 'a refused edit is credited',
  },
  {
    name: 'quoted-lines',
    edits: [{ find: "added.role = 'context';", replace: '' }],
    test: { file: FILE, title: 'that an edit quoted, re-indented or moved is not its work' },
    message: 'quoted lines are credited',
  },
  {
    name: 'why-repository',
    edits: [{ find: 'this.site.ids.some((own) => isSameRepository(own, id))', replace: 'id !== undefined' }],
    test: { file: FILE, title: 'of an edit must be this one, whatever the path and the text' },
    message: "another repository's edit is credited",
  },
  {
    name: 'why-prompt-limit',
    edits: [{ find: 'area && placesOf(ledger, area)', replace: 'undefined' }],
    test: OVER_MCP,
    message: "another repository's prompt is shown",
  },
  {
    name: 'why-source',
    edits: [{ find: 'options.source && limitedTo !== undefined', replace: 'false' }],
    test: OVER_MCP,
    message: 'a file is read for an agent',
  },
  {
    name: 'why-outside-root',
    edits: [{ find: 'canonical(found)', replace: 'found' }],
    test: { file: FILE, title: 'that cannot be answered is a named error' },
    message: 'link.txt',
  },
  {
    name: 'why-own-files',
    edits: [{ find: '[home.state, home.cache].some', replace: '[].some' }],
    test: { file: FILE, title: "is never one of Candor's own files" },
    message: "one of Candor's own",
  },
  {
    name: 'changes-limit',
    edits: [{ find: 'places ?? null', replace: 'null' }],
    test: {
      file: FILE,
      title: 'in a worktree that has gone is looked up in the present one, and MCP sees no file of another repository',
    },
    message: 'Changed 2 files',
  },
  {
    name: 'committed-before-edit',
    edits: [{ find: 'committedMs + CLOCK_SLACK_MS < timeMs', replace: 'false' }],
    test: { file: HISTORY, title: 'is not credited to it, before and after a commit, a rename and re-indenting' },
    message: 'an older line is credited',
  },
  {
    name: 'copied-lines',
    edits: [{ find: '>= pairs.length', replace: '< 0' }],
    test: { file: HISTORY, title: 'keeps its author as possible once it has been moved, and not while it is a copy' },
    message: 'a copy is credited',
  },
  {
    name: 'definition-untouched',
    edits: [{ find: '!isFirm && own.length * 2 <= lines.length', replace: 'own.length === 0' }],
    test: {
      file: HISTORY,
      title: 'leave out a later function with some of its lines, and the neighbours of one that has gone',
    },
    message: 'an untouched definition is listed',
  },
  {
    name: 'shell-failed',
    edits: [{ find: 'if (result.isError)', replace: 'if (false)' }],
    test: { file: SHELL, title: 'counts only if it did not fail, for each agent' },
    message: 'a failed command is credited',
  },
  {
    name: 'shell-edit-once',
    edits: [{ find: 'described.has(edit.data.absolutePath) || described.has(edit.data.path)', replace: 'false' }],
    test: { file: SHELL, title: 'that the agent also reported as an edit counts once' },
    message: 'one edit counts twice',
  },
  {
    name: 'changes-shell-limit',
    edits: [{ find: 'isConfined && !isInProject', replace: 'false' }],
    test: { file: SHELL, title: 'is followed into a worktree that has gone, and not into another repository' },
    message: "another repository's file is listed",
  },
];
