// Destroys content, and records that it did. The caller then scrubs.
import { append } from '../platform/collections.ts';
import type { Database } from '../platform/sqlite.ts';
import { clip } from '../platform/text.ts';
import { DAY_MS } from '../protocol/dates.ts';
import type { EraseResult } from '../protocol/ledger-results.ts';
import { Problem } from '../protocol/problem.ts';
import { counted } from '../protocol/render/words.ts';
import type { Ledger } from './context.ts';
import type { Header, Run } from './header.ts';
import { releasingSpace } from './scrub.ts';
import { Chain } from './store/chain.ts';
import { findEvent, IS_HELD, rowAt } from './store/events.ts';
import { type Area, placesIn } from './store/listing.ts';
import { eraseQuarantine } from './store/quarantine.ts';
import { latestVersion } from './store/records.ts';
import type { SessionRow } from './store/sessions.ts';
import { withSubagents } from './subagents.ts';

const PLACES = '(SELECT value FROM json_each(?3))';
const CALL_ID = "(SELECT CAST(body AS TEXT) ->> '$.data.callId' FROM contents WHERE position = listing.position)";
const EDITS_FROM_OUTSIDE = `FROM listing WHERE edited IN ${PLACES} AND (place IS NULL OR place NOT IN ${PLACES})`;
/** The call that made an edit holds its text too, and the result may. */
const IS_OF_SUCH_EDIT = `session IN (SELECT session ${EDITS_FROM_OUTSIDE})
  AND (session, ${CALL_ID}) IN (SELECT session, ${CALL_ID} ${EDITS_FROM_OUTSIDE})`;
/** An event with no place of its own, such as a withheld one, goes with the rest of its session. */
const IS_IN_REPO = `place IN ${PLACES} OR edited IN ${PLACES} OR ${IS_OF_SUCH_EDIT}
  OR place IS NULL AND session IN (SELECT session FROM listing WHERE place IN ${PLACES})`;

/** Each condition that is given narrows the others. */
export interface Selection {
  events?: string[];
  /** With its subagents. */
  session?: SessionRow;
  repo?: Area;
  before?: number;
}

export interface Doomed {
  /** Positions by session. */
  events: Map<string, number[]>;
  count: number;
  quarantined: number[];
}

function positionOf(db: Database, id: string): number {
  const position = findEvent(db, id);
  // The content of a superseded event lives on in its successor. That of a retracted one may, in any event.
  const latest = position === undefined ? undefined : latestVersion(db, position);
  if (latest !== undefined && rowAt(db, latest)?.state !== 'superseded') return latest;
  const cause =
    latest === undefined
      ? `No event's id starts with "${clip(id, 80)}".`
      : `An upgrade has retracted event ${id}, and its text may now be in another.`;
  throw new Problem('no-such-event', {
    cause: `${cause} Nothing was erased.`,
    remedy: 'Give at least four characters of an id from `candor session` or `candor search`.',
  });
}

export function select(db: Database, { events, session, repo, before }: Selection): Doomed {
  // Looked up here, because an erasure frees a place's key for another place.
  const places = repo && placesIn(db, repo).keys;
  type Row = { position: number; session: string; origin: Header['origin']; source: string | null };
  const rows = db.all<Row>(
    `SELECT position, sessions.id AS session,
       CAST(header AS TEXT) ->> '$.origin' AS origin, CAST(header AS TEXT) ->> '$.source.id' AS source
     FROM listing JOIN sessions ON sessions.key = session JOIN events USING (position)
     WHERE ${IS_HELD} AND time < ?4
       AND (?1 IS NULL OR position IN (SELECT value FROM json_each(?1)))
       AND (?2 IS NULL OR sessions.id IN (SELECT value FROM json_each(?2)))
       AND (?3 IS NULL OR ${IS_IN_REPO})
     ORDER BY position`,
    events ? JSON.stringify(events.map((id) => positionOf(db, id))) : null,
    ...[
      session ? JSON.stringify(withSubagents(db, session.id)) : null,
      places ?? null,
      before ?? Number.MAX_SAFE_INTEGER,
    ],
  );
  const doomed = new Map<string, number[]>();
  // The ledger's own notes hold nothing private, and say why other content has gone.
  const erasable = rows.filter(({ origin }) => origin !== 'candor');
  for (const row of erasable) append(doomed, row.session, row.position);
  // A line that could not be read names no session, so it goes with any session of its source.
  const sources = session || places ? JSON.stringify([...new Set(erasable.map(({ source }) => source))]) : null;
  const lines = db.all<{ key: number }>(
    `SELECT quarantine.key FROM quarantine JOIN sources ON sources.key = source
     WHERE quarantine.state <> 'erased' AND time < ?1 AND (?2 IS NULL OR id IN (SELECT value FROM json_each(?2)))`,
    ...[before ?? Number.MAX_SAFE_INTEGER, sources],
  );
  return { events: doomed, count: erasable.length, quarantined: events ? [] : lines.map(({ key }) => key) };
}

/** As few runs as hold these positions and no other of the session that has content. */
function runsOf(db: Database, session: string, doomed: number[]): Run[] {
  const wanted = new Set(doomed);
  const held = db.all<{ position: number }>(
    `SELECT position FROM listing WHERE session = (SELECT key FROM sessions WHERE id = ?) AND ${IS_HELD} ORDER BY position`,
    session,
  );
  const runs: Run[] = [];
  let open: Run | undefined;
  for (const { position } of held) {
    if (!wanted.has(position)) open = undefined;
    else if (open) open[1] = position;
    else {
      open = [position, position];
      runs.push(open);
    }
  }
  return runs;
}

const REASONS = {
  request: 'on request',
  retention: 'past the retention',
  restore: 'again after a restore',
  exclusion: 'as "ledger.exclude" keeps them out',
};
type Reason = keyof typeof REASONS;

/** Destroys the content, and adds to each of its sessions the event that accounts for that. */
export function destroy(chain: Chain, { events, count, quarantined }: Doomed, reason: Reason): EraseResult {
  const notes = [...events].map(([session, doomed]) => {
    const runs = runsOf(chain.db, session, doomed);
    for (const position of doomed) chain.destroy(session, position, 'erased');
    const text = `Erased the content of ${counted(doomed.length, 'event')}, ${REASONS[reason]}.`;
    return chain.note(session, text, { type: 'erasure', reason, events: doomed.length }, { erases: runs });
  });
  for (const key of quarantined) eraseQuarantine(chain.db, key);
  return { erased: count, events: notes };
}

/** `selection` is evaluated again inside the transaction, so that a rescan meanwhile cannot keep a copy. */
export function erase({ db }: Ledger, selection: Selection, reason: Reason): EraseResult {
  return releasingSpace(db, () => Chain.extend(db, (chain) => destroy(chain, select(db, selection), reason)));
}

/** The cut is at midnight UTC, so that the file is rewritten once a day and not at every call. */
export function applyRetention(ledger: Ledger): void {
  const { db, settings, remarks } = ledger;
  if (settings.retentionDays === undefined) return;
  const before = Math.floor((Date.now() - settings.retentionDays * DAY_MS) / DAY_MS) * DAY_MS;
  const { count, quarantined } = db.snapshot(() => select(db, { before }));
  if (count + quarantined.length === 0) return;
  const { erased } = erase(ledger, { before }, 'retention');
  if (erased > 0) remarks.notes.push(`${counted(erased, 'event')} erased, past "ledger.retentionDays"`);
}
