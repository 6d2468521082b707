import { lstatSync, readdirSync } from 'node:fs';
import { join } from 'node:path';

/** The summed length of the files under a folder. Unlike a count of blocks, it is the same on every file system. */
export function folderBytes(folder: string): number {
  return readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .map((path) => lstatSync(join(folder, path)))
    .reduce((bytes, stats) => bytes + (stats.isFile() ? stats.size : 0), 0);
}
