// Which content may leave the machine: only what has been scanned, and only of the repositories that are allowed,
// and nothing that `ledger.exclude` would keep out if it were recorded now.
import { isAbsolute, win32 } from 'node:path';
import { relativeInside } from '../../platform/paths.ts';
import type { Ledger } from '../context.ts';
import { excludedEvents } from '../exclusion/stored.ts';
import { type Exclusions, exclusionsOf } from '../exclusions.ts';
import { filesShownBy } from '../formats/shown-files.ts';
import { wholeRepository } from '../query/filter.ts';
import { isSameRepository, type Located, normaliseRemote } from '../repositories.ts';
import { eventAt, type Stored } from '../store/events.ts';
import { allPlaces, placesIn } from '../store/listing.ts';

export interface Allowed {
  /** Absolute folders, and remotes. */
  repos: string[];
  isEverything: boolean;
}

/** How far back a result's call is looked for. */
const RECENT_CALLS = 256;

/**
 * SQL for the rows of `listing` that may be sent, as far as their places tell. It takes `Sharing.places` as `?1`.
 * The ledger's note of an erasure has no place, and holds only a count.
 */
// guard: push-allow-list
export const MAY_BE_SHARED = `state = 'scanned' AND (?1 IS NULL
  OR place IN (SELECT value FROM json_each(?1)) AND (edited IS NULL OR edited IN (SELECT value FROM json_each(?1)))
  OR place IS NULL AND kind = 'system'
    AND (SELECT CAST(header AS TEXT) -> '$.erases' FROM events WHERE events.position = listing.position) IS NOT NULL)`;

/** A tool may take `~` for the home folder, and a `..` that is left leads out of a folder that is not known. */
const LEADS_ANYWHERE = /(^|[\\/])(~|\.\.)([\\/]|$)/;

/** The excluded positions of each session that has been looked at. One push looks at a session once. */
export type ExcludedBySession = Map<string, Set<number>>;

/** For one batch. */
export class Sharing {
  private readonly calls = new Map<string, boolean>();

  private constructor(
    private readonly ledger: Ledger,
    private readonly exclusions: Exclusions,
    private readonly excluded: ExcludedBySession,
    /** Undefined if everything is allowed. */
    private readonly areas: Located[] | undefined,
    private readonly given: string[] = [],
  ) {}

  static async of(
    ledger: Ledger,
    { repos, isEverything }: Allowed,
    excluded: ExcludedBySession = new Map(),
  ): Promise<Sharing> {
    const exclusions = await exclusionsOf(ledger);
    if (isEverything) return new Sharing(ledger, exclusions, excluded, undefined);
    const locate = async (entry: string): Promise<Located> =>
      isAbsolute(entry)
        ? (await wholeRepository(ledger, entry, 'allow')).located
        : { folder: '', id: { remote: normaliseRemote(entry) ?? normaliseRemote(`https://${entry}`) } };
    return new Sharing(ledger, exclusions, excluded, await Promise.all(repos.map(locate)), repos);
  }

  /** The keys of the allowed places, as JSON, or null for all. An erasure frees keys, so they hold for one snapshot. */
  get places(): string | null {
    const { db } = this.ledger;
    const keysOf = (located: Located, at: number): number[] =>
      located.folder === ''
        ? allPlaces(db).flatMap((place) => (isSameRepository(place, located.id) ? place.key : []))
        : JSON.parse(placesIn(db, { located, given: this.given[at] as string, isConfined: true }).keys);
    return this.areas ? JSON.stringify(this.areas.flatMap(keysOf)) : null;
  }

  /** A call holds the text that it writes, and its result the text that it read, wherever the agent was. */
  async admits(event: Stored): Promise<boolean> {
    // guard: push-excluded
    if (await this.isExcluded(event)) return false;
    // guard: push-straying-calls
    if (!this.areas) return true;
    const { kind, session } = event.header;
    const callId = String(event.content?.data?.callId);
    const key = `${session}\n${callId}`;
    if (kind === 'tool-result') return this.calls.get(key) ?? this.holdsFilesOf(this.callOf(event, callId));
    const isAllowed = await this.holdsFilesOf(event);
    if (kind === 'tool-call') this.calls.set(key, isAllowed);
    return isAllowed;
  }

  private async isExcluded({ header: { session, position } }: Stored): Promise<boolean> {
    const excluded = this.excluded.get(session) ?? (await excludedEvents(this.ledger.db, this.exclusions, session));
    this.excluded.set(session, excluded);
    return excluded.has(position);
  }

  /** A call that was erased, not scanned or never recorded may have named any file. */
  private async holdsFilesOf(event: Stored | undefined): Promise<boolean> {
    if (!event?.content) return false;
    for (const path of filesShownBy(event.header.kind, event.content.data, event.content.cwd))
      if (!(await this.holds(path, event.content.cwd))) return false;
    return true;
  }

  /** `cwd` is in an allowed place, which may have gone since. */
  private async holds(path: string, cwd = ''): Promise<boolean> {
    if (LEADS_ANYWHERE.test(path)) return false;
    const { id, folder } = await this.ledger.repositories.locate(path);
    const areas = this.areas ?? [];
    if (id) return areas.some((area) => isSameRepository(area.id, id));
    const slashed = (each: string): string => `${each.replaceAll('\\', '/')}/`;
    if (!isAbsolute(path)) return cwd ? slashed(path).startsWith(slashed(cwd)) : !win32.isAbsolute(path);
    const isInside = (base: string): boolean => isAbsolute(base) && relativeInside(base, folder) !== undefined;
    return isInside(cwd) || areas.some((area) => isInside(area.folder));
  }

  private callOf({ header, slot }: Stored, callId: string): Stored | undefined {
    const position = this.ledger.db.value<number>(
      `SELECT position FROM (
         SELECT position FROM listing WHERE session = (SELECT key FROM sessions WHERE id = ?) AND slot < ?
           AND kind = 'tool-call' ORDER BY slot DESC LIMIT ${RECENT_CALLS}
       ) CROSS JOIN contents USING (position) WHERE CAST(body AS TEXT) ->> '$.data.callId' = ? LIMIT 1`,
      header.session,
      slot,
      callId,
    );
    return position === undefined ? undefined : eventAt(this.ledger.db, position);
  }
}
