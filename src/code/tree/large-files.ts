import { readRegularFile } from '../../platform/files.ts';
import { breathe } from '../../platform/pace.ts';
import { needsDecoding } from '../../platform/text.ts';
import { LIMITS } from '../../protocol/limits.ts';

const CHUNK_BYTES = 4 * 1024 * 1024;
/** Chunks overlap by more than any name that can be asked for. */
const OVERLAP_BYTES = 4 * LIMITS.argumentCharacters;

/** Searches a file that is too large to hold. It says no only after reading all of it as UTF-8. */
export async function couldContain(path: string, pattern: RegExp): Promise<boolean> {
  for (let from = 0; ; from += CHUNK_BYTES) {
    let read: ReturnType<typeof readRegularFile>;
    try {
      read = readRegularFile(path, { from, maxBytes: CHUNK_BYTES + OVERLAP_BYTES });
    } catch {
      // What cannot be searched could hold anything, and is reported as a gap.
      return true;
    }
    const { bytes, stats } = read;
    const isWide = from === 0 && bytes.subarray(0, 8).includes(0) && needsDecoding(bytes);
    if (isWide || stats.size > LIMITS.searchedFileBytes || pattern.test(bytes.toString('utf8'))) return true;
    if (bytes.length <= CHUNK_BYTES) return false;
    await breathe();
  }
}
