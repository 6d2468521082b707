// Sources from which nothing has been read yet. Their rows keep a file from being overlooked.
import { randomBytes } from 'node:crypto';
import type { Database } from '../../platform/sqlite.ts';
import { write } from '../store/file.ts';
import { dropSource, type SourceRow, saveSource, sourceAt, sourceNamed } from '../store/sources.ts';
import type { Target } from './discover.ts';

/** A row that gives way once the file turns out to be another source, or of another format. */
export const isPlaceholder = ({ is_named, offset, generation }: SourceRow): boolean =>
  !is_named && offset === 0 && generation === 1;

export function newSource(path: string, format: string | undefined, sourceId: string | undefined): SourceRow {
  return {
    key: 0,
    id: sourceId ?? `${format ?? 'file'}-${randomBytes(5).toString('hex')}`,
    is_named: Number(sourceId !== undefined),
    is_followed: 1,
    revision: 0,
    path,
    format: format ?? null,
    generation: 1,
    offset: 0,
    state: 'behind',
    why: 'it has not been read yet',
    is_gap: 1,
    stamp: null,
    opening: null,
  };
}

/** Comes before any reading. Otherwise a kill or a full disk would leave no sign that these files were asked for. */
export function enrol(db: Database, targets: Target[]): void {
  const isNew = ({ path, isNamed, sourceId }: Target): boolean =>
    isNamed && !sourceAt(db, path) && (sourceId === undefined || !sourceNamed(db, sourceId));
  if (!targets.some(isNew)) return;
  write(db, () => {
    for (const { path, format, sourceId } of targets.filter(isNew)) saveSource(db, newSource(path, format, sourceId));
  });
}

/** Within a transaction. */
export function dropPlaceholder(db: Database, path: string): void {
  const source = sourceAt(db, path);
  if (source && isPlaceholder(source)) dropSource(db, source.key);
}
