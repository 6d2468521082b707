// Says of a session that `ledger.exclude` has kept some of it out, so that it does not pass for whole.
import { counted } from '../../protocol/render/words.ts';
import type { Ledger } from '../context.ts';
import { eventAt } from '../store/events.ts';
import type { SessionRow } from '../store/sessions.ts';

export function noteLeftOut({ db, remarks }: Ledger, { first }: SessionRow): void {
  const count = db.value<number>(
    "SELECT states ->> '$.sieve.leftOut' FROM replays JOIN sources ON key = source WHERE id = ?",
    eventAt(db, first).header.source?.id ?? null,
  );
  if (count) remarks.notes.push(`"ledger.exclude" left ${counted(count, 'event')} of this session's source unrecorded`);
}
