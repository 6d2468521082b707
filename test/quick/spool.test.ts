// Frames from files that are clean, re-saved, damaged, growing and compressed.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { appendFileSync, mkdtempSync, rmSync, symlinkSync, truncateSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterAll, describe, expect, test } from 'vitest';
import { LIMITS } from '../../src/protocol/limits.ts';
import { CHUNK_BYTES, START } from '../../src/spool/checkpoint.ts';
import { Spool } from '../../src/spool/spool.ts';

const folder = mkdtempSync(join(tmpdir(), 'candor-spool-'));
const path = join(folder, 'spool.jsonl');
afterAll(() => rmSync(folder, { recursive: true }));

const bytesOf = (...parts) => Buffer.concat(parts.map((part) => Buffer.from(part)));
const jsonl = (records) => records.map((record) => `${JSON.stringify(record)}\n`).join('');
const numbered = (count, text = 'x'.repeat(1000)) => Array.from({ length: count }, (_, n) => ({ n, text }));
const bad = (text) => ({ bad: text });

const ENCODINGS = {
  'UTF-8': (text) => Buffer.from(text),
  'UTF-16 LE': (text) => Buffer.from(`\ufeff${text}`, 'utf16le'),
  'UTF-16 BE': (text) => Buffer.from(`\ufeff${text}`, 'utf16le').swap16(),
};

function withSpool(content, use) {
  if (content !== undefined) writeFileSync(path, content);
  const spool = Spool.open(path);
  try {
    return use(spool);
  } finally {
    spool.close();
  }
}

function drain(replay, limit = Number.POSITIVE_INFINITY) {
  const frames = [];
  while (frames.length < limit) {
    const frame = replay.next();
    if (!frame) break;
    frames.push(frame);
  }
  const values = frames.map((frame) => ('record' in frame ? frame.record : bad(frame.text)));
  return { frames, values, checkpoint: replay.checkpoint(), heldBack: replay.heldBack };
}

function pass(content, from = START, limit = undefined) {
  return withSpool(content, (spool) => {
    const replay = spool.resume(from);
    return 'changed' in replay ? replay : drain(replay, limit);
  });
}

function expectSameInPasses(bytes, cuts) {
  const whole = pass(bytes);
  const frames = [];
  let last = { checkpoint: START };
  for (const cut of [...cuts, bytes.length]) {
    last = pass(bytes.subarray(0, cut), last.checkpoint);
    frames.push(...last.frames);
  }
  expect([frames, last.checkpoint, last.heldBack], `cut at ${cuts}`).toEqual([
    whole.frames,
    whole.checkpoint,
    whole.heldBack,
  ]);
}

const [A, B] = ['{"a":"é😀\u0a41\u0100\u0a41"}', '{"b":[{"c":"}\\"\\\\"}]}'];
const [a, b] = [JSON.parse(A), JSON.parse(B)];
const DOCUMENT = JSON.stringify({ messages: [a, b] }, null, 2);

const CASES = [
  ['clean lines', `${A}\n${B}\n`, [a, b]],
  ['BOMs, CRLF and blank lines', `\ufeff${A}\r\n\r\n \t\n\ufeff${B} \r\n\n`, [a, b]],
  ['U+2028 and escapes', '["\u2028","\\ud83d","\\u0000"]\n', [['\u2028', '\ud83d', '\0']]],
  ['crash padding', `${A}\0\0\n\0\0\0${B}\0\0${A}\n\0\0`, [a, b, a]],
  ['a raw NUL and tab in a string', '{"a":\t"\0\\"\t"}\n', [{ a: '\0"\t' }]],
  ['a backslash before a raw NUL', '{"a":"\\\0"}\n', [bad('{"a":"\\\0"}')]],
  ['values that are not objects', '12\nnull\n"x"\n', [12, null, 'x']],
  ['records on one line', `${A}${B} [1]\ufeff${A}\n`, [a, b, [1], a]],
  ['a last record with no newline', `${A}\n${B}`, [a, b]],
  ['garbage after a record', `${A} oops\r\n${B}\n`, [a, bad('oops'), b]],
  ['bad JSON', `{"a":}\n// ${A}\n${B}\n`, [bad('{"a":}'), bad(`// ${A}`), b]],
  ['a torn record, then whole ones', `${A}{"t":"cu${B}${A}\n`, [a, bad('{"t":"cu'), b, a]],
  ['a torn record, padding and a whole one', `{"t":\0\0${B}\n`, [bad('{"t":'), b]],
  ['a record cut after a nested object', `{"t": ${A}\n{"t":[${A}${B}\n`, [bad(`{"t": ${A}`), bad(`{"t":[${A}`), b]],
  ['a pretty-printed document', `\n${DOCUMENT.replaceAll('\n', '\r\n')}\r\n`, [{ messages: [a, b] }]],
  ['a document with no indentation', `{\n"m": [\n${A},\n${B}\n]}`, [{ m: [a, b] }]],
  ['a torn { as the first line', `{\n${A}\n${B}\n`, [bad('{'), a, b]],
  ['a torn { and more damage', `{\n"t":\n${A}\n${B}\n`, [bad('{'), bad('"t":'), a, b]],
  ['a torn { as a later line', `${A}\n{\n`, [a, bad('{')]],
];

