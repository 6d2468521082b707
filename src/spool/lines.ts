// Finds the lines on a tape. Only LF ends one.
import { LIMITS } from '../protocol/limits.ts';
import { CHUNK_BYTES } from './checkpoint.ts';
import { type Encoding, isBlank } from './encoding.ts';
import type { Range } from './frames.ts';
import type { Tape } from './tape.ts';

/** Without its line end. */
export interface Line extends Range {
  /** Absent for a line over the limit. */
  bytes: Buffer | undefined;
  /** Where its LF is, if it has one yet. */
  newline: number | undefined;
}

const LF = 0x0a;
const CR = 0x0d;

/**
 * The offset of the next text at or after `from`, if there is any. Blank lines are consumed on the way, but
 * not blanks with no newline after them: NULs at the end of a file may yet be overwritten with a record.
 */
export function skipBlanks(tape: Tape, encoding: Encoding, from: number): number | undefined {
  const { unitBytes, bom } = encoding;
  let chunk: Buffer = tape.chunkAt(from);
  let chunkStart = from - (from % CHUNK_BYTES);
  for (let at = from; ; ) {
    if (at - chunkStart >= CHUNK_BYTES) {
      tape.forgetBefore(at);
      chunk = tape.chunkAt(at);
      chunkStart += CHUNK_BYTES;
    }
    const within = at - chunkStart;
    if (within + unitBytes > chunk.length) return within < chunk.length ? at : undefined;
    const unit = encoding.unitAt(chunk, within);
    if (isBlank(unit)) at += unitBytes;
    else if (chunk[within] === bom[0] && tape.slice(at, at + bom.length).equals(bom)) at += bom.length;
    else return at;
    if (unit === LF) tape.consume(at);
  }
}

/** The line, or the rest of one, that starts at `offset`. */
export function lineAt(tape: Tape, encoding: Encoding, offset: number): Line {
  const { unitBytes } = encoding;
  const { end, isFinished } = endOfLine(tape, encoding, offset);
  const last = end - unitBytes;
  const hasCr = isFinished && encoding.unitAt(tape.chunkAt(last), last % CHUNK_BYTES) === CR;
  const length = (hasCr ? last : end) - offset;
  const bytes = length > LIMITS.recordBytes ? undefined : tape.slice(offset, offset + length);
  return { offset, length, bytes, newline: isFinished ? end : undefined };
}

function endOfLine(tape: Tape, encoding: Encoding, offset: number): { end: number; isFinished: boolean } {
  for (let chunkStart = offset - (offset % CHUNK_BYTES); ; chunkStart += CHUNK_BYTES) {
    const chunk = tape.chunkAt(chunkStart);
    const found = indexOfNewline(chunk, Math.max(0, offset - chunkStart), encoding);
    if (found >= 0) return { end: chunkStart + found, isFinished: true };
    if (chunk.length < CHUNK_BYTES) return { end: chunkStart + chunk.length, isFinished: false };
    if (chunkStart - offset > LIMITS.recordBytes) tape.forgetBefore(chunkStart);
  }
}

function indexOfNewline(chunk: Buffer, from: number, { unitBytes, newline }: Encoding): number {
  if (unitBytes === 1) return chunk.indexOf(LF, from);
  let found = chunk.indexOf(newline, from);
  // At an odd offset, the bytes are halves of two other characters.
  while (found % 2 === 1) found = chunk.indexOf(newline, found + 1);
  return found;
}
