// Whether a root still exists. An unmounted disk also reads "not found", so `gone` needs proof.
import { lstatSync, type Stats } from 'node:fs';
import { errorCode, errorMessage, unlessMissing } from '../platform/errors.ts';
import { canonical, upwards } from '../platform/paths.ts';
import type { CacheRoot } from '../protocol/results.ts';
import type { MarkedRoot } from './marker.ts';
import { isSameVolume, volumeOf } from './volume.ts';

function nearestExisting(path: string): { path: string; stats: Stats } {
  for (const each of upwards(path)) {
    const stats = unlessMissing(() => lstatSync(each));
    if (stats) return { path: each, stats };
  }
  throw new Error('none of its folders exists');
}

export function stateOf({ path, volume }: MarkedRoot): CacheRoot {
  const unknown = (why: string): CacheRoot => ({ path, state: 'unknown', why });
  try {
    const nearest = nearestExisting(path);
    // Roots are recorded with no link in them, so one that is there now may lead to a disk that is away.
    if (nearest.stats.isSymbolicLink() || canonical(nearest.path) !== nearest.path)
      return unknown('its path now leads through a link');
    // guard: volume-check
    if (!isSameVolume(volumeOf(nearest.path), volume)) {
      return unknown(
        `${nearest.path} is not on the volume that held it, at ${volume.mountPoint}, which may be unmounted`,
      );
    }
    if (nearest.path === path && nearest.stats.isDirectory()) return { path, state: 'present', why: 'it exists' };
    return { path, state: 'gone', why: `it is not found, and its volume is still at ${volume.mountPoint}` };
  } catch (error) {
    return unknown(`it could not be checked (${errorCode(error) ?? errorMessage(error)})`);
  }
}
