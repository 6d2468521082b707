// Reading one file many times through a descriptor, which a rename or a replacement cannot redirect.
import { closeSync, constants, fstatSync, openSync, readSync, type Stats } from 'node:fs';

/**
 * Opens a regular file for the caller to read and close. A link is not followed unless asked, and a FIFO or
 * device is refused without blocking, even if it replaced a file since that was listed.
 */
export function openRegularFile(path: string, followLink: boolean): { descriptor: number; stats: Stats } {
  const descriptor = openSync(
    path,
    constants.O_RDONLY | constants.O_NONBLOCK | (followLink ? 0 : constants.O_NOFOLLOW),
  );
  try {
    const stats = fstatSync(descriptor);
    if (!stats.isFile()) throw new Error('not a regular file');
    return { descriptor, stats };
  } catch (error) {
    closeSync(descriptor);
    throw error;
  }
}

/** The bytes from `from` up to `to`, or fewer if the file ends first. */
export function readBetween(descriptor: number, from: number, to: number): Buffer {
  const bytes = Buffer.allocUnsafe(Math.max(0, to - from));
  let length = 0;
  while (length < bytes.length) {
    const count = readSync(descriptor, bytes, length, bytes.length - length, from + length);
    if (count === 0) break;
    length += count;
  }
  return bytes.subarray(0, length);
}
