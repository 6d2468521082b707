// Encoding and hashing without a new block of memory each time, which costs more than either does for most events.
import { hash } from 'node:crypto';

const BLOCK_BYTES = 1 << 18;
/** A UTF-16 unit takes at most three bytes. */
const LONGEST_TEXT = BLOCK_BYTES / 4 / 3;

let block = Buffer.alloc(0);
let used = 0;
const joined = Buffer.allocUnsafeSlow(BLOCK_BYTES / 4);

/** As `Buffer.from`, with a larger pool. The result keeps its whole block alive, so it is not for keeping. */
export function utf8(text: string): Buffer {
  if (text.length > LONGEST_TEXT) return Buffer.from(text);
  if (used + text.length * 3 >= block.length) [block, used] = [Buffer.allocUnsafeSlow(BLOCK_BYTES), 0];
  const start = used;
  used += block.write(text, start);
  return block.subarray(start, used);
}

/** Of the parts, one after the other. */
export function sha256(encoding: 'hex' | 'binary', parts: Uint8Array[]): string {
  let length = 0;
  for (const part of parts) {
    if (length + part.length > joined.length) return hash('sha256', Buffer.concat(parts), encoding);
    joined.set(part, length);
    length += part.length;
  }
  return hash('sha256', new Uint8Array(joined.buffer, 0, length), encoding);
}
