// How much this process may keep in its heap.
import { totalmem } from 'node:os';
import { getHeapStatistics } from 'node:v8';

const MIB = 1024 * 1024;
const SEMI_SPACES = 3;

/** The last value that Node was given for it, or 0. */
function flag(name: string): number {
  // guard: heap-flags
  const flags = [process.env.NODE_OPTIONS, ...process.execArgv].join(' ').replaceAll('_', '-').replaceAll('"', '');
  return Number([...flags.matchAll(new RegExp(`--${name}[= ]([\\d.]+)`, 'g'))].at(-1)?.[1] ?? 0);
}

/** V8's own figure includes the young generation, which flags can make much of it, and cannot hold what lasts. */
export function heapLimit(): number {
  const memory = Math.min(totalmem(), process.constrainedMemory() || Number.POSITIVE_INFINITY);
  const given = (flag('max-old-space-size-percentage') / 100) * memory || flag('max-old-space-size') * MIB;
  const whole = getHeapStatistics().heap_size_limit - SEMI_SPACES * flag('max-semi-space-size') * MIB;
  return given > 0 ? Math.min(given, whole) : whole;
}