describe.each(Object.entries(ENCODINGS))('in %s', (_, encode) => {
  test.each(CASES)('%s', (_, text, values) => {
    const bytes = encode(text);
    const whole = pass(bytes);
    expect([whole.values, whole.heldBack]).toEqual([values, undefined]);
    for (const [index, frame] of whole.frames.entries()) {
      if ('record' in frame) expect(withSpool(bytes, (spool) => spool.recall(frame))).toEqual(frame.record);
      const { checkpoint } = pass(bytes, START, index + 1);
      expect(checkpoint.offset).toBe(frame.offset + frame.length);
      expect(pass(bytes, checkpoint).frames).toEqual(whole.frames.slice(index + 1));
    }
    for (let cut = 0; cut < bytes.length; cut += 1) expectSameInPasses(bytes, [cut]);
  });

  test('any text, cut anywhere, gives the frames of one pass', () => {
    const scraps = fc.constantFrom(A, B, DOCUMENT, '\n', '\n', '\r\n', '{\n', '{"t":', ...'\ufeff\0 {}[]",\\1é😀');
    const record = fc.jsonValue({ stringUnit: 'binary', maxDepth: 2 }).map((value) => JSON.stringify({ value }));
    const texts = fc.array(fc.oneof(scraps, scraps, record), { maxLength: 20, size: 'max' });
    const property = fc.property(texts, fc.array(fc.nat(), { minLength: 1 }), (parts, places) => {
      const bytes = encode(`  ${parts.join('')}`);
      expectSameInPasses(
        bytes,
        places.map((place) => place % (bytes.length + 1)).sort((x, y) => x - y),
      );
    });
    fc.assert(property, { seed: 5, numRuns: 300 });
  });

  test('a chunk may end anywhere in a record or between two', () => {
    const unitBytes = encode('xx').length - encode('x').length;
    for (let before = 0; before < 24; before += 1) {
      const first = { t: 'x'.repeat(CHUNK_BYTES / unitBytes - before - 8) };
      const bytes = encode(`${JSON.stringify(first)}\r\n\ufeff${A}\n`);
      expect(pass(bytes).values).toEqual([first, a]);
      expectSameInPasses(bytes, [CHUNK_BYTES - 1, CHUNK_BYTES, CHUNK_BYTES + 1]);
    }
  });
});

describe('frames', () => {
  test("a range is the record's own bytes", () => {
    const { frames } = pass('\ufeff{"a":1}\r\n [2] \n');
    expect(frames).toEqual([
      { offset: 3, length: 7, record: { a: 1 } },
      { offset: 13, length: 3, record: [2] },
    ]);
  });

  test('UTF-16 needs no BOM', () => {
    const little = Buffer.from(`\n${A}\n`, 'utf16le');
    for (const bytes of [little, Buffer.from(little).swap16()]) {
      expect(pass(bytes).values).toEqual([a]);
      for (let cut = 0; cut < 8; cut += 1) expectSameInPasses(bytes, [cut]);
    }
  });

  test('a reason quotes nothing from the file', () => {
    expect(pass(bytesOf('hunter2\n{"a":"', [0xff], `"}\n${B}\n`)).frames).toMatchObject([
      { why: 'it is not valid JSON', text: 'hunter2' },
      { why: 'it is not valid UTF-8', text: '{"a":"\ufffd"}' },
      { record: b },
    ]);
  });

  test('no part of a cut record is taken for a record', () => {
    const text = JSON.stringify({ a: [a, b, {}], s: ['x{', ':1}', A, '{}'], o: { p: b } });
    for (let cut = 2; cut < text.length; cut += 1)
      expect(pass(`${text.slice(0, cut)}\n`).frames).toMatchObject([{ why: 'it is not valid JSON' }]);
  });

  test.each([`{"a":`, '12', `${B.slice(0, -1)}`])('the unfinished line %s is held back', (rest) => {
    expect(pass(`[1]\n\n${rest}`)).toMatchObject({
      values: [[1]],
      checkpoint: { offset: 5 },
      heldBack: 'its last line is unfinished',
    });
  });

  test('a half-written document is held back whole', () => {
    for (let cut = 2; cut < DOCUMENT.length; cut += 1)
      expect(pass(DOCUMENT.slice(0, cut))).toMatchObject({ frames: [], heldBack: expect.stringContaining('document') });
  });

  test('padding at the end may be overwritten', () => {
    expect(pass(`${A}\n${B}\n`, pass(`${A}\n\0\0\0`).checkpoint).values).toEqual([b]);
  });

  test('a line or document over the limit is never parsed, and one at the limit is', () => {
    const line = (length) => bytesOf('["', Buffer.alloc(length - 4, 'x'), '"]');
    const long = line(LIMITS.recordBytes + 3 * CHUNK_BYTES);
    const held = pass(bytesOf('[1]\n', long));
    expect(held).toMatchObject({ checkpoint: pass('[1]\n').checkpoint, heldBack: expect.stringContaining('64 MiB') });
    expect(pass(bytesOf('[1]\n', long, `\r\n${A}\n`), held.checkpoint).frames).toMatchObject([
      { offset: 4, length: long.length, why: 'the line is longer than 64 MiB', text: '' },
      { record: a },
    ]);
    expect(pass(bytesOf('{\n "a":', long, '\n}\n')).heldBack).toBe(
      'it is one JSON document, which is longer than 64 MiB',
    );
    expect(pass(bytesOf(line(LIMITS.recordBytes), '\r\n')).values[0][0].length).toBe(LIMITS.recordBytes - 4);
  });

  test('any amount of padding may come before a record', () => {
    writeFileSync(path, `${A}\n`);
    truncateSync(path, LIMITS.recordBytes + CHUNK_BYTES);
    appendFileSync(path, `${B}\n`);
    expect(pass().values).toEqual([a, b]);
  });
});

