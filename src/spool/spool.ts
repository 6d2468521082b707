// A file of JSON records, open for one pass. Nothing here stores anything or knows what a record means.
import { closeSync } from 'node:fs';
import { openRegularFile } from '../platform/open-file.ts';
import { type Stamp, stampOf } from '../platform/stamp.ts';
import { CHUNK_BYTES, type Checkpoint, shortHash } from './checkpoint.ts';
import { type Content, PlainContent } from './content.ts';
import { type Encoding, encodingOf, HEAD_BYTES } from './encoding.ts';
import { endOf, type Range } from './frames.ts';
import { parseRecord } from './json.ts';
import { Replay } from './replay.ts';
import { Sample } from './sample.ts';
import { type Change, Tape } from './tape.ts';
import { isZstd, ZstdContent } from './zstd.ts';

export type { Change, Replay };

export class Spool {
  private sample: Sample | undefined;
  /** Apart from any replay, so that looking back never makes one decompress the file again. */
  private lookBack: { content: Content; encoding: Encoding } | undefined;

  private constructor(
    private descriptor: number | undefined,
    /** Taken at opening. Nothing is read beyond the size that it gives. */
    readonly stamp: Stamp,
  ) {}

  /** Follows a link, and refuses anything but a regular file without blocking. */
  static open(path: string): Spool {
    const nowMs = Date.now();
    const { descriptor, stats } = openRegularFile(path, true);
    return new Spool(descriptor, stampOf(stats, nowMs));
  }

  close(): void {
    const { descriptor } = this;
    this.descriptor = undefined;
    if (descriptor !== undefined) closeSync(descriptor);
  }

  /** The first good records, read as they are asked for, to tell the format by. Callers must not change them. */
  records(): Iterable<unknown> {
    return { [Symbol.iterator]: () => this.sampled().records() };
  }

  /** A hash of the first frame (up to a chunk of it), which a moved, copied or grown file shares with its original. */
  opening(): string | undefined {
    const { first } = this.sampled();
    if (!first) return undefined;
    const end = first.offset + Math.min(first.length, CHUNK_BYTES);
    return shortHash(this.lookingBack().content.read(first.offset, end)).toString('hex');
  }

  /** Checks every byte that the checkpoint covers before it gives a frame. */
  resume(from: Checkpoint): Replay | Change {
    // Its records would stay in memory for the whole pass.
    this.sample = undefined;
    return Replay.from(from, () => this.newTape());
  }

  /** The record of an earlier frame. */
  recall(range: Range): unknown {
    const { content, encoding } = this.lookingBack();
    const bytes = content.read(range.offset, endOf(range));
    const parsed = bytes.length === range.length && parseRecord(bytes, encoding);
    if (!parsed) throw new Error(`bytes ${range.offset}-${endOf(range) - 1} do not hold a record`);
    return parsed.record;
  }

  /** The bytes of an earlier frame as text, for a record that turned out to be bad. */
  textAt(range: Range): string {
    const { content, encoding } = this.lookingBack();
    return encoding.decode(content.read(range.offset, endOf(range)));
  }

  private sampled(): Sample {
    this.sample ??= new Sample(
      Replay.fromStart(() => this.newTape()),
      (range) => this.recall(range),
    );
    return this.sample;
  }

  private lookingBack(): { content: Content; encoding: Encoding } {
    if (!this.lookBack) {
      const content = this.newContent();
      this.lookBack = { content, encoding: encodingOf(content.read(0, HEAD_BYTES)) };
    }
    return this.lookBack;
  }

  private newTape(): Tape {
    return new Tape(this.newContent());
  }

  private newContent(): Content {
    const file = new PlainContent(() => this.openDescriptor(), this.stamp.size);
    return isZstd(file) ? new ZstdContent(file) : file;
  }

  /** Once closed, its number may belong to another file. */
  private openDescriptor(): number {
    if (this.descriptor === undefined) throw new Error('the spool is closed');
    return this.descriptor;
  }
}
