import { randomUUID } from 'node:crypto';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { BatchScanner } from '../../src/ledger/secrets/batch.ts';
import { Detector } from '../../src/ledger/secrets/detector.ts';
import { Keywords } from '../../src/ledger/secrets/keywords.ts';
import { redactMessage } from '../../src/ledger/secrets/redact-message.ts';
import { BUILT_IN_RULES } from '../../src/ledger/secrets/rules/built-in.ts';
import { SECRETLINT_RULES } from '../../src/ledger/secrets/rules/secretlint.ts';
import { createScanner } from '../../src/ledger/secrets/scanner.ts';
import { fakePrivateKey, fakeSecrets, randomText, SECRETS } from '../support/secrets.ts';

const scanner = (settings = {}) => createScanner({ rules: {}, ignore: [], timeoutMs: 60_000, ...settings });
const rulesOf = (scan) => scan.findings?.map(({ rule }) => rule) ?? scan.error ?? [];

/** Also checks that the subject is not changed, and that what comes out is clean. */
async function scanOne(value, { secrets, ...settings } = {}) {
  const scanAll = scanner(settings);
  const before = JSON.stringify(value);
  const [scan] = await scanAll([{ value, secrets }]);
  expect(JSON.stringify(value)).toBe(before);
  if (scan.state === 'found') expect(await scanAll([{ value: scan.value, secrets }])).toEqual([{ state: 'clean' }]);
  return scan;
}

const github = SECRETS.github.secret;
const word = SECRETS.quoted.secret;
const hex = randomText('hash', 40, '0123456789abcdef');
const unicodeEscaped = (text) => text.replace(/./gs, (it) => `\\u${it.charCodeAt(0).toString(16).padStart(4, '0')}`);

const DISGUISES = {
  plain: (text) => text,
  JSON: (text) => JSON.stringify({ out: `a\n${text}\nb` }),
  'JSON three times': (text) => JSON.stringify(JSON.stringify(JSON.stringify(`a\t${text}\r\nb`))),
  'escaped slashes': (text) => JSON.stringify(text).replaceAll('/', '\\/'),
  'unicode escapes': unicodeEscaped,
  colour: (text) => `ok\x1b[1;31m${text}\x1b[0m done`,
  'escaped colour': (text) => JSON.stringify(`\x1b[32m${text}\x1b[0m`),
  'disable comment': (text) => `// secretlint-disable\n${text} // secretlint-disable-line gitleaks:allow`,
  NUL: (text) => `a\0${text}\0b`,
  'lone surrogates': (text) => `\udc00${text}\ud800`,
  key: (text) => ({ data: { [text]: 1 } }),
};

describe.each(Object.entries(SECRETS))('%s', (_, { rule, secret, text }) => {
  test('is found once, however it is written', async () => {
    const { findings } = await scanOne(text);
    for (const [name, disguise] of Object.entries(DISGUISES)) {
      for (const carrier of text.startsWith('use ') ? [text, secret] : [text]) {
        const scan = await scanOne(disguise(carrier));
        expect(rulesOf(scan), name).toEqual([rule]);
        expect(scan.findings[0].secret, name).toBe(findings[0].secret);
        const left = JSON.stringify(scan.value).replaceAll('\\\\', '\\');
        for (const piece of [secret.slice(-8), unicodeEscaped(secret.slice(-8))])
          expect(left, name).not.toContain(piece);
      }
    }
    expect(findings[0].preview).toMatch(/… \(\d+ characters\)$/);
    expect(findings[0].preview).not.toContain(secret.slice(-4));
  });

  test('is redacted where nothing marks it', async () => {
    const scan = await scanOne({ cwd: `/tmp/a${secret} b`, text, data: [{ [secret]: unicodeEscaped(secret) }] });
    const marker = `[redacted:${rule}]`;
    expect(scan.value).toMatchObject({ cwd: `/tmp/a${marker} b`, data: [{ [marker]: marker }] });
    expect(rulesOf(scan)).toEqual([rule]);
  });
});

test('no rule depends on the luck of a token', async () => {
  const fakes = Array.from({ length: 300 }, (_, seed) => Object.values(fakeSecrets(seed))).flat();
  const scans = await scanner()(fakes.map(({ text }) => ({ value: text })));
  expect(fakes.filter(({ rule }, at) => String(rulesOf(scans[at])) !== rule)).toEqual([]);
});

