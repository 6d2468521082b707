// The lines of an MCP client, captured HTTP bodies, and the URL of a team's store, which is only parsed.
import { PassThrough, Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { brotliCompressSync, deflateRawSync, deflateSync, gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { decodeBody } from '../../src/ledger/formats/shared/http-body.ts';
import { addressOf } from '../../src/ledger/team/address.ts';
import { boundedRequests } from '../../src/mcp/bounded-requests.ts';
import { LIMITS } from '../../src/protocol/limits.ts';
import { fuzz, mutatedBytes, mutatedText } from '../support/mutate.ts';

// A receipt names the build, which source has none of.
vi.mock('../../src/app/receipt.ts', () => ({ receiptOf: () => ({}) }));

test('each line of an MCP client is passed on whole, or refused once for its length', () => {
  const request = mutatedBytes('{"jsonrpc":"2.0","id":7,"method":"tools/call","params":{"name":"find"},"id":"a"}');
  const padding = fc.constantFrom(0, 0, LIMITS.requestBytes - 90, LIMITS.requestBytes);
  const requests = fc.array(fc.tuple(request, padding), { maxLength: 3 });
  return fuzz(40, fc.tuple(requests, fc.integer({ min: 30_000, max: 70_000 })), async ([all, size]) => {
    const text = all.map(([bytes, n]) => `${bytes.toString('latin1').replace('find', 'x'.repeat(n))}\n`).join('');
    const chunks = Array.from({ length: Math.ceil(text.length / size) }, (_, n) =>
      Buffer.from(text.slice(n * size, (n + 1) * size), 'latin1'),
    );
    const output = new PassThrough();
    const passed = (await buffer(boundedRequests(Readable.from(chunks), output))).toString('latin1');
    const refusals = (await buffer(output.end())).toString().split('\n').slice(0, -1);
    const lines = text.match(/[^\n]*\n/g) ?? [];
    const short = lines.filter(({ length }) => length <= LIMITS.requestBytes);
    expect(passed === short.join(''), 'the short lines').toBe(true);
    expect(refusals).toHaveLength(lines.length - short.length);
    for (const line of refusals) expect(JSON.parse(line).error.message).toMatch(/^request-too-large/);
  });
});

test('a damaged HTTP body gives text, or says why not', () => {
  const text = JSON.stringify({ words: 'the same words again '.repeat(20) });
  const bodies = [
    ['gzip', gzipSync(text)],
    ['br', brotliCompressSync(text)],
    ['deflate', deflateSync(text)],
    ['deflate', deflateRawSync(text)],
    ['gzip, br', brotliCompressSync(gzipSync(text))],
    ['identity', Buffer.from(`\ufeff${text}`, 'utf16le')],
  ].map(([encoding, bytes]) => {
    expect(decodeBody(bytes, encoding, 'application/json')).toEqual({ text });
    return fc.tuple(mutatedBytes(bytes), fc.oneof(fc.constant(encoding), mutatedText(encoding)));
  });
  return fuzz(600, fc.oneof(...bodies), ([bytes, encoding]) => {
    const body = decodeBody(bytes, encoding, 'application/json');
    expect(body.text ?? body.why).toBeTypeOf('string');
  });
});

test("a damaged store's URL is refused by name, or is shown without its password", () => {
  const password = 'hunter2';
  // With either mark gone, the password is a part of the user's name or of the host.
  const url = fc
    .tuple(mutatedText('postgres://ada'), mutatedText(password), mutatedText('db.example:5432/team?sslmode=require'))
    .chain((parts) => fc.nat(2).map((at) => ['postgres://ada', password, 'db.example/team'].with(at, parts[at])))
    .map(([start, secret, end]) => `${start}:${secret}@${end}`);
  return fuzz(1000, url, (text) => {
    let shown;
    try {
      shown = addressOf(text).name;
    } catch (error) {
      expect(error.code, error.stack).toBe('bad-usage');
      shown = error.message;
    }
    expect(shown).not.toContain(password);
  });
});
