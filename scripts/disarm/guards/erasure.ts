import type { Guard } from '../guard.ts';

const RELATED = 'test/quick/erase-related.test.ts';
const FORKS = 'test/quick/forks.test.ts';
const FILES = 'test/quick/named-files.test.ts';
const CODEX = { file: RELATED, title: "takes Codex subagents at any depth, and leaves forks and a fork's subagents" };
const UNLINKED_FORK = {
  file: FORKS,
  title: 'a Claude Code fork with no link says where its history is, and has a gap once that is erased',
};
const RESTORE = {
  file: 'test/quick/restore.test.ts',
  title: 'a restoration repeats later erasures, also of what the backup never had',
};

/** Erasure's reach, shared history, restoration, and the files and output that commands write. */
export const ERASURE: Guard[] = [
  {
    name: 'subagents-of-every-agent',
    edits: [{ find: 'isSubagent(db, child)', replace: 'false' }],
    test: CODEX,
    message: 'a subagent is left',
  },
  {
    name: 'fork-is-no-subagent',
    edits: [{ find: "author === 'agent'", replace: 'true' }],
    test: CODEX,
    message: "the user's fork is erased",
  },
  {
    name: 'shared-history-note',
    edits: [{ find: 'chain.note(target, text, data, { time });', replace: '' }],
    test: UNLINKED_FORK,
    message: 'the shared history is not named',
  },
  {
    name: 'restore-repeats-erasures',
    edits: [{ find: 'undoErasures ? 0', replace: 'true ? 0' }],
    test: RESTORE,
    message: 'an erasure is undone',
  },
  {
    name: 'restore-tombstone',
    edits: [{ find: 'position === undefined && fingerprint', replace: 'false' }],
    test: RESTORE,
    message: 'an erased record is read again',
  },
  {
    name: 'source-not-replaced',
    edits: [{ find: 'isSource(db, path)', replace: 'false' }],
    test: { file: FILES, title: "no export or backup is forced over a source or Candor's own files" },
    message: 'a protected file is written',
  },
  {
    name: 'exclusive-create',
    edits: [{ find: '!force', replace: 'false' }],
    test: { file: FILES, title: 'a file that appears while the export is written is not replaced' },
    message: 'to throw an error',
  },
  {
    name: 'space-released',
    edits: [{ find: "sqliteFailure(error) === 'unwritable'", replace: 'false' }],
    test: { file: 'test/quick/scrub.test.ts', title: 'a write that runs out of room gives back what it took' },
    message: 'the log keeps the space',
  },
  {
    name: 'whole-output',
    edits: [{ find: 'stream instanceof Socket', replace: 'true' }],
    test: { file: 'test/full-disk.test.ts', title: 'output that is cut short fails, and a closed pipe is quiet' },
    message: 'cut output passes for whole',
  },
];