test.each([
  `const password: string = '@';`,
  `client_secret: str = "@"`,
  `token := "@"`,
  `'db_password' => '@',`,
  `os.environ["API_KEY"] = "@"`,
  `SECRET_KEY_BASE = b'@'`,
  `"password":\n  "@"`,
  `password = """@"""`,
  `export PGPASSWORD=@ && psql`,
  `STRIPE_KEY=@\nPORT=1`,
  `  POSTGRES_PASSWORD: @\n`,
  `login --password=@ --verbose`,
  `login --password @ --verbose`,
  `password = "@`,
  `Authorization:\nAuthorization: token @`,
  `https://shop.test/?access_token=@&page=2`,
  `Server=db;Password=@;Database=shop`,
  `//registry.npmjs.org/:_authToken=@`,
  `headers.set('Authorization', 'Bearer @')`,
  `echo "{\\"password\\": \\"@\\"}"`,
  `\x1b[34m"password"\x1b[0m: \x1b[32m"@"\x1b[0m`,
])('replaces only the value in %j', async (form) => {
  const { value, findings } = await scanOne(form.replace('@', word));
  expect(value).toBe(form.replace('@', `[redacted:${findings?.[0].rule}]`));
});

test.each([
  ['password = "%"', 'correct horse battery staple'],
  ['password = "%"', 'tr0ub\\"4dor&3'],
  ['password = "%"', 'пароль-секрет'],
  ['DB_PASSWORD=%', 'swordfish'],
  ['DB_PASSWORD=%', 'p@55.w0rd!#x'],
  ['api_key = "%"', hex],
  ['password = "%"', 'a8f(3k]*x9Q'],
  ['password = "%"', ')k3F;x9Q!b2Z'],
  ['DB_PASSWORD=%', 'k(3F!x9Q^b2Z'],
  ['API_TOKEN=%', 'qwertyuiopasdf'],
  ['mysql://root:%@db', 'pa/ss1234'],
  ['https://%@git.test/shop', hex],
  ['redis://:%@cache:6379', 'p@ss:w0rd#9'],
])('takes all of the value in %s: %s', async (form, secret) => {
  const { value, findings } = await scanOne(form.replace('%', secret));
  expect(value).toBe(form.replace('%', `[redacted:${findings?.[0].rule}]`));
});

test.each([
  `commit ${hex}`,
  `token = "${hex}"`,
  `{"id": "${randomUUID()}", "token": "${randomUUID()}"}`,
  `password_hash = "${hex}"`,
  `password = "$2b$12$${randomText('bcrypt', 53)}"`,
  `"integrity": "sha512-${randomText('integrity', 86)}=="`,
  ...[
    '<token>',
    '${DB_PASSWORD}',
    '$DB_PASSWORD',
    '{{ vault_password }}',
    'xxxx',
    'xxxxxxxxxx',
    'your-api-key',
    'REDACTED',
    '********',
    'changeme',
    '',
  ].flatMap((it) => [
    `password = "${it}"`,
    `API_KEY=${it}`,
    `Authorization: Bearer ${it}`,
    `https://shop:${it}@shop.test`,
  ]),
  ['AKIA', 'IOSFODNN7', 'EXAMPLE'].join(''),
  `aws_secret_access_key = ${['wJalrXUtnFEMI', 'K7MDENG', 'bPxRfiCYEXAMPLEKEY'].join('/')}`,
  `ghp_${'x'.repeat(36)}`,
  `sk-ant-${'your-key-goes-right-here-please'}`,
  'password: string; apiKey?: string; secret: Uint8Array; token: Base64String',
  'password = request.form["password"]; API_KEY = os.environ.get("API_KEY")',
  'connect(password=password1, SECRET_KEY=new_key)',
  'API_KEY=process.env.API_KEY',
  'TOKEN=$(cat token.txt)',
  'if (password === "something") return',
  'prompt("Enter password: " + name + " again")',
  'type = hidden ? "password" : "search"',
  '"password": "Enter a password of 8 characters"',
  'token: "identifier", next_page_token: "Cg8KDTE2ODk5", max_tokens: "1000000"',
  'fetch(url, { credentials: "same-origin" })',
  'PWD=/home/ann/shop2\nPRIVATE_KEY=./keys/id_ed25519',
  'postgres://postgres:postgres@localhost and http://localhost:3000/@scope/name',
  'Authorization: Bearer tokens are described in Basic configuration',
  'The --password option, or --token TOKEN_VALUE',
  'http://localhost:3000/users/ann@shop.test',
  `${fakePrivateKey().lines[0]} is in /Users/ann/projects/shop/deploy/production/keys/server`,
  'docker run -u 1000:staff image',
  `${fakePrivateKey().lines[0]}\n...\n${fakePrivateKey().lines.at(-1)}`,
  fakePrivateKey().lines.join('\n').replaceAll('PRIVATE', 'PUBLIC'),
])('%j is clean', async (text) => {
  expect(await scanOne(text)).toEqual({ state: 'clean' });
});

