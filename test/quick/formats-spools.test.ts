// IPX and plain JSONL spools. All frames are synthetic.
import { brotliCompressSync, deflateRawSync, deflateSync, gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { BadRecord } from '../../src/ledger/formats/format.ts';
import { FORMATS } from '../../src/ledger/formats/registry.ts';
import { conflictsIn, readAll, readBothWays, stored } from '../support/formats.ts';
import { base64, ipxFrame as frame, ipxHeaders, PNG } from '../support/transcripts.ts';

const message = (headers, body = '') => ({ headers_raw_b64: ipxHeaders(headers), body_raw_b64: base64(body) });
const answered = (headers, body) => readBothWays('ipx', [frame({ response: message(headers, body) })])[0];

describe('synthetic IPX frames', () => {
  test('become one exchange each, with headers and bodies decoded', () => {
    expect(answered({ Server: 'tëst' }, 'héllo')).toMatchObject({
      session: 'capture',
      kind: 'exchange',
      time: 1700000000250,
      text: 'GET https://shop.example/a?b=1\n\n200\nServer: tëst\n\nhéllo',
    });
  });

  test.each([
    ['gzip', gzipSync],
    ['br', brotliCompressSync],
    ['deflate', deflateSync],
    ['deflate', deflateRawSync],
    ['gzip, br', (text) => brotliCompressSync(gzipSync(text))],
    ['gzip', (alreadyDecoded) => alreadyDecoded],
  ])('expand a body marked %s', (encoding, compress) => {
    expect(answered({ 'Content-Encoding': encoding }, compress('hello')).text).toMatch(/\n\nhello$/);
  });

  test('keep only the hash of a body that is binary, damaged or too large', () => {
    const binary = answered({ 'Content-Type': 'image/png' }, PNG.bytes);
    expect(binary).toMatchObject({ capture: { state: 'partial' }, data: { response: { body: PNG.fingerprint } } });
    const gzip = { 'Content-Encoding': 'gzip' };
    expect(answered(gzip, gzipSync('hello').subarray(0, 12)).capture.why).toContain('could not be decompressed');
    expect(answered(gzip, gzipSync(Buffer.alloc(17e6, 'a'))).capture.why).toContain('more than 16 MB');
  });

  test('name the values that are secret by their place, and their echoes', () => {
    const request = message({ AUTHORIZATION: 'Bearer plain-words', Cookie: 'a=1', Accept: 'x' });
    const response = message({ 'Set-Cookie': 'sid=2; Path=/' }, 'you sent plain-words');
    const [{ secrets }] = readAll('ipx', [frame({ request, response })]);
    expect(secrets.map(({ value }) => value)).toEqual(['Bearer plain-words', 'plain-words', 'a=1', 'sid=2; Path=/']);
  });

  test('are the same in any key order, and conflict when they differ', () => {
    const reordered = Object.fromEntries(Object.entries(frame()).reverse());
    const events = stored(readAll('ipx', [frame(), reordered, frame({ response: { status_code: 500 } })]));
    expect([events.length, conflictsIn(events).length]).toEqual([2, 1]);
  });

  test.each([
    ['version is 2', { version: 2, spool_id: 'later' }],
    ['schema', { schema: 'other' }],
    ['exchange_id', { exchange_id: '' }],
    ['before timestamp_start', { timestamp_end: 1 }],
    ['Unix seconds', { timestamp_end: 1e300 }],
    ['request.port', { request: { port: 0 } }],
    ['request.scheme', { request: { scheme: 'ftp' } }],
    ['status_code', { response: { status_code: 600 } }],
    ['body_raw_b64', { response: { body_raw_b64: 'not base64!' } }],
    ['headers_raw_b64', { request: { headers_raw_b64: [['YQ==']] } }],
  ])('are refused for "%s", even as the first of a spool', (why, fault) => {
    const errors = [];
    const records = [frame(fault), frame()];
    expect(FORMATS.ipx.recognise(records, '')).toMatchObject({ is: 'this', sourceId: 'spool' });
    expect(readAll('ipx', records, { onError: (error) => errors.push(error) })).toHaveLength(1);
    expect(errors).toEqual([expect.any(BadRecord)]);
    expect(errors[0].message).toContain(why);
  });

  test.each(['spool_id', 'operation_id', 'capture_session_id'])('are refused with another %s', (field) => {
    expect(() => readAll('ipx', [frame(), frame({ [field]: 'other' })], { resume: true })).toThrow(/another spool/);
  });
});

test('synthetic JSONL gives one event for each value, repeats included', () => {
  const events = stored(readBothWays('jsonl', [{ a: 1 }, { a: 1 }, null, 'x']));
  expect(events.map(({ session, kind, text }) => `${session} ${kind} ${text}`)).toEqual(
    ['{"a":1}', '{"a":1}', 'null', '"x"'].map((text) => `source-1 other ${text}`),
  );
});
