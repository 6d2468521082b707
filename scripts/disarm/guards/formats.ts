import type { Guard } from '../guard.ts';

const codex = 'test/quick/formats-codex-current.test.ts';
const gemini = 'test/quick/formats-gemini-current.test.ts';
const causes = 'test/failure-causes.test.ts';

export const FORMATS: Guard[] = [
  {
    name: 'compression-copies',
    edits: [{ find: 'if (now.held && followsSummary(', replace: 'if (false && now.held && followsSummary(' }],
    test: { file: gemini, title: 'after a summary gives one compaction, and nothing twice' },
    message: 'the prompts of a compressed session',
  },
  {
    name: 'patch-sections',
    edits: [{ find: "file.change === 'update'", replace: 'false' }],
    test: {
      file: 'test/quick/formats-codex.test.ts',
      title: 'keep every section of a file, of which the outcome has only the last',
    },
    message: 'a section is lost',
  },
  {
    name: 'inherited-tokens',
    edits: [{ find: 'tally.isInherited || ', replace: '' }],
    test: { file: codex, title: 'that a fork repeats from its parent’s file before a usage record are not its own' },
    message: 'the tokens of a fork',
  },
  {
    name: 'unapplied-script-patch',
    edits: [{ find: '!turn.recordsOutcomes && ', replace: '' }],
    test: { file: codex, title: 'gives no edit for a patch that it held and did not apply' },
    message: 'the edits of a patch that was not applied',
  },
  {
    name: 'unknown-records',
    edits: [
      {
        find: 'const counts = countUnknownRecords(db);',
        replace: 'const counts = countUnknownRecords(db).slice(0, 0);',
      },
    ],
    test: {
      file: 'test/unknown-records.test.ts',
      title: 'doctor counts unknown records by agent and type, while their sources are followed',
    },
    message: 'the unknown records',
  },
  {
    name: 'unreadable-channels',
    edits: [
      {
        find: 'this.explaining(this.path, () => isPresent(this.path) || isPresent(this.mark))',
        replace: "process.getBuiltinModule('node:fs').existsSync(this.path)",
      },
    ],
    test: { file: causes, title: 'a folder that cannot be read is not taken to hold no channel store and no daemon' },
    message: 'the answer from an unreadable store',
  },
  {
    name: 'damage-needs-a-query',
    edits: [{ find: "stage === 'querying' && ", replace: '' }],
    test: { file: causes, title: 'a PostgreSQL error while connecting with the state 42704 is store-unavailable' },
    message: 'the cause of a server’s error',
  },
  {
    name: 'limited-address-space',
    edits: [{ find: 'this.reservesLittle || ', replace: 'true || ' }],
    test: { file: causes, title: 'code is parsed under a limit on the address space' },
    message: 'the answer under ulimit -v',
  },
];
