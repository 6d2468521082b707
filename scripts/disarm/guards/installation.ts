import type { Guard } from '../guard.ts';

export const INSTALLATION: Guard[] = [
  {
    name: 'setup-consent',
    edits: [{ find: 'if (!(await confirm?.(question)))', replace: 'if (!question)' }],
    test: { file: 'test/setup.test.ts', title: 'off a terminal nothing is changed, whatever standard input says' },
    message: 'files changed without consent',
  },
  {
    name: 'setup-as-shown',
    edits: [{ find: '!isDeepStrictEqual(item.diff, shown.diff)', replace: 'false' }],
    test: {
      file: 'test/setup.test.ts',
      title: 'yes keeps what an agent wrote during the question, and makes no change that was not shown',
    },
    message: 'a change that was not shown',
  },
  {
    name: 'setup-concurrent-write',
    edits: [{ find: 'throw new ChangedMeanwhile()', replace: 'return' }],
    test: { file: 'test/setup.test.ts', title: 'that change during the write are read again' },
    message: "the agent's write was lost",
  },
  {
    name: 'setup-verified-edit',
    edits: [{ find: 'hasEntry && keepsAdditions &&', replace: '' }],
    test: { file: 'test/setup.test.ts', title: 'are left alone if the edit would not parse as intended' },
    message: 'an unverified edit was written',
  },
  {
    name: 'setup-read-only',
    edits: [{ find: 'accessSync(file.real, constants.W_OK)', replace: 'void 0' }],
    test: { file: 'test/setup.test.ts', title: 'that are read-only are left alone' },
    message: 'a read-only file was replaced',
  },
  {
    name: 'setup-links',
    edits: [{ find: 'return isLink ?', replace: 'return isLink && rmSync(real) ?' }],
    test: { file: 'test/setup.test.ts', title: 'keep their mode and their links, also a link to no file yet' },
    message: 'the link was replaced',
  },
  {
    name: 'setup-foreign-entry',
    edits: [{ find: 'entry !== undefined && !present', replace: 'false' }],
    test: { file: 'test/setup.test.ts', title: "that is not Candor's is neither replaced nor removed" },
    message: 'a foreign entry',
  },
  {
    name: 'setup-private-arguments',
    edits: [{ find: "JSON.stringify(arg) : '…'", replace: 'JSON.stringify(arg) : arg' }],
    test: { file: 'test/setup.test.ts', title: "that is stale is repaired, and keeps the user's additions: json" },
    message: 'a secret was shown',
  },
  {
    name: 'setup-undo-unchanged-only',
    edits: [{ find: 'record?.undo.hash === hashOf(text)', replace: 'record' }],
    test: { file: 'test/setup.test.ts', title: 'keeps what was changed since' },
    message: 'a later change',
  },
  {
    name: 'recorder-consent',
    edits: [{ find: 'readJournal(home).recorded.length > 0 &&', replace: '' }],
    test: {
      file: 'test/setup-recording.test.ts',
      title: 'no server starts a recorder once recording is off, or with daemon.autoRecord off',
    },
    message: 'recorders without consent',
  },
  {
    name: 'remove-spares-recorder',
    edits: [{ find: 'if (journal.sparesRecorder) return result;', replace: '' }],
    test: { file: 'test/setup-recording.test.ts', title: 'leaves what record turned on before setup' },
    message: "the user's recorder",
  },
  {
    name: 'remove-spares-sources',
    edits: [{ find: '!isHeld && !spared.includes(source.id)', replace: '!isHeld' }],
    test: { file: 'test/setup-recording.test.ts', title: 'leaves what record turned on after setup' },
    message: "the user's source",
  },
  {
    name: 'remove-outlasts-pass',
    edits: [
      {
        find: '  await call.withFile((file) => file.alone(async () => undefined));\n  await call.use((ledger) => unfollow(ledger, folders));\n',
        replace: '',
      },
    ],
    test: {
      file: 'test/setup-recording.test.ts',
      title: 'in the middle of a pass leaves none of its sources followed',
    },
    message: 'sources still followed',
  },
  {
    name: 'doctor-quiet-probe',
    edits: [{ find: "CANDOR_NO_DAEMON: '1', ", replace: '' }],
    test: {
      file: 'test/doctor.test.ts',
      title: 'gets its own variables and no leave to start a daemon, and another build is named',
    },
    message: 'with daemons',
  },
  {
    name: 'doctor-no-cleanup',
    edits: [{ find: " && !hasScope(name, 'installation')", replace: '' }],
    test: { file: 'test/doctor.test.ts', title: 'the cache is judged, and no cleanup is started' },
    message: 'a cleanup was started',
  },
  {
    name: 'journal-fields',
    edits: [{ find: 'from: isOffset,', replace: 'from: () => true,' }],
    test: {
      file: 'test/fuzz/regressions.test.ts',
      title: "a journal with a damaged range is refused, and the agent's file is left whole",
    },
    message: 'the settings were damaged',
  },
  {
    name: 'doctor-blocked-server',
    edits: [{ find: ', ...blocksOf(target, rest.settings)', replace: '' }],
    test: {
      file: 'test/doctor.test.ts',
      title: "that Gemini CLI's lists of servers keep from starting is a warning",
    },
    message: 'the lists that block it',
  },
];