describe('a private key', () => {
  const { lines, body } = fakePrivateKey();
  const each = (decorate) => lines.map(decorate).join('\n');

  test.each(
    Object.entries({
      'in a diff': each((line) => `+${line}`),
      'removed in a diff': each((line) => `-${line}`),
      'with line numbers': each((line, at) => `${String(at + 8).padStart(6)}→${line}`),
      'from grep': each((line, at) => `deploy/keys/server.pem:${at}:${line}`),
      'in source code': each((line) => `  "${line}\\n" +`),
      'on one line': lines.join(' '),
      'with CRLF': lines.join('\r\n'),
      'with headers': lines
        .toSpliced(1, 0, 'Proc-Type: 4,ENCRYPTED', `DEK-Info: AES,${'0A'.repeat(16)}`, '')
        .join('\n'),
      'without its END': `${lines.slice(0, -1).join('\n')}\n\nThe output ends here`,
      'without its BEGIN': lines.slice(1).join('\n'),
      'as an array': { lines: lines.map((line) => `+${line}`) },
    }),
  )('%s goes whole', async (_, value) => {
    const scan = await scanOne(value);
    expect(scan.findings).toMatchObject([{ rule: 'private-key', secret: body.join('') }]);
    for (const line of body) expect(JSON.stringify(scan.value)).not.toContain(line.slice(2, 12));
  });

  test('that is cut in a line leaves the text after it', async () => {
    const { value } = await scanOne(`${lines.join('\n').slice(0, 180)}… 3 lines truncated`);
    expect(value).toBe(`${lines[0]}\n[redacted:private-key]… 3 lines truncated`);
  });
});

