// Reads stored events.
import { bufferOf, type Database, type Parameter } from '../../platform/sqlite.ts';
import { clip } from '../../platform/text.ts';
import { Problem } from '../../protocol/problem.ts';
import type { Content } from '../content.ts';
import type { Header } from '../header.ts';
import { tampered } from './tree.ts';

/** How an event stands now. The last two have no content. */
export type Standing = 'scanned' | 'unscanned' | 'erased' | 'superseded';

/** SQL for the events that have content. */
export const IS_HELD = "state IN ('scanned', 'unscanned')";

/** SQL for a field of an event's `data`, in a query that joins `contents`. */
export const dataField = (path: string): string => `json_extract(CAST(body AS TEXT), '$.data.${path}')`;

export interface EventRow {
  position: number;
  id: Uint8Array;
  header: Uint8Array;
  salt: Uint8Array | null;
  body: Uint8Array | null;
  state: Standing | null;
  slot: number | null;
}

export interface Stored {
  id: string;
  header: Header;
  content: Content | undefined;
  state: Standing | null;
  /** Its place in the session: the position of the event's first version. */
  slot: number;
}

/** One at a time, because an event may be as large as the limit on a line. */
export function rowAt(db: Database, position: number): EventRow | undefined {
  return db.first<EventRow>(
    `SELECT position, CAST(id AS BLOB) AS id, CAST(header AS BLOB) AS header, CAST(salt AS BLOB) AS salt,
       CAST(body AS BLOB) AS body, state, slot
     FROM events LEFT JOIN contents USING (position) LEFT JOIN listing USING (position) WHERE position = ?`,
    position,
  );
}

export function eventAt(db: Database, position: number): Stored {
  const row = rowAt(db, position);
  if (!row) throw tampered(`The event at position ${position} is missing.`);
  return storedOf(row);
}

export function storedOf(row: EventRow): Stored {
  const { position } = row;
  const id = bufferOf(row.id).toString('hex');
  const header = parseStored<Header>(row.header, id, position);
  const content = row.body ? parseStored<Content>(row.body, id, position) : undefined;
  return { id, header, content, state: row.state, slot: row.slot ?? position };
}

/** The header or the content of an event. */
export function parseStored<Part>(bytes: Uint8Array, id: string, position: number): Part {
  try {
    return JSON.parse(bufferOf(bytes).toString());
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    throw tampered(`Event ${id} at position ${position} is no longer JSON.`);
  }
}

export function positions(db: Database, sql: string, ...parameters: Parameter[]): number[] {
  return db.all<{ position: number }>(sql, ...parameters).map(({ position }) => position);
}

export function ambiguous(what: string, prefix: string, candidates: string[]): Problem {
  return new Problem('ambiguous-id', {
    cause: `More than one ${what} starts with "${clip(prefix, 80)}", such as ${candidates.slice(0, 5).join(', ')}.`,
    remedy: 'Give more of the id.',
  });
}

/** Shorter than this, a typing error would too often name some event. */
const SHORTEST_PREFIX = 4;

/** The least and the greatest id that start this way, if it can be the start of one. */
export function idRange(prefix: string): [Buffer, Buffer] | undefined {
  if (!/^[0-9a-f]{1,64}$/i.test(prefix) || prefix.length < SHORTEST_PREFIX) return undefined;
  return ['0', 'f'].map((digit) => Buffer.from(prefix.padEnd(64, digit), 'hex')) as [Buffer, Buffer];
}

/** The position of the event whose id starts this way. */
export function findEvent(db: Database, prefix: string): number | undefined {
  const [low, high] = idRange(prefix) ?? [];
  if (!low || !high) return undefined;
  const found = db.all<{ position: number; id: string }>(
    `WITH RECURSIVE blocks (block) AS (
       SELECT max(position) >> 12 FROM events UNION ALL SELECT block - 1 FROM blocks WHERE block > 0)
     SELECT position, lower(hex(id)) AS id FROM blocks CROSS JOIN events INDEXED BY events_by_id
     WHERE position >> 12 = +block AND substr(id, 1, 6) BETWEEN ? AND ? AND events.id BETWEEN ? AND ? LIMIT 5`,
    ...[low.subarray(0, 6), high.subarray(0, 6), low, high],
  );
  if (found.length > 1)
    throw ambiguous(
      'event',
      prefix,
      found.map(({ id }) => id),
    );
  return found[0]?.position;
}
