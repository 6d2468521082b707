// What all of a process's watches share: one inotify queue, and the user's allowance of watches.
import { type FSWatcher, readFileSync, statfsSync, watch } from 'node:fs';
import { errorCode, errorMessage } from '../../platform/errors.ts';

/** ext4, XFS, Btrfs, tmpfs, ZFS, F2FS, bcachefs and overlayfs. Elsewhere another machine may write, and raise no event. */
const LOCAL_FILE_SYSTEMS = new Set([
  0xef53, 0x58465342, 0x9123683e, 0x01021994, 0x2fc12fc1, 0xf2f52010, 0xca451a4e, 0x794c7630,
]);

/** Editors and build tools need watches too. */
const SHARE_OF_WATCHES = 1 / 4;

let limits: { events: number; watches: number } | undefined;
let open = 0;
let queuedThisTurn = 0;
let overflows = 0;

function limitsNow(): { events: number; watches: number } {
  const read = (name: string): number => Number(readFileSync(`/proc/sys/fs/inotify/${name}`, 'utf8'));
  limits ??= { events: read('max_queued_events'), watches: read('max_user_watches') * SHARE_OF_WATCHES };
  return limits;
}

/** Node drops the kernel's signal that the queue overflowed. A queue that was half full is taken to have. */
function countQueued(): void {
  if (queuedThisTurn++ === 0) {
    setImmediate(() => {
      queuedThisTurn = 0;
    });
  }
  // guard: watcher-overflow
  if (queuedThisTurn >= limitsNow().events / 2) overflows++;
}

/** It changes whenever events may have been lost. */
export const overflowCount = (): number => overflows;

/** Why a folder cannot be watched. */
export class Unwatchable extends Error {}

/** `onEvent` gets the name of the entry, or null if the watch itself is in doubt. */
export function watchFolder(path: string, onEvent: (name: string | null) => void): FSWatcher {
  try {
    if (!LOCAL_FILE_SYSTEMS.has(statfsSync(path).type >>> 0)) throw new Unwatchable('its file system may not be local');
    if (open >= limitsNow().watches)
      throw new Unwatchable('it would take too many of the watches that a user may have');
    const watcher = watch(path, { persistent: false }, (_, name) => {
      countQueued();
      onEvent(name);
    });
    open++;
    return watcher.on('error', () => onEvent(null));
  } catch (error) {
    // A folder that has gone or may not be read is the listing's to report.
    if (error instanceof Unwatchable || (/^(ENOENT|ENOTDIR|EACCES)$/.test(errorCode(error) ?? '') && limits))
      throw error;
    throw new Unwatchable(errorCode(error) === 'ENOSPC' ? 'the limit on watches is reached' : errorMessage(error));
  }
}

/** Ending a watch queues an event that Node does not deliver, unless another watch has taken over its folder. */
export function unwatch(watcher: FSWatcher, { isReplaced = false } = {}): void {
  watcher.close();
  open--;
  if (!isReplaced) countQueued();
}
