// A zstd file (RFC 8878) as its decompressed bytes, in bounded memory.
// fzstd decodes the blocks. The frames around them are read here, because it expands all that it is handed at
// once (four bytes can stand for 128 KiB), allocates any window that a header asks for, and checks no checksum.
import { Decompress } from 'fzstd';
import { errorMessage } from '../platform/errors.ts';
import { finishesWithin } from '../platform/time-limit.ts';
import { mebibytes } from '../protocol/limits.ts';
import type { Content, PlainContent } from './content.ts';
import { Xxh64 } from './xxh64.ts';

const MAGIC = 0xfd2fb528;
const MAGIC_BYTES = 4;
const BLOCK_HEADER_BYTES = 3;
const MAX_BLOCK_BYTES = 128 * 1024;
const RLE_BLOCK = 1;
/** A sound block takes milliseconds. On a damaged one fzstd can loop for ever, as when a table's codes have no bits. */
const BLOCK_LIMIT_MS = 2000;
/** The most that the zstd program accepts unless it is told otherwise. */
const MAX_WINDOW_BYTES = 128 * 1024 * 1024;
/** Kept behind the last read, since going further back means decompressing from the start. */
const RECENT_BYTES = 8 * 1024 * 1024;

interface FrameHeader {
  bytes: Buffer;
  contentBytes: number | undefined;
  hasChecksum: boolean;
}

const isSkippable = (magic: number): boolean => magic >>> 4 === 0x184d2a5;
const damaged = (why: string): Error => new Error(`the zstd stream is damaged: ${why}`);

export function isZstd(file: Content): boolean {
  const head = file.read(0, MAGIC_BYTES);
  return head.length === MAGIC_BYTES && (head.readUInt32LE() === MAGIC || isSkippable(head.readUInt32LE()));
}

export class ZstdContent implements Content {
  private blocks: Iterator<Uint8Array, void> | undefined;
  private recent: { offset: number; bytes: Uint8Array }[] = [];
  private decompressed = 0;

  constructor(private readonly file: PlainContent) {}

  get fileBytesRead(): number {
    return this.file.fileBytesRead;
  }

  read(from: number, to: number): Buffer {
    const blocks = this.blocks && from >= (this.recent[0]?.offset ?? 0) ? this.blocks : this.restart();
    // A generator that threw looks finished, so after a failure the next read must start again.
    this.blocks = undefined;
    while (this.decompressed < to) {
      const { done, value: bytes } = blocks.next();
      if (done) break;
      this.recent.push({ offset: this.decompressed, bytes });
      this.decompressed += bytes.length;
      const keepFrom = Math.min(from, this.decompressed - RECENT_BYTES);
      while (this.recent[1] && this.recent[1].offset <= keepFrom) this.recent.shift();
    }
    this.blocks = blocks;
    return Buffer.concat(
      this.recent
        .filter(({ offset, bytes }) => offset < to && offset + bytes.length > from)
        .map(({ offset, bytes }) => bytes.subarray(Math.max(0, from - offset), to - offset)),
    );
  }

  private restart(): Iterator<Uint8Array, void> {
    this.recent = [];
    this.decompressed = 0;
    return blocksOf(new Input(this.file));
  }
}

class Input {
  private offset = 0;

  constructor(private readonly file: PlainContent) {}

  get hasMore(): boolean {
    return this.offset < this.file.size;
  }

  take(length: number): Buffer {
    const bytes = this.file.read(this.offset, this.offset + length);
    this.skip(length, this.offset + bytes.length);
    return bytes;
  }

  skip(length: number, end = this.file.size): void {
    this.offset += length;
    if (this.offset > end) throw new Error('the zstd stream is cut short');
  }
}

function* blocksOf(input: Input): Generator<Uint8Array, void> {
  while (input.hasMore) {
    const magic = input.take(MAGIC_BYTES);
    if (isSkippable(magic.readUInt32LE())) input.skip(input.take(4).readUInt32LE());
    else yield* blocksOfFrame(input, readHeader(input, magic));
  }
}

function readHeader(input: Input, magic: Buffer): FrameHeader {
  if (magic.readUInt32LE() !== MAGIC) throw damaged('other data follows a frame');
  const descriptor = input.take(1);
  const flags = descriptor.readUInt8();
  const isOneSegment = (flags & 0x20) !== 0;
  const window = input.take(isOneSegment ? 0 : 1);
  const dictionary = input.take(flags % 4 === 3 ? 4 : flags % 4);
  const size = input.take(flags >> 6 === 0 ? Number(isOneSegment) : 2 ** (flags >> 6));

  const contentBytes = size.reduceRight((sum, byte) => sum * 256 + byte, 0) + (size.length === 2 ? 256 : 0);
  const [code] = window;
  const windowBytes = code === undefined ? contentBytes : 2 ** (10 + (code >> 3)) * (1 + (code % 8) / 8);
  if (windowBytes > MAX_WINDOW_BYTES)
    throw new Error(`the zstd stream needs a window of more than ${mebibytes(MAX_WINDOW_BYTES)}`);
  if (dictionary.some(Boolean)) throw new Error('the zstd stream needs a dictionary');
  return {
    bytes: Buffer.concat([magic, descriptor, window, dictionary, size]),
    contentBytes: size.length > 0 ? contentBytes : undefined,
    hasChecksum: (flags & 4) !== 0,
  };
}

function* blocksOfFrame(input: Input, header: FrameHeader): Generator<Uint8Array, void> {
  const checksum = header.hasChecksum ? new Xxh64() : undefined;
  const decoded: Uint8Array[] = [];
  let length = 0;
  const decoder = new Decompress((block) => {
    checksum?.update(block);
    length += block.length;
    if (block.length > 0) decoded.push(block);
  });
  const decode = (bytes: Buffer, isLast: boolean): void => {
    try {
      // guard: zstd-time-limit
      if (finishesWithin(BLOCK_LIMIT_MS, () => decoder.push(bytes, isLast))) return;
    } catch (error) {
      throw damaged(errorMessage(error));
    }
    throw new Error(`the zstd stream may be damaged: a block was not decoded within ${BLOCK_LIMIT_MS / 1000} s`);
  };

  // Each block goes in with the next one's header: fzstd never lets go of input that ends exactly on a block.
  let fed: Buffer = Buffer.concat([header.bytes, input.take(BLOCK_HEADER_BYTES)]);
  decode(fed, false);
  for (;;) {
    const bits = fed.readUIntLE(fed.length - BLOCK_HEADER_BYTES, BLOCK_HEADER_BYTES);
    const isLast = bits % 2 === 1;
    if (bits >> 3 > MAX_BLOCK_BYTES) throw damaged('a block is too long');
    const bodyBytes = (bits >> 1) % 4 === RLE_BLOCK ? 1 : bits >> 3;
    fed = input.take(bodyBytes + (isLast ? (checksum ? 4 : 0) : BLOCK_HEADER_BYTES));
    decode(fed, isLast);
    if (isLast) break;
    yield* decoded.splice(0);
  }
  if (length !== (header.contentBytes ?? length)) throw damaged('it is not as long as its header says');
  if (checksum && Number(BigInt.asUintN(32, checksum.digest())) !== fed.readUInt32LE(fed.length - 4))
    throw damaged('its checksum does not match');
  yield* decoded;
}
