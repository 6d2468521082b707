// The frames of a source from a checkpoint on. Wherever a growing file is cut into passes, the frames are the same.
import { LIMITS, mebibytes } from '../protocol/limits.ts';
import type { Checkpoint } from './checkpoint.ts';
import { type Encoding, encodingOf, HEAD_BYTES } from './encoding.ts';
import { endOf, type Frame } from './frames.ts';
import { parseRecord } from './json.ts';
import { type Line, lineAt, skipBlanks } from './lines.ts';
import { Passage } from './passage.ts';
import type { Change, Tape } from './tape.ts';

const LIMIT = mebibytes(LIMITS.recordBytes);
const CLOSING_BRACE = 0x7d;
const UNFINISHED = 'its last line is unfinished';

export class Replay {
  /** After the end: why text remains unread. Blanks with no newline after them remain too, but need no reason. */
  heldBack: string | undefined;
  private readonly frames = this.read();
  private failure: { error: unknown } | undefined;
  private textStart: number | undefined;

  private constructor(
    private readonly tape: Tape,
    private readonly encoding: Encoding,
    private readonly newTape: () => Tape,
  ) {}

  static fromStart(newTape: () => Tape): Replay {
    const tape = newTape();
    return new Replay(tape, encodingOf(tape.slice(0, HEAD_BYTES)), newTape);
  }

  static from(checkpoint: Checkpoint, newTape: () => Tape): Replay | Change {
    const replay = Replay.fromStart(newTape);
    return replay.tape.windTo(checkpoint) ?? replay;
  }

  /** For progress against the file's size, which offsets do not give if it is compressed. */
  get fileBytesRead(): number {
    return this.tape.fileBytesRead;
  }

  next(): Frame | undefined {
    // A generator that threw looks finished, and a failure must never look like the end of the file.
    if (this.failure) throw this.failure.error;
    try {
      const { done, value: frame } = this.frames.next();
      if (done) return undefined;
      this.tape.consume(endOf(frame));
      return frame;
    } catch (error) {
      this.failure = { error };
      throw error;
    }
  }

  /** Just after the last frame returned. After the end, it includes trailing blank lines. */
  checkpoint(): Checkpoint {
    return this.tape.checkpoint();
  }

  private *read(): Generator<Frame, void> {
    const { tape, encoding } = this;
    // UTF-16 with no BOM is taken for UTF-8 while it is shorter than HEAD_BYTES, so a pass may have ended in an LF.
    let from: number | undefined = tape.consumed + (tape.consumed % encoding.unitBytes);
    while (from !== undefined) {
      const offset = skipBlanks(tape, encoding, from);
      if (offset === undefined) return;
      const line = lineAt(tape, encoding, offset);
      const usual = this.soleObjectOf(line);
      if (usual) yield usual;
      from = usual ? line.newline : yield* this.readUnusual(line);
    }
  }

  /** Nearly every line is one object, and needs no more than this. */
  private soleObjectOf({ offset, length, bytes, newline }: Line): Frame | undefined {
    const { encoding } = this;
    if (!bytes || newline === undefined || encoding.unitAt(bytes, length - encoding.unitBytes) !== CLOSING_BRACE)
      return undefined;
    const parsed = parseRecord(bytes, encoding);
    return parsed && { offset, length, record: parsed.record };
  }

  /** The result is where to go on, unless the pass ends here. */
  private *readUnusual(line: Line): Generator<Frame, number | undefined> {
    const { offset, length, bytes, newline } = line;
    const document = this.opensDocument(line) ? this.documentAt(offset) : undefined;
    if (typeof document === 'string') return this.holdBack(document);
    if (document) {
      yield document;
      return endOf(document);
    }
    if (bytes) {
      const { hasMore } = yield* new Passage(bytes, offset, this.encoding).frames(newline !== undefined);
      return hasMore ? this.holdBack(UNFINISHED) : newline;
    }
    if (newline === undefined) return this.holdBack(`${UNFINISHED}, and longer than ${LIMIT}`);
    yield { offset, length, why: `the line is longer than ${LIMIT}`, text: '' };
    return newline;
  }

  private holdBack(why: string): undefined {
    this.heldBack = why;
  }

  /** Whether this is a lone `{` with nothing but blanks before it in the file. */
  private opensDocument({ offset, bytes, newline }: Line): boolean {
    if (newline === undefined || !bytes || this.encoding.decode(bytes).trim() !== '{') return false;
    this.textStart ??= skipBlanks(this.newTape(), this.encoding, 0);
    return offset === this.textStart;
  }

  /** A pretty-printed document, or why it is held back, or nothing if the `{` was the start of a torn line. */
  private documentAt(offset: number): Frame | string | undefined {
    const limit = offset + LIMITS.recordBytes;
    const passage = new Passage(this.tape.slice(offset, limit), offset, this.encoding);
    const frame = passage.recordAt(0);
    if (frame || passage.hasLineOfItsOwn()) return frame;
    const isTooLong = this.tape.slice(limit, limit + 1).length > 0;
    return `it is one JSON document, which is ${isTooLong ? `longer than ${LIMIT}` : 'unfinished or damaged'}`;
  }
}
