import type { Guard } from '../guard.ts';

const DERIVED = 'test/quick/ledger-derived.test.ts';
const SUBAGENTS = 'test/quick/missing-subagents.test.ts';
const FOLDERS = 'test/followed-folders.test.ts';
const READ_ONLY = 'test/ledger-read-only.test.ts';

/** What keeps the ledger from answering in silence about something that it lacks. */
export const SILENCE: Guard[] = [
  {
    name: 'search-words-check',
    edits: [{ find: 'this.words.firstDifferent(db)', replace: 'undefined as number | undefined' }],
    test: { file: DERIVED, title: 'fails with words reordered' },
    message: 'false search words passed',
  },
  {
    name: 'quarantine-checksum',
    edits: [{ find: 'firstAlteredLine(db)', replace: 'undefined as number | undefined' }],
    test: { file: DERIVED, title: 'fails with a line removed with its finding' },
    message: 'a changed line passed',
  },
  {
    name: 'quarantine-findings',
    edits: [{ find: '!isDeepStrictEqual(lineFindings.get(key) ?? [], held)', replace: 'false' }],
    test: { file: DERIVED, title: 'fails with a finding removed' },
    message: 'a changed finding passed',
  },
  {
    name: 'search-missing-subagent',
    edits: [{ find: 'noteUnsearchedSubagents(ledger, kind, filter);', replace: '' }],
    test: { file: SUBAGENTS, title: 'is no gap in a question that it could not change' },
    message: 'a missing subagent gave no gap',
  },
  {
    name: 'folder-by-name',
    edits: [{ find: '({ path, agent, format: null })', replace: '({ path: canonical(path), agent, format: null })' }],
    test: {
      file: FOLDERS,
      title: "to an agent's folder is followed as it points now, after a last look at where it led",
    },
    message: 'the new target was not followed',
  },
  {
    name: 'gone-folder',
    edits: [{ find: 'hasGone(folder, sources)', replace: 'false' }],
    test: { file: FOLDERS, title: 'that has moved is a gap until it is put back' },
    message: 'a folder went in silence',
  },
  {
    name: 'read-only-log',
    edits: [{ find: '!statSync(log, { throwIfNoEntry: false })?.size', replace: 'true' }],
    test: { file: READ_ONLY, title: 'is read with its write-ahead log, without the index of that' },
    message: 'events in the log were missed',
  },
  {
    name: 'read-only-changed',
    edits: [{ find: '!hasChanged()', replace: 'true' }],
    test: { file: 'test/quick/unlocked-read.test.ts', title: 'gives no answer if a writer changed it meanwhile' },
    message: 'a torn read was answered',
  },
];
