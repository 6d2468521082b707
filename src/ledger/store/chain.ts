// The only code that adds events or destroys their content. It lives for one transaction.
import { randomBytes } from 'node:crypto';
import { remember } from '../../platform/collections.ts';
import { bufferOf, type Database } from '../../platform/sqlite.ts';
import type { JsonObject } from '../../protocol/event.ts';
import { utf8 } from '../bytes.ts';
import type { Content } from '../content.ts';
import { digestOf, encodeHeader, FORMAT_VERSION, type Header, SALT_BYTES } from '../header.ts';
import { Frontier, leafHash } from '../proof/merkle.ts';
import { write } from './file.ts';
import { dropFindings, hasFindingsTable } from './findings.ts';
import { dropUnusedPlaces, listedAs, PlaceKeys } from './listing.ts';
import { indexWords, type Searched, unindexWords } from './search-index.ts';
import { addToSummary, columnsOf, emptySummary, type Summary, sessionNamed, summarise } from './sessions.ts';
import { saveNodes, sizeOf, subtreesOf } from './tree.ts';

let salts = Buffer.alloc(0);
let drawn = 0;

/** Drawn many at a time, because each call for random bytes has a fixed cost. */
function nextSalt(): Buffer {
  if (drawn === salts.length) [salts, drawn] = [randomBytes(SALT_BYTES * 256), 0];
  drawn += SALT_BYTES;
  return salts.subarray(drawn - SALT_BYTES, drawn);
}

const hexOf = (id: Uint8Array | null | undefined): string | null => (id ? bufferOf(id).toString('hex') : null);

/** The chain adds the rest of the header. */
export type Fields = Omit<Header, 'v' | 'position' | 'previous' | 'content'>;

interface OpenSession {
  key: number;
  last: string | null;
  isSourced: boolean;
  /** Undefined once content has gone or the order has changed, when it must be made anew. */
  summary: Summary | undefined;
}

export class Chain {
  private readonly frontier: Frontier;
  private readonly places: PlaceKeys;
  private readonly sessions = new Map<string, OpenSession>();
  /** Indexed last and together: many other statements make FTS5 write out a segment, to be merged again later. */
  private readonly unindexed = new Map<number, Searched>();
  private hasFindings: boolean | undefined;
  private hasDestroyed = false;

  private constructor(readonly db: Database) {
    this.frontier = new Frontier(sizeOf(db), subtreesOf(db));
    this.places = new PlaceKeys(db);
  }

  /** Whatever `work` does is committed on return, or none of it. */
  static extend<T>(db: Database, work: (chain: Chain) => T): T {
    return write(db, () => {
      const chain = new Chain(db);
      const result = work(chain);
      chain.finish();
      return result;
    });
  }

  get nextPosition(): number {
    return this.frontier.size;
  }

  /** The id of a session's latest event. */
  lastIn(session: string): string | null {
    const open = this.sessions.get(session);
    return open ? open.last : hexOf(sessionNamed(this.db, session)?.last);
  }

  /** Returns the event's id. */
  add(fields: Fields, content: Content): string {
    const { db } = this;
    const position = this.nextPosition;
    const session = this.open(fields.session, fields.agent);
    const salt = nextSalt();
    const body = utf8(JSON.stringify(content));
    const previous = session.last;
    const header: Header = { v: FORMAT_VERSION, position, previous, content: digestOf(salt, body), ...fields };
    const bytes = encodeHeader(header);
    const id = leafHash(bytes);

    db.insert('events', position, id, bytes);
    db.insert('contents', position, salt, body);
    saveNodes(db, this.frontier.append(id));
    const { kind, time, place, edited } = listedAs(header, content);
    const slot =
      fields.supersedes === undefined ? position : this.destroy(fields.session, fields.supersedes, 'superseded');
    const state = fields.detection === 'failed' ? 'unscanned' : 'scanned';
    db.insert('listing', position, session.key, slot, kind, time, state, this.places.of(place), this.places.of(edited));
    if (fields.precedes !== undefined) db.insert('insertions', position, fields.precedes);
    this.unindexed.set(position, { kind: fields.kind, origin: fields.origin, text: content.text, data: content.data });

    if (fields.origin === 'source' && !session.isSourced) {
      db.run('UPDATE sessions SET is_sourced = 1, agent = ? WHERE key = ?', fields.agent, session.key);
      session.isSourced = true;
    }
    session.last = id.toString('hex');
    if (fields.precedes !== undefined) session.summary = undefined;
    if (session.summary) addToSummary(session.summary, header, content);
    return session.last;
  }

  /** Adds an event in the ledger's own words, which need no scan. */
  note(
    session: string,
    text: string,
    data: JsonObject,
    more: Partial<Pick<Fields, 'time' | 'erases' | 'retracts'>> = {},
  ): string {
    const time = new Date().toISOString();
    const states = { capture: 'complete', detection: 'clean', withholding: 'none' } as const;
    return this.add(
      { session, kind: 'system', time, origin: 'candor', agent: 'candor', source: null, ...states, ...more },
      { text, data, parent: null },
    );
  }

  /** The caller adds the event that accounts for it. Returns the slot of what was destroyed. */
  destroy(session: string, position: number, state: 'erased' | 'superseded'): number {
    const { db } = this;
    this.hasFindings ??= hasFindingsTable(db);
    if (this.hasFindings) dropFindings(db, { position });
    db.run('DELETE FROM contents WHERE position = ?', position);
    if (!this.unindexed.delete(position)) unindexWords(db, position);
    this.open(session, 'candor').summary = undefined;
    this.hasDestroyed = true;
    const sql = 'UPDATE listing SET state = ?, place = NULL, edited = NULL WHERE position = ? RETURNING slot';
    return db.value<number>(sql, state, position) as number;
  }

  private open(id: string, agent: string): OpenSession {
    return remember(this.sessions, id, (): OpenSession => {
      const row = sessionNamed(this.db, id);
      if (row) {
        const { key, last, is_sourced, summary } = row;
        return {
          key,
          last: hexOf(last),
          isSourced: is_sourced === 1,
          summary: JSON.parse(summary as string),
        };
      }
      const sql = 'INSERT INTO sessions (id, agent, is_sourced, first) VALUES (?, ?, 0, ?)';
      return {
        key: this.db.run(sql, id, agent, this.nextPosition).id,
        last: null,
        isSourced: false,
        summary: emptySummary(),
      };
    });
  }

  private finish(): void {
    const { db } = this;
    for (const { key, last, summary: kept } of this.sessions.values()) {
      const { started, ended, summary } = columnsOf(kept ?? summarise(db, key));
      db.run(
        'UPDATE sessions SET last = unhex(?), started = ?, ended = ?, summary = ? WHERE key = ?',
        last,
        started,
        ended,
        summary,
        key,
      );
    }
    for (const [position, event] of this.unindexed) indexWords(db, position, event);
    if (!this.hasDestroyed) return;
    dropUnusedPlaces(db);
    needScrub(db);
  }
}

/** Notes that destroyed bytes may linger in the files. It is cleared only by the scrub that has seen this very mark. */
export function needScrub(db: Database): void {
  db.run("INSERT OR REPLACE INTO meta VALUES ('scrub', ?)", randomBytes(8).toString('hex'));
}
