// The narrow table that questions filter and sort by. Every value follows from an event, and `verify` checks that.
import { isAbsolute } from 'node:path';
import { remember, unique } from '../../platform/collections.ts';
import { relativeInside } from '../../platform/paths.ts';
import type { Database } from '../../platform/sqlite.ts';
import type { EditData, RepositoryId } from '../../protocol/event.ts';
import type { Content } from '../content.ts';
import { projectHashOf } from '../formats/project-hash.ts';
import type { Header } from '../header.ts';
import { isSameRepository, type Located } from '../repositories.ts';

interface Place extends RepositoryId {
  path?: string;
  projectHash?: string;
}

export interface Listed {
  kind: string;
  time: number;
  /** Where the agent was, and for an edit what it changed, as JSON. */
  place: string | null;
  edited: string | null;
}

/** Most events are where the one before them was. */
let latest: Place & { text: string } = { text: '{}' };

/** The path finds a repository that has since gone. The hash is needed only where nothing else is known. */
function placeText(
  repository: RepositoryId | undefined,
  path: string | undefined,
  projectHash?: string,
): string | null {
  if (!repository && path === undefined) return projectHash ? JSON.stringify({ projectHash }) : null;
  const root = repository?.root;
  const remote = repository?.remote;
  if (root !== latest.root || remote !== latest.remote || path !== latest.path)
    latest = { root, remote, path, text: JSON.stringify({ root, remote, path }) };
  return latest.text;
}

export function listedAs({ kind, time, origin }: Header, content: Content | undefined): Listed {
  const edit = kind === 'edit' && origin === 'source' ? (content?.data as EditData | undefined) : undefined;
  return {
    kind,
    time: Date.parse(time),
    place: placeText(content?.repository, content?.cwd, content?.projectHash),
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

export type KeyedPlace = Place & { key: number };

export function allPlaces(db: Database): KeyedPlace[] {
  return db
    .all<{ key: number; place: string }>('SELECT key, place FROM places ORDER BY key')
    .map(({ key, place }) => ({ key, ...(JSON.parse(place) as Place) }));
}

/** Where the agent of a session was. */
export function placesOfSession(db: Database, session: string): Place[] {
  const sql = `SELECT place FROM places
    WHERE key IN (SELECT place FROM listing WHERE session = (SELECT key FROM sessions WHERE id = ?))`;
  return db.all<{ place: string }>(sql, session).map(({ place }) => JSON.parse(place));
}

/** A repository or a plain folder, and how the caller spelt it. */
export interface Area {
  located: Located;
  given: string;
  /** The caller may see nothing else, so a path alone never gives it another repository. */
  isConfined?: boolean;
}

export interface Places {
  /** As a JSON array. */
  keys: string;
  isEmpty: boolean;
  /** Paths in the area that were recorded as part of another repository. */
  foreign: string[];
}

export function placesIn(db: Database, { located: { top, folder, id }, given, isConfined }: Area): Places {
  const bases = [top ?? folder, given];
  const isInside = ({ path }: Place): boolean =>
    path !== undefined && isAbsolute(path) && bases.some((base) => relativeInside(base, path) !== undefined);
  // guard: confined-path
  const isOurs = (place: Place): boolean =>
    (place.root || place.remote) && (id || isConfined) ? isSameRepository(place, id) : isInside(place);
  const pathsOf = (places: Place[]): string[] => unique(places.flatMap(({ path }) => path ?? []));

  const all = allPlaces(db);
  const named = all.filter(isOurs);
  const hashed = all.filter(({ projectHash }) => projectHash);
  const hashes = new Set(hashed.length > 0 ? [...bases, folder, ...pathsOf(named)].map(projectHashOf) : []);
  const keys = [...named, ...hashed.filter(({ projectHash = '' }) => hashes.has(projectHash))].map(({ key }) => key);
  const foreign = pathsOf(all.filter((place) => !isOurs(place) && isInside(place)));
  return { keys: JSON.stringify(keys), isEmpty: keys.length === 0, foreign };
}

export function dropUnusedPlaces(db: Database): void {
  db.exec(`DELETE FROM places WHERE NOT EXISTS (SELECT 1 FROM listing WHERE place = places.key)
    AND key NOT IN (SELECT edited FROM listing WHERE edited IS NOT NULL)`);
}
