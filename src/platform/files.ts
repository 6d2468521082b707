import { randomUUID } from 'node:crypto';
import {
  chmodSync,
  closeSync,
  fsyncSync,
  lstatSync,
  mkdirSync,
  openSync,
  renameSync,
  rmSync,
  type Stats,
  writeFileSync,
} from 'node:fs';
import { dirname } from 'node:path';
import { unlessMissing } from './errors.ts';
import { openRegularFile, readBetween } from './open-file.ts';

/** Whether anything has this name, even a link that leads nowhere. Unlike `existsSync`, it throws if it cannot look. */
export function isPresent(path: string): boolean {
  return unlessMissing(() => lstatSync(path)) !== undefined;
}

/** Creates the folder and any missing parents for this user alone. Refuses a link or another user's folder. */
export function ensurePrivateFolder(path: string): void {
  mkdirSync(path, { recursive: true, mode: 0o700 });
  const stats = lstatSync(path);
  if (!stats.isDirectory()) throw new Error(`${path} is not a plain folder`);
  if (process.getuid === undefined) return;
  if (stats.uid !== process.getuid()) throw new Error(`${path} belongs to another user`);
  // guard: private-socket
  if (stats.mode & 0o077) chmodSync(path, stats.mode & 0o700);
}

/** Readers see the old content or the new, never a part. With `durable`, so does a restart after a power cut. */
export function writeAtomically(path: string, content: string, { durable = false } = {}): void {
  replaceFile(path, (staged) => writeFileSync(staged, content, { mode: 0o600, flag: 'wx' }), { durable });
}

/** The same for a file that `make` writes in its own way. If that throws, the old file stays. */
export function replaceFile<T>(path: string, make: (staged: string) => T, { durable = false } = {}): T {
  const staged = `${path}.${randomUUID()}.tmp`;
  try {
    const made = make(staged);
    if (durable) flush(staged);
    renameSync(staged, path);
    if (durable) flush(dirname(path));
    return made;
  } finally {
    rmSync(staged, { force: true });
  }
}

/** Waits until a file, or the names in a folder, are on the disk. */
export function flush(path: string): void {
  // Windows cannot open a folder, and needs no such step.
  if (process.platform === 'win32' && lstatSync(path).isDirectory()) return;
  const descriptor = openSync(path, process.platform === 'win32' ? 'r+' : 'r');
  try {
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

/** Reads part of a file that `openRegularFile` accepts. */
export function readRegularFile(
  path: string,
  { maxBytes, from = 0, followLink = false }: { maxBytes: number; from?: number; followLink?: boolean },
): { bytes: Buffer; stats: Stats } {
  const { descriptor, stats } = openRegularFile(path, followLink);
  try {
    return { bytes: readBetween(descriptor, from, Math.min(stats.size, from + maxBytes)), stats };
  } finally {
    closeSync(descriptor);
  }
}
