// The files that a ledger command is told to read or write.
import { closeSync, openSync, statSync, writeFileSync } from 'node:fs';
import { errorCode, errorMessage, unlessMissing } from '../../platform/errors.ts';
import { replaceFile } from '../../platform/files.ts';
import { canonical, relativeInside } from '../../platform/paths.ts';
import { Problem } from '../../protocol/problem.ts';
import type { LedgerCall } from './host.ts';

const isSystemError = (error: unknown): boolean => /^E[A-Z]+$/.test(errorCode(error) ?? '');

export function readable(call: LedgerCall, given: string): string {
  const path = call.resolve(given);
  let why = 'it is not a regular file';
  try {
    if (statSync(path).isFile()) return path;
  } catch (error) {
    why = errorCode(error) === 'ENOENT' ? 'it does not exist' : errorMessage(error);
  }
  throw new Problem('no-such-file', { cause: `${path} cannot be read: ${why}.`, remedy: 'Name a file that exists.' });
}

/** Runs `write` on the canonical path, and blames that path for what the file system refuses. */
export function writingTo<T>(call: LedgerCall, given: string, mayReplace: boolean, write: (path: string) => T): T {
  const refuse = (why: string, remedy = 'Name another file.'): Problem =>
    new Problem('cannot-write', { cause: `${call.resolve(given)} was not written: ${why}.`, remedy });
  try {
    const path = canonical(call.resolve(given));
    const stats = unlessMissing(() => statSync(path));
    if (relativeInside(call.host.home.state, path) !== undefined) throw refuse("it is inside the ledger's own folder");
    if (stats && !stats.isFile()) throw refuse('it is not a regular file');
    if (stats && !mayReplace) throw refuse('it exists', 'Name another file, or pass --force.');
    return write(path);
  } catch (error) {
    throw isSystemError(error)
      ? refuse(errorCode(error) === 'ENOENT' ? 'its folder does not exist' : errorMessage(error))
      : error;
  }
}

export function writeParts(path: string, parts: Iterable<string>): void {
  replaceFile(path, (staged) => {
    const descriptor = openSync(staged, 'wx', 0o600);
    try {
      for (const part of parts) writeFileSync(descriptor, part);
    } finally {
      closeSync(descriptor);
    }
  });
}
