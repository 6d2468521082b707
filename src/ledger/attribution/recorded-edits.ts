// The ledger's edits of one repository, by the name of the file. Only edits that were read from a source have a place.
import { existsSync, lstatSync } from 'node:fs';
import { posix } from 'node:path';
import { remember, unique } from '../../platform/collections.ts';
import { canonical } from '../../platform/paths.ts';
import { repositoryAt } from '../../platform/repository.ts';
import type { Database } from '../../platform/sqlite.ts';
import type { EditData, RepositoryId } from '../../protocol/event.ts';
import { isSameRepository } from '../repositories.ts';
import { eventAt, positions, type Stored } from '../store/events.ts';
import { allPlaces, type KeyedPlace } from '../store/listing.ts';
import { matchExpression } from '../store/search-index.ts';
import type { Edit } from './passages.ts';
import { type ShellEdit, shellEditsAt, WRITING_PROGRAMS } from './shell/edits.ts';

export interface RecordedEdit extends Edit {
  /** An `edit`, or the `tool-call` of a shell command. */
  event: Stored;
  timeMs: number;
  /** The file that it changed, and the one that it moved there, from the top of the worktree. */
  name: string;
  movedFrom?: string;
}

/** A worktree, or a plain folder. */
export interface Site {
  /** Canonical. */
  base: string;
  isRepository: boolean;
  /** Its identity, and any that it had before its first commit was rewritten. */
  ids: RepositoryId[];
  /** Whether something was recorded in this very folder as part of another repository. */
  hasStrangers: boolean;
}

const UNIDENTIFIED = "the session's repository is not known, so only the path and the text match";
const GONE_FOLDER = 'the edit was in a folder of this repository that has gone, which may have been a worktree';
/** Of the files whose edits hold the most of some lines, so many are looked at. */
const MOST_NOMINEES = 500;

/** A transcript may come from Windows. */
const slashed = (path: string): string => (/^([A-Za-z]:|\\\\)/.test(path) ? path.replaceAll('\\', '/') : path);
const isIdentified = (id: RepositoryId | undefined): boolean => Boolean(id?.root || id?.remote);
const within = (folder: string, path: string): string | undefined =>
  `${path}/`.startsWith(`${folder}/`) ? path.slice(folder.length + 1) : undefined;

/** The folder from which `path` is `name`. */
function folderFor(path: string, name: string): string | undefined {
  return `/${path}`.endsWith(`/${name}`) ? path.slice(0, Math.max(0, path.length - name.length - 1)) : undefined;
}

export const byAge = (a: RecordedEdit, b: RecordedEdit): number => a.timeMs - b.timeMs || a.event.slot - b.event.slot;

export class RecordedEdits {
  /** Those of this repository, and those of none that is known. */
  private readonly places: KeyedPlace[];
  private readonly base: string;
  private readonly byName = new Map<string, RecordedEdit[]>();
  private readonly byCall = new Map<number, ShellEdit[]>();

  constructor(
    private readonly db: Database,
    readonly site: Site,
  ) {
    this.base = slashed(site.base);
    this.places = allPlaces(db).filter((place) => place.path && (this.isOurs(place) || !isIdentified(place)));
  }

  exists(name: string): boolean {
    return existsSync(posix.join(this.base, name));
  }

  mayHave(name: string): boolean {
    return (
      this.places.some(({ path = '' }) => folderFor(slashed(path), name) !== undefined) ||
      this.shellEditsOf(name).length > 0
    );
  }

  /** Oldest first. */
  of(name: string): RecordedEdit[] {
    return remember(this.byName, name, () => [...this.toolEditsOf(name), ...this.shellEditsOf(name)].sort(byAge));
  }

  /** The files in whose edits any of these lines occur, those with the most such edits first. */
  namesWith(lines: string[]): string[] {
    if (lines.length === 0) return [];
    const hits = this.db.all<{ position: number; edited: number | null }>(
      `SELECT min(position) AS position, edited FROM search CROSS JOIN listing ON position = search.rowid
       WHERE search MATCH ? AND (edited IN (SELECT value FROM json_each(?)) OR kind = 'tool-call')
       GROUP BY coalesce(edited, -position) ORDER BY edited IS NULL, count(*) DESC, 1 LIMIT ${MOST_NOMINEES}`,
      unique(lines.map(phraseOf)).join(' OR '),
      listOf(this.places),
    );
    const edits = hits.flatMap(({ position, edited }): Pick<ShellEdit, 'event' | 'data'>[] => {
      if (edited === null) return this.shellEditsAt(position);
      const event = eventAt(this.db, position);
      return [{ event, data: event.content?.data as EditData }];
    });
    const names = edits.flatMap(({ event, data: { path, absolutePath } }) => {
      const [whole, cwd] = [slashed(absolutePath), slashed(event.content?.cwd ?? '')];
      return path === absolutePath ? (within(this.base, whole) ?? within(cwd, whole) ?? []) : path;
    });
    return unique(names);
  }

