/**
 * For bytes that go into a cache. A short buffer from Node is a view of a block of 8 or 16 KiB, all of which it would
 * keep alive, unseen by the cache's count.
 */
export function withoutSlack(bytes: Buffer): Buffer {
  // guard: cache-slack
  if (bytes.buffer.byteLength === bytes.length) return bytes;
  const own = Buffer.allocUnsafeSlow(bytes.length);
  bytes.copy(own);
  return own;
}
