// Replay through the built product: whatever happens to a file or to the process, nothing is lost, doubled or hidden.
import {
  appendFileSync,
  chmodSync,
  copyFileSync,
  renameSync,
  rmSync,
  truncateSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { describe, expect, test } from 'vitest';
import { canMount } from './support/cache.ts';
import { command, filesHolding, sql, withLedgerFile } from './support/ledger.ts';
import {
  claudeSession,
  claudeWrite,
  codexPatch,
  codexSession,
  comparable,
  eventsIn,
  expectVerified,
  geminiMessages,
  lines,
  sizeOf,
  textsIn,
} from './support/recording.ts';
import { Sandbox } from './support/sandbox.ts';
import { fakeSecrets, randomText } from './support/secrets.ts';
import { base64, claudeUser, codexLine, geminiHeader, ipxFrame, ipxHeaders, uuid7 } from './support/transcripts.ts';

const FRAMES = {
  jsonl: (n, note = '') => ({ name: `frame-${n}`, note }),
  ipx: (n, note = '') => ipxFrame({ exchange_id: `x${n}`, request: { path: `/frame-${n}` }, provider: { note } }),
};
const range = (from, to) => Array.from({ length: to - from }, (_, n) => from + n);
const containing = (text) => expect.stringContaining(text);

/** A sandbox with one spool, whose source id is `spool`. */
function spoolOf(format) {
  const box = new Sandbox();
  const ledger = box.ledger();
  const path = box.at('a.jsonl');
  const frames = (numbers, note) => lines(numbers.map((n) => FRAMES[format](n, note)));
  return {
    box,
    ledger,
    path,
    frames,
    record: async (file = path) => (await ledger.record(file, { format, source: 'spool' })).result,
    numbers: async () => (await eventsIn(ledger)).map(({ text }) => Number(/frame-(\d+)/.exec(text)[1])),
  };
}

/** Read from outside, since a question would catch up first. */
const stateOf = (box) =>
  withLedgerFile(box, (db) => ({
    ...db
      .prepare(`SELECT (SELECT count(*) FROM events) AS events, (SELECT count(*) FROM quarantine) AS quarantined,
        (SELECT total(offset) FROM sources) AS offset`)
      .get(),
  }));

describe.each(['jsonl', 'ipx'])('a spool of %s', (format) => {
  test('gives events that name their source, generation and bytes', async () => {
    const { ledger, path, frames, record } = spoolOf(format);
    writeFileSync(path, frames([0, 1]));
    expect(await record()).toMatchObject({
      added: 2,
      quarantined: 0,
      items: [{ id: 'spool', path, format, generation: 1, offset: sizeOf(path), state: 'current' }],
    });
    const length = frames([0]).length - 1;
    expect((await eventsIn(ledger)).map(({ source }) => source)).toMatchObject([
      { id: 'spool', generation: 1, offset: 0, length },
      { id: 'spool', generation: 1, offset: length + 1, length },
    ]);
    expect((await record()).added).toBe(0);
  });

  test.each([
    [
      're-created',
      ({ path, frames }) => {
        rmSync(path);
        writeFileSync(path, frames([5, 6, 7, 8]));
      },
    ],
    ['shortened', ({ path, frames }) => truncateSync(path, frames([0, 1]).length)],
    ['emptied', ({ path }) => truncateSync(path, 0)],
    [
      'truncated and regrown',
      ({ path, frames }) => {
        truncateSync(path, frames([0]).length);
        appendFileSync(path, frames([7, 8, 9]));
      },
    ],
  ])('is refused when it has been %s, and goes on when it is put back', async (_, change) => {
    const spool = spoolOf(format);
    const { box, ledger, path, frames, record, numbers } = spool;
    writeFileSync(path, frames([0, 1, 2]));
    await record();
    const before = stateOf(box);
    change(spool);
    await expect(record()).rejects.toMatchObject({ code: 'source-changed', remedy: containing('rebaseline spool') });
    expect((await ledger.sources()).result.items).toMatchObject([{ state: 'changed', offset: before.offset }]);
    expect((await ledger.sessions()).receipt).toMatchObject({ freshness: { state: 'behind' }, gaps: [{ path }] });
    expect(stateOf(box)).toEqual(before);
    writeFileSync(path, frames([0, 1, 2, 3]));
    expect(await record()).toMatchObject({ added: 1, items: [{ state: 'current', generation: 1 }] });
    expect(await numbers()).toEqual([0, 1, 2, 3]);
  });

  test('is not disturbed by another file that is given its id', async () => {
    const { box, ledger, path, frames, record } = spoolOf(format);
    box.write({ 'a.jsonl': frames([0, 1]), 'b.jsonl': frames([5, 6, 7]) });
    await record();
    const before = stateOf(box);
    const refused = await command(box, ['record', 'b.jsonl', '--format', format, '--source', 'spool']);
    expect(refused).toMatchObject({ status: 1, error: { code: 'source-changed', cause: containing('b.jsonl') } });
    expect((await ledger.sources()).result.items).toMatchObject([{ path, state: 'current' }]);
    expect(stateOf(box)).toEqual(before);

    if (format === 'ipx') {
      await expect(ledger.record(box.at('b.jsonl'))).rejects.toMatchObject({ code: 'source-changed' });
      expect((await ledger.sessions()).receipt.gaps).toEqual([]);
    }

    await ledger.rebaseline('spool');
    expect(await record(box.at('b.jsonl'))).toMatchObject({ added: 3, items: [{ generation: 2 }] });
  });

  test('is refused when one byte far in changes, with size and mtime kept', async () => {
    const { box, path, frames, record } = spoolOf(format);
    const bytes = Buffer.from(frames(range(0, 100), 'word '.repeat(2000)));
    const write = () => {
      writeFileSync(path, bytes);
      utimesSync(path, 1e9, 1e9);
    };
    write();
    await box.aged('a.jsonl');
    await record();
    const changed = bytes.indexOf('word', 600_000);
    bytes.write('c', changed);
    write();
    const error = await record().catch((thrown) => thrown);
    expect(error.code, 'the changed byte was missed').toBe('source-changed');
    const [from, to] = /bytes (\d+)-(\d+)/.exec(error.cause).slice(1).map(Number);
    expect([from > 0, from <= changed, changed <= to, to < bytes.length - 1]).toEqual([true, true, true, true]);
  });

  describe.each([
    ['moved', renameSync],
    ['copied', copyFileSync],
  ])('that is %s and grows', (_, transfer) => {
    test.each([
      ['its source id', { format, source: 'spool' }],
      ['its format', { format }],
      ['its path alone', {}],
    ])('goes on with no duplicates, given %s', async (_, options) => {
      const { box, ledger, path, frames, record, numbers } = spoolOf(format);
      writeFileSync(path, frames([0, 1]));
      await record();
      const next = box.at('b.jsonl');
      transfer(path, next);
      appendFileSync(next, frames([2]));
      const { result, receipt } = await ledger.record(next, options);
      expect(result).toMatchObject({ added: 1, items: [{ id: 'spool', path: next, generation: 1 }] });
      // Whoever still writes to the first file must hear that it is no longer read.
      expect(receipt.notes).toEqual(transfer === copyFileSync ? [containing(path)] : undefined);
      expect(await numbers()).toEqual([0, 1, 2]);
      expect((await ledger.sources()).result.total).toBe(1);
    });
  });

  test('is recorded once from a folder that also holds a copy of it', async () => {
    const { box, ledger, frames, numbers } = spoolOf(format);
    const folder = box.folder({ 'a.jsonl': frames([0, 1]), 'b.jsonl': frames([0, 1]) }, 'spools');
    await folder.aged('b.jsonl');
    await ledger.record(folder.path, { format });
    for (const n of [2, 3]) {
      appendFileSync(folder.at('a.jsonl'), frames([n]));
      expect((await ledger.record(folder.path, { format })).result).toMatchObject({ added: 1, total: 1 });
    }
    expect(await numbers()).toEqual([0, 1, 2, 3]);
  });

  test('is still followed when a backup of it appears in a followed folder', async () => {
    const { box, ledger, path, frames, record, numbers } = spoolOf(format);
    const backups = box.folder({ 'a.jsonl': '' }, 'backups');
    writeFileSync(path, frames([0]));
    await record();
    await ledger.record(backups.path, { format });
    copyFileSync(path, backups.at('a.jsonl'));
    expect(await numbers()).toEqual([0]);
    appendFileSync(path, frames([1]));
    expect(await numbers()).toEqual([0, 1]);
    expect(await ledger.sources()).toMatchObject({ result: { items: [{ path }] }, receipt: { gaps: [] } });
  });

  test('starts a recorded generation when it is re-baselined, and keeps its old events', async () => {
    const { box, ledger, path, frames, record, numbers } = spoolOf(format);
    writeFileSync(path, frames([0, 1]));
    await record();
    writeFileSync(path, frames([1, 2]));
    expect(await command(box, ['sources', 'rebaseline', 'spool'])).toMatchObject({
      status: 0,
      result: { id: 'spool', generation: 2, offset: 0 },
    });
    expect(await record()).toMatchObject({ added: 1, known: 1, items: [{ generation: 2, state: 'current' }] });
    expect(await numbers()).toEqual([0, 1, 2]);
    expect((await eventsIn(ledger)).map(({ source }) => source.generation)).toEqual([1, 1, 2]);
    expect((await ledger.session('candor:ledger')).result.items).toContainEqual(
      expect.objectContaining({ origin: 'candor', data: { type: 'generation', source: 'spool', generation: 2 } }),
    );
    await expectVerified(ledger);
  });

  test('holds back a last line that is cut at any byte, and stores it once', async () => {
    const { ledger, path, frames, record, numbers } = spoolOf(format);
    writeFileSync(path, frames([0]));
    await record();
    const line = Buffer.from(frames([1], 'é😀 "} \\'));
    for (let length = 1; length <= line.length; length++) {
      appendFileSync(path, line.subarray(length - 1, length));
      const isWhole = length >= line.length - 1;
      expect(await record(), `after ${length} bytes`).toMatchObject({
        added: Number(length === line.length - 1),
        quarantined: 0,
        items: [{ state: isWhole ? 'current' : 'behind' }],
      });
    }
    expect(await numbers()).toEqual([0, 1]);
    expect((await ledger.quarantine()).result.total).toBe(0);
  });

  test('has its bad lines quarantined, redacted, with their bytes and a reason', async () => {
    const { box, ledger, path, frames, record, numbers } = spoolOf(format);
    const { secret } = fakeSecrets().github;
    const parts = [frames([0]), `{"token": ${secret}\n`, frames([1]), '{"a":"\xff\xfe"}\n', frames([2])];
    writeFileSync(path, parts.join(''), 'latin1');
    expect(await record()).toMatchObject({ added: 3, quarantined: 2, items: [{ state: 'current' }] });
    const place = (n) => ({ offset: parts.slice(0, n).join('').length, length: parts[n].length - 1 });
    const { result, receipt } = await ledger.quarantine({ retry: true });
    expect(result).toMatchObject({
      released: 0,
      items: [
        { source: 'spool', generation: 1, ...place(1), why: containing('JSON'), text: containing('token') },
        { source: 'spool', generation: 1, ...place(3), why: containing('UTF-8') },
      ],
    });
    expect(receipt.gaps).toEqual([{ path, why: '2 lines quarantined' }]);
    expect(await numbers()).toEqual([0, 1, 2]);

    await ledger.rebaseline('spool');
    expect(await record()).toMatchObject({ added: 0, quarantined: 0 });
    expect((await ledger.quarantine()).result.items).toMatchObject([{ generation: 2 }, { generation: 2 }]);
    await ledger.close();
    expect(filesHolding(box, secret)).toEqual([]);
  });

  test('is recorded once by two replayers in step', async () => {
    const { box, ledger, path, frames, record, numbers } = spoolOf(format);
    writeFileSync(path, frames([0]));
    await record();
    const other = box.ledger();
    await other.sources();
    appendFileSync(path, `${frames([1, 2])}torn\n`);
    const [first, second] = await Promise.all([record(), other.record(path).then(({ result }) => result)]);
    const totals = ['added', 'quarantined'].map((total) => first[total] + second[total]);
    expect(totals, 'both replayers stored the batch').toEqual([2, 1]);
    expect(await numbers()).toEqual([0, 1, 2]);
    await expectVerified(ledger);
  });
});

describe('quarantine', () => {
  test('takes a line over the limit without holding it, and later frames load', async () => {
    const { box, ledger, path, frames } = spoolOf('jsonl');
    const length = 600 << 20;
    writeFileSync(path, `${frames([0])}"`);
    truncateSync(path, frames([0]).length + length);
    appendFileSync(path, `\n${frames([1])}`);
    box.write({ 'peak.cjs': "process.on('exit', () => console.error(process.resourceUsage().maxRSS));" });
    const env = { NODE_OPTIONS: `--require ${box.at('peak.cjs')}` };
    const { stdout, stderr } = await box.run(['--no-daemon', '--json', 'record', path, '--format', 'jsonl'], { env });
    expect(JSON.parse(stdout).result).toMatchObject({ added: 2, quarantined: 1 });
    expect(Number(stderr) * 1024).toBeLessThan(length);
    expect((await ledger.quarantine()).result.items).toMatchObject([{ length, why: containing('64'), text: null }]);
  });

  test('keeps a future frame for a later build, and a frame of another spool for good', async () => {
    const { box, ledger, path, frames, record, numbers } = spoolOf('ipx');
    const { secret } = fakeSecrets().github;
    const request = { path: '/frame-1', headers_raw_b64: ipxHeaders({ 'X-Key': secret }) };
    const strange = [ipxFrame({ version: 2, request }), ipxFrame({ exchange_id: 'y', spool_id: 'another' })];
    writeFileSync(path, frames([0]) + lines(strange) + frames([2]));
    expect(await record()).toMatchObject({ added: 2, quarantined: 2 });
    const { items } = (await ledger.quarantine()).result;
    expect(items).toMatchObject([{ why: containing('version is 2') }, { why: containing('another spool') }]);
    expect(JSON.stringify(items)).not.toContain(base64(secret));

    const cli = box.otherBuild({ edits: { 'src/ledger/formats/ipx.ts': [/version !== VERSION/, 'false'] } });
    const retry = () => command(box, ['sources', 'quarantine', '--retry'], { cli });
    renameSync(path, box.at('away'));
    const lacking = await retry();
    expect(lacking.result).toMatchObject({ released: 0, total: 2 });
    expect(lacking.receipt.gaps).toContainEqual({ path, why: containing('cannot be read again') });
    renameSync(box.at('away'), path);
    expect((await retry()).result).toMatchObject({ released: 1, added: 1, items: [items[1]] });
    expect((await retry()).result).toMatchObject({ released: 0, added: 0 });
    expect(await numbers()).toEqual([0, 2, 1]);
    expect((await eventsIn(ledger))[2]).toMatchObject({
      source: { offset: items[0].offset, length: items[0].length },
      detection: { state: 'found' },
    });
    await expectVerified(ledger);
  });
});

describe('failures while storing', () => {
  /** Kills its process at the step `KILL_AT`. The steps are just before and just after each commit. */
  const KILLER = `
    let steps = Number(process.env.KILL_AT);
    const step = (sql) => sql === 'COMMIT' && steps-- === 0 && process.kill(process.pid, 'SIGKILL');
    const { dlopen } = process;
    process.dlopen = (addon, ...rest) => {
      dlopen(addon, ...rest);
      const { DatabaseSync } = addon.exports;
      if (DatabaseSync)
        addon.exports.DatabaseSync = class extends DatabaseSync {
          exec(sql) { step(sql); super.exec(sql); step(sql); }
        };
    };`;
  /** More than one batch, with a bad line in each. */
  const large = (frames) => range(0, 2).map((n) => `torn ${n}\n${frames(range(n * 2100, (n + 1) * 2100))}`);
  const expectWhole = async (ledger, path) => {
    const { items } = (await ledger.sessions()).result;
    expect(items.find(({ id }) => id === 'spool')).toMatchObject({ events: 4200 });
    expect((await ledger.quarantine()).result.items).toMatchObject([{ text: 'torn 0' }, { text: 'torn 1' }]);
    expect((await ledger.sources()).result.items).toMatchObject([{ state: 'current', offset: sizeOf(path) }]);
  };
  const RECORD = ['--no-daemon', 'record', 'a.jsonl', '--format', 'jsonl', '--source', 'spool'];

  test('a kill before or after any commit loses and doubles nothing', async () => {
    let step = 0;
    for (let status = 'SIGKILL'; status === 'SIGKILL'; step++) {
      const { box, ledger, path, frames, record } = spoolOf('jsonl');
      box.write({ 'killer.cjs': KILLER, 'a.jsonl': large(frames).join('') });
      const env = { NODE_OPTIONS: `--require ${box.at('killer.cjs')}`, KILL_AT: step };
      ({ status } = await box.run(RECORD, { env }));
      await record();
      await expectWhole(ledger, path);
      await expectVerified(ledger);
    }
    expect(step).toBeGreaterThan(6);
  });

  test('two replayers that meet at a new file make one source of it', async () => {
    const { box, ledger, path, frames } = spoolOf('ipx');
    const other = box.ledger();
    await ledger.record(box.folder({}).path);
    await other.sources();
    writeFileSync(path, lines(codexSession({}, 'frame-0')));
    box.write({ 'b.jsonl': frames([1]) });
    await Promise.all([ledger, other].map((each) => each.record([path, box.at('b.jsonl')])));
    const ids = (await ledger.sources()).result.items.map(({ id }) => id);
    expect(new Set((await eventsIn(ledger)).map(({ source }) => source.id))).toEqual(new Set(ids));
    expect([ids.length, (await eventsIn(ledger)).length]).toEqual([2, 3]);
  });

  test('three processes at once record each frame once', async () => {
    const { box, ledger, path, frames } = spoolOf('jsonl');
    writeFileSync(path, large(frames).join(''));
    const replies = await Promise.all(range(0, 3).map(() => box.ask(box, RECORD)));
    expect(replies.map(({ status }) => status)).toEqual([0, 0, 0]);
    expect(replies.reduce((sum, { result }) => sum + result.added, 0)).toBe(4200);
    await expectWhole(ledger, path);
  });

  test.each(['contents', 'quarantine', 'replays'])(
    'a failed write to %s stores nothing of the batch',
    async (table) => {
      const { box, path, frames, record, numbers } = spoolOf('jsonl');
      writeFileSync(path, frames([0]));
      await record();
      const before = stateOf(box);
      appendFileSync(path, `${frames([1])}torn\n${frames([2])}`);
      sql(box, `CREATE TRIGGER fails BEFORE INSERT ON ${table} BEGIN SELECT RAISE(ABORT, 'disk I/O error'); END`);
      await expect(record()).rejects.toMatchObject({ code: 'ledger-unavailable' });
      expect(stateOf(box), 'part of the batch was stored').toEqual(before);
      sql(box, 'DROP TRIGGER fails');
      expect(await record()).toMatchObject({ added: 2, quarantined: 1 });
      expect(await numbers()).toEqual([0, 1, 2]);
    },
  );

  test.runIf(canMount)('a full disk is an error that quarantines nothing, and recording goes on after it', async () => {
    const box = new Sandbox();
    const records = range(0, 400).map((n) => FRAMES.jsonl(n, randomText(n, 5000, 'abcdef ')));
    box.write({ 'a.jsonl': lines(records) }).folder({}, 'home');
    // The mount exists only for this one command.
    const script = `mount -t tmpfs -o size=1m none home && candor() { "$NODE" "$CLI" --no-daemon --json "$@"; } &&
      NODE=$1 CLI=$2 && { candor ${RECORD.slice(1).join(' ')}; candor sessions; mount -o remount,size=64m home;
      candor ${RECORD.slice(1).join(' ')}; candor sources quarantine; candor verify; }`;
    const { stdout, stderr } = await box.run(['--no-daemon'], { under: ['unshare', '-rm', 'sh', '-c', script, 'sh'] });
    expect(stdout.trim().split('\n').map(JSON.parse), stderr).toMatchObject([
      { error: { code: 'ledger-unavailable', cause: containing('full') } },
      { result: { total: 0 }, receipt: { freshness: { state: expect.stringMatching(/behind|unknown/) } } },
      { result: { added: 400, quarantined: 0 } },
      { result: { total: 0 } },
      { result: { events: expect.any(Number) } },
    ]);
  });
});

describe('a record id that repeats', () => {
  const prompt = (text) => claudeSession('s1', '/shop', text)[0];
  test.each([
    ['ipx', (text) => FRAMES.ipx(0, text)],
    ['claude', prompt],
  ])('in %s adds nothing if it is identical, and is kept beside the first if it differs', async (_, record) => {
    const { box, ledger, path } = spoolOf('ipx');
    writeFileSync(path, lines([record('one'), record('one')]));
    expect((await ledger.record(path)).result).toMatchObject({ added: 1, conflicts: 0 });
    appendFileSync(path, lines([record('two'), record('one'), record('two')]));
    expect((await box.run(['--no-daemon', 'record', path])).stdout).toMatch(/Added 1 event.*1 kept beside/);
    const [first, ...rest] = await eventsIn(ledger);
    expect(rest).toMatchObject([{ conflictsWith: first.id }]);
  });

  test('is not assumed of equal lines that have none', async () => {
    const { path, frames, record, numbers } = spoolOf('jsonl');
    for (const _ of [1, 2]) {
      appendFileSync(path, frames([0, 0]));
      await record();
    }
    expect(await numbers()).toEqual([0, 0, 0, 0]);
  });
});

const ODD = 'a\u2028b \ud800 c\0d é😀';
const SAMPLES = {
  jsonl: range(0, 3).map((n) => FRAMES.jsonl(n, ODD)),
  ipx: range(0, 3).map((n) => FRAMES.ipx(n, ODD)),
  claude: [
    { type: 'summary', summary: 'A title', leafUuid: 's1-u0' },
    ...claudeSession('s1', '/shop', ODD, claudeWrite('/shop/a.ts', `${ODD}\n`), 'thanks'),
  ],
  codex: [...codexSession({}, ODD), ...codexPatch('a.ts', ODD)],
  gemini: [
    geminiHeader(),
    ...geminiMessages(ODD),
    ...[
      { status: 'executing' },
      { status: 'success', result: [{ functionResponse: { response: { output: 'ok' } } }] },
    ].map((more) => ({ id: 'r', type: 'gemini', content: 'on it', toolCalls: [{ id: 'c1', name: 'glob', ...more }] })),
  ],
};

describe.each(Object.keys(SAMPLES))('a file of %s', (format) => {
  const clean = lines(SAMPLES[format]);
  /** Records the file after each piece has been added. */
  async function recorded(pieces) {
    const box = new Sandbox();
    const ledger = box.ledger();
    const path = box.at('a.jsonl');
    for (const piece of pieces) {
      appendFileSync(path, piece);
      // Records with no time take the file's.
      utimesSync(path, 1e9, 1e9);
      await ledger.record(path, { source: 'one', format: format === 'jsonl' ? format : 'auto' });
    }
    const { result, receipt } = await ledger.sources();
    expect([result.items[0].state, result.items[0].generation, receipt.gaps]).toEqual(['current', 1, []]);
    await expectVerified(ledger);
    return comparable(await eventsIn(ledger));
  }

  test('reads as the clean one however it was saved', async () => {
    const said = async (bytes) => (await recorded([bytes])).map(({ range, ...event }) => event);
    const expected = await said(clean);
    expect(JSON.stringify(expected)).toContain(
      JSON.stringify(format === 'jsonl' ? JSON.stringify(ODD) : ODD).slice(3, -3),
    );
    const saved = {
      'a BOM': `\ufeff${clean}`,
      CRLF: clean.replaceAll('\n', '\r\n'),
      'blank lines': `\n${clean.replaceAll('\n', '\n \n\n')}`,
      'UTF-16LE': Buffer.from(`\ufeff${clean.replaceAll('\n', '\r\n')}`, 'utf16le'),
      'UTF-16BE': Buffer.from(`\ufeff${clean}`, 'utf16le').swap16(),
      'a raw NUL': clean.replaceAll('\\u0000', '\0'),
      'NULs between lines': clean.replace('\n', '\n\0\0\0\0'),
      'two records on a line': clean.replace('\n', ''),
      'no last newline': clean.trimEnd(),
    };
    for (const [how, bytes] of Object.entries(saved)) expect(await said(bytes), how).toEqual(expected);
  });

  test('gives the same events wherever a pass ends', async () => {
    const whole = await recorded([clean]);
    const each = clean.split(/(?<=\n)/);
    expect(await recorded(each)).toEqual(whole);
    for (const cut of range(1, each.length))
      expect(await recorded([each.slice(0, cut).join(''), each.slice(cut).join('')]), `line ${cut}`).toEqual(whole);
  });
});

test('a jsonl spool keeps every digit of a long number', async () => {
  const { ledger, path, record } = spoolOf('jsonl');
  writeFileSync(path, '{"id": 12345678901234567891, "a b": "\\u0063 \\"\t"}\n[123456789012345678901234567890]\n');
  await record();
  expect(await textsIn(ledger, 'other')).toEqual([
    '{"id":12345678901234567891,"a b":"c \\"\\t"}',
    '[123456789012345678901234567890]',
  ]);
  writeFileSync(path, '[123456789012345678901234567891]\n');
  await ledger.rebaseline('spool');
  expect(await record()).toMatchObject({ added: 1, known: 0 });
});

describe('what is not understood', () => {
  test.each([
    ['JSON of no known format', lines([{ level: 'info' }])],
    ['prose', 'Dear diary\n'],
    ['binary', Buffer.of(0x89, 0xff, 0x0a, 1, 2, 0x0a)],
  ])('%s is an unrecognised source, and a gap of every answer', async (_, bytes) => {
    const { box, ledger, path } = spoolOf('jsonl');
    writeFileSync(path, bytes);
    expect((await box.run(['--no-daemon', 'record', path])).stdout).toMatch(/^unrecognised .*a\.jsonl/);
    expect((await ledger.sessions()).receipt.gaps).toEqual([{ path, why: containing('unrecognised') }]);
  });

  test('a JSON file is a gap if it was named, and not if it merely lies in a folder', async () => {
    const { box, ledger } = spoolOf('jsonl');
    const folder = box.folder({ 'package.json': '{"name":"shop"}' });
    box.write({ 'named.json': '{"name":"shop"}' });
    await ledger.record([folder.path, box.at('named.json')]);
    expect((await ledger.sessions()).receipt.gaps).toMatchObject([{ path: box.at('named.json') }]);
  });

  test.each(['file', 'folder'])('is recorded once its %s is given a format', async (what) => {
    const { box, ledger, frames } = spoolOf('jsonl');
    const folder = box.folder({ 'a.jsonl': frames([0]) });
    await folder.aged('a.jsonl');
    const path = what === 'file' ? folder.at('a.jsonl') : folder.path;
    for (const format of ['auto', 'claude'])
      expect((await ledger.record(path, { format })).result.items).toMatchObject([{ state: 'unrecognised' }]);
    expect((await ledger.record(path, { format: 'jsonl' })).result).toMatchObject({ added: 1, total: 1 });
    expect((await ledger.sources()).result.items).toMatchObject([{ format: 'jsonl', state: 'current' }]);
  });

  test('is looked at again by a later build', async () => {
    const { box, ledger, path } = spoolOf('ipx');
    writeFileSync(path, lines([ipxFrame({ schema: 'renamed' })]));
    await box.aged('a.jsonl');
    expect((await ledger.record(path)).result.items).toMatchObject([{ state: 'unrecognised' }]);
    const cli = box.otherBuild({ edits: { 'src/ledger/formats/ipx.ts': [/'hackmode-ipx-http'/, "'renamed'"] } });
    expect((await command(box, ['sessions'], { cli })).result.items).toMatchObject([{ id: 'capture' }]);
  });

  test('a record of an unknown type is kept whole', async () => {
    const { ledger, path } = spoolOf('jsonl');
    const strange = { type: 'hologram', depth: 3 };
    writeFileSync(path, lines([...claudeSession('s1', '/shop', 'hi'), strange]));
    await ledger.record(path);
    expect((await textsIn(ledger, 'other')).map(JSON.parse)).toEqual([strange]);
  });
});

describe('repeated history', () => {
  const block = (text, output_tokens) => ({
    type: 'assistant',
    requestId: 'r1',
    message: { id: 'm1', content: [{ type: 'text', text }], usage: { input_tokens: 100, output_tokens } },
  });

  test('in a Claude Code fork is counted once, as is the usage of each block', async () => {
    const { box, ledger } = spoolOf('jsonl');
    const parent = claudeSession('parent', '/shop', 'first', block('a', 5), block('b', 9));
    const own = { ...parent[0], ...claudeUser('second'), uuid: 'own', parentUuid: 'parent-u2' };
    const fork = [...parent, own].map((record) => ({ ...record, sessionId: 'fork' }));
    const folder = box.folder({ 'z.jsonl': lines(parent), 'a.jsonl': lines(fork) });
    utimesSync(folder.at('z.jsonl'), 1e9, 1e9);
    expect((await ledger.record(folder.path)).result).toMatchObject({ added: 4, known: 3, conflicts: 0 });
    expect((await ledger.session('parent')).result.session).toMatchObject({ prompts: 1, tokens: 109 });
    const { session, items } = (await ledger.session('fork')).result;
    expect(session).toMatchObject({ prompts: 1, tokens: 0 });
    expect(items[0].parent).toBe((await eventsIn(ledger))[2].id);
  });

  test('in a Codex fork is one note', async () => {
    const { box, ledger } = spoolOf('jsonl');
    const turn = (ms, message) => [
      codexLine('event_msg', { type: 'task_started', turn_id: uuid7(ms) }, ms),
      codexLine('event_msg', { type: 'user_message', message }, ms),
    ];
    const parent = [...codexSession({}), ...turn(10, 'first')];
    const fork = [...codexSession({ id: uuid7(5000), forked_from_id: uuid7(0) }), ...parent, ...turn(9000, 'second')];
    await ledger.record(box.folder({ 'a.jsonl': lines(parent), 'b.jsonl': lines(fork) }).path);
    expect((await textsIn(ledger)).sort()).toEqual(['first', 'second']);
    expect((await ledger.session(uuid7(5000))).result.session).toMatchObject({ parent: uuid7(0), prompts: 1 });
  });
});

describe('sources', () => {
  test('says how each file stands, and records nothing', async () => {
    const { box, ledger, frames } = spoolOf('jsonl');
    const names = ['behind', 'changed', 'current', 'missing'];
    const folder = box.folder(Object.fromEntries(names.map((name, n) => [`${name}.jsonl`, frames([n])])));
    await ledger.record(folder.path, { format: 'jsonl' });
    const before = stateOf(box);
    appendFileSync(folder.at('behind.jsonl'), frames([7]));
    folder.write({ 'changed.jsonl': frames([8]), 'missing.jsonl': null, 'new.jsonl': frames([9]) });
    const { status, result, receipt } = await command(box, ['sources']);
    expect([status, result.folders]).toEqual([0, [folder.path]]);
    expect(result.items).toMatchObject(names.map((state) => ({ state, path: folder.at(`${state}.jsonl`) })));
    expect(receipt.gaps.map(({ path }) => path)).toEqual(
      ['behind', 'changed', 'missing', 'new'].map((name) => folder.at(`${name}.jsonl`)),
    );
    expect(stateOf(box)).toEqual(before);
  });

  test('remembers the format of a file that was empty when it was named', async () => {
    const { ledger, path, frames } = spoolOf('jsonl');
    writeFileSync(path, '');
    await ledger.record(path, { format: 'jsonl' });
    writeFileSync(path, frames([0]));
    expect((await ledger.record(path)).result).toMatchObject({ added: 1, items: [{ format: 'jsonl' }] });
  });

  test('a forgotten source is kept and not read, until it is named again', async () => {
    const { box, ledger, path, frames, record, numbers } = spoolOf('jsonl');
    writeFileSync(path, frames([0]));
    await record();
    expect((await command(box, ['sources', 'forget', 'spool'])).result).toEqual({ sources: 1, folders: 0 });
    appendFileSync(path, frames([1]));
    expect(await numbers()).toEqual([0]);
    expect((await ledger.sources()).result.items).toMatchObject([{ forgotten: true }]);
    expect((await ledger.record(path)).result.added).toBe(1);
    await expect(ledger.forget('nothing')).rejects.toMatchObject({ code: 'no-such-source' });
  });

  test('a forgotten transcript stays so when its agent moves it', async () => {
    const { box, ledger } = spoolOf('jsonl');
    const folder = box.folder({ 'a.jsonl': lines(codexSession({}, 'one')) });
    await ledger.record(folder.path);
    await ledger.forget(folder.at('a.jsonl'));
    folder.write({ 'a.jsonl': null, 'archived/a.jsonl': lines(codexSession({}, 'one', 'two')) });
    expect(await textsIn(ledger)).toEqual(['one']);
    expect((await ledger.sources()).receipt.gaps).toEqual([]);
  });

  test('a forgotten folder is no longer searched, and forgetting a lost spool ends its gap', async () => {
    const { box, ledger, frames, numbers } = spoolOf('jsonl');
    const folder = box.folder({ 'a.jsonl': frames([0]) });
    await ledger.record(folder.path, { format: 'jsonl' });
    folder.write({ 'a.jsonl': null });
    expect((await ledger.sessions()).receipt.gaps).toMatchObject([{ why: containing('sources forget') }]);
    expect((await ledger.forget(folder.path)).result).toEqual({ sources: 1, folders: 1 });
    folder.write({ 'b.jsonl': frames([1]) });
    expect((await ledger.sessions()).receipt.gaps).toEqual([]);
    expect(await numbers()).toEqual([0]);
  });

  test('a bad source never stops the others', async () => {
    const { box, ledger, path, frames, record } = spoolOf('jsonl');
    writeFileSync(path, frames([0]));
    await record();
    writeFileSync(path, frames([1]));
    const transcript = (id) => lines(claudeSession(id, '/shop', id));
    const folder = box.folder({
      'damaged.jsonl.zst': Buffer.of(0x28, 0xb5, 0x2f, 0xfd, 0xff, 0xff, 0xff),
      'locked.jsonl': transcript('locked'),
      'locked/inner.jsonl': transcript('inner'),
      'prose.jsonl': 'Dear diary\n',
      'sound.jsonl': transcript('sound'),
    });
    for (const name of ['locked.jsonl', 'locked']) chmodSync(folder.at(name), 0);
    const { status, error, receipt } = await command(box, ['record', path, 'nowhere', folder.path], {
      unprivileged: true,
    });
    expect([status, error.code]).toEqual([1, 'source-changed']);
    for (const part of ['nowhere', 'added 1 event']) expect(error.cause).toContain(part);
    expect(receipt.gaps.map((gap) => gap.path).sort()).toEqual([
      path,
      ...['damaged.jsonl.zst', 'locked', 'locked.jsonl', 'prose.jsonl'].map((name) => folder.at(name)),
    ]);
    for (const name of ['locked.jsonl', 'locked']) chmodSync(folder.at(name), 0o700);
    expect((await textsIn(ledger)).sort()).toEqual(['inner', 'locked', 'sound']);
    expect((await ledger.sources()).result.total).toBe(6);
  });

  test.each([
    [['nowhere.jsonl'], 1, 'no-such-file'],
    [['/dev/null'], 1, 'no-such-file'],
    [['.', '--source', 'x'], 2, 'bad-usage'],
    [['--format', 'jsonl'], 2, 'bad-usage'],
  ])('record %j is refused', async (args, status, code) => {
    expect(await command(new Sandbox(), ['record', ...args])).toMatchObject({ status, error: { code } });
  });
});

describe('small transcripts that share a commit', () => {
  const threeIn = (box) => {
    const [a, c] = ['a', 'c'].map((id) => lines(claudeSession(id, '/shop', `${id}1`, `${id}2`)));
    return box.folder({ 'a.jsonl': a, 'b.jsonl': a, 'c.jsonl': c }).path;
  };

  test('are recorded in order, and a copy among them is known', async () => {
    const box = new Sandbox();
    const ledger = box.ledger();
    expect((await ledger.record(threeIn(box))).result).toMatchObject({ added: 4, known: 2 });
    expect(await textsIn(ledger)).toEqual(['a1', 'a2', 'c1', 'c2']);
    await expectVerified(ledger);
  });

  test('are recorded once by two replayers in step', async () => {
    const box = new Sandbox();
    const [folder, ledger, other] = [threeIn(box), box.ledger(), box.ledger()];
    const replies = await Promise.all([ledger, other].map((each) => each.record(folder)));
    expect(replies.reduce((sum, { result }) => sum + result.added, 0)).toBe(4);
    expect((await ledger.sources()).result.items.map(({ state }) => state)).toEqual(['current', 'current', 'current']);
    await expectVerified(ledger);
  });

  test('keep no checkpoint if the commit fails', async () => {
    const box = new Sandbox();
    const ledger = box.ledger();
    await ledger.record(box.folder({}).path);
    const folder = threeIn(box);
    const before = stateOf(box);
    const failing = "WHEN new.position = 3 BEGIN SELECT RAISE(ABORT, 'disk I/O error'); END";
    sql(box, `CREATE TRIGGER fails BEFORE INSERT ON contents ${failing}`);
    await expect(ledger.record(folder)).rejects.toMatchObject({ code: 'ledger-unavailable' });
    expect(stateOf(box)).toEqual(before);
    sql(box, 'DROP TRIGGER fails');
    expect((await ledger.record(folder)).result).toMatchObject({ added: 4, known: 2 });
  });
});
