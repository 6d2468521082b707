// How a file is known to be unchanged without reading it.
import { type Stats, statSync } from 'node:fs';
import { unlessMissing } from './errors.ts';

export interface Stamp {
  size: number;
  mtimeMs: number;
  /** Programs can set mtime back, but not ctime. */
  ctimeMs: number;
  ino: number;
  /** False if the file was so new that another write could still get the same timestamps. */
  settled: boolean;
}

// Kernels take file times from a clock that ticks every few milliseconds. A time with no fraction comes from
// a file system that counts in whole seconds, or in twos.
const TICK_MS = 100;
const COARSE_TICK_MS = 2500;

/** `nowMs` must have been read before the file's content was. */
export function stampOf({ size, mtimeMs, ctimeMs, ino }: Stats, nowMs: number): Stamp {
  const changedMs = Math.max(ctimeMs, mtimeMs <= nowMs ? mtimeMs : 0);
  const tickMs = ctimeMs % 1000 === 0 ? COARSE_TICK_MS : TICK_MS;
  // guard: recent-stamp
  return { size, mtimeMs, ctimeMs, ino, settled: nowMs - changedMs > tickMs };
}

export function isUnchanged(stamp: Stamp, stats: Stats): boolean {
  // guard: ctime
  return (
    stamp.settled &&
    stamp.size === stats.size &&
    stamp.mtimeMs === stats.mtimeMs &&
    stamp.ctimeMs === stats.ctimeMs &&
    stamp.ino === stats.ino
  );
}

/** A value computed from some files, and computed again when any of them changes, appears or goes. */
export class Derived<T> {
  private last: { value: T; stamps: Map<string, Stamp | undefined> } | undefined;

  async get(paths: string[], compute: () => T | Promise<T>): Promise<T> {
    const nowMs = Date.now();
    const current = paths.map(
      (path) => [path, unlessMissing(() => statSync(path, { throwIfNoEntry: false }))] as const,
    );
    const { last } = this;
    const isSame = current.every(([path, stats]) => {
      const stamp = last?.stamps.get(path);
      return last?.stamps.has(path) && (stamp && stats ? isUnchanged(stamp, stats) : !stamp && !stats);
    });
    if (last && isSame) return last.value;
    const value = await compute();
    this.last = { value, stamps: new Map(current.map(([path, stats]) => [path, stats && stampOf(stats, nowMs)])) };
    return value;
  }
}
