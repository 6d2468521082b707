// A secret that was found once is known from then on, and each finding says where it stood and how likely it is.
import { describe, expect, test } from 'vitest';
import { contextsOf } from '../src/ledger/secrets/context.ts';
import { likelihoodOf } from '../src/ledger/secrets/findings.ts';
import { KnownSecrets } from '../src/ledger/secrets/known.ts';
import { jsonLines, note, prompts, textsOf, writeRecords } from './support/history.ts';
import { filesHolding, logText } from './support/ledger.ts';
import { Sandbox } from './support/sandbox.ts';
import { fakeSecrets, randomText, SECRETS } from './support/secrets.ts';

const VALUE = randomText('known', 16);
const MARKER = '[redacted:named-secret]';

describe('a secret that was found once', () => {
  test('goes from all of its batch, and from a quarantined line', async () => {
    const box = new Sandbox();
    const ledger = box.ledger();
    const texts = [`first ${VALUE}`, `DB_PASSWORD=${VALUE}`, `tool -x${VALUE}`, `a?b=1%3D${VALUE}&c`, `"a\\n${VALUE}"`];
    await ledger.record(box.write({ 't.jsonl': `${jsonLines(prompts('s', texts))}{${VALUE}\n` }).at('t.jsonl'));
    expect(await textsOf(ledger, 's'), 'the batch keeps it').toEqual(texts.map((text) => text.replace(VALUE, MARKER)));
    expect(filesHolding(box, VALUE)).toEqual([]);
    const { items } = (await ledger.secrets()).result;
    expect(items).toHaveLength(texts.length + 1);
    expect(new Set(items.map(({ id, preview }) => `${id} ${preview}`)).size).toBe(1);
    expect(items.at(-1)).toMatchObject({ event: null, context: `{${MARKER}`, likelihood: 'high' });
    await ledger.verify();
  });

  test('goes from what another process logs in another session, until it is ignored', async () => {
    const box = new Sandbox();
    const ledger = box.ledger();
    await note(ledger, 'a', `DB_PASSWORD=${VALUE}`);
    expect((await logText(box, 'b', `try ${VALUE}.`)).result.text, 'it is stored again').toBe(`try ${MARKER}.`);
    box.configure({ secrets: { ignore: ['^DB_PASSWORD='] } });
    expect((await note(ledger, 'b', `try ${VALUE}.`)).text).toBe(`try ${VALUE}.`);
  });

  test('goes from earlier events in one rescan, even if that rescan is the first to find it', async () => {
    const box = new Sandbox();
    const ledger = box.ledger();
    const late = randomText('late', 18);
    // More events than a rescan takes at once.
    const texts = [`try ${VALUE}`, `try ${late}`, ...Array.from({ length: 500 }, (_, at) => `${at}`), `door ${late}`];
    await ledger.record(writeRecords(box, 't.jsonl', prompts('s', texts)));
    await note(ledger, 'other', `DB_PASSWORD=${VALUE}`);
    expect(filesHolding(box, VALUE)).not.toEqual([]);
    box.configure({ secrets: { rules: { door: 'door (?<secret>\\w+)' } } });
    await ledger.secrets({ rescan: true });
    expect([...filesHolding(box, VALUE), ...filesHolding(box, late)], 'an earlier event keeps it').toEqual([]);
    await ledger.verify();
  });

  test('leaves ordinary text alone if it is weak', async () => {
    const ledger = new Sandbox().ledger();
    for (const weak of ['postgres', 'development', 'postgres14', 'password123', 'shop-staging-2', '20240101']) {
      expect((await note(ledger, 'a', `DB_PASSWORD=${weak}`)).text).toBe(`DB_PASSWORD=${MARKER}`);
      expect((await note(ledger, 'a', `see ${weak}`)).text, 'a weak value was followed').toBe(`see ${weak}`);
    }
    await note(ledger, 'a', 'DB_PASSWORD=Summer2024!');
    expect((await note(ledger, 'a', 'try (Summer2024!)')).text).toBe(`try (${MARKER})`);
  });

  test("is not followed if an earlier version took a test's name for it", () => {
    const known = new KnownSecrets((secret) => secret);
    for (const id of ['TestRetry401sAnd5xx', VALUE])
      known.add({ id, rule: 'named-secret', preview: `PASS: … (${id.length} characters)` });
    expect(known.foundIn(`RUN TestRetry401sAnd5xx ${VALUE}`).map(({ value }) => value)).toEqual([VALUE]);
  });
});

describe('a finding', () => {
  test('has its own redacted line, and the likeliest come first', async () => {
    const box = new Sandbox();
    const ledger = box.ledger();
    const [first, second] = [SECRETS.stripe.secret, fakeSecrets('other').stripe.secret];
    await note(
      ledger,
      's',
      `top\npassword = "swordfish"\none ${first}\nagain ${first}\n  two ${second} ${'y'.repeat(200)}`,
    );
    const { items } = (await ledger.secrets()).result;
    expect(
      items.map(({ likelihood }) => likelihood),
      'the order',
    ).toEqual(['high', 'high', 'low']);
    expect(items.map(({ context }) => context).sort()).toEqual([
      'one [redacted:stripe-key]',
      `password = "${MARKER}"`,
      `two [redacted:stripe-key] ${'y'.repeat(99)}…`,
    ]);
    expect((await box.run(['--no-daemon', 'secrets'])).stdout).toMatch(/low likelihood\n.*\n +password = "\[redacted/);
  });

  test('has a line without what a later scan finds in it', async () => {
    const box = new Sandbox();
    const ledger = box.ledger();
    await note(ledger, 's', `door 4711 DB_PASSWORD=${VALUE}`);
    box.configure({ secrets: { rules: { door: '4711' } } });
    const { items } = (await ledger.secrets({ rescan: true })).result;
    expect(items.map(({ context }) => context)).toEqual(Array(2).fill(`door [redacted:door] DB_PASSWORD=${MARKER}`));
  });

  test('of an earlier version gets its line and likelihood from its preview', () => {
    const findings = [
      { id: 'a', rule: 'named-secret', preview: 'PASS: … (30 characters)' },
      { id: 'b', rule: 'named-secret', preview: 'API_KEY: … (32 characters)' },
      { id: 'c', rule: 'jwt', preview: 'eyJ… (90 characters)' },
    ];
    const value = { text: `API_KEY=${MARKER}\n--- PASS: ${MARKER}`, data: { id: '[redacted:jwt]' } };
    expect(Object.fromEntries(contextsOf(value, findings))).toEqual({
      a: `--- PASS: ${MARKER}`,
      b: `API_KEY=${MARKER}`,
      c: 'id: [redacted:jwt]',
    });
    expect(findings.map(likelihoodOf)).toEqual(['low', 'high', 'high']);
  });
});

test('every kind of secret is redacted by the built package too', async () => {
  const ledger = new Sandbox().ledger();
  for (const { rule, text } of Object.values(SECRETS))
    expect((await ledger.log({ session: 's', kind: 'other', text })).result.text).toContain(`[redacted:${rule}]`);
});
