// Redaction cannot be undone, so the rules are measured both ways: on secrets, and on text that only looks like them.
import { expect, test } from 'vitest';
import { createScanner } from '../../src/ledger/secrets/scanner.ts';
import { ALPHABETS, FORMS, PLAIN } from '../support/secret-forms.ts';
import { randomText } from '../support/secrets.ts';

const scanner = createScanner({ rules: {}, ignore: [], timeoutMs: 60_000 });
const scanAll = (values) => scanner(values.map((value) => ({ value })));
const filled = (form, value) => form.replace('%s', () => value);
const unfilled = (text) => text?.replace(/\[redacted:[a-z-]+\]/, '%s');
const VALUE = randomText('value', 20);

test.each(Object.keys(FORMS))('49 in 50 random values go from %s, and nothing else does', async (group) => {
  const cases = FORMS[group].flatMap((form) =>
    Object.values(ALPHABETS).flatMap((alphabet) =>
      [14, 17, 24, 32, 40].map((length) => ({ form, value: randomText(form + alphabet + length, length, alphabet) })),
    ),
  );
  const scans = await scanAll(cases.map(({ form, value }) => filled(form, value)));
  const missed = cases.filter(({ form }, at) => unfilled(scans[at].value) !== form);
  expect(missed.length / cases.length, `values are left in ${JSON.stringify(missed)}`).toBeLessThanOrEqual(0.02);
});

test('each form loses its value as it stands, in JSON and behind line numbers, and is then clean', async () => {
  const forms = Object.values(FORMS)
    .flat()
    .flatMap((form) => [form, JSON.stringify({ out: `a\n${form}\nb` }), `     7→${form.replaceAll('\n', '\n     8→')}`])
    .filter((form) => !/→ +\d+[→\t]|\\\n/.test(form));
  const redacted = (await scanAll(forms.map((form) => filled(form, VALUE)))).map(({ value }) => value);
  expect(forms.filter((form, at) => unfilled(redacted[at]) !== form)).toEqual([]);
  expect((await scanAll(redacted)).filter(({ state }) => state !== 'clean')).toEqual([]);
});

test('ordinary text is left as it is', async () => {
  const scans = await scanAll([...PLAIN, ...PLAIN.map((text) => JSON.stringify(text))]);
  expect(
    scans.filter(({ state }) => state !== 'clean'),
    'ordinary text was changed',
  ).toEqual([]);
});

test.each([
  ['mysql -u root -p%s shop', 'swordfish', 'low'],
  ['localhost:5432:shop:app:%s', 'swordfish', 'low'],
  ['machine git.shop.test login ci password %s', 'swordfish', 'low'],
  ["CREATE USER app IDENTIFIED BY '%s';", 'swordfish', 'low'],
  ["CREATE ROLE app LOGIN PASSWORD '%s';", 'swordfish', 'low'],
  ['<password>%s</password>', 'swordfish', 'low'],
  ['password: %s', 'hunter2', 'low'],
  ['the password is %s', 'Summer2024!', 'high'],
  ['ds.setPassword("%s");', 'k(3F;x9Q]b2Z,w', 'high'],
  ['the password was reset and then %s worked', VALUE, 'low'],
])('%j loses the chosen value %s, with %s likelihood', async (form, secret, likelihood) => {
  expect((await scanAll([filled(form, secret)]))[0].findings).toMatchObject([{ secret, likelihood }]);
});

test('a signature loses its symbols too, and a long one keeps the fragment after it', async () => {
  const url = (signature) => `https://a.shop.test/c?sv=1&sig=${signature}`;
  const scans = await scanAll([url(`k3!F@x#9Q^b*${VALUE}`), url(`${randomText('sig', 44)}#page2`)]);
  expect(scans.map(({ value }) => unfilled(value))).toEqual([url('%s'), url('%s#page2')]);
});

test('a password is found in an array of arguments', async () => {
  const [{ value }] = await scanAll([{ command: ['redis-cli', '-a', VALUE, 'ping'] }]);
  expect(value.command).toEqual(['redis-cli', '-a', '[redacted:command-password]', 'ping']);
});

test('a password that is a word leaves the longer words of its event', async () => {
  const [{ value }] = await scanAll(['DB_PASSWORD=postgres\nsee postgresql.conf']);
  expect(value).toBe('DB_PASSWORD=[redacted:named-secret]\nsee postgresql.conf');
});

const random = (length, alphabet) => randomText(`vendor ${length}`, length, ALPHABETS[alphabet]);

test.each([
  ['age-key', ['AGE-SECRET', `KEY-1${random(58, 'capitals and digits')}`].join('-')],
  ['airtable-token', `pat${random(14)}.${random(64, 'hex')}`],
  ['atlassian-token', `ATATT3${random(180)}`],
  ['aws-bedrock-key', `ABSK${random(110)}`],
  ['azure-secret', `${random(3)}8Q~${random(34)}`],
  ['azure-secret', `${random(52)}JQQJ99${random(26)}`],
  ['digitalocean-token', `dop_v1_${random(64, 'hex')}`],
  ['discord-webhook', `discord.com/api/webhooks/${'12'.repeat(9)}/${random(68)}`],
  ['doppler-token', `dp.st.dev.${random(43)}`],
  ['fly-token', `fo1_${random(43)}`],
  ['google-refresh-token', `1//0${random(100)}`],
  ['mailchimp-key', `${random(32, 'hex')}-us12`],
  ['mailgun-key', `key-${random(32, 'hex')}`],
  ['sentry-token', `sntryu_${random(64, 'hex')}`],
  ['square-token', `sq0atp-${random(22)}`],
  ['tailscale-key', `tskey-auth-${random(12)}-${random(32)}`],
  ['teams-webhook', `webhook.office.com/webhookb2/${random(36)}@${random(37)}`],
  ['telegram-token', `${'12'.repeat(5)}:AA${random(33)}`],
  ['terraform-token', `${random(14)}.atlasv1.${random(67)}`],
  ['vendor-token', `xai-${random(80)}`],
  ['vendor-token', `r8_${random(37)}`],
  ['vendor-token', `pul-${random(40, 'hex')}`],
])('%s is found by its shape alone', async (rule, secret) => {
  expect((await scanAll([`try ${secret} now`]))[0].findings).toMatchObject([{ rule, secret, likelihood: 'high' }]);
});