describe('a checkpoint', () => {
  const bytes = Buffer.from(jsonl(numbered(700)));
  const changedAt = (offset) => Buffer.from(bytes).fill('y', offset, offset + 1);

  test('holds the first 16 bytes of the SHA-256 of each 256 KiB', () => {
    const hashes = [0, 262144, 524288].map((from) =>
      createHash('sha256')
        .update(bytes.subarray(from, from + 262144))
        .digest()
        .subarray(0, 16),
    );
    expect(pass(bytes).checkpoint).toEqual({ offset: bytes.length, hashes: Buffer.concat(hashes) });
  });

  test('locates a change anywhere in the prefix', () => {
    const { checkpoint } = pass(bytes);
    expect(pass(changedAt(300_000), checkpoint)).toEqual({
      changed: { offset: 262144, length: 262144 },
      why: 'bytes 262144-524287 differ from what was recorded',
    });
    expect(pass(changedAt(0), checkpoint).changed.offset).toBe(0);
    expect(pass(changedAt(bytes.length - 1), checkpoint).changed).toEqual({
      offset: 524288,
      length: bytes.length - 524288,
    });
    expect(pass(bytes.subarray(0, 10), checkpoint).why).toBe(`it has 10 bytes, and ${bytes.length} were recorded`);
  });

  test('is of the bytes that were parsed, even if the file changes during the pass', () => {
    const { checkpoint } = withSpool(bytes, (spool) => {
      const replay = spool.resume(START);
      replay.next();
      writeFileSync(path, changedAt(20));
      return drain(replay);
    });
    expect(checkpoint).toEqual(pass(bytes).checkpoint);
  });
});

describe('a spool', () => {
  test('reads no further than the size it had when opened', () => {
    withSpool(`${A}\n`, (spool) => {
      appendFileSync(path, `${B}\n`);
      const replay = spool.resume(START);
      expect([drain(replay).values, replay.fileBytesRead]).toEqual([[a], spool.stamp.size]);
    });
  });

  test('follows a link, and refuses what is not a file', () => {
    writeFileSync(path, A);
    symlinkSync(path, join(folder, 'link'));
    const spool = Spool.open(join(folder, 'link'));
    expect([...spool.records()]).toEqual([a]);
    spool.close();
    expect(() => spool.resume(START)).toThrow('closed');
    execFileSync('mkfifo', [join(folder, 'fifo')]);
    for (const name of ['fifo', '.']) expect(() => Spool.open(join(folder, name))).toThrow('not a regular file');
    expect(() => Spool.open(join(folder, 'missing'))).toThrow(expect.objectContaining({ code: 'ENOENT' }));
  });

  test('gives its first good records as often as asked', () => {
    const records = numbered(250, 'x'.repeat(30_000));
    withSpool(`oops\n${jsonl(records)}`, (spool) => {
      const sample = spool.records();
      const [first] = sample;
      expect(first).toEqual(records[0]);
      for (const each of [sample, spool.records()]) expect([...each]).toEqual(records.slice(0, 200));
    });
  });

  test('has the same opening as it grows', () => {
    const opening = (content) => withSpool(content, (spool) => spool.opening());
    expect(['', '\n', '{"a'].map(opening)).toEqual([undefined, undefined, undefined]);
    expect(opening(A)).toMatch(/^[0-9a-f]{32}$/);
    expect(opening(`${A}\r\n${B}\n`)).toBe(opening(A));
    expect(opening(B)).not.toBe(opening(A));
  });
});