describe('a subject', () => {
  test('has its properties judged by name', async () => {
    const { secret: aws } = SECRETS.awsSecret;
    const scan = await scanOne({
      password: word,
      SecretAccessKey: aws,
      headers: { Authorization: [`token ${hex}`] },
      env: [{ name: 'API_TOKEN', value: SECRETS.bearer.secret }],
      kept: { password: '<password>', tokens: 12, id: hex.slice(1), missing: undefined },
    });
    expect(rulesOf(scan)).toEqual(['named-secret', 'aws-secret-key', 'authorization', 'named-secret']);
    expect(scan.value.kept).toStrictEqual({ password: '<password>', tokens: 12, id: hex.slice(1), missing: undefined });
  });

  test('has one finding for each secret, under the most specific rule', async () => {
    const { secret: npm } = SECRETS.npm;
    const scan = await scanOne({ password: github, text: `Authorization: token ${github}\nTOKEN="${npm},${github}"` });
    expect(scan.findings).toMatchObject([
      { rule: 'github-token', secret: github, preview: 'ghp_… (40 characters)' },
      { rule: 'npm-token', secret: npm, preview: 'npm_… (40 characters)' },
    ]);
  });

  test('has previews that name the owner, unless that is secret too', async () => {
    const scan = await scanOne([`DB_PASSWORD=${word}`, 'ftp://ann:swordfish@swordfish.test']);
    expect(scan.findings.map(({ preview }) => preview)).toEqual(['DB_PASSWORD: … (14 characters)', '… (9 characters)']);
  });

  test('loses the decoded forms of its passwords', async () => {
    const scan = await scanOne([`Basic ${btoa(`ann:${word}`)}`, word, 'ftp://ann:sw%40rdfish@host', 'sw@rdfish']);
    expect(scan.value).toMatchObject({ 1: '[redacted:authorization]', 3: '[redacted:url-password]' });
  });

  test('loses a token that a colour splits, a percent escape precedes or a false marker holds', async () => {
    const scan = await scanOne([
      `\x1b[31mghp_\x1b[m${github.slice(4)}`,
      `key%3D${SECRETS.stripe.secret}`,
      `[redacted:${SECRETS.npm.secret}]`,
    ]);
    expect(rulesOf(scan)).toEqual(['github-token', 'stripe-key', 'npm-token']);
  });

  test('loses an AWS key that follows its id', async () => {
    const scan = await scanOne(`ann,${SECRETS.awsId.secret},${SECRETS.awsSecret.secret}`);
    expect(scan.value).toBe('ann,[redacted:aws-access-key-id],[redacted:aws-secret-key]');
  });

  test('loses what is secret by its place, but not the words that hold a short one', async () => {
    const secrets = ['abc123def', 'en', '', 'absent', 'redacted'].map((value) => ({ rule: 'cookie', value }));
    const scan = await scanOne('sid=abc123def; lang=en; sent', { secrets });
    expect(scan.value).toBe('sid=[redacted:cookie]; lang=[redacted:cookie]; sent');
    expect(scan.findings).toHaveLength(2);
  });

  test('keeps its fields when a password is the same word', async () => {
    const scan = await scanOne({ text: 'password = "branch"', branch: 'main' });
    expect(scan.value).toEqual({ text: 'password = "[redacted:named-secret]"', branch: 'main' });
  });

  test('keeps the values of keys that redact alike, and of __proto__', async () => {
    const other = fakeSecrets('other').github.secret;
    const scan = await scanOne(
      JSON.parse(`{"${github}":1,"${other}":2,"[redacted:github-token]":3,"__proto__":{"a":"${other}"}}`),
    );
    expect(JSON.stringify(scan.value)).toBe(
      '{"[redacted:github-token] (2)":1,"[redacted:github-token] (3)":2,"[redacted:github-token]":3,"__proto__":{"a":"[redacted:github-token]"}}',
    );
  });

  test('may be very deep, and fails alone if it contains itself', async () => {
    const deep = JSON.parse(`${'['.repeat(100_000)}"${github}"${']'.repeat(100_000)}`);
    const loop = {};
    loop.self = loop;
    const scans = await scanner()([{ value: deep }, { value: loop }, { value: 'fine' }]);
    expect(scans.map(({ state }) => state)).toEqual(['found', 'failed', 'clean']);
  });

  test('may hold thousands of secrets', async () => {
    const words = Array.from({ length: 5000 }, (_, at) => `w7${randomText(at, 10 + (at % 30), 'abcdefgh12345')}`);
    const scan = await scanOne([words.map((it) => `DB_PASSWORD=${it}`).join('\n'), words.join(' ')]);
    expect(scan.findings).toHaveLength(words.length);
    expect(scan.value[1]).toBe(words.map(() => '[redacted:named-secret]').join(' '));
  });

  // Quadratic work on this much text would outlast the test.
  test.each([
    ...[
      'a',
      'A',
      ' ',
      '\\',
      '"',
      '-',
      '\x1b[',
      'aB3/',
      'eyJ',
      '-eyJaaaaaaaa',
      'ghp_',
      'sk-',
      'xoxb-1',
      '://a:',
      'password',
    ],
    ...[
      'password=',
      'PASSWORD=',
      'password="',
      'Authorization: ',
      'Bearer ',
      'mysql -u ',
      'login(',
      'a:1234:a:',
      'kind: Secret\ndata:\n',
      'curl -u a:',
      '[redacted:',
      `${fakePrivateKey().lines[0]}\n`,
    ],
  ])('may repeat %j for a megabyte', async (piece) => {
    const [scan] = await scanner()([{ value: `${piece.repeat(2 ** 20 / piece.length)}\n ${github}` }]);
    expect(rulesOf(scan)).toContain('github-token');
  });
});

