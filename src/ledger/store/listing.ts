// The narrow table that questions filter and sort by. Every value follows from an event, and `verify` checks that.
import { isAbsolute } from 'node:path';
import { remember } from '../../platform/collections.ts';
import { relativeInside } from '../../platform/paths.ts';
import type { Database } from '../../platform/sqlite.ts';
import type { EditData, RepositoryId } from '../../protocol/event.ts';
import type { Content } from '../content.ts';
import type { Header } from '../header.ts';
import { isSameRepository, type Located } from '../repositories.ts';

interface Place extends RepositoryId {
  path?: string;
}

export interface Listed {
  kind: string;
  time: number;
  /** Where the agent was, and for an edit what it changed, as JSON. */
  place: string | null;
  edited: string | null;
}

/** A repository's identity is enough to find it by. Only what has none needs its path. */
function placeText(repository: RepositoryId | undefined, path: string | undefined): string | null {
  const place: Place | undefined = repository ?? (path === undefined ? undefined : { path });
  return place ? JSON.stringify(place) : null;
}

export function listedAs({ kind, time, origin }: Header, content: Content | undefined): Listed {
  const edit = kind === 'edit' && origin === 'source' ? (content?.data as EditData | undefined) : undefined;
  return {
    kind,
    time: Date.parse(time),
    place: placeText(content?.repository, content?.cwd),
    edited: placeText(edit?.repository, edit?.absolutePath),
  };
}

/** For one transaction. */
export class PlaceKeys {
  private readonly keys = new Map<string, number>();

  constructor(private readonly db: Database) {}

  of(place: string | null): number | null {
    if (place === null) return null;
    return remember(
      this.keys,
      place,
      () =>
        this.db.value<number>('SELECT key FROM places WHERE place = ?', place) ??
        this.db.run('INSERT INTO places (place) VALUES (?)', place).id,
    );
  }
}

/** The keys, as a JSON array, of the places in a repository or a plain folder. `given` is how the caller spelt it. */
export function placesIn(db: Database, { top, folder, id }: Located, given: string): string {
  const isInside = (path: string): boolean =>
    isAbsolute(path) && [top ?? folder, given].some((base) => relativeInside(base, path) !== undefined);
  const keys = db.all<{ key: number; place: string }>('SELECT key, place FROM places').flatMap(({ key, place }) => {
    const { path, ...repository }: Place = JSON.parse(place);
    return (path === undefined ? isSameRepository(repository, id) : isInside(path)) ? [key] : [];
  });
  return JSON.stringify(keys);
}

export function dropUnusedPlaces(db: Database): void {
  db.exec(`DELETE FROM places WHERE NOT EXISTS (SELECT 1 FROM listing WHERE place = places.key)
    AND key NOT IN (SELECT edited FROM listing WHERE edited IS NOT NULL)`);
}
