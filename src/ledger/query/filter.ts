// What the questions about history can be narrowed by.
import { clip } from '../../platform/text.ts';
import { parseDate } from '../../protocol/dates.ts';
import { Problem } from '../../protocol/problem.ts';
import type { Ledger } from '../context.ts';
import { placesIn } from '../store/listing.ts';
import { findSession, type SessionRow } from '../store/sessions.ts';

export interface Filter {
  /** From `placesOf`. */
  places: string | null;
  agent: string | null;
  since: number;
  until: number;
}

/** The places of the repository, or plain folder, at an absolute path. */
export async function placesOf({ db, repositories }: Ledger, folder: string): Promise<string> {
  return placesIn(db, await repositories.locate(folder), folder);
}

export function filterOf(
  places: string | undefined,
  { agent, since, until }: { agent?: string; since?: string; until?: string },
): Filter {
  return {
    places: places ?? null,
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

export function requireSession({ db }: Ledger, id: string): SessionRow {
  const session = findSession(db, id);
  if (!session) throw noSuchSession(id);
  return session;
}
