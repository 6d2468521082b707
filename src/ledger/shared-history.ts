// A Claude Code fork repeats its original's records and does not name it. Each record is stored once, under the
// session that was recorded first. The other session gets a note from the ledger that says where those events are.
import { remember } from '../platform/collections.ts';
import type { Database } from '../platform/sqlite.ts';
import { counted } from '../protocol/render/words.ts';
import { OWN_SESSION, type Run, timeText } from './header.ts';
import type { Chain } from './store/chain.ts';
import type { Stored } from './store/events.ts';
import { sessionNamed } from './store/sessions.ts';

const TYPE = 'shared-history';

/** The `data` of a note. It holds only ids and positions, which are in headers anyway, so it is never erased. */
export type SharedHistory = {
  type: typeof TYPE;
  /** The session whose transcript repeats the events. */
  session: string;
  /** The session that they are stored under. */
  from: string;
  /** The positions of their first versions. */
  runs: Run[];
};

/** A session's notes. Those on a session that has no event of its own are in the ledger's own session. */
export function sharedHistoryNotes(db: Database, session: string): SharedHistory[] {
  const rows = db.all<{ data: string }>(
    `SELECT CAST(body AS TEXT) -> '$.data' AS data
     FROM listing INDEXED BY listing_by_place JOIN events USING (position) JOIN contents USING (position)
     WHERE place IS NULL AND session = (SELECT key FROM sessions WHERE id = ?) AND kind = 'system'
       AND CAST(header AS TEXT) ->> '$.origin' = 'candor' AND CAST(body AS TEXT) ->> '$.data.type' = '${TYPE}'
     ORDER BY position`,
    session,
  );
  return rows.map(({ data }) => JSON.parse(data));
}

export const positionsIn = (runs: Run[]): number[] =>
  runs.flatMap(([first, last]) => Array.from({ length: last - first + 1 }, (_, at) => first + at));

function toRuns(positions: number[]): Run[] {
  const runs: Run[] = [];
  for (const position of positions.toSorted((a, b) => a - b)) {
    const open = runs.at(-1);
    if (open?.[1] === position - 1) open[1] = position;
    else runs.push([position, position]);
  }
  return runs;
}

/** Collects what one batch repeats from other sessions, and writes the notes at its end. */
export class SharedHistoryWriter {
  private readonly firstPosition: number;
  /** By the session that repeats them, and then by the session that holds them. */
  private readonly repeated = new Map<string, Map<string, Set<number>>>();
  /** The time of each session's last new event. A note takes it, so that the session's dates stay its own. */
  private readonly times = new Map<string, number>();

  constructor(private readonly chain: Chain) {
    this.firstPosition = chain.nextPosition;
  }

  onAdded(session: string, time: number): void {
    this.times.set(session, time);
  }

  onKnown(session: string, { header, slot }: Stored): void {
    if (header.session !== session && header.origin === 'source') this.collect(session, header.session, [slot]);
  }

  finish(): void {
    const { db } = this.chain;
    // A note that had to wait in the ledger's own session is repeated once its session exists, for its bundles.
    const begun = [...this.times.keys()].filter((id) => (sessionNamed(db, id)?.first ?? 0) >= this.firstPosition);
    for (const { session, from, runs } of begun.length > 0 ? sharedHistoryNotes(db, OWN_SESSION) : [])
      if (begun.includes(session)) this.collect(session, from, positionsIn(runs));
    for (const [session, holders] of this.repeated)
      for (const [from, positions] of holders) this.write(session, from, positions);
  }

  private collect(session: string, from: string, positions: number[]): void {
    const holders = remember(this.repeated, session, () => new Map<string, Set<number>>());
    const known = remember(holders, from, () => new Set<number>());
    for (const position of positions) known.add(position);
  }

  private write(session: string, from: string, positions: Set<number>): void {
    const { chain } = this;
    const row = sessionNamed(chain.db, session);
    const target = row ? session : OWN_SESSION;
    // A copy or a new generation of the file repeats the same records again.
    for (const note of sharedHistoryNotes(chain.db, target))
      if (note.session === session) for (const position of positionsIn(note.runs)) positions.delete(position);
    if (positions.size === 0) return;
    const time = timeText(this.times.get(session) ?? row?.ended ?? Date.now());
    const text = `Session ${session} shares ${counted(positions.size, 'event')} with session ${from}, which holds them.`;
    const data: SharedHistory = { type: TYPE, session, from, runs: toRuns([...positions]) };
    // guard: shared-history-note
    chain.note(target, text, data, { time });
  }
}
