// Which mounted volume a path is on. "Not found" proves that a folder is gone only on the volume that held it.
import { readFileSync, statSync } from 'node:fs';
import { unlessMissing } from '../platform/errors.ts';
import { upwards } from '../platform/paths.ts';

export interface Volume {
  mountPoint: string;
  /** The device and inode of the volume's top folder. */
  id: string;
  /** That folder's birth time, or 0 if it is not known. Another disk can get the same device and inode. */
  bornMs: number;
}

/** Linux lists bind mounts too, which a change of device number does not show. */
function listedMountPoints(): Set<string> {
  const table =
    process.platform === 'linux' ? unlessMissing(() => readFileSync('/proc/self/mountinfo', 'utf8')) : undefined;
  const unescaped = (path: string): string =>
    path.replace(/\\([0-7]{3})/g, (_, octal) => String.fromCharCode(Number.parseInt(octal, 8)));
  return new Set(table?.split('\n').map((row) => unescaped(row.split(' ')[4] ?? '')));
}

/** Where the system cannot give birth times, Node gives change times in their place. These folders have changed. */
function knowsBirthTimes(): boolean {
  const folders = ['/', '/tmp', '/dev'].flatMap((folder) => statSync(folder, { throwIfNoEntry: false }) ?? []);
  return folders.some(({ birthtimeMs, ctimeMs }) => birthtimeMs !== ctimeMs);
}

/** The volume of an existing, canonical path. */
export function volumeOf(path: string): Volume {
  const listed = listedMountPoints();
  let top = { mountPoint: path, stats: statSync(path) };
  for (const folder of upwards(path)) {
    const stats = statSync(folder);
    if (stats.dev !== top.stats.dev) break;
    top = { mountPoint: folder, stats };
    if (listed.has(folder)) break;
  }
  const { dev, ino, birthtimeMs } = top.stats;
  return { mountPoint: top.mountPoint, id: `${dev}:${ino}`, bornMs: knowsBirthTimes() ? birthtimeMs : 0 };
}

export function isSameVolume(a: Volume, b: Volume): boolean {
  return a.mountPoint === b.mountPoint && a.id === b.id && a.bornMs === b.bornMs;
}
