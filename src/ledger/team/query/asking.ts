// What every question to a store starts from: one snapshot, its machines, and what an answer from them lacks.
import { clip } from '../../../platform/text.ts';
import type { LedgerEvent } from '../../../protocol/event.ts';
import { Problem } from '../../../protocol/problem.ts';
import { counted } from '../../../protocol/render/words.ts';
import type { Remarks } from '../../context.ts';
import { type EventRow, storedOf } from '../../store/events.ts';
import { toEvent } from '../../view.ts';
import type { Connection } from '../connection.ts';
import type { Machine } from '../machines.ts';
import { READER_ROLE } from '../schema.ts';

export interface Asking {
  store: Connection;
  /** Those that are asked about, by their keys. */
  machines: Map<number, Machine>;
  /** The number of the last delivery. A cursor keeps to it. */
  lastDelivery: number;
  remarks: Remarks;
}

const FIELDS = "convert_from(header, 'UTF8')::jsonb";

/** SQL for the positions that an upgrade has retracted in a session, as a multirange. */
export const retractedIn = (machine: string, session: string): string => `(
  SELECT coalesce(range_agg(int8range((run ->> 0)::bigint, (run ->> 1)::bigint, '[]')), '{}')
  FROM (SELECT header FROM candor.events WHERE (machine, session, kind) = (${machine}, ${session}, 'system')
    AND position('"retracts":' IN header) > 0 OFFSET 0) note, jsonb_array_elements(${FIELDS} -> 'erases') run)`;

/** SQL for the events of `e` that no later version has replaced, and that are not among the `retracted`. */
export const isShown = (retracted: string): string => `NOT e.position <@ ${retracted} AND
  NOT EXISTS (SELECT FROM candor.events later WHERE (later.machine, later.supersedes) = (e.machine, e.position))`;

/** SQL for the order of a session's events. It is that of `SESSION_ORDER`. */
export const orderOf = (e: string): string => `coalesce((
  SELECT (${FIELDS} ->> 'precedes')::numeric - 0.5 FROM candor.events
  WHERE (machine, position) = (${e}.machine, ${e}.slot) AND position('"precedes":' IN header) > 0), ${e}.slot), ${e}.slot`;

export const IS_ERASED =
  'EXISTS (SELECT FROM candor.erasures x WHERE (x.machine, x.position) = (e.machine, e.position))';

/** With `hasCopies`, also the machines that are the same ledger under another name. */
export function chosen(machines: Machine[], name: string | undefined, hasCopies = false): Map<number, Machine> {
  const named = machines.find((each) => each.name === name);
  const isCopy = ({ ledger, owner }: Machine): boolean => ledger === named?.ledger && owner === named.owner;
  const found = machines.filter((each) => name === undefined || each === named || (hasCopies && isCopy(each)));
  if (name === undefined || found.length > 0) return new Map(found.map((machine) => [machine.key, machine]));
  throw new Problem('no-such-machine', {
    cause: `The store has no machine named "${clip(name, 80)}".`,
    remedy: `Its machines are: ${clip(machines.map((each) => each.name).join(', '), 1000) || 'none'}.`,
  });
}

export function noteUnreadable({ store, machines, remarks }: Asking): void {
  const count = [...machines.values()].filter(({ isReadable }) => !isReadable).length;
  const why = `the content of ${counted(count, 'machine')} needs the role ${READER_ROLE}`;
  if (count > 0) remarks.gaps.push({ path: store.name, why });
}

/** For an answer that goes by content. */
export async function noteMissingContent(asking: Asking): Promise<void> {
  const { store, machines } = asking;
  noteUnreadable(asking);
  const readable = [...machines.values()].filter(({ isReadable }) => isReadable);
  const { accounted } = await store.one<{ accounted: number }>(
    `SELECT (SELECT coalesce(sum(count), 0) FROM candor.deliveries WHERE machine = ANY ($1))
       + (SELECT count(*) FROM candor.erasures WHERE machine = ANY ($1) AND NOT had_content) AS accounted`,
    readable.map(({ key }) => key),
  );
  noteWithheld(asking, readable.reduce((sum, { size }) => sum + size, 0) - accounted);
}

export function noteWithheld({ store, remarks }: Asking, count: number): void {
  if (count > 0)
    remarks.gaps.push({ path: store.name, why: `the content of ${counted(count, 'event')} was not pushed` });
}

export type Place = { machine: number; position: number };

/** In the order given. */
export async function eventsAt({ store, machines }: Asking, places: Place[]): Promise<LedgerEvent[]> {
  const rows = await store.all<EventRow & Place>(
    `SELECT e.machine, e.position, id, header, salt, body, e.slot,
       CASE WHEN NOT ${IS_ERASED} THEN NULL
         WHEN ${isShown(retractedIn('e.machine', 'e.session'))} THEN 'erased' ELSE 'superseded' END AS state
     FROM unnest($1::integer[], $2::bigint[]) WITH ORDINALITY wanted (machine, position, number)
       JOIN candor.events e USING (machine, position) LEFT JOIN candor.contents USING (machine, position)
     ORDER BY number`,
    places.map(({ machine }) => machine),
    places.map(({ position }) => position),
  );
  return rows.map((row) => {
    const { name, isReadable } = machines.get(row.machine) as Machine;
    const stored = storedOf(row);
    const unsent =
      stored.header.detection === 'failed'
        ? 'it could not be scanned, so it was not pushed'
        : 'its content was not pushed';
    return { ...toEvent(stored, isReadable ? unsent : `reading it needs the role ${READER_ROLE}`), machine: name };
  });
}
