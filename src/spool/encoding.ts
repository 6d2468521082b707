// JSON's punctuation is ASCII, so frames are found in code units without decoding: bytes, or pairs in UTF-16.
import { isUtf8 } from 'node:buffer';
import { wideEncodingOf } from '../platform/text.ts';

export interface Encoding {
  unitBytes: 1 | 2;
  bom: Buffer;
  newline: Buffer;
  unitAt(bytes: Buffer, offset: number): number;
  /** One character for each code unit, so that a position in the string gives a position in the bytes. */
  units(bytes: Buffer): string;
  isValid(bytes: Buffer): boolean;
  /** Replaces what is not valid. */
  decode(bytes: Buffer): string;
}

/** Enough to tell the encoding, and so few that the answer cannot change once a record is whole. */
export const HEAD_BYTES = 4;

const UTF8: Encoding = {
  unitBytes: 1,
  bom: Buffer.from('\ufeff'),
  newline: Buffer.from('\n'),
  unitAt: (bytes, offset) => bytes[offset] as number,
  units: (bytes) => bytes.toString('latin1'),
  isValid: isUtf8,
  decode: (bytes) => bytes.toString('utf8'),
};

function utf16(isBigEndian: boolean): Encoding {
  const ordered = (bytes: Buffer): Buffer =>
    isBigEndian ? Buffer.from(bytes.subarray(0, bytes.length - (bytes.length % 2))).swap16() : bytes;
  const decode = (bytes: Buffer): string => ordered(bytes).toString('utf16le');
  return {
    unitBytes: 2,
    bom: ordered(Buffer.from('\ufeff', 'utf16le')),
    newline: ordered(Buffer.from('\n', 'utf16le')),
    unitAt: (bytes, offset) => (isBigEndian ? bytes.readUInt16BE(offset) : bytes.readUInt16LE(offset)),
    units: decode,
    // A raw lone surrogate reads as its escape would.
    isValid: () => true,
    decode,
  };
}

export function encodingOf(head: Buffer): Encoding {
  const wide = wideEncodingOf(head);
  return wide ? utf16(wide === 'utf-16be') : UTF8;
}

/** White space, and the NULs that a crash leaves where data never reached the disk. */
export function isBlank(unit: number): boolean {
  return unit === 0x20 || unit === 0x0a || unit === 0x0d || unit === 0x09 || unit === 0;
}
