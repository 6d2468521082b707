import type { Guard } from '../guard.ts';

const file = 'test/ledger-proof.test.ts';
const ERASE = 'test/ledger-erase.test.ts';
const GROWTH = 'test/growth.test.ts';

export const PROOFS: Guard[] = [
  {
    name: 'chain-check',
    edits: [{ find: 'header.previous !== this.lastIn(header.session)', replace: 'false' }],
    test: { file, title: 'when it does not follow the previous one of its session' },
    message: 'a broken chain passed',
  },
  {
    name: 'content-digest',
    edits: [{ find: ' && digestOf(salt, body) === header.content', replace: '' }],
    test: { file, title: 'when its content is altered' },
    message: 'altered content passed',
  },
  {
    name: 'fingerprint-check',
    edits: [{ find: '      this.checkFingerprints(expected);\n', replace: '' }],
    test: { file, title: 'after a change to a fingerprint, and to a later event' },
    message: 'the first bad event was not named',
  },
  {
    name: 'fingerprint-merge',
    edits: [{ find: '      arrivals.finish();\n', replace: '' }],
    test: {
      file: GROWTH,
      title: 'new fingerprints go into a table that stays small, and are known wherever they are',
    },
    message: 'the fingerprints that were merged',
  },
  {
    name: 'listed-blob',
    edits: [{ find: '.map(unlessMistyped)', replace: '' }],
    test: { file, title: 'after a change to the listed slot, to the bytes of its JSONB' },
    message: 'the first bad event was not named',
  },
  {
    name: 'large-import-batches',
    edits: [{ find: 'isImport: !watch', replace: 'isImport: false' }],
    test: { file: GROWTH, title: 'an import takes larger batches' },
    message: 'the commits of an import',
  },
  {
    name: 'question-batches',
    edits: [{ find: '= isImport ?', replace: '= true ?' }],
    test: { file: GROWTH, title: 'a question, which has a deadline, does not' },
    message: 'the commits of a question',
  },
  {
    name: 'small-heap-batches',
    edits: [{ find: ', heapLimit() / HEAP_PER_BYTE', replace: '' }],
    test: { file: GROWTH, title: 'a small heap does not' },
    message: 'the commits in a small heap',
  },
  {
    name: 'listed-fraction',
    edits: [{ find: ", 'real'", replace: '' }],
    test: { file, title: 'after a change to the listed time, by a fraction' },
    message: 'the first bad event was not named',
  },
  {
    name: 'fingerprint-fraction',
    edits: [{ find: "AND typeof(position) = 'integer'", replace: '' }],
    test: { file, title: "or its session, after a change to a fingerprint's position, by a fraction" },
    message: 'the change was not named',
  },
  {
    name: 'read-only-earlier-ledger',
    edits: [{ find: "sqliteFailure(error) !== 'unwritable'", replace: 'true' }],
    test: {
      file: 'test/ledger-fixture.test.ts',
      title: 'ledger-1 is read and backed up where it cannot be written, and takes no event',
    },
    message: 'a read-only ledger did not open',
  },
  {
    name: 'checkpoint-check',
    edits: [{ find: 'anchor && !anchor.root.equals(anchoredRoot)', replace: 'false' }],
    test: { file, title: 'shows that everything was rehashed' },
    message: 'the checkpoint was not held against the ledger',
  },
  {
    name: 'consistent-signing',
    edits: [{ find: '    if (why) throw diverged(why);\n', replace: '' }],
    test: { file, title: 'shows that a backup was restored, also once the ledger has grown again' },
    message: 'a second history was signed',
  },
  {
    name: 'retired-key',
    edits: [{ find: "existsSync(fileOf(folder, verifier, 'retired'))", replace: 'false' }],
    test: { file, title: 'signs no second history after a restore on another machine' },
    message: 'a restored key signed on',
  },
  {
    name: 'scrub',
    edits: [{ find: 'scrub(db);', replace: '' }],
    test: { file: ERASE, title: 'an event destroys its bytes, records that, and keeps every proof' },
    message: 'erased bytes are still in a file',
  },
  {
    name: 'scrub-rewrite',
    edits: [{ find: 'releasingSpace(db, () => rewrite(db));', replace: '' }],
    test: {
      file: ERASE,
      title: 'no erased word survives rounds of appends and partial erasures of rows of mixed sizes',
    },
    message: 'erased bytes are left in unused space',
  },
  {
    name: 'sourced-session',
    edits: [{ find: 'if (!is_sourced) return;', replace: 'if (session) return;' }],
    test: { file, title: "is refused in an agent's session by every front end" },
    message: "a claim entered an agent's session",
  },
  {
    name: 'newer-schema',
    edits: [
      { find: 'if (version <= format.migrations.length) return version;', replace: 'if (version > 0) return version;' },
    ],
    test: { file, title: 'by a newer build makes this one refuse, and write nothing' },
    message: 'a newer ledger was used',
  },
  {
    name: 'restore-keeps-key',
    edits: [{ find: 'holdsKey(folder, key)', replace: 'false' }],
    test: {
      file: 'test/fuzz/backups.test.ts',
      title: 'a damaged backup is refused and changes nothing, or restores the same events',
    },
    message: 'cannot be read as a key',
  },
  {
    name: 'restore-layout',
    edits: [{ find: 'checkLayout(db, name);', replace: '' }],
    test: {
      file: 'test/fuzz/backups.test.ts',
      title: 'a damaged backup is refused and changes nothing, or restores the same events',
    },
    message: 'its tables are not',
  },
];
