import { execFileSync, spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { readdirSync, readFileSync, rmSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { describe, expect, test } from 'vitest';
import { PROJECT } from './support/build.ts';
import { eventsOf, note, outcomeOf, prompts, textsOf, writeRecords } from './support/history.ts';
import { command, ledgerPath, logText, sql, withLedgerFile } from './support/ledger.ts';
import { Sandbox } from './support/sandbox.ts';
import { SECRETS } from './support/secrets.ts';
import { claudeChain, claudeEdit } from './support/transcripts.ts';
import { rootOf } from './support/verifier.ts';

const sha256 = (...parts) => parts.reduce((hash, part) => hash.update(part), createHash('sha256')).digest();
const failure = (code, cause = '') => ({ code, cause: expect.stringContaining(cause) });
const rowsOf = (box, query) => withLedgerFile(box, (db) => db.prepare(query).all());
const stateFile = (box, ending) =>
  join(
    box.home,
    'state',
    readdirSync(join(box.home, 'state')).find((name) => name.endsWith(ending)),
  );

/** Session `a` from a transcript at positions 0 to 4, with a secret at 2, and then `b`, logged, at 5 to 7. */
async function history() {
  const box = new Sandbox();
  const ledger = box.ledger();
  await ledger.record(writeRecords(box, 't.jsonl', prompts('a', ['zero', 'one', SECRETS.npm.text, 'three', 'four'])));
  for (const text of ['five', 'six', 'seven']) await note(ledger, 'b', text);
  const { note: saved, key } = (await ledger.checkpoint()).result;
  return { box, ledger, key, checkpoint: box.write({ saved }).at('saved') };
}

/** The same, with the whole ledger in its file and never opened by this process, so that the file can be spoiled. */
async function historyOnDisk() {
  const { box, ledger, ...rest } = await history();
  await ledger.backup(box.at('backup'));
  await ledger.close();
  execFileSync('cp', ['-a', box.home, box.at('copy')]);
  box.home = box.at('copy');
  return { box, ...rest };
}

/** Changes headers and contents as a forger would, who then makes each hash and index agree. */
function rehash(box, change, { relinks = true } = {}) {
  withLedgerFile(box, (db) => {
    const last = new Map();
    for (const row of db.prepare('SELECT * FROM events LEFT JOIN contents USING (position)').all()) {
      const event = { header: JSON.parse(Buffer.from(row.header)), body: row.body && Buffer.from(row.body).toString() };
      if (relinks) event.header.previous = last.get(event.header.session) ?? null;
      change(event, row.position);
      const { header, body } = event;
      if (body) header.content = sha256(row.salt, body).toString('hex');
      const bytes = Buffer.from(JSON.stringify(header));
      const id = sha256(Buffer.of(0), bytes);
      last.set(header.session, id.toString('hex'));
      db.prepare('UPDATE events SET id = ?, header = ? WHERE position = ?').run(id, bytes, row.position);
      db.prepare('UPDATE contents SET body = ? WHERE position = ?').run(body && Buffer.from(body), row.position);
      db.prepare('UPDATE sessions SET last = ? WHERE id = ?').run(id, header.session);
    }
  });
}

describe('verify names the first bad event', () => {
  const replaced = (table, column, from, to, where) =>
    `UPDATE ${table} SET ${column} = CAST(replace(CAST(${column} AS TEXT), '${from}', '${to}') AS BLOB) WHERE ${where}`;
  const AT_2 = 'position = 2';

  test('when its content is altered', async () => {
    const { box, ledger } = await history();
    const { id } = (await eventsOf(ledger, 'a'))[3];
    expect(await command(box, ['verify'])).toMatchObject({ status: 0, result: { events: 8, anchored: false } });
    sql(box, replaced('contents', 'body', '"text":"', '"text":"forged ', 'position IN (3, 4)'));
    const { status, error } = await command(box, ['verify']);
    expect(error?.cause, 'altered content passed').toBe(
      `Event ${id} at position 3 has content that is not what was recorded.`,
    );
    expect([status, error.code]).toEqual([1, 'ledger-tampered']);
  });

  test('when it does not follow the previous one of its session', async () => {
    const { box, ledger } = await history();
    rehash(box, ({ header }, position) => position === 3 && Object.assign(header, { previous: null }));
    expect((await outcomeOf(ledger.verify())).cause ?? '', 'a broken chain passed').toContain(
      'position 3 does not follow',
    );
  });

  test.each([
    ['an id', `UPDATE events SET id = zeroblob(32) WHERE ${AT_2}`],
    ['a scan outcome', replaced('events', 'header', '"found"', '"clean"', AT_2)],
    ['an origin', replaced('events', 'header', '"origin":"source"', '"origin":"cli"', AT_2)],
    ['a header, to garbage', `UPDATE events SET header = 'null' WHERE ${AT_2}`],
    [
      'the order',
      'UPDATE events SET position = -position WHERE position IN (2, 3); UPDATE events SET position = 5 + position WHERE position < 0',
    ],
    ['events, by removal', 'DELETE FROM events WHERE position IN (2, 6)'],
    ['a salt', `UPDATE contents SET salt = zeroblob(16) WHERE ${AT_2}`],
    [
      'where the salt ends',
      `UPDATE contents SET salt = CAST(salt || '{' AS BLOB), body = substr(body, 2) WHERE ${AT_2}`,
    ],
    ['a content, by removal', `DELETE FROM contents WHERE ${AT_2}`],
    [
      'a content, as if erased',
      `DELETE FROM contents WHERE ${AT_2}; UPDATE listing SET state = 'erased' WHERE ${AT_2}`,
    ],
    ...Object.entries({
      session: 2,
      slot: 9,
      kind: "'reply'",
      time: 0,
      state: "'unscanned'",
      place: 'NULL',
      edited: 1,
    }).map(([column, value]) => [`the listed ${column}`, `UPDATE listing SET ${column} = ${value} WHERE ${AT_2}`]),
    ['the listed kind, to its bytes', `UPDATE listing SET kind = CAST(kind AS BLOB) WHERE ${AT_2}`],
    ['the listed slot, to the bytes of its JSONB', `UPDATE listing SET slot = jsonb(slot) WHERE ${AT_2}`],
    ['the listed slot, by a fraction', `UPDATE listing SET slot = slot + 4.5e-16 WHERE ${AT_2}`],
    ['the listed time, by a fraction', `UPDATE listing SET time = time + 0.001 WHERE ${AT_2}`],
    ['the listing, by removal', `DELETE FROM listing WHERE ${AT_2}`],
    ['the search index, by removal', 'DELETE FROM search WHERE rowid = 2'],
    ['a fingerprint', `UPDATE recent_records SET fingerprint = zeroblob(16) WHERE ${AT_2}`],
    [
      'a fingerprint, and to a later event',
      `DELETE FROM recent_records WHERE position >= 2; DELETE FROM listing WHERE position = 4`,
    ],
    ['a finding, by removal', 'DELETE FROM secret_findings'],
    ...['position', 'secret', 'rule', 'preview'].map((column) => [
      `the ${column} of a finding`,
      `UPDATE secret_findings SET ${column} = 4`,
    ]),
  ])('after a change to %s', async (_name, statements) => {
    const { box, ledger } = await history();
    sql(box, statements);
    expect(await outcomeOf(ledger.verify()), 'the first bad event was not named').toMatchObject(
      failure('ledger-tampered', 'at position 2 '),
    );
  });

  test.each([
    ["a session's id", "UPDATE sessions SET id = 'c' WHERE id = 'b'", 'position 5 '],
    ['a place', 'UPDATE places SET place = \'{"path":"/x"}\' WHERE key = 1', 'position 0 '],
    ...Object.entries({
      agent: "'claude'",
      is_sourced: 1,
      first: 99,
      last: 'zeroblob(32)',
      started: 0,
      ended: 0,
      summary: "'{}'",
    }).map(([column, value]) => [
      `a session's ${column}`,
      `UPDATE sessions SET ${column} = ${value} WHERE id = 'b'`,
      'session b',
    ]),
    ['the last event, by removal', 'DELETE FROM events WHERE position = 7', 'position 7 '],
    [
      'the events, by one before the first',
      'INSERT INTO events SELECT -1, id, header FROM events LIMIT 1',
      'position -1 ',
    ],
    [
      'the events, by one far after the last',
      `INSERT INTO events SELECT ${2 ** 50}, id, header FROM events LIMIT 1`,
      'position 8 is missing',
    ],
    ...['records', 'recent_records'].flatMap((table) =>
      [-1, 8].map((position) => [
        `${table}, by one at ${position}`,
        `INSERT INTO ${table} VALUES (zeroblob(16), 1, ${position})`,
        `position ${position} `,
      ]),
    ),
    [
      "a fingerprint's position, by a fraction",
      'UPDATE recent_records SET position = 3 + 4.5e-16 WHERE position = 3',
      'position 3 is no longer known',
    ],
    ['the contents, by one more', 'INSERT INTO contents SELECT 8, salt, body FROM contents LIMIT 1', 'position 8 '],
  ])('or its session, after a change to %s', async (_name, statements, named) => {
    const { box, ledger } = await history();
    sql(box, statements);
    expect(await outcomeOf(ledger.verify()), 'the change was not named').toMatchObject(
      failure('ledger-tampered', named),
    );
  });

  test.each([
    ['many small ones', Array.from({ length: 301 }, (_, n) => `é ${n}`), [0, 75, 76, 127, 128, 228, 255, 256, 300]],
    ['large ones', ['a', ...Array(10).fill('. '.repeat(450_000)), 'z'], [0, 5, 10]],
  ])('wherever it is among %s', async (_name, texts, places) => {
    const box = new Sandbox();
    const ledger = box.ledger();
    await ledger.record(writeRecords(box, 't.jsonl', prompts('a', texts)));
    expect((await ledger.verify()).result.events).toBe(texts.length);
    // From the last to the first, so that each change is the earliest.
    for (const position of places.toReversed())
      for (const [table, fault] of [
        ['recent_records', 'is no longer known'],
        ['contents', 'has lost its content'],
      ]) {
        sql(box, `DELETE FROM ${table} WHERE position = ${position}`);
        expect(await outcomeOf(ledger.verify())).toMatchObject(failure('ledger-tampered', `${position} ${fault}`));
      }
  });

  test('when a value that many of them share is huge', async () => {
    const box = new Sandbox();
    await box.ledger().record(writeRecords(box, 't.jsonl', prompts('a', Array(200).fill('again'))));
    sql(box, 'UPDATE places SET place = hex(zeroblob(2500000))');
    expect((await command(box, ['verify'])).error).toMatchObject(failure('ledger-tampered', 'position 0 is listed'));
  });

  test('a ledger whose version was lowered is damaged, and can be set aside', async () => {
    const { box } = await historyOnDisk();
    sql(box, 'PRAGMA user_version = 1');
    expect((await command(box, ['verify'])).error).toMatchObject(failure('ledger-damaged', 'already exists'));
    expect((await command(box, ['checkpoint', '--new-origin'])).status).toBe(0);
  });

  test.each(['UPDATE tree SET hash = zeroblob(32)', 'DELETE FROM tree'])('after %s', async (statement) => {
    const { box, ledger } = await history();
    await ledger.record(writeRecords(box, 'more.jsonl', prompts('c', [...'abcdefghij'])));
    sql(box, statement);
    expect(await outcomeOf(ledger.verify())).toMatchObject(failure('ledger-tampered', 'at position 15 '));
  });

  test.each([
    ['supersedes another event', { supersedes: 5 }, "UPDATE listing SET state = 'superseded'"],
    ["erases without being the ledger's note", { erases: [[5, 5]] }, "UPDATE listing SET state = 'erased'"],
  ])('when it %s', async (_name, claim, update) => {
    const { box, ledger } = await history();
    sql(
      box,
      `${update}, place = NULL WHERE position = 5; DELETE FROM contents WHERE position = 5; DELETE FROM search WHERE rowid = 5`,
    );
    rehash(box, ({ header }, position) => position === 6 && Object.assign(header, { kind: 'prompt' }, claim));
    expect(await outcomeOf(ledger.verify())).toMatchObject(failure('ledger-tampered', `6 ${Object.keys(claim)[0]}`));
  });

  test('when erased content is put back', async () => {
    const { box, ledger } = await history();
    sql(box, 'CREATE TABLE kept AS SELECT * FROM contents WHERE position = 6');
    await ledger.erase({ session: 'b' });
    sql(box, 'INSERT INTO contents SELECT * FROM kept');
    expect(await outcomeOf(ledger.verify())).toMatchObject(failure('ledger-tampered', '6 still has its content'));
  });
});

describe('a saved checkpoint', () => {
  async function expectCaught({ ledger, checkpoint }, cause) {
    const alone = await ledger.verify();
    expect(alone.result.anchored).toBe(false);
    expect(alone.receipt.gaps[0].why).toContain('will not be signed');
    const anchored = await outcomeOf(ledger.verify({ checkpoint }));
    expect(anchored.code, 'the checkpoint was not held against the ledger').toBe('ledger-tampered');
    expect(anchored.cause).toContain(cause);
    expect((await outcomeOf(ledger.checkpoint())).code, 'a second history was signed').toBe('ledger-diverged');
  }

  test('vouches for a ledger that has grown, in any way that it was saved', async () => {
    const { box, ledger, key } = await history();
    const { stdout } = await box.run(['--no-daemon', 'checkpoint']);
    const json = (await box.run(['--no-daemon', '--json', 'checkpoint'])).stdout;
    await note(ledger, 'b', 'later');
    const crlf = `\ufeff${stdout.replaceAll('\n', '\r\n')}`;
    for (const saved of [
      stdout,
      json,
      `// saved\n${json}`,
      crlf,
      Buffer.from(crlf, 'utf16le'),
      `\n${stdout.replaceAll('\n', ' \n\n')}`,
    ]) {
      const { result } = await ledger.verify({ checkpoint: box.write({ saved }).at('saved'), key });
      expect(result).toMatchObject({ events: 9, anchored: true, anchoredEvents: 8 });
    }
  });

  test('shows that everything was rehashed', async () => {
    const made = await history();
    rehash(made.box, (event) => Object.assign(event, { body: event.body.replace('three', 'forged') }));
    sql(made.box, "UPDATE search SET words = 'forged' WHERE rowid = 3");
    await expectCaught(made, 'history was rewritten');
  });

  test('shows that the last session was dropped', async () => {
    const made = await history();
    const drops = ['events', 'contents', 'listing'].map((table) => `DELETE FROM ${table} WHERE position >= 5;`);
    sql(made.box, `${drops.join('')} DELETE FROM search WHERE rowid >= 5; DELETE FROM sessions WHERE id = 'b'`);
    await expectCaught(made, 'position 5 is missing');
  });

  test('shows that a backup was restored, also once the ledger has grown again', async () => {
    const { box, ledger, checkpoint } = await history();
    await ledger.backup(box.at('backup'));
    await note(ledger, 'b', 'the tail');
    box.write({ saved: (await ledger.checkpoint()).result.note });
    await ledger.restore(box.at('backup'));
    await expectCaught({ ledger, checkpoint }, 'position 8 is missing');
    await note(ledger, 'b', 'another tail');
    await expectCaught({ ledger, checkpoint }, 'history was rewritten');
  });

  test("is refused if it is altered, another ledger's, or none at all", async () => {
    const [{ box, ledger, checkpoint }, other] = [await history(), await history()];
    const codeOf = async (input) => (await outcomeOf(ledger.verify(input))).code;
    box.write({ altered: readFileSync(checkpoint, 'utf8').replace('\n8\n', '\n7\n'), empty: '' });
    expect(await codeOf({ checkpoint: box.at('altered') })).toBe('ledger-tampered');
    expect(await codeOf({ checkpoint: other.checkpoint })).toBe('ledger-tampered');
    expect(await codeOf({ checkpoint, key: other.key })).toBe('ledger-tampered');
    expect(await codeOf({ checkpoint: box.at('empty') })).toBe('not-a-checkpoint');
    expect(await codeOf({ checkpoint: box.at('nowhere') })).toBe('no-such-file');
    expect(await codeOf({ checkpoint, key: 'nonsense' })).toBe('bad-usage');
    rmSync(box.home, { recursive: true });
    expect(await codeOf({ checkpoint })).toBe('ledger-tampered');
  });
});

test('eight writers that are killed and retry, on a clock that steps back, leave one gapless history', async () => {
  const box = new Sandbox();
  const EACH = 15;
  box.write({
    'clock.mjs': 'const now = Date.now; let calls = 0; Date.now = () => now() - 60_000 * calls++;',
    'writer.mjs': `
      import { writeSync } from 'node:fs';
      const { openLedger } = await import(${JSON.stringify(pathToFileURL(join(PROJECT, 'dist/index.js')))});
      const [ledger, writer] = [openLedger(), process.argv[2]];
      for (let n = 0; n < ${EACH}; n++) {
        const key = writer + '-' + n;
        const { result } = await ledger.log({ session: 's' + (n % 3), kind: 'other', text: key, key });
        writeSync(1, JSON.stringify([key, result.id]) + '\\n');
        if (n % 5 === 0) writeSync(1, JSON.stringify([null, (await ledger.checkpoint()).result.note]) + '\\n');
      }`,
  });
  async function attempt(writer, killAfter) {
    const child = spawn(process.execPath, ['--import', './clock.mjs', 'writer.mjs', writer], {
      cwd: box.path,
      env: box.env(),
    });
    let [stdout, stderr] = ['', ''];
    child.stderr.on('data', (data) => (stderr += data));
    child.stdout.on('data', (data) => {
      stdout += data;
      if (stdout.split('\n').length > killAfter) child.kill('SIGKILL');
    });
    const [status, signal] = await once(child, 'close');
    expect(status === 0 || signal === 'SIGKILL', stderr).toBe(true);
    return stdout
      .split('\n')
      .filter(Boolean)
      .map((line) => JSON.parse(line));
  }
  const writers = Array.from({ length: 8 }, async (_, writer) => {
    const lines = [];
    for (const killAfter of [1 + writer, 9 + writer, Infinity]) lines.push(...(await attempt(writer, killAfter)));
    return lines;
  });
  const acknowledged = (await Promise.all(writers)).flat();

  const ledger = box.ledger();
  expect((await ledger.verify()).result.events).toBe(8 * EACH);
  const events = [];
  for (const session of ['s0', 's1', 's2']) events.push(...(await eventsOf(ledger, session)));
  const ids = new Map(events.map(({ text, id }) => [text, id]));
  expect(ids.size).toBe(8 * EACH);
  const first = events.filter(({ session }) => session === 's0');
  expect(first.some(({ time }, n) => n > 0 && time < first[n - 1].time)).toBe(true);
  expect(first.map(({ parent }) => parent).slice(1)).toEqual(first.map(({ id }) => id).slice(0, -1));
  const leaves = events.sort((a, b) => a.position - b.position).map(({ id }) => Buffer.from(id, 'hex'));
  for (const [key, value] of acknowledged) {
    const [, size, root] = value.split('\n');
    if (key) expect(ids.get(key)).toBe(value);
    else expect(rootOf(leaves.slice(0, Number(size))).toString('base64')).toBe(root);
  }
});

describe('an upgrade of the tables', () => {
  test('rolls back wherever it is killed, and afterwards shuts out the old build, also a running one', async () => {
    const { box, ledger, checkpoint } = await history();
    const { call } = await box.mcp(box.folder({}), { args: ['--tools', 'all', '--no-daemon'] });
    const log = () => call('log', { session: 'b', kind: 'other', text: 'from the old server' });
    const die = (step) => `if (process.env.DIE_AT === '${step}') process.kill(process.pid, 'SIGKILL');`;
    // The large row does not fit the cache, so that uncommitted pages reach the disk.
    const migration = `(db) => { ${die(1)} db.exec('CREATE TABLE later (filler)'); ${die(2)}
      db.exec('INSERT INTO later VALUES (zeroblob(30000000)); ALTER TABLE sources ADD COLUMN more'); ${die(3)} },`;
    const cli = box.otherBuild({
      edits: {
        'src/ledger/store/schema.ts': [/\];\n$/, `${migration}];`],
        'src/platform/durable.ts': [/if \(version === 0\) begin/, `${die(4)} $&`],
      },
    });
    const version = () => rowsOf(box, 'PRAGMA user_version')[0].user_version;
    const before = version();
    for (const step of '1234') {
      expect((await box.run(['--no-daemon', 'sessions'], { cli, env: { DIE_AT: step } })).status).toBe('SIGKILL');
      expect([version(), rowsOf(box, "SELECT 1 FROM sqlite_schema WHERE name = 'later'")]).toEqual([before, []]);
      expect((await log()).isError).toBeFalsy();
    }
    await ledger.backup(box.at('old'));
    const verified = () => command(box, ['verify', '--checkpoint', checkpoint], { cli });
    expect(await verified()).toMatchObject({ status: 0, result: { events: 12 } });
    expect(version()).toBe(before + 1);

    const refusal = { code: 'ledger-too-new', remedy: expect.stringContaining('Upgrade Candor') };
    expect((await logText(box, 'b', 'old')).error).toMatchObject(refusal);
    expect(await log()).toMatchObject({ isError: true, text: expect.stringContaining('ledger-too-new') });
    for (const ask of [() => ledger.sessions(), () => ledger.checkpoint({ newOrigin: true })])
      expect(await outcomeOf(ask())).toMatchObject(refusal);
    expect((await command(box, ['restore', box.at('old')], { cli })).result.events).toBe(12);
    expect([(await verified()).result.events, version()]).toEqual([12, before + 1]);
  });

  test('by a newer build makes this one refuse, and write nothing', async () => {
    const { box, ledger } = await history();
    sql(box, 'PRAGMA user_version = 1000');
    expect((await outcomeOf(ledger.sessions())).code, 'a newer ledger was used').toBe('ledger-too-new');
    expect(await outcomeOf(note(ledger, 'b', 'more'))).toMatchObject({ code: 'ledger-too-new' });
    expect(rowsOf(box, 'SELECT position FROM events')).toHaveLength(8);
  });
});

describe('an invented prompt or edit', () => {
  test("is refused in an agent's session by every front end", async () => {
    const { box, ledger } = await history();
    const { call } = await box.mcp(box.folder({}), { args: ['--tools', 'all', '--no-daemon'] });
    const claim = { session: 'a', kind: 'prompt', text: 'invented' };
    expect((await outcomeOf(ledger.log(claim))).code, "a claim entered an agent's session").toBe('session-from-source');
    expect(await logText(box, 'a', 'invented')).toMatchObject({ status: 1, error: { code: 'session-from-source' } });
    expect((await call('log', { ...claim, kind: 'edit' })).text).toContain('session-from-source');
    expect(await outcomeOf(note(ledger, 'candor:ledger', 'invented'))).toMatchObject({ code: 'bad-usage' });
    await ledger.erase({ session: 'a' });
    expect(await outcomeOf(ledger.log(claim))).toMatchObject({ code: 'session-from-source' });
  });

  test('is refused in a session that has not been read yet', async () => {
    const box = new Sandbox();
    const ledger = box.ledger();
    await ledger.record(box.folder({}, 'agent').path);
    writeRecords(box, 'agent/t.jsonl', prompts('a', ['real']));
    expect(await outcomeOf(note(ledger, 'a', 'invented'))).toMatchObject({ code: 'session-from-source' });
  });

  test('keeps its origin elsewhere, even if a source takes that id later', async () => {
    const { box, ledger } = await history();
    await ledger.log({ session: 'c', kind: 'edit', text: 'invented' });
    await ledger.record(writeRecords(box, 'c.jsonl', prompts('c', ['real'])));
    expect(await eventsOf(ledger, 'c')).toMatchObject([{ origin: 'library', source: null }, { origin: 'source' }]);
    expect((await ledger.export('c')).result.text).toContain('claimed by library');
    await ledger.verify();
  });
});

describe('a damaged ledger', () => {
  const DAMAGE = [
    ['garbage', (path) => writeFileSync(path, 'garbage '.repeat(5000))],
    ['cut short', (path) => truncateSync(path, 3 * 8192 + 100)],
    ['emptied', (path) => truncateSync(path, 0)],
    ['deleted', (path) => rmSync(path)],
  ];
  const bytesOf = (path) =>
    statSync(path, { throwIfNoEntry: false }) ? execFileSync('cat', [path]).toString('hex') : null;

  test.each(DAMAGE)('that is %s is named, kept, and replaced by a backup', async (_name, spoil) => {
    const { box, checkpoint } = await historyOnDisk();
    spoil(ledgerPath(box));
    const spoiled = bytesOf(ledgerPath(box));
    const ledger = box.ledger();
    const named = { code: 'ledger-damaged', remedy: expect.stringMatching(/candor restore.*--new-origin/) };
    expect(await command(box, ['sessions'])).toMatchObject({ status: 1, error: named });
    for (const ask of [
      () => ledger.verify(),
      () => note(ledger, 'b', 'x'),
      () => ledger.record(),
      () => ledger.backup(box.at('new')),
    ])
      expect(await outcomeOf(ask())).toMatchObject(named);

    const { result, receipt } = await ledger.restore(box.at('backup'));
    expect([result.events, receipt.notes]).toEqual([8, undefined]);
    expect(bytesOf(join(result.setAside, 'ledger.db'))).toBe(spoiled);
    await note(ledger, 'b', 'again');
    await ledger.checkpoint();
    expect((await ledger.verify({ checkpoint })).result).toMatchObject({ events: 9, anchored: true });
  });

  test.each(DAMAGE)('that is %s is set aside for a new origin', async (_name, spoil) => {
    const { box, key } = await historyOnDisk();
    spoil(ledgerPath(box));
    const spoiled = bytesOf(ledgerPath(box));
    const { status, result } = await command(box, ['checkpoint', '--new-origin']);
    expect([status, result.key === key, bytesOf(join(result.setAside, 'ledger.db'))]).toEqual([0, false, spoiled]);
    const ledger = box.ledger();
    expect((await ledger.record(box.at('t.jsonl'))).result.added).toBe(5);
    await ledger.verify({ checkpoint: box.write({ saved: result.note }).at('saved') });
  });

  test.each(['DROP TABLE contents', 'DELETE FROM contents', 'DELETE FROM meta'])(
    'after %s is set aside too',
    async (statement) => {
      const { box, ledger } = await history();
      sql(box, statement);
      expect((await outcomeOf(ledger.verify())).code).toMatch(/^ledger-(damaged|tampered)$/);
      const { setAside } = (await ledger.checkpoint({ newOrigin: true })).result;
      expect(readdirSync(setAside)).toContain('ledger.db');
      expect((await note(ledger, 'b', 'again')).position).toBe(1);
      expect((await ledger.erase({ session: 'b' })).receipt.notes.join()).toContain(setAside);
    },
  );

  test('is noticed by a live server, which goes on after a restore or a new origin', async () => {
    const { box } = await historyOnDisk();
    const { call } = await box.mcp(box.folder({}), { args: ['--tools', 'all', '--no-daemon'] });
    const log = async () => {
      const { isError, text, receipt } = await call('log', { session: 'b', kind: 'other', text: 'live' });
      return isError ? /\((.*?)\)/.exec(text)[1] : receipt.ledger.size;
    };
    const verified = async () => (await command(box, ['verify'])).result.events;
    expect([await log(), await log()]).toEqual([9, 10]);
    await command(box, ['restore', box.at('backup')]);
    expect([await log(), await verified()]).toEqual([9, 9]);
    rmSync(ledgerPath(box));
    expect(await log()).toBe('ledger-damaged');
    await command(box, ['checkpoint', '--new-origin']);
    expect([await log(), await verified()]).toEqual([2, 2]);
    truncateSync(ledgerPath(box), 0);
    expect(await log()).toBe('ledger-damaged');
    await command(box, ['restore', box.at('backup')]);
    expect([await log(), await verified()]).toEqual([9, 9]);
  });
});

describe('the signing key', () => {
  test.each([
    ['is gone', 'key-lost', (box) => rmSync(stateFile(box, '.key'))],
    ['is garbage', 'key-lost', (box) => writeFileSync(stateFile(box, '.key'), 'garbage')],
    [
      "is another ledger's",
      'key-lost',
      async (box) => writeFileSync(stateFile(box, '.key'), readFileSync(stateFile((await history()).box, '.key'))),
    ],
    ['has a damaged verifier key', 'key-lost', (box) => sql(box, "UPDATE origins SET verifier = 'garbage'")],
    ['has a damaged record', 'ledger-diverged', (box) => writeFileSync(stateFile(box, '.signed'), 'garbage')],
    ['has lost its record', 'ledger-diverged', (box) => rmSync(stateFile(box, '.signed'))],
  ])('that %s stops only signing, until a new origin', async (_name, code, spoil) => {
    const { box, ledger, key, checkpoint } = await history();
    await spoil(box);
    await note(ledger, 'b', 'still recorded');
    for (const sign of [() => ledger.checkpoint(), () => ledger.export('b', { format: 'bundle' })])
      expect(await outcomeOf(sign())).toMatchObject({ code, remedy: expect.stringContaining('--new-origin') });
    expect((await ledger.verify()).receipt.gaps).toHaveLength(1);
    expect((await ledger.backup(box.at('unsigned'))).receipt.notes.join()).toContain('not signed');

    const { result } = await ledger.checkpoint({ newOrigin: true });
    expect([result.key === key, result.setAside]).toEqual([false, undefined]);
    expect(await ledger.verify({ checkpoint, key })).toMatchObject({ result: { events: 10 }, receipt: { gaps: [] } });
    await ledger.backup(box.at('signed'));
    for (const name of ['unsigned', 'signed']) await ledger.restore(box.at(name));
  });

  test('signs no second history after a restore on another machine', async () => {
    const { box, ledger, key, checkpoint } = await history();
    await ledger.backup(box.at('backup'));
    await note(ledger, 'b', 'signed here');
    await ledger.checkpoint();

    const elsewhere = new Sandbox().ledger();
    const { result, receipt } = await elsewhere.restore(box.at('backup'));
    expect([result, receipt.notes]).toEqual([
      { events: 8, channels: false, setAside: null },
      [expect.stringContaining('--new-origin')],
    ]);
    expect((await elsewhere.checkpoint()).result).toEqual({ note: readFileSync(checkpoint, 'utf8'), key });
    await elsewhere.restore(box.at('backup'));
    await note(elsewhere, 'b', 'never seen there');
    expect((await outcomeOf(elsewhere.checkpoint())).code, 'a restored key signed on').toBe('ledger-diverged');
    expect((await elsewhere.checkpoint({ newOrigin: true })).result.key).not.toBe(key);
    expect((await elsewhere.verify({ checkpoint })).result).toMatchObject({ events: 10, anchoredEvents: 8 });
  });
});

describe('a backup', () => {
  test('is private, and replaces a file only when told to', async () => {
    const { box, ledger } = await history();
    const path = box.at('backup');
    expect((await ledger.backup(path)).result).toEqual({
      path,
      events: 8,
      channels: false,
      bytes: statSync(path).size,
    });
    expect(statSync(path).mode & 0o777).toBe(0o600);
    for (const file of [path, box.path, box.at('no/folder'), join(box.home, 'state/backup')])
      expect(await outcomeOf(ledger.backup(file))).toMatchObject({ code: 'cannot-write' });
    expect(await outcomeOf(ledger.export('a', { out: ledgerPath(box) }))).toMatchObject({ code: 'cannot-write' });
    await ledger.backup(path, { force: true });

    const sound = readFileSync(path);
    sql(box, 'DELETE FROM contents WHERE position = 1');
    expect(await outcomeOf(ledger.backup(path, { force: true }))).toMatchObject({ code: 'ledger-tampered' });
    expect(readFileSync(path).equals(sound)).toBe(true);
  });

  test('that does not verify changes nothing', async () => {
    const { box, ledger } = await history();
    await ledger.backup(box.at('backup'));
    const sound = readFileSync(box.at('backup'));
    const altered = Buffer.from(sound.toString('latin1').replace('"text":"three"', '"text":"other"'), 'latin1');
    await note(ledger, 'b', 'kept');
    for (const bad of ['', 'garbage '.repeat(500), sound.subarray(0, sound.length / 2), altered]) {
      const error = await outcomeOf(ledger.restore(box.write({ bad }).at('bad')));
      expect(error).toMatchObject({
        cause: expect.stringContaining('Nothing was restored'),
        remedy: 'Use another backup.',
      });
    }
    expect((await textsOf(ledger, 'b')).at(-1)).toBe('kept');
    expect(readdirSync(join(box.home, 'state')).filter((name) => !name.startsWith('ledger'))).toEqual([]);
  });
});

describe('a bundle', () => {
  async function bundled() {
    const { box, ledger, key } = await history();
    await note(ledger, 'b', '日本語 é\r\n\u2028');
    const textOf = async (session) => (await ledger.export(session, { format: 'bundle' })).result.text;
    const check = (bundle, given = key) =>
      outcomeOf(ledger.verify({ bundle: box.write({ bundle }).at('bundle'), key: given }));
    return { box, key, check, text: await textOf('b'), other: await textOf('a') };
  }

  test('proves its session with no ledger, and shows nothing of another', async () => {
    const { box, key, text } = await bundled();
    const { stdout, stderr } = await box.run(['--no-daemon', 'export', 'b', '--format', 'bundle']);
    expect([stdout, stderr.includes(key)]).toEqual([text, true]);
    expect(text).not.toMatch(/zero|three|shop|claude|npm|session\\":\\"a/);
    const stranger = new Sandbox().write({ bundle: text });
    expect(await command(stranger, ['verify', '--bundle', 'bundle', '--key', key])).toMatchObject({
      status: 0,
      result: { events: 4, anchored: true, session: 'b' },
    });
    expect(readdirSync(stranger.path, { recursive: true }).filter((name) => name.includes('ledger'))).toEqual([]);
    expect((await command(stranger, ['verify', '--bundle', 'bundle'])).status).toBe(2);
  });

  test('verifies however it was saved again', async () => {
    const { check, text } = await bundled();
    const crlf = `\ufeff${text.replaceAll('\n', '\r\n')}`;
    for (const saved of [crlf, Buffer.from(crlf, 'utf16le'), text.trimEnd(), `\n${text.replaceAll('\n', ' \n\n')}`])
      expect((await check(saved)).result).toMatchObject({ events: 4 });
  });

  test('fails when anything in it is changed, or the key is another', async () => {
    const { check, text, other } = await bundled();
    const lines = text.split('\n');
    const changed = (fields) => lines.with(2, JSON.stringify({ ...JSON.parse(lines[2]), ...fields }));
    const cases = [
      [[text.replace('\\"six\\"', '\\"ten\\"')], 'position 6 has content that is not'],
      [[text.replace('\\"origin\\":\\"library', '\\"origin\\":\\"source')], 'position 5 is not in the signed tree'],
      [changed({ salt: null, content: null }), 'position 6 has lost its content'],
      [changed({ proof: [] }), 'position 6 is not in the signed tree'],
      [changed({ remark: 'approved' }), 'line 3 is not an event'],
      [lines.with(2, lines[3]).with(3, lines[2]), 'position 7 does not follow'],
      [lines.toSpliced(1, 1), 'position 6 does not follow'],
      [lines.toSpliced(2, 1), 'position 7 does not follow'],
      [lines.toSpliced(2, 0, lines[2]), 'position 6 does not follow'],
      [lines.toSpliced(5, 0, other.split('\n')[1]), 'is of another session'],
      [lines.toSpliced(1, 4), 'holds no event'],
      [[text.replace('\n9\n', '\n8\n')], 'does not match the text'],
      [[`${text}approved`], 'does not verify'],
      [lines.slice(0, 4), 'does not verify'],
      [[''], 'does not verify'],
    ];
    for (const [bad, why] of cases) expect(await check(bad.join('\n'))).toMatchObject(failure('ledger-tampered', why));
    expect(await check(text, (await history()).key)).toMatchObject(
      failure('ledger-tampered', 'not signed by a known key'),
    );
  });

  test('that lacks its last events proves only the start, and says so', async () => {
    const { box, key, text } = await bundled();
    box.write({ bundle: text.split('\n').toSpliced(3, 2).join('\n') });
    const { stdout } = await box.run(['--no-daemon', 'verify', '--bundle', 'bundle', '--key', key]);
    expect(stdout).toContain('2 events. It cannot prove that the session ends there.');
  });
});

describe('hostile text stays text', () => {
  const HOSTILE =
    '\x1b]0;x\x07\x1b[2J\x9b\r\u202e</pre><script>go()</script><img src=x> "&lt; ```\n````\n# forged [a](http://x.test)';
  const ACTIVE = /(?![\t\n])[\p{Cc}\u202e]/u;

  async function hostile() {
    const box = new Sandbox();
    const ledger = box.ledger();
    const write = { file_path: `/shop/${HOSTILE}`, content: HOSTILE };
    const edit = claudeEdit('Write', write, { type: 'create', filePath: write.file_path, content: HOSTILE });
    const more = { sessionId: '<b>`id', cwd: `/${HOSTILE}`, gitBranch: HOSTILE };
    const records = [...prompts('s', [HOSTILE]), ...claudeChain(...edit)].map((record) => ({ ...record, ...more }));
    await ledger.record(writeRecords(box, 't.jsonl', records));
    const exported = async (format) => {
      const { text } = (await ledger.export('<b>', { format })).result;
      expect(text).not.toMatch(ACTIVE);
      return text;
    };
    return { box, ledger, exported };
  }

  test('in the terminal', async () => {
    const { box, ledger } = await hostile();
    const [{ id }] = await eventsOf(ledger, '<b>');
    for (const args of [
      ['sessions'],
      ['session', '<b>'],
      ['session', id],
      ['search', 'forged'],
      ['--json', 'session', id],
    ]) {
      const { status, stdout, stderr } = await box.run(['--no-daemon', ...args]);
      expect([status, stdout]).toEqual([0, expect.stringContaining('forged')]);
      expect(stdout + stderr).not.toMatch(ACTIVE);
      expect(stdout).not.toMatch(/^# forged/m);
    }
  });

  test('in HTML', async () => {
    const page = await (await hostile()).exported('html');
    const OWN = /^<\/?(!doctype|html|meta|title|style|h1|dl|dt|dd|details|summary|b|small|mark|pre|ins|del)$/;
    expect(page.match(/<[^\s>]*/g).filter((tag) => !OWN.test(tag))).toEqual([]);
    expect(page).toContain('&#60;script&#62;go()');
    expect(page).toContain("default-src 'none'");
    expect(page).not.toContain('&lt;');
  });

  test('in Markdown', async () => {
    const page = await (await hostile()).exported('markdown');
    const prose = page.replace(/^(`{3,})\w*\n.*?\n {0,3}\1`*$/gms, '').replace(/(?<!`)(`+)(?!`).*?(?<!`)\1(?!`)/g, '');
    expect(page).toContain('# forged');
    expect(prose).not.toMatch(/forged|[<`[]/);
  });

  test('in JSON lines and bundles, which give it back exactly', async () => {
    const { ledger, exported } = await hostile();
    const events = await eventsOf(ledger, '<b>');
    expect(events[0].text).toBe(HOSTILE);
    expect(
      (await exported('jsonl'))
        .trimEnd()
        .split('\n')
        .map((line) => JSON.parse(line)),
    ).toEqual(events);
    expect(JSON.parse(JSON.parse((await exported('bundle')).split('\n')[1]).content).text).toBe(HOSTILE);
  });
});
