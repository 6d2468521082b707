import { readBetween } from '../platform/open-file.ts';

/** The bytes of a source, after any decompression. Reading forwards is always cheap. */
export interface Content {
  /** Fewer bytes than were asked for means that the content ends there. */
  read(from: number, to: number): Buffer;
  /** How far into the file on disk the last read went. */
  readonly fileBytesRead: number;
}

/** A file as it is on disk, up to the size it had when it was opened. */
export class PlainContent implements Content {
  fileBytesRead = 0;

  constructor(
    private readonly descriptor: () => number,
    readonly size: number,
  ) {}

  read(from: number, to: number): Buffer {
    const bytes = readBetween(this.descriptor(), from, Math.min(to, this.size));
    this.fileBytesRead = Math.min(from + bytes.length, this.size);
    return bytes;
  }
}
