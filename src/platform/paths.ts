import { createHash } from 'node:crypto';
import { lstatSync, realpathSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { errorCode, isMissing } from './errors.ts';

/** One spelling for each place: links are resolved as far as the path exists and can be searched. */
export function canonical(path: string): string {
  const absolute = resolve(path);
  const parent = dirname(absolute);
  try {
    // Asked first, because an exception costs ten times as much.
    if (parent === absolute || lstatSync(absolute, { throwIfNoEntry: false })) return realpathSync.native(absolute);
  } catch (error) {
    if (parent === absolute || !(isMissing(error) || errorCode(error) === 'EACCES')) throw error;
  }
  return join(canonical(parent), basename(absolute));
}

/** `path` relative to `folder` with forward slashes (`''` for the folder itself), or `undefined` if outside it. */
export function relativeInside(folder: string, path: string): string | undefined {
  const inner = relative(folder, path);
  if (inner === '..' || inner.startsWith(`..${sep}`) || isAbsolute(inner)) return undefined;
  return inner.split(sep).join('/');
}

/** The folder itself, then each one above it. */
export function* upwards(folder: string): Generator<string> {
  for (let current = folder; ; current = dirname(current)) {
    yield current;
    if (dirname(current) === current) return;
  }
}

export function shortHash(text: string, length: number): string {
  return createHash('sha256').update(text).digest('hex').slice(0, length);
}