describe('zstd', () => {
  // `zstd -19` of these records: one compressed block, with a content size and a checksum.
  const SAMPLE_RECORDS = numbered(60, 'é😀 sample');
  const SAMPLE = Buffer.from(
    'KLUv/WR2BuUDAKIFExuwqQMMcyRJwivMQJHCjFcYp1vaJmWKhMpOcCCZmZmZmYiIiIiI////v23btt22bdseRkEk3gWiawmjIE0gTdRVWcfOeZpzwsBuOSg8qBHg7/8ZsDNKBxEkBP+fEKj8Tdd1HooQggbUP/isp3nYmU7guj1LCy0AWwWW8MoK',
    'base64',
  );

  const MAGIC = [0x28, 0xb5, 0x2f, 0xfd];
  const block = (type, size, body) => bytesOf([(size << 3) | (type << 1), size >> 5, size >> 13], body);
  const repeated = (character, count) => block(1, count, character);
  const END = Buffer.of(1, 0, 0);
  const frameOf = (...blocks) => bytesOf(MAGIC, [0, 0x38], ...blocks, END);
  function stored(text, size = 100_000) {
    const bytes = Buffer.from(text);
    const parts = Array.from({ length: Math.ceil(bytes.length / size) }, (_, at) =>
      bytes.subarray(at * size, (at + 1) * size),
    );
    return bytesOf(...parts.map((part) => block(0, part.length, part)));
  }

  test('a compressed file reads as the plain one, and resumes where that ended', () => {
    expect(pass(SAMPLE)).toEqual(pass(jsonl(SAMPLE_RECORDS)));
    const { checkpoint } = pass(jsonl(SAMPLE_RECORDS.slice(0, 50)));
    expect(pass(SAMPLE, checkpoint).values).toEqual(SAMPLE_RECORDS.slice(50));
    expect(pass(frameOf(stored('[1]\n')), checkpoint).why).toContain('it has 4 bytes');
  });

  test.each([1, 2, 7, 100])('frames follow each other, in blocks of %i bytes', (size) => {
    const skippable = bytesOf([0x50, 0x2a, 0x4d, 0x18, 2, 0, 0, 0], 'xx');
    const bytes = bytesOf(skippable, frameOf(stored(`${A}\n`, size), repeated('\n', 9)), frameOf(), SAMPLE, skippable);
    expect(pass(bytes).values).toEqual([a, ...SAMPLE_RECORDS]);
  });

  test('records can be recalled in any order during a replay', () => {
    const gap = Array(100).fill(repeated('\n', 128 * 1024));
    const bytes = frameOf(stored(jsonl(numbered(300))), ...gap, stored(`${A}\n${B}\n`));
    withSpool(bytes, (spool) => {
      const replay = spool.resume(START);
      const { frames } = drain(replay, 301);
      for (const at of [300, 0, 299, 150]) expect(spool.recall(frames[at])).toEqual(frames[at].record);
      expect([drain(replay).values, replay.fileBytesRead]).toEqual([[b], bytes.length]);
    });
  });

  test('a cut stream is an error, every time it is asked', () => {
    for (let cut = 4; cut < SAMPLE.length; cut += 1) expect(() => pass(SAMPLE.subarray(0, cut))).toThrow('cut short');
    withSpool(frameOf(stored(jsonl(numbered(700)))).subarray(0, -9), (spool) => {
      const replay = spool.resume(START);
      for (const _ of [1, 2]) expect(() => drain(replay)).toThrow('the zstd stream is cut short');
    });
  });

  test('a damaged stream is an error', () => {
    const outcomes = new Set();
    for (let at = 4; at < SAMPLE.length; at += 1) {
      try {
        outcomes.add(jsonl(pass(Buffer.from(SAMPLE).fill(SAMPLE[at] ^ 0x41, at, at + 1)).values));
      } catch (error) {
        outcomes.add(error.message);
      }
    }
    // A few bits of a block have no effect on what it decodes to.
    outcomes.delete(jsonl(SAMPLE_RECORDS));
    expect(outcomes).toContain('the zstd stream is damaged: its checksum does not match');
    expect([...outcomes].filter((outcome) => !outcome.startsWith('the zstd stream '))).toEqual([]);
    expect(() => pass(bytesOf(SAMPLE, A))).toThrow('other data follows');
    expect(() => pass(bytesOf(MAGIC, [0, 0xa0], END))).toThrow('a window of more than 128 MiB');
  });
});
