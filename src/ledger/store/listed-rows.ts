// Reads events many at a time, each with what the tables that answer questions say of it. The driver's cost is by the
// value, so a run of events comes as one JSON text and one blob.
import { bufferOf, type Database } from '../../platform/sqlite.ts';

const RUN_EVENTS = 128;
/** An event may be as large as the limit on a line. A run with more than this is read one event at a time. */
const RUN_BYTES = 8 << 20;

const LISTED = {
  session: 'sessions.id',
  slot: 'slot',
  precedes: '(SELECT precedes FROM insertions WHERE insertions.slot = position)',
  state: 'state',
  kind: 'kind',
  time: 'time',
  // A key with no row must not pass for no place.
  place: 'ifnull(here.place, listing.place)',
  edited: 'ifnull(there.place, edited)',
  isSearched: 'EXISTS (SELECT 1 FROM search_docsize WHERE id = position)',
};

export type Listing = Record<keyof typeof LISTED, string | number | null>;

export interface ListedRow {
  position: number;
  /** In hex. */
  id: string;
  header: Buffer;
  salt: Buffer | null;
  body: Buffer | null;
  isListedAs(listing: Listing): boolean;
}

type Described = [position: number, id: string, header: number, salt: number | null, body: number | null, ...unknown[]];

const NAMES = Object.keys(LISTED) as (keyof Listing)[];
/** JSON would round a fraction, and read some blobs as text or numbers. Both become a list, which no listing holds. */
// guard: listed-fraction
const unlessMistyped = (value: string): string => `iif(typeof(${value}) IN ('blob', 'real'), json_array(), ${value})`;

// guard: listed-blob
const RUN = `
  SELECT json_group_array(json_array(
      position, lower(hex(events.id)), octet_length(header), octet_length(salt), octet_length(body),
      ${Object.values(LISTED).map(unlessMistyped).join(', ')}
    )) AS described,
    CAST(group_concat(ifnull(header, '') || ifnull(salt, '') || ifnull(body, ''), '') AS BLOB) AS bytes
  FROM events LEFT JOIN contents USING (position) LEFT JOIN listing USING (position)
    LEFT JOIN sessions ON sessions.key = session
    LEFT JOIN places AS here ON here.key = listing.place LEFT JOIN places AS there ON there.key = edited
  WHERE position >= ? AND position < ?`;

function readRun(db: Database, start: number, end: number): ListedRow[] {
  const run = db.first(RUN, start, end) as { described: string; bytes: Uint8Array | null };
  const bytes = bufferOf(run.bytes ?? new Uint8Array());
  let taken = 0;
  const take = (length: number): Buffer => {
    taken += length;
    return bytes.subarray(taken - length, taken);
  };
  const rows = (JSON.parse(run.described) as Described[]).map(
    ([position, id, header, salt, body, ...listed]): ListedRow => ({
      position,
      id,
      header: take(header),
      salt: salt === null ? null : take(salt),
      body: body === null ? null : take(body),
      isListedAs: (listing) => NAMES.every((name, at) => listing[name] === listed[at]),
    }),
  );
  return rows.sort((a, b) => a.position - b.position);
}

/** Undefined if they must be read one at a time. */
function readTogether(db: Database, start: number, end: number): ListedRow[] | undefined {
  const weigh = 'SELECT total(octet_length(body)) FROM contents WHERE position >= ? AND position < ?';
  try {
    return (db.value<number>(weigh, start, end) as number) > RUN_BYTES ? undefined : readRun(db, start, end);
  } catch (error) {
    if (!db.isInTransaction) throw error;
    // A forged value can make the run too long for a string. Any other failure comes again, at its own event.
    return undefined;
  }
}

/** In order. It ends with the first run that has no event, since a forged position could be any distance away. */
export function* listedRows(db: Database, size: number): Generator<ListedRow> {
  for (let start = 0; start < size; start += RUN_EVENTS) {
    const end = Math.min(size, start + RUN_EVENTS);
    const rows = readTogether(db, start, end);
    if (rows) yield* rows;
    else for (let at = start; at < end; at++) yield* readRun(db, at, at + 1);
    if (rows?.length === 0) return;
  }
}
