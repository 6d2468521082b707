// Decodes a captured HTTP body, so that the secret scan sees its text.
import { isUtf8 } from 'node:buffer';
import { brotliDecompressSync, gunzipSync, inflateRawSync, inflateSync } from 'node:zlib';
import { errorCode } from '../../../platform/errors.ts';
import { formatSize } from '../../../platform/sizes.ts';
import { decodeText, looksBinary } from '../../../platform/text.ts';

/** Its text, or what stands in the way, in words that follow "the body". */
export type Body = { text: string } | { why: string };

const MAX_EXPANDED_BYTES = 16_000_000;
const MAX_ENCODINGS = 3;
const BOUND = { maxOutputLength: MAX_EXPANDED_BYTES };
const TEXT_TYPE = /^text\/|json|xml|javascript|x-www-form-urlencoded/i;

const DECODERS = new Map<string, (bytes: Buffer) => Buffer>([
  ['gzip', (bytes) => gunzipSync(bytes, BOUND)],
  ['x-gzip', (bytes) => gunzipSync(bytes, BOUND)],
  ['br', (bytes) => brotliDecompressSync(bytes, BOUND)],
  // Servers send this both with and without the zlib header.
  ['deflate', (bytes) => (((bytes[0] ?? 0) & 0x0f) === 8 ? inflateSync : inflateRawSync)(bytes, BOUND)],
]);

function expand(raw: Buffer, encodings: string[]): Buffer | string {
  let bytes = raw;
  for (const encoding of encodings.toReversed()) {
    const decode = DECODERS.get(encoding);
    if (!decode || encodings.length > MAX_ENCODINGS) return 'has an encoding that is not supported';
    try {
      bytes = decode(bytes);
    } catch (error) {
      const code = errorCode(error);
      if (code === undefined) throw error;
      return code === 'ERR_BUFFER_TOO_LARGE'
        ? `expands to more than ${formatSize(MAX_EXPANDED_BYTES)}`
        : `could not be decompressed (${code})`;
    }
  }
  return bytes;
}

function isPlainText(bytes: Buffer): boolean {
  return isUtf8(bytes) && !bytes.some((byte) => byte < 9 || (byte > 13 && byte < 27));
}

export function decodeBody(raw: Buffer, contentEncoding: string, contentType: string): Body {
  const encodings = contentEncoding.toLowerCase().match(/[^\s,]+/g) ?? [];
  const bytes = expand(
    raw,
    encodings.filter((name) => name !== 'identity'),
  );
  // A proxy may have decoded the body and left the header.
  if (typeof bytes === 'string') return isPlainText(raw) ? { text: raw.toString() } : { why: bytes };
  if (isPlainText(bytes)) return { text: bytes.toString() };
  return TEXT_TYPE.test(contentType) && !looksBinary(bytes) ? { text: decodeText(bytes) } : { why: 'is binary' };
}
