// A daemon's address follows from its database's canonical path and the home, and from nothing else.
import { readdirSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { errorMessage } from '../platform/errors.ts';
import { ensurePrivateFolder, isPresent } from '../platform/files.ts';
import { shortHash } from '../platform/paths.ts';
import { Problem } from '../protocol/problem.ts';

export interface Address {
  db: string;
  socket: string;
  /** The lock that elects the daemon. */
  lock: string;
  log: string;
}

/** Node silently cuts a longer socket path (at 104 bytes on macOS), and could then reach another server. */
const SOCKET_PATH_BYTES = 100;
const SOCKET_NAME_BYTES = 32;

/** The folder that holds sockets. The fallback ignores TMPDIR, which clients need not agree on. */
function socketFolder(runFolder: string): string {
  if (Buffer.byteLength(runFolder) + SOCKET_NAME_BYTES <= SOCKET_PATH_BYTES) return runFolder;
  return join('/tmp', `candor-${process.getuid?.()}-${shortHash(runFolder, 16)}`);
}

/** `stem` is the path, less its extension, of the database's files in the run folder. */
export function addressOf(db: string, stem: string): Address {
  return {
    db,
    socket: join(socketFolder(dirname(stem)), `${basename(stem)}.sock`),
    lock: `${stem}.daemon`,
    log: `${stem}.log`,
  };
}

/** Makes sure that no other user can reach the socket, or put one of theirs in its place. */
export function secure({ socket, lock }: Address): void {
  if (process.platform === 'win32') throw new Error('daemons are not supported on Windows');
  for (const folder of [dirname(dirname(lock)), dirname(lock), dirname(socket)]) ensurePrivateFolder(folder);
}

/** Every socket of a home, live or left behind. */
export function socketsIn(runFolder: string): string[] {
  const folder = socketFolder(runFolder);
  try {
    if (!isPresent(folder)) return [];
    ensurePrivateFolder(folder);
    const names = readdirSync(folder).filter((name) => name.endsWith('.sock'));
    return names.sort().map((name) => join(folder, name));
  } catch (error) {
    throw new Problem('daemon-unavailable', {
      cause: `The daemons cannot be listed: ${errorMessage(error)}.`,
      remedy: `Check the owner and the permissions of ${folder} and of the folders above it.`,
    });
  }
}
