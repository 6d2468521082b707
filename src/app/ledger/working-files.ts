// Reads the files of a worktree that are compared with the ledger.
import { splitLines } from '../../ledger/attribution/lines.ts';
import { errorMessage, isMissing } from '../../platform/errors.ts';
import { readRegularFile } from '../../platform/files.ts';
import type { Home } from '../../platform/home.ts';
import { relativeInside } from '../../platform/paths.ts';
import { decodeText, looksBinary } from '../../platform/text.ts';
import { LIMITS, mebibytes } from '../../protocol/limits.ts';

/** The lines of the file at a canonical path, or why there are none to be had. */
export function linesAt(home: Home, path: string): { texts: string[] } | { why: string } {
  // Closing one of them would drop this process's locks on it.
  // guard: why-own-files
  if ([home.state, home.cache].some((own) => relativeInside(own, path) !== undefined))
    return { why: "it is one of Candor's own files" };
  try {
    const { bytes, stats } = readRegularFile(path, { maxBytes: LIMITS.fileBytes });
    if (stats.size > LIMITS.fileBytes) return { why: `it is larger than ${mebibytes(LIMITS.fileBytes)}` };
    return looksBinary(bytes) ? { why: 'it is not text' } : { texts: splitLines(decodeText(bytes)) };
  } catch (error) {
    return { why: isMissing(error) ? 'there is no such file' : errorMessage(error) };
  }
}
