import type { Guard } from '../guard.ts';

const file = 'test/ledger-secrets.test.ts';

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
];
