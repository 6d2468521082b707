// Tells a rename among the edits of one call. An agent that compares the files before and after `mv` reports it as a
// deletion and a creation, which would give all the lines to whoever renamed the file.
import type { Database } from '../../platform/sqlite.ts';
import type { EditData } from '../../protocol/event.ts';
import { eventAt, positions, type Stored } from '../store/events.ts';

const textOf = ({ change, hunks }: EditData): string =>
  hunks.map(({ added, removed }) => (change === 'create' ? added : removed)).join('');

/** The data of an edit. Of a pair that is a rename, the creation becomes a move, and the deletion changes nothing. */
export function withRenames(db: Database, { header, content }: Stored): EditData {
  const data = content?.data as EditData;
  const opposite = data.change === 'create' ? 'delete' : data.change === 'delete' ? 'create' : undefined;
  if (opposite === undefined || textOf(data) === '') return data;
  const twin = positions(
    db,
    `SELECT position FROM listing
     WHERE (session, time) = (SELECT session, time FROM listing WHERE position = ?) AND edited IS NOT NULL`,
    header.position,
  )
    .map((position) => eventAt(db, position).content?.data as EditData | undefined)
    .find((other) => other?.change === opposite && other.callId === data.callId && textOf(other) === textOf(data));
  // guard: rename-by-shell
  if (!twin) return data;
  return { ...data, change: 'update', hunks: [], movedFrom: data.change === 'create' ? twin.path : undefined };
}
