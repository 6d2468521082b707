// What one statement sends: the next headers with their checkpoint, or content that was withheld before.
import type { Database } from '../../platform/sqlite.ts';
import type { Content } from '../content.ts';
import type { Ledger } from '../context.ts';
import type { Run } from '../header.ts';
import { signPrefix } from '../signing.ts';
import { type EventRow, positions, rowAt, type Stored, storedOf } from '../store/events.ts';
import { tampered } from '../store/tree.ts';
import { binaryArray } from './connection.ts';
import { DERIVATION, factsOf, wordsOf } from './derived.ts';
import { MAY_BE_SHARED, type Sharing } from './sharing.ts';

const BATCH_EVENTS = 2000;
const BATCH_BYTES = 8 << 20;

interface Loaded {
  row: EventRow;
  event: Stored;
}

export interface Batch {
  /** The size of the machine's history in the store before it. */
  from: number;
  note: string;
  headers: Loaded[];
  contents: Loaded[];
  /** For content that was withheld: the position from which to look for more, if there may be any. */
  next?: number;
}

/** As many of these events as fit a batch, and at least one. Only the content of `shared` ones counts. */
function load(db: Database, wanted: number[], shared: Set<number>): Loaded[] {
  const loaded: Loaded[] = [];
  let bytes = 0;
  for (const position of wanted) {
    const whole = rowAt(db, position);
    if (!whole) throw tampered(`The event at position ${position} is missing.`);
    const row = shared.has(position) ? whole : { ...whole, salt: null, body: null };
    loaded.push({ row, event: storedOf(row) });
    bytes += row.body?.length ?? 0;
    if (bytes >= BATCH_BYTES) break;
  }
  return loaded;
}

async function admitted(sharing: Sharing, loaded: Loaded[]): Promise<Loaded[]> {
  const contents: Loaded[] = [];
  for (const each of loaded) if (each.row.body && (await sharing.admits(each.event))) contents.push(each);
  return contents;
}

/** The events after the first `from`, and before `to`. */
export async function nextEvents({ db, folder }: Ledger, sharing: Sharing, from: number, to: number): Promise<Batch> {
  const wanted = Array.from({ length: Math.min(BATCH_EVENTS, to - from) }, (_, at) => from + at);
  const headers = db.snapshot(() => {
    const sql = `SELECT position FROM listing WHERE position >= ?2 AND position < ?3 AND ${MAY_BE_SHARED}`;
    return load(db, wanted, new Set(positions(db, sql, sharing.places, from, from + wanted.length)));
  });
  const note = signPrefix(db, folder, from + headers.length);
  return { from, note, headers, contents: await admitted(sharing, headers) };
}

/** Content that is allowed now, of events within `unsent` from the position `start` on. */
export async function earlierContents(
  { db, folder }: Ledger,
  sharing: Sharing,
  size: number,
  unsent: Run[],
  start: number,
): Promise<Batch> {
  const loaded = db.snapshot(() => {
    const wanted = positions(
      db,
      `SELECT position FROM json_each(?2) AS run CROSS JOIN listing
       WHERE position BETWEEN max(run.value ->> 0, ?3) AND run.value ->> 1 AND ${MAY_BE_SHARED} LIMIT ${BATCH_EVENTS}`,
      sharing.places,
      JSON.stringify(unsent),
      start,
    );
    return load(db, wanted, new Set(wanted));
  });
  const last = loaded.at(-1)?.row.position;
  const contents = await admitted(sharing, loaded);
  const next = last === undefined ? undefined : last + 1;
  return { from: size, note: contents.length > 0 ? signPrefix(db, folder, size) : '', headers: [], contents, next };
}

/** The arguments of `candor.append` that follow the machine's identity. */
export function encode({ from, note, headers, contents }: Batch): unknown[] {
  const bytes = (of: Loaded[], column: 'header' | 'salt' | 'body'): Buffer =>
    binaryArray(
      'BYTEA',
      of.map(({ row }) => row[column] as Uint8Array),
    );
  const derived = (derive: typeof wordsOf): Buffer =>
    binaryArray(
      'TEXT',
      contents.map(({ event }) => Buffer.from(derive(event.header, event.content as Content))),
    );
  return [
    ...[from, note, bytes(headers, 'header')],
    headers.map(({ event }) => Date.parse(event.header.time)),
    headers.map(({ event }) => event.slot),
    contents.map(({ row }) => row.position),
    ...[bytes(contents, 'salt'), bytes(contents, 'body'), derived(wordsOf), derived(factsOf), DERIVATION],
  ];
}