  private toolEditsOf(name: string): RecordedEdit[] {
    const keys = this.places.filter(
      ({ path = '' }) => folderFor(slashed(path), name) !== undefined || this.isLinkTo(name, path),
    );
    if (keys.length === 0) return [];
    return positions(
      this.db,
      'SELECT position FROM listing WHERE edited IN (SELECT value FROM json_each(?))',
      listOf(keys),
    ).flatMap((position) => {
      const event = eventAt(this.db, position);
      const data = event.content?.data as EditData | undefined;
      return (data && this.asEditOf(event, data, name)) ?? [];
    });
  }

  /** The commands are found by the file's own name, since its folder may have come from a `cd`. */
  private shellEditsOf(name: string): RecordedEdit[] {
    return positions(
      this.db,
      "SELECT position FROM search CROSS JOIN listing ON position = search.rowid WHERE search MATCH ? AND kind = 'tool-call'",
      `${phraseOf(posix.basename(name))} AND ${WRITING_PROGRAMS}`,
    )
      .flatMap((position) => this.shellEditsAt(position))
      .flatMap(({ event, data, doubt }) => {
        const edit = this.asEditOf(event, data, name);
        return edit ? { ...edit, doubt: edit.doubt ?? doubt } : [];
      });
  }

  /** Those of this repository, and those of none that is known. */
  private shellEditsAt(position: number): ShellEdit[] {
    return remember(this.byCall, position, () => shellEditsAt(this.db, position)).flatMap((edit) => {
      const { data, family } = edit;
      if (isIdentified(data.repository)) return this.isOurs(data.repository) ? edit : [];
      if (family === undefined) return edit;
      // The session was elsewhere, so only the disk says whose file it wrote.
      const isOurs = family === repositoryAt(this.site.base)?.commonDir;
      return isOurs ? { ...edit, data: { ...data, repository: this.site.ids[0] } } : [];
    });
  }

  private isOurs(id: RepositoryId | undefined): boolean {
    // guard: why-repository
    return this.site.ids.some((own) => isSameRepository(own, id));
  }

  private isHere(folder: string): boolean {
    return folder === this.base || (folder !== '' && existsSync(folder) && slashed(canonical(folder)) === this.base);
  }

  /** As when an agent edits `CLAUDE.md`, which is a link to `AGENTS.md`. */
  private isLinkTo(name: string, path: string): boolean {
    const inner = within(this.base, slashed(path));
    if (inner === undefined || inner === name || !existsSync(path)) return false;
    const mayLead = posix.basename(inner) === posix.basename(name) || lstatSync(path).isSymbolicLink();
    return mayLead && slashed(canonical(path)) === posix.join(this.base, name);
  }

  private asEditOf(event: Stored, data: EditData, name: string): RecordedEdit | undefined {
    const edit = { event, data, name, session: event.header.session, timeMs: Date.parse(event.header.time) };
    if (this.isLinkTo(name, data.absolutePath)) return edit;
    const top = folderFor(slashed(data.absolutePath), name);
    const match = top === undefined ? undefined : this.match(event, data, name, top);
    if (top === undefined || !match) return undefined;
    const moved = data.movedFrom === undefined ? undefined : slashed(data.movedFrom);
    return {
      ...edit,
      movedFrom: moved && (within(top, moved) ?? (data.path === name ? moved : undefined)),
      // Such a patch is in a script, and nothing records that the script applied it.
      doubt: match.doubt ?? (event.header.capture === 'unknown' ? event.content?.captureWhy : undefined),
    };
  }

  /** Whether an edit was of this file, if `top` was the top of its worktree. */
  private match(event: Stored, data: EditData, name: string, top: string): { doubt?: string } | undefined {
    const isOurs = this.isOurs(data.repository);
    const wasWorkedIn = within(top, slashed(event.content?.cwd ?? '')) !== undefined;
    // The path is relative where the worktree was found at the time of recording.
    if (data.path !== data.absolutePath) {
      if (data.path === name) return isOurs || this.isHere(top) ? {} : { doubt: UNIDENTIFIED };
      return isOurs && wasWorkedIn && !existsSync(top) ? { doubt: GONE_FOLDER } : undefined;
    }
    if (isOurs) return wasWorkedIn ? {} : undefined;
    if (this.isHere(top)) return this.site.isRepository ? { doubt: UNIDENTIFIED } : {};
    return within(this.base, top) === undefined ? { doubt: UNIDENTIFIED } : undefined;
  }
}

const phraseOf = (text: string): string => matchExpression([text.replace(/["\0]/g, ' ')]);
const listOf = (places: KeyedPlace[]): string => JSON.stringify(places.map(({ key }) => key));
