// The build id is the version plus a hash of everything in `dist`, so anyone can check it against the code.
import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join, relative, sep } from 'node:path';

export function hashFiles(base: string, paths: string[]): string {
  const hash = createHash('sha256');
  for (const path of [...paths].sort()) {
    const bytes = readFileSync(join(base, path));
    hash.update(`${path}\0${bytes.length}\0`).update(bytes);
  }
  return hash.digest('hex');
}

/** At any depth, relative to the folder. */
export function filesIn(folder: string): string[] {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  return files.map((entry) => relative(folder, join(entry.parentPath, entry.name)).split(sep).join('/'));
}

export function buildIdOf(dist: string, version: string): string {
  const code = filesIn(dist).filter((path) => path !== 'build.json');
  return `${version}+${hashFiles(dist, code).slice(0, 8)}`;
}
