// One pass over a source. Each chunk is read once, so the bytes that are hashed are the bytes that are parsed,
// whatever happens to the file meanwhile.
import { CHUNK_BYTES, type Checkpoint, recordedHash, shortHash } from './checkpoint.ts';
import type { Content } from './content.ts';
import type { Range } from './frames.ts';

/** Where and how a source is no longer what a checkpoint says. */
export interface Change {
  changed: Range;
  why: string;
}

const NOTHING = Buffer.alloc(0);

const chunkOf = (offset: number): number => Math.floor(offset / CHUNK_BYTES);

export class Tape {
  /** Where the checkpoint is. */
  consumed = 0;
  /** Of the whole chunks read so far. */
  private readonly hashes: Buffer[] = [];
  private readonly held = new Map<number, Buffer>();
  private ended = false;

  constructor(private readonly content: Content) {}

  get fileBytesRead(): number {
    return this.content.fileBytesRead;
  }

  /** Consumes the prefix that a checkpoint covers, unless it has changed. */
  windTo(recorded: Checkpoint): Change | undefined {
    for (let offset = 0; offset < recorded.offset; offset += CHUNK_BYTES) {
      const length = Math.min(CHUNK_BYTES, recorded.offset - offset);
      const found = this.chunkAt(offset).length;
      if (found < length) {
        // What is left of this chunk cannot be checked either.
        const changed = { offset, length: recorded.offset - offset };
        return { changed, why: `it has ${offset + found} bytes, and ${recorded.offset} were recorded` };
      }
      // guard: prefix-fingerprint
      if (!this.hashOf(offset, length).equals(recordedHash(recorded, chunkOf(offset)))) {
        const why = `bytes ${offset}-${offset + length - 1} differ from what was recorded`;
        return { changed: { offset, length }, why };
      }
      this.consume(offset + length);
    }
    return undefined;
  }

  /** The chunk in which `offset` lies. Only the last is short, and those after it are empty. */
  chunkAt(offset: number): Buffer {
    const index = chunkOf(offset);
    while (!this.ended && this.hashes.length <= index) this.readChunk();
    const chunk = this.held.get(index);
    if (!chunk && index < this.hashes.length) throw new RangeError(`byte ${offset} is no longer held`);
    return chunk ?? NOTHING;
  }

  /** The bytes from `from` up to `to`, or fewer if the source ends first. */
  slice(from: number, to: number): Buffer {
    const parts: Buffer[] = [];
    for (let at = from; at < to; ) {
      const within = at % CHUNK_BYTES;
      const part = this.chunkAt(at).subarray(within, within + to - at);
      if (part.length === 0) break;
      parts.push(part);
      at += part.length;
    }
    return parts.length === 1 ? (parts[0] as Buffer) : Buffer.concat(parts);
  }

  consume(offset: number): void {
    const leavesChunk = chunkOf(offset) > chunkOf(this.consumed);
    this.consumed = offset;
    if (leavesChunk) this.forgetBefore(offset);
  }

  /** Frees earlier chunks, except the one that the checkpoint still needs. */
  forgetBefore(offset: number): void {
    for (const index of this.held.keys())
      if (index < chunkOf(offset) && index !== chunkOf(this.consumed)) this.held.delete(index);
  }

  checkpoint(): Checkpoint {
    const offset = this.consumed;
    const partial = offset % CHUNK_BYTES;
    const hashes = this.hashes.slice(0, chunkOf(offset));
    if (partial > 0) hashes.push(this.hashOf(offset - partial, partial));
    return { offset, hashes: Buffer.concat(hashes) };
  }

  private hashOf(chunkStart: number, length: number): Buffer {
    if (length === CHUNK_BYTES) return this.hashes[chunkOf(chunkStart)] as Buffer;
    return shortHash(this.chunkAt(chunkStart).subarray(0, length));
  }

  private readChunk(): void {
    const index = this.hashes.length;
    const chunk = this.content.read(index * CHUNK_BYTES, (index + 1) * CHUNK_BYTES);
    this.held.set(index, chunk);
    if (chunk.length === CHUNK_BYTES) this.hashes.push(shortHash(chunk));
    else this.ended = true;
  }
}
