import { randomUUID } from 'node:crypto';
import {
  chmodSync,
  closeSync,
  constants,
  fstatSync,
  lstatSync,
  mkdirSync,
  openSync,
  readSync,
  renameSync,
  rmSync,
  type Stats,
  writeFileSync,
} from 'node:fs';

/** Creates the folder and any missing parents for this user alone. Refuses a link or another user's folder. */
export function ensurePrivateFolder(path: string): void {
  mkdirSync(path, { recursive: true, mode: 0o700 });
  const stats = lstatSync(path);
  if (!stats.isDirectory()) throw new Error(`${path} is not a plain folder`);
  if (process.getuid === undefined) return;
  if (stats.uid !== process.getuid()) throw new Error(`${path} belongs to another user`);
  if (stats.mode & 0o077) chmodSync(path, stats.mode & 0o700);
}

/** Readers see the old content or the new, never a part. */
export function writeAtomically(path: string, content: string): void {
  const staged = `${path}.${randomUUID()}.tmp`;
  try {
    writeFileSync(staged, content, { mode: 0o600, flag: 'wx' });
    renameSync(staged, path);
  } finally {
    rmSync(staged, { force: true });
  }
}

/**
 * Reads part of a regular file. A link is not followed unless asked, and a FIFO or device is refused
 * without blocking, even if it replaced a file since that was listed.
 */
export function readRegularFile(
  path: string,
  { maxBytes, from = 0, followLink = false }: { maxBytes: number; from?: number; followLink?: boolean },
): { bytes: Buffer; stats: Stats } {
  const descriptor = openSync(
    path,
    constants.O_RDONLY | constants.O_NONBLOCK | (followLink ? 0 : constants.O_NOFOLLOW),
  );
  try {
    const stats = fstatSync(descriptor);
    if (!stats.isFile()) throw new Error('not a regular file');
    const bytes = Buffer.allocUnsafe(Math.max(0, Math.min(stats.size - from, maxBytes)));
    let length = 0;
    while (length < bytes.length) {
      const count = readSync(descriptor, bytes, length, bytes.length - length, from + length);
      if (count === 0) break;
      length += count;
    }
    return { bytes: bytes.subarray(0, length), stats };
  } finally {
    closeSync(descriptor);
  }
}
