// Frames from damaged bytes, plain and compressed.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { fuzz, mutatedBytes } from '../support/mutate.ts';
import { lines, zstd } from '../support/recording.ts';
import { SAMPLES } from '../support/samples.ts';
import { Sandbox } from '../support/sandbox.ts';
import { framesOf } from './recorded.ts';

const RECORDS = Array.from({ length: 30 }, (_, n) => ({ n, text: 'the same words again' }));
/** The lines of RECORDS from `zstd -19`, with a checksum. */
const COMPRESSED = Buffer.from(
  'KLUv/WSIAz0DADLEDhGQfWOCkVLu3aVgk5+n1FUBDqWUUkoppfz/////s6USOqY86KJOF13A71odIHU4QJlFE3nDLAZpogoeHqgQ8Pv/BlAzkh4QEuH/XxH69b0nFpGHNrTwhA9e8MADBhBSFDkBlgI4ycXv',
  'base64',
);

function reader() {
  const box = new Sandbox();
  return (bytes) => framesOf(box.write({ source: bytes }).at('source'));
}

test.each([
  ['lines', lines(SAMPLES.gemini)],
  ['a document', JSON.stringify({ messages: SAMPLES.gemini }, null, 2)],
])('each byte of %s is in one frame, is blank, or is said to be held back', (_, text) => {
  const read = reader();
  return fuzz(400, mutatedBytes(text), (bytes) => {
    const { frames, heldBack, offset } = read(bytes);
    let at = 0;
    for (const frame of [...frames, { offset: heldBack ? offset : bytes.length, length: 0 }]) {
      expect(frame.offset).toBeGreaterThanOrEqual(at);
      expect(bytes.toString('utf8', at, frame.offset)).toMatch(/^[\s\0]*$/);
      at = frame.offset + frame.length;
    }
  });
});

test('the lines around a damaged one are read', () => {
  const read = reader();
  const [before, after] = [{ before: 1 }, { after: 1 }];
  return fuzz(400, mutatedBytes(JSON.stringify(SAMPLES.gemini[2])), (line) => {
    const { frames } = read(Buffer.concat([Buffer.from(lines([before])), line, Buffer.from(`\n${lines([after])}`)]));
    expect([frames[0].record, frames.at(-1).record]).toEqual([before, after]);
  });
});

test('damaged zstd gives frames, or says that it is cut short or damaged', () => {
  const read = reader();
  const whole = Buffer.concat([COMPRESSED, zstd(lines([{ last: 1 }]))]);
  expect(read(COMPRESSED).frames.map(({ record }) => record)).toEqual(RECORDS);
  return fuzz(600, fc.oneof(mutatedBytes(COMPRESSED), mutatedBytes(whole)), (bytes) => {
    let found;
    try {
      found = read(bytes);
    } catch (error) {
      return expect(error.message).toMatch(/zstd|compressed/);
    }
    const isIntact = found.frames.every(
      ({ record, why }) => why || 'last' in Object(record) || record.text === RECORDS[0].text,
    );
    const isOneFrame = bytes.length === COMPRESSED.length && bytes.subarray(0, 5).equals(COMPRESSED.subarray(0, 5));
    if (isOneFrame && !found.heldBack) expect(isIntact, 'the checksum let other content pass').toBe(true);
    if (bytes.length > 0 && found.frames.length === 0) expect(found.heldBack).toBeDefined();
  });
});
