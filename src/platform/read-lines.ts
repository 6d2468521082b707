import { closeSync } from 'node:fs';
import { openRegularFile, readBetween } from './open-file.ts';
import { wideEncodingOf } from './text.ts';

const CHUNK_BYTES = 1 << 20;

/** The lines of a text file of any size, less any BOM and line ends. Only LF ends a line. */
export function* readLines(path: string): Generator<string> {
  const { descriptor, stats } = openRegularFile(path, true);
  try {
    const decoder = new TextDecoder(wideEncodingOf(readBetween(descriptor, 0, 8)) ?? 'utf-8');
    let held = '';
    for (let from = 0; from < stats.size; from += CHUNK_BYTES) {
      const to = Math.min(from + CHUNK_BYTES, stats.size);
      const [first, ...rest] = decoder
        .decode(readBetween(descriptor, from, to), { stream: to < stats.size })
        .split('\n');
      held += first;
      for (const part of rest) {
        yield held.replace(/\r$/, '');
        held = part;
      }
    }
    if (held !== '') yield held;
  } finally {
    closeSync(descriptor);
  }
}
