// The public transcripts hold no real credential, so whatever is found in them is a false alarm or a test value.
import { readdirSync, readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { createScanner } from '../../src/ledger/secrets/scanner.ts';
import { SECRETS } from '../support/secrets.ts';
import { reference } from './reference.ts';

const scan = createScanner({ rules: {}, ignore: [], timeoutMs: 60_000 });

const records = ['claude', 'codex', 'gemini'].flatMap((agent) =>
  readdirSync(reference('transcripts', agent), { recursive: true })
    .filter((name) => /\.jsonl?$/.test(name))
    .flatMap((name) => {
      const text = readFileSync(reference('transcripts', agent, name), 'utf8');
      return name.endsWith('.json') ? [text] : text.split('\n').filter(Boolean);
    }),
);

function parsed(record) {
  try {
    return JSON.parse(record);
  } catch (error) {
    // One sample has two records on a line.
    if (error instanceof SyntaxError) return record;
    throw error;
  }
}

describe.each([
  ['parsed', records.map(parsed)],
  ['as text', records],
])('real records, %s', (_, values) => {
  test('hold only the secret key of a test configuration', async () => {
    expect(values.length).toBeGreaterThan(5000);
    const scans = await scan(values.map((value) => ({ value })));
    expect(scans.filter(({ state }) => state === 'failed')).toEqual([]);
    const found = new Map(scans.flatMap(({ findings = [] }) => findings.map((each) => [each.secret, each.preview])));
    expect([...found.values()]).toEqual([expect.stringMatching(/^secret_key_base: /)]);
  });
});

test('a secret planted at the end of any real record is found', async () => {
  const fakes = Object.values(SECRETS);
  const planted = records.map((record, at) => ({ ...fakes[at % fakes.length], record }));
  const scans = await scan(planted.map(({ record, text }) => ({ value: record + JSON.stringify(`\n${text}`) })));
  const missed = planted.filter(({ secret }, at) => scans[at].state !== 'found' || scans[at].value.includes(secret));
  expect(missed.map(({ rule }) => rule)).toEqual([]);
});
