// `verify` on the tables that answer questions and that no hash covers.
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { jsonLines, note, outcomeOf, prompts, writeRecords } from '../support/history.ts';
import { sql } from '../support/ledger.ts';
import { Sandbox } from '../support/sandbox.ts';
import { SECRETS } from '../support/secrets.ts';

/** Prompts at positions 0 to 3, two quarantined lines, the first with a secret, and logged events at 4 and 5. */
async function history() {
  const box = new Sandbox();
  const ledger = box.ledger();
  const records = jsonLines(prompts('a', ['zero', 'drop the production table', 'two', 'three']));
  await ledger.record(box.write({ 't.jsonl': `${records}{broken ${SECRETS.npm.text}\n{torn\n` }).at('t.jsonl'));
  await note(ledger, 'b', 'four', 'keyed');
  await note(ledger, 'b', 'five');
  return { box, ledger };
}

async function causeAfter(statements) {
  const { box, ledger } = await history();
  sql(box, statements);
  const { code, cause } = await outcomeOf(ledger.verify());
  return code === 'ledger-tampered' ? cause : `not refused as tampered: ${code}`;
}

describe('the search index', () => {
  const indexed = (position, words) => `UPDATE search SET words = '${words}' WHERE rowid = ${position};`;

  test('passes when it is written again with the same words', async () => {
    expect(await causeAfter(indexed(1, 'DROP the, production table'))).toBe('not refused as tampered: undefined');
  });

  test.each([
    ['removed', indexed(1, 'drop the table')],
    ['all removed', indexed(1, '')],
    ['added', indexed(1, 'drop the production table never')],
    ['changed', indexed(1, 'keep the production table')],
    ['reordered', indexed(1, 'the drop production table')],
    ['swapped between events', indexed(1, 'two the production table') + indexed(2, 'drop')],
  ])('fails with words %s', async (_name, statements) => {
    expect(await causeAfter(statements), 'false search words passed').toContain('position 1 is found by other words');
  });

  test('fails with words for an event that is yet to come', async () => {
    expect(await causeAfter("INSERT INTO search (rowid, words) VALUES (6, 'planted')")).toContain('not in the tree');
  });

  test('passes for any text, also after an erasure', async () => {
    const box = new Sandbox();
    const ledger = box.ledger();
    const awkward = [
      'Ünï İstanbul ǅ ẞ ſ Σίσυφος e\u0301a \u0301b x\u200dy 𐐀𝒳 🙂a 日本語 ภาษา \ue000 \ufffe\uffff',
      'lone \ud800 and \udc00a, nul\0byte, \x1b[31mred',
      `${'é'.repeat(40_000)} ${'€ẞḟ𐐀'.repeat(100)} a${'𐐀'.repeat(9000)} end`,
    ];
    const random = fc.sample(fc.string({ unit: 'binary', minLength: 20 }), { seed: 1, numRuns: 60 });
    const unknown = { type: 'novel', sessionId: 'a', said: 'first\nsecond\t"third"' };
    await ledger.record(writeRecords(box, 't.jsonl', [...prompts('a', [...awkward, ...random]), unknown]));
    expect((await ledger.verify()).result.events).toBe(64);
    await ledger.erase({ events: [(await ledger.search('Istanbul')).result.items[0].id] });
    expect((await ledger.verify()).result.erased).toBe(1);
    sql(box, "INSERT INTO search (rowid, words) VALUES (99, 'zzz')");
    expect((await outcomeOf(ledger.verify())).code).toBe('ledger-tampered');
  });
});

describe('the quarantine', () => {
  const FINDINGS = 'DELETE FROM secret_findings;';

  test.each([
    ['removed with its finding', `${FINDINGS} DELETE FROM quarantine`, 'line 1 has been removed'],
    ['removed, though it had no finding', 'DELETE FROM quarantine WHERE key = 2', 'line 2 has been removed'],
    ['marked as erased', `${FINDINGS} UPDATE quarantine SET state = 'erased', body = NULL`, 'line 1 is not what'],
    ['given another text', `UPDATE quarantine SET body = '{"text":"x"}' WHERE key = 2`, 'line 2 is not what'],
    ['given another source', 'UPDATE quarantine SET source = 9', 'line 1 is not what'],
  ])('fails with a line %s', async (_name, statements, cause) => {
    expect(await causeAfter(statements), 'a changed line passed').toContain(cause);
  });

  test.each([
    ['removed', FINDINGS, 'line 1 has other secret findings'],
    ['changed', "UPDATE secret_findings SET secret = 'allowed'", 'line 1 has other secret findings'],
    [
      'added',
      "INSERT INTO secret_findings (quarantine, secret, rule, preview) VALUES (7, '', '', '')",
      'line 7 is gone',
    ],
  ])('fails with a finding %s', async (_name, statements, cause) => {
    expect(await causeAfter(statements), 'a changed finding passed').toContain(cause);
  });

  test("passes after Candor's own changes to it", async () => {
    const { box, ledger } = await history();
    box.configure({ secrets: { rules: { torn: 'torn' } } });
    expect((await ledger.secrets({ rescan: true })).result.total).toBe(2);
    expect((await ledger.verify()).result.events).toBe(6);
    box.write({ 't.jsonl': jsonLines(prompts('c', ['first'])) + box.read('t.jsonl') });
    await ledger.record(box.at('t.jsonl'));
    expect((await ledger.verify()).result.events).toBe(8);
    await ledger.erase({ session: 'a' });
    expect((await ledger.verify()).result.erased).toBe(4);
  });
});

describe('the other tables', () => {
  const FALSE = 'has a fingerprint listed that is not its own';

  test.each([
    [
      'a fingerprint in both tables',
      'INSERT INTO records SELECT * FROM recent_records WHERE position = 2',
      `2 ${FALSE}`,
    ],
    [
      'a key in both tables, for two events',
      'INSERT INTO records SELECT fingerprint, occurrence, 5 FROM recent_records WHERE position = 2',
      `2 ${FALSE}`,
    ],
    ['a planted fingerprint', 'INSERT INTO records VALUES (zeroblob(16), 1, 3)', `3 ${FALSE}`],
    ['a changed occurrence', 'UPDATE recent_records SET occurrence = 2 WHERE position = 1', `1 ${FALSE}`],
    ['a removed source', 'DELETE FROM sources', '0 is from a source that is no longer listed'],
    ['a place that has no row', 'UPDATE listing SET edited = 99 WHERE position = 2', '2 is listed with'],
  ])('fail with %s', async (_name, statements, cause) => {
    expect(await causeAfter(statements), 'a changed table passed').toContain(cause);
  });
});
