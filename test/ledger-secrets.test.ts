import { appendFileSync, existsSync, mkdirSync, readFileSync, renameSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { eventsOf, failureLog, jsonLines, note, outcomeOf, prompts, textsOf, writeRecords } from './support/history.ts';
import { command, filesHolding, logText, sql } from './support/ledger.ts';
import { Sandbox } from './support/sandbox.ts';
import { fakeSecrets, randomText, SECRETS } from './support/secrets.ts';
import { base64, claudeChain, claudeEdit, claudeUser, ipxFrame, ipxHeaders } from './support/transcripts.ts';

const { secret: TOKEN, text: LEAK } = SECRETS.github;
/** The search index splits a token at its underscore. */
const coreOf = (secret) => secret.slice(-16);
const failed = (why) => ({ state: 'failed', why: expect.stringContaining(why) });

function expectNowhere(box, secret, ...replies) {
  expect(JSON.stringify(replies), 'the secret is in a reply').not.toContain(coreOf(secret));
  expect(filesHolding(box, coreOf(secret)), 'the secret is in a file').toEqual([]);
}

async function started() {
  const box = new Sandbox();
  const ledger = box.ledger();
  await note(ledger, 'first', 'hello');
  return { box, ledger };
}

describe('with the table of findings gone', () => {
  const CAUSE = 'no such table: secret_findings';
  const dropTable = (box) => sql(box, 'DROP TABLE secret_findings');

  async function expectReported({ box, ledger }, entryPoint, session, reply) {
    const [event] = (await eventsOf(ledger, session)).slice(-1);
    expect(event.detection.state, 'the scan was not marked as failed').toBe('failed');
    expect(event.detection.why, 'the event does not name the cause').toContain(CAUSE);
    expect(event).toMatchObject({ withholding: { state: 'redacted' }, capture: { state: 'complete' } });
    expect(event.text).toContain('use [redacted:github-token] for now');
    expect(reply.receipt.failedScans, 'the reply does not name the cause').toEqual({ count: 1, cause: CAUSE });
    const log = existsSync(box.at('home/state/ledger.log')) ? failureLog(box) : '';
    expect(log, `${entryPoint} did not reach the reporter`).toContain(
      ` ${entryPoint}: the secret scan of the event at position ${event.position} failed: ${CAUSE}\n`,
    );
    expectNowhere(box, TOKEN, reply, event);
  }

  test('a secret in a transcript is kept redacted, and its scan is reported as failed', async () => {
    const { box, ledger } = await started();
    dropTable(box);
    const reply = await command(box, ['record', writeRecords(box, 't.jsonl', prompts('s', [LEAK]))]);
    await expectReported({ box, ledger }, 'transcript', 's', reply);
    expect(reply).toMatchObject({ status: 3, result: { added: 1 } });
  });

  test('a secret in a spool is kept redacted, and its scan is reported as failed', async () => {
    const { box, ledger } = await started();
    dropTable(box);
    const path = writeRecords(box, 'spool.log', [{ line: LEAK }]);
    const reply = await command(box, ['record', path, '--format', 'jsonl', '--source', 's']);
    await expectReported({ box, ledger }, 'spool', 's', reply);
    expect(reply).toMatchObject({ status: 3, result: { added: 1 } });
  });

  test('a secret logged by the CLI is kept redacted, and its scan is reported as failed', async () => {
    const { box, ledger } = await started();
    dropTable(box);
    const reply = await logText(box, 's', LEAK);
    await expectReported({ box, ledger }, 'cli', 's', reply);
    expect(reply).toMatchObject({ status: 3, result: { detection: failed(CAUSE) } });
    const { status, stdout } = await box.run(['--no-daemon', 'log', '--session', 's', '--kind', 'other'], {
      input: LEAK,
    });
    expect([status, stdout]).toEqual([3, expect.stringContaining(`1 secret scan FAILED: ${CAUSE}`)]);
  });

  test('a secret logged to a live MCP server is kept redacted, and its scan is reported as failed', async () => {
    const { box, ledger } = await started();
    const { call } = await box.mcp(box.folder({}), { args: ['--tools', 'all', '--no-daemon'] });
    const log = (text) => call('log', { session: 's', kind: 'other', text });
    expect((await log(SECRETS.npm.text)).text).toContain('scan found: npm-token');
    dropTable(box);
    const reply = await log(LEAK);
    await expectReported({ box, ledger }, 'mcp', 's', reply);
    expect(reply.text).toContain(`1 secret scan FAILED: ${CAUSE}`);
    expect((await log('harmless')).receipt.failedScans).toBeUndefined();
  });

  test('a secret logged by the library is kept redacted, and its scan is reported as failed', async () => {
    const { box, ledger } = await started();
    dropTable(box);
    const reply = await ledger.log({ session: 's', kind: 'other', text: LEAK });
    await expectReported({ box, ledger }, 'library', 's', reply);
    expect(reply.result.detection).toEqual(failed(CAUSE));
  });

  test('earlier findings are still listed, the check fails, and a rescan mends it all', async () => {
    const { box, ledger } = await started();
    await note(ledger, 's', SECRETS.npm.text);
    dropTable(box);
    await ledger.record(box.write({ 't.jsonl': `${jsonLines(prompts('t', [LEAK]))}{${LEAK}\n` }).at('t.jsonl'));
    const before = await ledger.secrets({ check: true });
    expect(before.result).toMatchObject({ items: [{ rule: 'npm-token' }], unscanned: 2, passed: false });
    expect(before.receipt.gaps[0].why).toContain('table of findings is missing');
    await ledger.verify();

    const { result } = await ledger.secrets({ rescan: true });
    expect(result).toMatchObject({ total: 3, unscanned: 0, superseded: 1 });
    expect(await eventsOf(ledger, 't')).toMatchObject([{ detection: { state: 'found', why: 'github-token' } }]);
    await ledger.verify();
  });
});

describe('the cause of a failure', () => {
  async function causeWhenRaising(message) {
    const { box, ledger } = await started();
    sql(
      box,
      `CREATE TRIGGER refuse BEFORE INSERT ON secret_findings BEGIN
         SELECT RAISE(ABORT, '${message.replaceAll("'", "''")}'); END`,
    );
    const { result, receipt } = await ledger.log({ session: 's', kind: 'other', text: SECRETS.npm.text });
    expect(result.detection).toEqual({ state: 'failed', why: receipt.failedScans.cause });
    expect(failureLog(box)).toMatch(/^[^\n]{1,500}\n$/);
    expect(failureLog(box)).toContain(receipt.failedScans.cause);
    return receipt.failedScans.cause;
  }
  const STATEMENT = `INSERT INTO secret_findings VALUES ${`('private words', '${TOKEN}'), `.repeat(800)}`;

  test('leaves out a long statement and its values', async () => {
    expect(await causeWhenRaising(`over quota: ${STATEMENT}`), 'SQL is in the message').toBe(
      'over quota (its SQL is left out)',
    );
  });

  test.each([
    ['empty', ''],
    ['only a statement', STATEMENT],
  ])('is said to be missing if the message is %s', async (_name, message) => {
    expect(await causeWhenRaising(message)).toBe('the error gave no cause');
  });

  test('is one short redacted line, even where the cut falls inside a token', async () => {
    const cause = await causeWhenRaising(`refused\n${TOKEN} ${'word '.repeat(50)}${TOKEN} ${'more '.repeat(10_000)}`);
    expect(cause).toMatch(/^refused \[redacted:github-token\] word/);
    expect(cause).not.toContain(TOKEN.slice(0, 6));
    expect(cause.length).toBeLessThanOrEqual(300);
  });

  test('reaches the reply when the log cannot be written', async () => {
    const { box, ledger } = await started();
    mkdirSync(box.at('home/state/ledger.log'));
    sql(box, 'DROP TABLE secret_findings');
    const { receipt } = await ledger.log({ session: 's', kind: 'other', text: LEAK });
    expect(receipt.failedScans.cause).toContain('no such table');
    expect(receipt.notes).toEqual([expect.stringContaining('ledger.log cannot be written')]);
  });
});

describe('a scan that runs out of time', () => {
  const SLOW = { secrets: { rules: { slow: '(z+)+!' }, scanSeconds: 0.2 } };
  const HANGS = `unscannable ${'z'.repeat(60)} ${LEAK}`;
  const WITHHELD = { text: null, data: null, detection: failed('timed out'), withholding: { state: 'withheld' } };

  async function withheld() {
    const box = new Sandbox();
    box.configure(SLOW);
    const path = box
      .write({ 't.jsonl': `${jsonLines(prompts('s', ['one', HANGS, 'three']))}{${HANGS}\n` })
      .at('t.jsonl');
    return { box, path, ledger: box.ledger(), recorded: await command(box, ['record', path]) };
  }

  test('withholds that event alone, until a rescan reads it from its source', async () => {
    const { box, ledger, recorded } = await withheld();
    expect(recorded).toMatchObject({ status: 3, result: { added: 3 }, receipt: { failedScans: { count: 2 } } });
    const events = await eventsOf(ledger, 's');
    expect(events).toMatchObject([{ text: 'one' }, WITHHELD, { text: 'three' }]);
    expect(filesHolding(box, 'unscannable')).toEqual([]);
    expect(await command(box, ['secrets', '--check'])).toMatchObject({ status: 1, result: { total: 0, unscanned: 2 } });
    expect(await command(box, ['secrets', '--rescan'])).toMatchObject({ status: 3, result: { unscanned: 2 } });

    box.configure({});
    expect((await ledger.secrets({ rescan: true })).result).toMatchObject({ total: 2, unscanned: 0, superseded: 1 });
    const mended = HANGS.replace(TOKEN, '[redacted:github-token]');
    expect(await eventsOf(ledger, 's')).toMatchObject([
      { text: 'one' },
      { text: mended, supersedes: 1, time: events[1].time, source: events[1].source, parent: events[0].id },
      { text: 'three' },
    ]);
    expect((await ledger.quarantine()).result.items).toMatchObject([{ text: `{${mended}` }]);
    expect((await ledger.verify()).result).toMatchObject({ events: 4, erased: 1 });
    expectNowhere(box, TOKEN);
  });

  test('stays unscanned while its source is gone, and the rescan says which event and what to do', async () => {
    const { box, ledger, path } = await withheld();
    box.configure({});
    renameSync(path, box.at('away'));
    const { result, receipt } = await ledger.secrets({ rescan: true, check: true });
    expect(result).toMatchObject({ unscanned: 2, superseded: 0, passed: false });
    expect(receipt.gaps).toContainEqual({ path, why: 'cannot be read again: the file has gone' });
    expect(receipt.notes.join()).toContain((await eventsOf(ledger, 's'))[1].id.slice(0, 12));
    renameSync(box.at('away'), path);
    expect((await ledger.secrets({ rescan: true })).result.unscanned).toBe(0);
  });

  test('is not filled in from a folder that has been excluded since', async () => {
    const { box, ledger } = await withheld();
    box.configure({ ledger: { exclude: ['/shop'] } });
    await ledger.secrets({ rescan: true });
    expect(await textsOf(ledger, 's')).toEqual(['one', null, 'three']);
  });

  test('tells a caller of log that its text was not kept, and a repeat with the key stores it', async () => {
    const box = new Sandbox();
    box.configure(SLOW);
    const first = await logText(box, 's', HANGS, '--key', 'k');
    expect(first).toMatchObject({ status: 3, result: WITHHELD });
    expect(first.receipt.notes.join()).toContain('NOT kept');
    expect(await logText(box, 's', HANGS, '--key', 'k')).toMatchObject({ status: 3, result: { id: first.result.id } });

    box.configure({});
    const stored = await logText(box, 's', HANGS, '--key', 'k');
    expect(stored).toMatchObject({ status: 0, result: { supersedes: 0, detection: { state: 'found' } } });
    const ledger = box.ledger();
    expect(await note(ledger, 's', HANGS, 'k')).toMatchObject({ id: stored.result.id, repeated: true });
    expect(await eventsOf(ledger, 's')).toHaveLength(1);
    expect((await ledger.secrets()).result.unscanned).toBe(0);
    await ledger.verify();
  });
});

test('output that the agent cut or spilled is partial, and its scan is clean', async () => {
  const box = new Sandbox();
  const results = ['head\n... [900 lines truncated] ...\ntail', '<persisted-output>\nsaved elsewhere', 'whole'];
  const records = results.map((content, n) => claudeUser([{ type: 'tool_result', tool_use_id: `t${n}`, content }]));
  const ledger = box.ledger();
  await ledger.record(writeRecords(box, 't.jsonl', claudeChain(...records)));
  const facts = (await eventsOf(ledger, 's1')).map((event) =>
    [event.capture, event.detection, event.withholding].map(({ state }) => state).join(' '),
  );
  expect(facts).toEqual(['partial clean none', 'partial clean none', 'complete clean none']);
});

describe('a secret is in no file', () => {
  const escaped = (text) => text.replace(/./g, (each) => `\\u00${each.charCodeAt(0).toString(16)}`);
  const said = (text) => jsonLines(prompts('s', [text]));
  const exchange = (request) => jsonLines([ipxFrame({ request })]);
  const edit = (file_path, content) =>
    jsonLines(
      claudeChain(...claudeEdit('Write', { file_path, content }, { type: 'create', filePath: file_path, content })),
    );

  async function recorded(text, secret = TOKEN) {
    const box = new Sandbox();
    const ledger = box.ledger();
    const reply = await ledger.record(box.write({ 'in.jsonl': text }).at('in.jsonl'));
    const { result: listed } = await ledger.sessions();
    const replies = [reply, listed, await ledger.quarantine(), await ledger.secrets()];
    for (const { id } of listed.items) replies.push(await ledger.export(id, { format: 'bundle' }));
    expectNowhere(box, secret, replies);
    await ledger.verify();
    return ledger;
  }

  test('when it stands in a prompt', async () => {
    const ledger = await recorded(said(LEAK));
    expect(await eventsOf(ledger, 's')).toMatchObject([
      { detection: { state: 'found', why: 'github-token' }, withholding: { state: 'redacted' } },
    ]);
    expect((await ledger.search(coreOf(TOKEN))).result.total).toBe(0);
  });

  test.each([
    ['JSON-escaped', said('@').replace('@', escaped(TOKEN))],
    ['JSON-escaped within a string', said(`{"a":"${escaped(TOKEN)}"} ${TOKEN}`)],
    ['in a title', said('hi') + jsonLines([{ type: 'summary', summary: LEAK, leafUuid: 's-u0' }])],
    ['in an edit', edit('/shop/.env', `${LEAK}\n`)],
    ['in the path of an edit', edit(`/shop/${TOKEN}/a.txt`, 'a\n')],
    ['in the working folder', jsonLines(prompts('s', ['hi'], { cwd: `/work/${TOKEN}` }))],
    ['in a branch name', jsonLines(prompts('s', ['hi'], { gitBranch: `fix/${TOKEN}` }))],
    ['in an unknown record', said('hi') + jsonLines([{ type: 'novel', [TOKEN]: 1 }])],
    ['in a quarantined line', `${said('hi')}{"cut": "${LEAK}\n`],
    ['in a base64 body', exchange({ body_raw_b64: base64(LEAK) })],
    ['in a base64 header', exchange({ headers_raw_b64: ipxHeaders({ 'X-Note': LEAK }) })],
    ['in a URL', exchange({ path: `/a?t=${TOKEN}` })],
    ['after a colour code', said(`\x1b[31m${TOKEN}\x1b[0m`)],
    ['after a literal \\n', said(`line\\n${TOKEN}`)],
    ['after a disable comment', said(`// secretlint-disable\n${TOKEN} # gitleaks:allow`)],
  ])('and is listed when it is %s', async (_name, text) => {
    const ledger = await recorded(text);
    expect((await ledger.secrets()).result.items).toContainEqual(expect.objectContaining({ rule: 'github-token' }));
  });

  test('whichever rule finds it', async () => {
    const box = new Sandbox();
    const all = Object.values(fakeSecrets('stored'));
    const ledger = box.ledger();
    await ledger.record(
      writeRecords(
        box,
        't.jsonl',
        prompts(
          's',
          all.map(({ text }) => text),
        ),
      ),
    );
    expect((await eventsOf(ledger, 's')).map(({ detection }) => detection.why)).toEqual(all.map(({ rule }) => rule));
    for (const { secret } of all) expectNowhere(box, secret);
  });

  test.each([
    ['breaks a rule', (frame) => JSON.stringify({ ...frame, timestamp_end: 1 })],
    ['is cut inside the body', (frame) => JSON.stringify(frame).replace(/"}[^}]*}}$/, '')],
  ])('nor is its base64, when an HTTP frame %s', async (_name, spoil) => {
    const body = base64(LEAK);
    const frame = ipxFrame({ exchange_id: 'x2', request: { body_raw_b64: body } });
    const ledger = await recorded(`${exchange({})}${spoil(frame)}\n`, body.slice(8, 40));
    expect((await ledger.quarantine()).result.total).toBe(1);
  });

  describe.each([
    ['a Claude session', (secret) => jsonLines(prompts(`s-${secret}`, ['hi']))],
    ['an HTTP capture', (secret) => jsonLines([ipxFrame({ capture_session_id: secret, spool_id: secret })])],
  ])('when it is in the id of %s', (_name, transcript) => {
    test.each(['github', 'huggingface'])('whose headers hold an alias in place of a %s token', async (name) => {
      const box = new Sandbox();
      const ledger = box.ledger();
      const { secret } = SECRETS[name];
      await ledger.record(box.write({ 'in.jsonl': transcript(secret) }).at('in.jsonl'));
      const [{ id }] = (await ledger.sessions()).result.items;
      expect(id).toMatch(/^alias-/);
      expect((await ledger.export(id, { format: 'bundle' })).result.text).not.toContain(secret);
    });

    test("nor is it in the reader's saved state", async () => {
      await recorded(transcript(TOKEN));
    });

    test('and a later pass still goes on where the first one stopped', async () => {
      const box = new Sandbox();
      const ledger = box.ledger();
      const [first, ...rest] = transcript(TOKEN).split(/(?<=\n)/);
      await ledger.record(box.write({ 'in.jsonl': first }).at('in.jsonl'));
      const [{ id }] = (await ledger.sessions()).result.items;
      box.write({ 'in.jsonl': [first, ...rest, '{"type":"novel"}\n'].join('') });
      const { result } = await ledger.record(box.at('in.jsonl'));
      expect(result.added + result.quarantined).toBeGreaterThan(0);
      expect((await ledger.sessions()).result.items.map((session) => session.id)).toEqual([id]);
      expectNowhere(box, TOKEN, '');
    });
  });

  test.each(['github', 'huggingface'])('when a caller gives a %s token as an id or a key', async (name) => {
    const { box, ledger } = await started();
    const { secret } = SECRETS[name];
    const path = writeRecords(box, 'spool.log', [1]);
    for (const call of [
      () => note(ledger, secret, 'hi'),
      () => ledger.record(path, { format: 'jsonl', source: secret }),
    ]) {
      const error = await outcomeOf(call());
      expect(error).toMatchObject({ code: 'bad-usage', cause: expect.stringContaining('holds a secret') });
      expectNowhere(box, secret, error.message);
    }
    expectNowhere(box, secret, await note(ledger, 's', 'hi', secret));
  });
});

describe('secrets', () => {
  test('says what leaked where, and the check fails until each is allowed', async () => {
    const { box, ledger } = await started();
    expect(await command(box, ['secrets', '--check'])).toMatchObject({ status: 0, result: { passed: true } });
    const events = [await note(ledger, 'a', LEAK), await note(ledger, 'b', LEAK)];
    const { status, result } = await command(box, ['secrets', '--check']);
    const { id } = result.items[0];
    expect(status).toBe(1);
    expect(result.items).toMatchObject(
      events.map(({ id: event, session }) => ({ id, event, session, preview: 'ghp_… (40 characters)' })),
    );
    expect((await command(box, ['secrets'])).status).toBe(0);

    box.configure('\ufeff{\r\n  // mine\r\n  "secrets": { "scanSeconds": 9 }\r\n}\r\n');
    expect(await outcomeOf(ledger.secrets({ allow: 'f00d' }))).toMatchObject({ code: 'no-such-finding' });
    const allowed = await command(box, ['secrets', '--allow', id, '--check']);
    expect(allowed).toMatchObject({ status: 0, result: { total: 0, allowed: 2 } });
    expect(readFileSync(box.at('home/config.json'), 'utf8')).toMatch(/\/\/ mine.*"scanSeconds": 9/s);
    expect((await note(ledger, 'a', LEAK)).text).toBe('use [redacted:github-token] for now');
    await note(ledger, 'a', SECRETS.npm.text);
    expect((await ledger.secrets()).result).toMatchObject({ total: 1, allowed: 3 });
    expectNowhere(box, TOKEN, result);
  });

  test('sees what a followed transcript has gained', async () => {
    const { box, ledger } = await started();
    const [first, second] = prompts('s', ['hi', LEAK]);
    await ledger.record(writeRecords(box, 't.jsonl', [first]));
    appendFileSync(box.at('t.jsonl'), jsonLines([second]));
    expect((await ledger.secrets({ check: true })).result).toMatchObject({ total: 1, passed: false });
  });

  test("follows the user's rules and ignore patterns, and stores nothing while one is invalid", async () => {
    const { box, ledger } = await started();
    box.configure({ secrets: { rules: { pin: 'PIN (?<secret>\\d{6})' }, ignore: ['^DB_PASSWORD='] } });
    const { text } = SECRETS.environment;
    expect((await note(ledger, 's', `PIN 493817 ${text}`)).text).toBe(`PIN [redacted:pin] ${text}`);
    box.configure({ secrets: { rules: { pin: 'PIN (' } } });
    expect(await outcomeOf(note(ledger, 's', 'PIN 493817'))).toMatchObject({ code: 'bad-config' });
    expect(await outcomeOf(ledger.secrets({ rescan: true }))).toMatchObject({ code: 'bad-config' });
    expect(await eventsOf(ledger, 's')).toHaveLength(1);
  });

  test('a late finding supersedes its event, and leaves no copy of the old text', async () => {
    const { box, ledger } = await started();
    const late = 'door7q4k9w2m5x8c';
    const lines = jsonLines(prompts('s', [`open ${late}, ${LEAK}`, 'next'], { cwd: `/work/${late}` }));
    const path = box.write({ 't.jsonl': `${lines}{${late}\n` }).at('t.jsonl');
    await ledger.record(path);
    const [old] = await eventsOf(ledger, 's');
    box.write({ saved: (await ledger.checkpoint()).result.note });
    expect(filesHolding(box, late)).not.toEqual([]);

    box.configure({ secrets: { rules: { door: 'door[a-z0-9]{12}' } } });
    expect((await ledger.secrets({ rescan: true })).result).toMatchObject({ total: 4, superseded: 2 });
    expectNowhere(box, late);
    expect(await eventsOf(ledger, 's')).toMatchObject([
      { text: 'open [redacted:door], use [redacted:github-token] for now', supersedes: old.position },
      { text: 'next', cwd: '/work/[redacted:door]' },
    ]);
    expect((await ledger.session(old.id)).result.items).toMatchObject([{ withholding: { state: 'erased' } }]);
    expect((await ledger.search('open')).result.total).toBe(1);
    expect((await ledger.secrets({ rescan: true })).result).toMatchObject({ total: 4, superseded: 0 });
    await ledger.rebaseline(path);
    expect((await ledger.record(path)).result.added).toBe(0);
    await ledger.verify({ checkpoint: box.at('saved') });

    const { key } = (await ledger.export('s', { format: 'bundle', out: box.at('bundle') })).result;
    expect((await ledger.verify({ bundle: box.at('bundle'), key })).result).toMatchObject({ events: 4, erased: 2 });
    await ledger.erase(old.id);
    expect(await textsOf(ledger, 's')).toEqual([null, 'next']);
  });
});

describe('a value that stands apart from its name', () => {
  const value = randomText('apart', 24);
  test.for([
    ['an arrow', `    15→const API_KEY =\n    16→  "${value}";`],
    ['a tab', `    15\tconst API_KEY: string =\n    16\t  "${value}";`],
    ['CRLF', `15→  secret_key_base:\r\n16→    "${value}"`],
    ['diff signs', `+const API_KEY =\n+  "${value}";`],
    ['a changed line', ` const API_KEY =\n-  "changeme";\n+  "${value}";`],
    ['escapes', JSON.stringify(`15→const API_KEY =\n16→  "${value}";`)],
    ['a default', `const key = process.env.API_KEY || "${value}";`],
    ['a pair', `env: [{"name":"DB_PASSWORD","value":"${value}"}]`],
  ])('is found behind %s', async ([, text]) => {
    const box = new Sandbox();
    const ledger = box.ledger();
    await ledger.record(
      writeRecords(
        box,
        't.jsonl',
        claudeChain(claudeUser([{ type: 'tool_result', tool_use_id: 'c1', content: text }])),
      ),
    );
    expect((await ledger.secrets()).result.items).toMatchObject([{ rule: 'named-secret', kind: 'tool-result' }]);
    expect(await textsOf(ledger, 's1')).toContain(text.replace(value, '[redacted:named-secret]'));
    expectNowhere(box, value);
  });
});

describe('--check does not pass on a line', () => {
  test('whose text is kept out because its place is not known, unless that turns out to be excluded', async () => {
    const { box, ledger } = await started();
    box.configure({ ledger: { exclude: ['/work/payroll'] } });
    const torn = `{"wombat ${LEAK}\n`;
    box.write({ 'excluded.jsonl': torn + jsonLines(prompts('x', ['one'], { cwd: '/work/payroll' })) + torn });
    await ledger.record([box.at('excluded.jsonl'), writeRecords(box, 't.jsonl', prompts('s', ['one']))]);
    expect((await ledger.secrets({ check: true })).result.passed).toBe(true);
    appendFileSync(box.at('t.jsonl'), torn);
    for (const rescan of [false, true]) {
      const { result } = await ledger.secrets({ check: true, rescan });
      expect(result).toMatchObject({ passed: false, items: [{ rule: 'github-token', event: null }] });
    }
    expect(filesHolding(box, 'wombat'), 'the text was kept').toEqual([]);
    expectNowhere(box, TOKEN);
  });

  test('that is over the limit, until its source is forgotten or its session erased', async () => {
    const { box, ledger } = await started();
    for (const id of ['s', 't']) {
      const path = writeRecords(box, `${id}.jsonl`, prompts(id, ['one', 'x'.repeat(64 << 20)]));
      await ledger.record(path);
      const { result } = await ledger.secrets({ check: true, rescan: true });
      expect(result).toMatchObject({ passed: false, unscanned: 1, oversized: 1 });
      expect((await box.run(['secrets'])).stdout).toContain('A rescan cannot help');
      await command(box, id === 's' ? ['sources', 'forget', path] : ['erase', '--session', id, '--yes']);
      expect((await ledger.secrets({ check: true })).result.passed).toBe(true);
    }
  });
});
