// The files that a ledger command is told to read or write.
import { closeSync, openSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { leftCopies, sourceAt } from '../../ledger/store/sources.ts';
import { errorCode, errorMessage, unlessMissing } from '../../platform/errors.ts';
import { flush, replaceFile } from '../../platform/files.ts';
import type { Home } from '../../platform/home.ts';
import { canonical, relativeInside } from '../../platform/paths.ts';
import type { Database } from '../../platform/sqlite.ts';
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

/** Whether the path is one of Candor's own files, also where a link has put that file outside Candor's folders. */
function isOwnFile({ state, cache, configFile }: Home, path: string): boolean {
  const inState = (unlessMissing(() => readdirSync(state)) ?? []).map((name) => join(state, name));
  return [state, cache, configFile, ...inState].some((own) => relativeInside(canonical(own), path) !== undefined);
}

/** A file of no known format is not a source, though it is listed. It may be an earlier export in a followed folder. */
function isSource(db: Database, path: string): boolean {
  const source = sourceAt(db, path);
  return source ? source.offset > 0 || source.state !== 'unrecognised' : leftCopies(db).has(path);
}

export interface Destination {
  /** The path as the user gave it. */
  given: string;
  /** Whether a file that exists may be replaced. Candor's own files and its sources never are. */
  force: boolean;
  /** Whether the file must survive a power cut. */
  durable?: boolean;
}

/** `make` writes a new file at a temporary path, which then takes the destination's name. If it fails, nothing changes. */
export function writeNamedFile<T>(
  call: LedgerCall,
  db: Database,
  { given, force, durable }: Destination,
  make: (staged: string) => T,
): { path: string; made: T } {
  const refuse = (why: string, remedy = 'Name another file.'): Problem =>
    new Problem('cannot-write', { cause: `${call.resolve(given)} was not written: ${why}.`, remedy });
  const exists = (): Problem => refuse('it exists', 'Name another file, or pass --force.');
  try {
    const path = canonical(call.resolve(given));
    const stats = unlessMissing(() => statSync(path));
    if (isOwnFile(call.host.home, path)) throw refuse("it is among Candor's own files");
    if (stats && !stats.isFile()) throw refuse('it is not a regular file');
    // guard: source-not-replaced
    if (stats && isSource(db, path)) throw refuse('it is a recorded source');
    if (stats && !force) throw exists();
    const makeAndClaim = (staged: string): T => {
      const made = make(staged);
      if (durable) flush(staged);
      // Another program may have made the file meanwhile. Only one creator can win this, on any file system.
      // guard: exclusive-create
      if (!force) writeFileSync(path, '', { flag: 'wx', mode: 0o600 });
      return made;
    };
    return { path, made: replaceFile(path, makeAndClaim, { durable }) };
  } catch (error) {
    if (errorCode(error) === 'EEXIST') throw exists();
    if (errorCode(error) === 'ENOENT') throw refuse('its folder does not exist');
    throw isSystemError(error) ? refuse(errorMessage(error)) : error;
  }
}

export function writeParts(path: string, parts: Iterable<string>): void {
  const descriptor = openSync(path, 'wx', 0o600);
  try {
    for (const part of parts) writeFileSync(descriptor, part);
  } finally {
    closeSync(descriptor);
  }
}
