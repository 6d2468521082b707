import type { Guard } from '../guard.ts';

const file = 'test/ledger-secrets.test.ts';
const KNOWN = 'test/secrets-known.test.ts';

/** How each entry point's test says that the secret arrives. */
const ARRIVALS = {
  transcript: 'in a transcript',
  spool: 'in a spool',
  cli: 'logged by the CLI',
  mcp: 'logged to a live MCP server',
  library: 'logged by the library',
};

const titleFor = (arrival: string): string =>
  `a secret ${arrival} is kept redacted, and its scan is reported as failed`;

const REPORTERS: Guard[] = Object.entries(ARRIVALS).map(([entryPoint, arrival]) => ({
  name: `reporter-${entryPoint}`,
  edits: [
    {
      find: 'const cause = reportFailure(',
      replace: `const cause = during === '${entryPoint}' ? (error as Error).message : reportFailure(`,
    },
  ],
  test: { file, title: titleFor(arrival) },
  message: `${entryPoint} did not reach the reporter`,
}));

export const SECRETS: Guard[] = [
  ...REPORTERS,
  {
    name: 'cause-in-message',
    edits: [{ find: 'chain.map(wording).findLast(Boolean)', replace: "'it failed'" }],
    test: { file, title: titleFor(ARRIVALS.library) },
    message: 'the event does not name the cause',
  },
  {
    name: 'sql-left-out',
    edits: [{ find: "message.replace(STATEMENT, '')", replace: 'message' }],
    test: { file, title: 'leaves out a long statement and its values' },
    message: 'SQL is in the message',
  },
  {
    name: 'suspended-scan',
    edits: [{ find: 'wasHeldUp && !job.hasHadFullLimit', replace: 'false' }],
    test: { file: 'test/suspension.test.ts', title: 'a scan that was held up gets its time once more' },
    message: 'the scan after a suspension',
  },
  {
    name: 'redaction',
    edits: [{ find: "scan.state === 'found' ? scan.value : given", replace: 'given' }],
    test: { file, title: 'when it stands in a prompt' },
    message: 'the secret is in a',
  },
  {
    name: 'batch-secrets-known',
    edits: [{ find: 'known.add(this.stored(finding), finding.secret)', replace: 'this.stored(finding)' }],
    test: { file: KNOWN, title: 'goes from all of its batch, and from a quarantined line' },
    message: 'the batch keeps it',
  },
  {
    name: 'stored-secrets-known',
    edits: [{ find: 'of findings) memory', replace: 'of findings.slice(0, 0)) memory' }],
    test: { file: KNOWN, title: 'goes from what another process logs in another session, until it is ignored' },
    message: 'it is stored again',
  },
  {
    name: 'rescan-known-secrets',
    edits: [{ find: 'scan.screen.countKnown() > known', replace: 'known < 0' }],
    test: { file: KNOWN, title: 'goes from earlier events in one rescan, even if that rescan is the first to find it' },
    message: 'an earlier event keeps it',
  },
  {
    name: 'weak-secret-not-followed',
    edits: [{ find: 'isDistinctive(value)', replace: 'value' }],
    test: { file: KNOWN, title: 'leaves ordinary text alone if it is weak' },
    message: 'a weak value was followed',
  },
  {
    name: 'likeliest-first',
    edits: [{ find: 'rank(a) - rank(b) || ', replace: '' }],
    test: { file: KNOWN, title: 'has its own redacted line, and the likeliest come first' },
    message: 'the order',
  },
  {
    name: 'test-verdict',
    edits: [{ find: "name === 'PASS'", replace: 'false' }],
    test: { file: 'test/quick/secrets-forms.test.ts', title: 'ordinary text is left as it is' },
    message: 'ordinary text was changed',
  },
];
