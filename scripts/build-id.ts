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

export function buildIdOf(dist: string, version: string): string {
  const files = readdirSync(dist, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const paths = files.map((entry) => relative(dist, join(entry.parentPath, entry.name)).split(sep).join('/'));
  const code = paths.filter((path) => path !== 'build.json');
  return `${version}+${hashFiles(dist, code).slice(0, 8)}`;
}
