import type { Guard } from '../guard.ts';

const REPLAY = 'test/replay.test.ts';
const RECORD = 'test/recording.test.ts';

export const RECORDING: Guard[] = [
  {
    name: 'prefix-fingerprint',
    // Only the first chunk is still compared.
    edits: [{ find: 'if (!this.hashOf(', replace: 'if (offset === 0 && !this.hashOf(' }],
    test: { file: REPLAY, title: 'a spool of jsonl is refused when one byte far in changes, with size and mtime kept' },
    message: 'the changed byte was missed',
  },
  {
    name: 'shared-transaction',
    edits: [
      {
        find: '      if (rewrite) noteGeneration(',
        replace: "      chain.db.exec('COMMIT; BEGIN IMMEDIATE');\n      if (rewrite) noteGeneration(",
      },
    ],
    test: { file: REPLAY, title: 'a failed write to quarantine stores nothing of the batch' },
    message: 'part of the batch was stored',
  },
  {
    name: 'waiting-rows',
    edits: [{ find: 'sql.includes(table)', replace: 'false' }],
    test: { file: 'test/quick/sqlite.test.ts', title: '31 waiting rows are seen by a query, and committed' },
    message: 'a query missed waiting rows',
  },
  {
    name: 'refused-row',
    edits: [{ find: 'this.rollBack();\n      throw error;', replace: 'throw error;' }],
    test: {
      file: 'test/quick/sqlite.test.ts',
      title: 'a refused row ends the transaction, even if its error is caught',
    },
    message: 'it committed without the row',
  },
  {
    name: 'two-replayers',
    edits: [{ find: 'sourceNamed(db, source.id)?.revision !== stored?.revision || ', replace: '' }],
    test: { file: REPLAY, title: 'a spool of jsonl is recorded once by two replayers in step' },
    message: 'both replayers stored the batch',
  },
  {
    name: 'exclusion',
    edits: [{ find: "    if (this.isInside) return 'inside';\n", replace: '' }],
    test: { file: RECORD, title: 'keeps all that was done in a folder out of every file' },
    message: 'excluded text was stored',
  },
  {
    name: 'excluded-call',
    edits: [{ find: ', ...structuredClone(saved)', replace: '' }],
    test: {
      file: RECORD,
      title: 'keeps out a call on an excluded file from elsewhere, with its result, wherever a pass ends',
    },
    message: 'excluded text was stored',
  },
  {
    name: 'opt-in',
    edits: [{ find: 'if (paths.length > 0) return { folders, files, refused };', replace: '' }],
    test: { file: RECORD, title: 'is nothing before `record`, and then only what was named' },
    message: 'more than was named was read',
  },
  {
    name: 'zstd-time-limit',
    edits: [
      {
        find: 'finishesWithin(BLOCK_LIMIT_MS, () => decoder.push(bytes, isLast))',
        replace: '!decoder.push(bytes, isLast)',
      },
    ],
    test: {
      file: 'test/fuzz/regressions.test.ts',
      title: 'a zstd block that its decoder would never finish is given up',
    },
    message: 'a block was not decoded within',
  },
  {
    name: 'recorder-loaded-whole',
    edits: [{ find: "import('../../ledger/record/passes.ts'), ", replace: '' }],
    test: {
      file: 'test/recording.test.ts',
      title: 'that has had nothing to record yet goes on when an upgrade takes its files away',
    },
    message: 'the prompts after an upgrade',
  },
];
