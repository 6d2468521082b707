/** Splits a byte stream at 0x0A and nowhere else (`readline` may also split at U+2028). */
export class LineSplitter {
  private parts: Buffer[] = [];
  /** The length of the unfinished line held back. */
  heldBytes = 0;

  *push(chunk: Buffer): Generator<Buffer> {
    let start = 0;
    for (let end = chunk.indexOf(0x0a); end >= 0; end = chunk.indexOf(0x0a, start)) {
      const line = Buffer.concat([...this.parts, chunk.subarray(start, end)]);
      this.parts = [];
      this.heldBytes = 0;
      start = end + 1;
      yield line;
    }
    this.parts.push(chunk.subarray(start));
    this.heldBytes += chunk.length - start;
  }
}
