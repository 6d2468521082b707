// What the questions about history can be narrowed by.
import { existsSync } from 'node:fs';
import type { Database } from '../../platform/sqlite.ts';
import { clip } from '../../platform/text.ts';
import { parseDate } from '../../protocol/dates.ts';
import { EVENT_AGENTS } from '../../protocol/event.ts';
import { Problem } from '../../protocol/problem.ts';
import type { Ledger } from '../context.ts';
import { type Area, type Places, placesIn } from '../store/listing.ts';
import { isSeenFrom } from './confined.ts';

export interface Filter {
  /** From `placesOf`. */
  places: string | null;
  /** The same, if edits to those places from elsewhere count too. */
  edited: string | null;
  /** The same again, if the caller may see nothing else. */
  confinedTo: string | null;
  agent: string | null;
  since: number;
  until: number;
}

const PATHS_NAMED = 3;

/** The repository, or plain folder, at an absolute path. */
export async function areaAt({ repositories }: Pick<Ledger, 'repositories'>, given: string): Promise<Area> {
  const located = await repositories.locate(given);
  const { top, folder } = located;
  // A folder that has gone may have been a repository of its own, so the one around it is not taken for it.
  return { located: top === folder || existsSync(folder) ? located : { folder }, given };
}

/** For what must not reach further than the folder that was named. */
export async function wholeRepository(ledger: Ledger, given: string, verb: 'erase' | 'allow'): Promise<Area> {
  const area = await areaAt(ledger, given);
  const { top, folder } = area.located;
  if (top === undefined || top === folder) return area;
  throw new Problem('bad-usage', {
    cause: `${folder} is only a part of the repository at ${top}.`,
    remedy: `Name that folder to ${verb} all of it.`,
  });
}

/** Says what the caller may have meant by an area, and does not get. */
export function noteWhatIsMissed(
  { db, remarks }: Ledger,
  area: Area,
  { isEmpty, foreign }: Places = placesIn(db, area),
): void {
  if (foreign.length > 0) {
    const paths = [...foreign.slice(0, PATHS_NAMED), ...(foreign.length > PATHS_NAMED ? ['…'] : [])].join(', ');
    remarks.notes.push(
      `left out what was recorded under ${area.given} as another repository (${paths}): a nested one, an earlier one at that path, or this one before its root commit changed; name its folder or its sessions`,
    );
  } else if (isEmpty) remarks.notes.push(`no recorded event has its place in ${area.given}`);
}

/** The keys of an area's places. A confined caller is not told of any other. */
export function placesOf(ledger: Ledger, area: Area): string {
  const places = placesIn(ledger.db, area);
  if (!area.isConfined) noteWhatIsMissed(ledger, area, places);
  return places.keys;
}

/** SQL for the events that may be seen by a caller who is limited to the places bound to `?1`, if any are. */
export const IS_HERE = isSeenFrom('?1');

export function isSeen(db: Database, position: number, places: string | undefined): boolean {
  return db.value(`SELECT 1 FROM listing WHERE position = ?2 AND ${IS_HERE}`, places ?? null, position) !== undefined;
}

export function filterOf(
  { remarks }: Pick<Ledger, 'remarks'>,
  places: string | undefined,
  isConfined: boolean,
  { agent, since, until }: { agent?: string; since?: string; until?: string },
): Filter {
  if (agent && !EVENT_AGENTS.includes(agent))
    remarks.notes.push(`"${clip(agent, 40)}" is not among the agents: ${EVENT_AGENTS.join(', ')}`);
  return {
    places: places ?? null,
    edited: isConfined ? null : (places ?? null),
    confinedTo: isConfined ? (places ?? null) : null,
    agent: agent ?? null,
    since: since === undefined ? Number.MIN_SAFE_INTEGER : parseDate(since),
    until: until === undefined ? Number.MAX_SAFE_INTEGER : parseDate(until),
  };
}

export function noSuchSession(id: string, places?: string): Problem {
  return new Problem('no-such-session', {
    cause: `No recorded session${places ? ' of this repository' : ''} has an id that starts with "${clip(id, 80)}".`,
    remedy: places
      ? 'Leave out the id to list them.'
      : '`candor sessions` lists them, and `candor record` adds new ones.',
  });
}