describe('settings', () => {
  test('a rule takes its match, or its group named secret', async () => {
    const rules = { badge: 'B-\\d{4}', 'Door PIN': 'pin (?<secret>\\S+)', empty: 'z*', letters: 'dact' };
    const scan = await scanOne('B-1234, pin 9876 and 9876', { rules });
    expect(scan.value).toBe('[redacted:badge], pin [redacted:Door PIN] and [redacted:Door PIN]');
  });

  test('an ignore pattern sees the secret and its name', async () => {
    const text = `TEST_PASSWORD=${word} token="${github}" ${SECRETS.npm.secret}`;
    expect(rulesOf(await scanOne(text, { ignore: ['^TEST_', '^ghp_'] }))).toEqual(['npm-token']);
  });

  test.each([
    [{ rules: { broken: `(${word}` } }, 'the rule "broken" of secrets.rules is not a valid regular expression'],
    [{ ignore: ['a', '['] }, 'pattern 2 of secrets.ignore is not a valid regular expression'],
    [{ timeoutMs: Number.NaN }, 'time limit'],
  ])('%j fails every scan', async (settings, cause) => {
    const { error } = await scanOne('', settings);
    expect(error.message).toContain(cause);
    expect(error.message).not.toContain(word);
  });

  test('a rule that never ends fails only its subjects, and gets the full limit once', async () => {
    const values = Array.from({ length: 90 }, (_, at) => ['fine', `${'a'.repeat(60)}!`, github][at % 3]);
    const scans = await scanner({ rules: { slow: '^(a+)+$' }, timeoutMs: 1000 })(values.map((value) => ({ value })));
    expect(scans.map(({ state }) => state)).toEqual(values.map((_, at) => ['clean', 'failed', 'found'][at % 3]));
    expect(scans[1].error.message).toBe('The secret scan timed out after 1000 ms in the rule "slow".');
    expect(scans[4].error.message).toContain('in the rule "slow", which had already used up a full limit');
  });

  test('an ignore pattern that never ends is named', async () => {
    const { error } = await scanOne(github, { ignore: ['^(\\w+)+!'], timeoutMs: 500 });
    expect(error.message).toContain('in pattern 1 of secrets.ignore');
  });

  test('a rule that throws fails only its subjects', async () => {
    const find = (text) => (text === 'bad' ? [].at(0).length : []);
    const batches = new BatchScanner(new Detector([...BUILT_IN_RULES, { name: 'faulty', kind: 'user', find }]), 60_000);
    const scans = await batches.scan(['fine', 'bad', github].map((value) => ({ value })));
    expect(scans.map(({ state }) => state)).toEqual(['clean', 'failed', 'found']);
    expect(scans[1].error.message).toContain('in the rule "faulty": Cannot read');
  });
});

test('a message is redacted by the built-in rules', () => {
  expect(redactMessage(`cannot insert '${github}' into ${SECRETS.urlPassword.text}`)).toBe(
    `cannot insert '[redacted:github-token]' into postgres://shop:[redacted:url-password]@db.internal:5432/shop`,
  );
  expect(redactMessage('no such table: secret_findings')).toBe('no such table: secret_findings');
});

test("the one-pass search for keywords agrees with each rule's own pattern", () => {
  for (const { keywords } of [...BUILT_IN_RULES, ...SECRETLINT_RULES].filter((rule) => rule.keywords)) {
    const [pattern, finder] = [new RegExp(keywords, 'i'), new Keywords([keywords])];
    const holding = fc.stringMatching(new RegExp(`^(?:${keywords.replaceAll('\\b', '')})$`));
    const text = fc
      .tuple(fc.string({ unit: 'binary' }), holding, fc.nat(3), fc.boolean())
      .map(([lead, word, cut, isUpper]) => lead + (isUpper ? word.toUpperCase() : word).slice(cut === 3 ? 1 : 0));
    fc.assert(
      fc.property(text, (each) => (finder.foundIn(each).size === 1) === pattern.test(each)),
      { seed: 1, numRuns: 200 },
    );
  }
  expect(() => new Keywords(['ab?c'])).toThrow('3 plain characters');
});

test('a keyword is found across the pieces in which a long text is read', () => {
  const finder = new Keywords(['secret']);
  for (const filling of ['.', '語'])
    for (let at = 2 ** 14 - 8; at < 2 ** 14 + 2; at++)
      expect(finder.foundIn(`${filling.repeat(at)}secret`).get('secret')).toEqual([at]);
});
