// Reads files, and names their content.
import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { LRUCache } from 'lru-cache';
import { withoutSlack } from '../../platform/buffers.ts';
import { isMissing } from '../../platform/errors.ts';
import { readRegularFile } from '../../platform/files.ts';
import { isUnchanged, type Stamp, stampOf } from '../../platform/stamp.ts';
import { decodeText, Lines, looksBinary, needsDecoding, SNIFF_BYTES } from '../../platform/text.ts';
import { LIMITS, mebibytes } from '../../protocol/limits.ts';
import { dialectOfScript } from '../languages/registry.ts';
import { whyUnreadable } from './listing.ts';

/** The dialect of a config file, and of a file with no extension that turned out not to be a script. */
export const CONFIG = 'config';
export const NOT_SOURCE = '';

/** A file as last seen. It has a `hash` or a `problem`, unless it is not source at all. */
export interface TreeFile {
  path: string;
  dialect: string;
  stamp: Stamp;
  hash?: string;
  /** Why it was not read. */
  problem?: string;
  /** Whether its bytes differ from its text, for a search that reads the bytes. */
  encoded: boolean;
  /** Its `contentKey`, once that has been asked for. */
  key?: string;
}

export type ReadableFile = TreeFile & { hash: string };

export const TOO_LARGE = `larger than ${mebibytes(LIMITS.fileBytes)}`;

export function isReadable(file: TreeFile): file is ReadableFile {
  return file.hash !== undefined;
}

/** What facts are stored under. */
export function contentKey(content: { hash: string; dialect: string; key?: string }): string {
  content.key ??= `${content.hash}.${content.dialect}`;
  return content.key;
}

/** A file was written between the barrier and the moment that its content was needed. */
export class FileMoved extends Error {
  constructor(
    readonly path: string,
    options?: ErrorOptions,
  ) {
    super(`${path} changed while it was being read`, options);
  }
}

const UNSEEN: Stamp = { size: 0, mtimeMs: 0, ctimeMs: 0, ino: 0, settled: false };
const MIB = 1024 * 1024;

function hashOf(bytes: Buffer): string {
  return createHash('sha256').update(bytes).digest('hex').slice(0, 32);
}

/** Recently read content, by hash and so shared by all worktrees. */
export class Contents {
  private readonly bytesByHash = new LRUCache<string, Buffer>({
    maxSize: 16 * MIB,
    sizeCalculation: ({ length }) => length + 200,
  });
  private readonly linesByHash = new LRUCache<string, Lines>({
    maxSize: 24 * MIB,
    sizeCalculation: ({ text }) => text.length + 200,
  });

  /** Reads and hashes a file. With no `dialect`, its first line decides. `undefined` means that it has gone. */
  inspect(root: string, path: string, size: number, named: string | undefined): TreeFile | undefined {
    const absolute = join(root, path);
    const nowMs = Date.now();
    try {
      let dialect = named;
      if (dialect === undefined || size > LIMITS.fileBytes) {
        const { bytes, stats } = readRegularFile(absolute, { maxBytes: SNIFF_BYTES });
        dialect ??= dialectOfScript(bytes.toString('latin1', 0, 200).split('\n', 1)[0] ?? '');
        const unread = { path, stamp: stampOf(stats, nowMs), encoded: false };
        // `.ts` is also a video format.
        if (dialect === undefined || looksBinary(bytes)) return { ...unread, dialect: NOT_SOURCE };
        if (stats.size > LIMITS.fileBytes) return { ...unread, dialect, problem: TOO_LARGE };
      }
      const { bytes, stats } = readRegularFile(absolute, { maxBytes: LIMITS.fileBytes });
      if (stats.size > LIMITS.fileBytes) return this.inspect(root, path, stats.size, named);
      const hash = hashOf(bytes);
      this.bytesByHash.set(hash, withoutSlack(bytes));
      return { path, dialect, stamp: stampOf(stats, nowMs), hash, encoded: needsDecoding(bytes) };
    } catch (error) {
      return isMissing(error) ? undefined : unreadable(path, named, error);
    }
  }

  /** Content that is in no file, such as an earlier version of one. It is kept only for the next analysis. */
  adopt(path: string, dialect: string, bytes: Buffer): ReadableFile {
    const hash = hashOf(bytes);
    this.bytesByHash.set(hash, withoutSlack(bytes));
    return { path, dialect, stamp: { ...UNSEEN, size: bytes.length }, hash, encoded: false };
  }

  /** Exactly the bytes that the barrier saw, or `FileMoved`. */
  bytes(root: string, { path, hash, stamp }: ReadableFile, { isOnlySearched = false } = {}): Buffer {
    const cached = this.bytesByHash.get(hash);
    if (cached) return cached;
    try {
      const { bytes, stats } = readRegularFile(join(root, path), { maxBytes: LIMITS.fileBytes });
      if (isOnlySearched && isUnchanged(stamp, stats)) return bytes;
      // By hash and not by stamp, so that no write can file facts under content that they did not come from.
      if (hashOf(bytes) !== hash) throw new Error('its content differs');
      return bytes;
    } catch (cause) {
      // The next sweep reads it again, and reports it as a gap if it cannot.
      stamp.settled = false;
      throw new FileMoved(path, { cause });
    }
  }

  lines(root: string, file: ReadableFile): Lines {
    const lines = this.linesByHash.get(file.hash) ?? new Lines(decodeText(this.bytes(root, file)));
    this.linesByHash.set(file.hash, lines);
    return lines;
  }
}

export function unreadable(path: string, dialect: string | undefined, error: unknown): TreeFile {
  return { path, dialect: dialect ?? NOT_SOURCE, stamp: { ...UNSEEN }, problem: whyUnreadable(error), encoded: false };
}
