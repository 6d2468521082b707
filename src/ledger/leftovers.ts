// What an erasure may have been meant to reach, and does not. It is worked out beforehand, from the content that is
// about to go, so the question before an erasure and its receipt say the same.
import { existsSync } from 'node:fs';
import { append } from '../platform/collections.ts';
import { counted, shortId } from '../protocol/render/words.ts';
import type { Ledger } from './context.ts';
import { type Doomed, type Selection, select } from './erase.ts';
import { excludedEvents } from './exclusion/stored.ts';
import { exclusionsOf } from './exclusions.ts';
import { eventsOf, HistoryFinder, type Inherited } from './query/earlier-history.ts';
import { otherCopies } from './recovery.ts';
import { eventAt, IS_HELD, positions } from './store/events.ts';
import { type SessionRow, sessionNamed, toSession } from './store/sessions.ts';
import { isSubagent, sessionsByParent, withSubagents } from './subagents.ts';
import { lastPush } from './team/last-push.ts';
import { countWithheld } from './troubles.ts';

const IDS_NAMED = 3;

export const someOf = (ids: string[]): string =>
  [...ids.slice(0, IDS_NAMED), ...(ids.length > IDS_NAMED ? [`${ids.length - IDS_NAMED} more`] : [])].join(', ');

/** Forks, their originals, and the parents and subagents that the selection does not take. */
function inRelatedSessions({ db }: Ledger, { session, repo, events, before }: Selection, doomed: Doomed): string[] {
  const going = new Set([...doomed.events.values()].flat());
  const staying = (part: Inherited): number =>
    eventsOf(db, part).filter(({ position, isErased }) => !isErased && !going.has(position)).length;
  const keepsContent = (id: string): boolean => staying({ session: id, runs: [[0, Number.MAX_SAFE_INTEGER]] }) > 0;
  const finder = new HistoryFinder(db);
  const notes: string[] = [];

  // A second erasure of a session finds nothing to destroy, and must still say what is left.
  const targets = new Set([...(session ? [session.id] : []), ...(repo ? doomed.events.keys() : [])]);
  const rows = [...targets].flatMap((id) => sessionNamed(db, id) ?? []);
  const holders = new Set(
    rows.flatMap((row) => finder.inheritedBy(row).flatMap((part) => (staying(part) > 0 ? [part.session] : []))),
  );
  if (holders.size > 0)
    notes.push(
      `shared history stays, because it is stored under session ${someOf([...holders])}; \`candor erase --session\` with that id erases it`,
    );

  const agents = JSON.stringify([...new Set(rows.map(({ agent }) => agent))]);
  const forks = db
    .all<SessionRow>('SELECT * FROM sessions WHERE agent IN (SELECT value FROM json_each(?)) ORDER BY key', agents)
    .filter((row) => !doomed.events.has(row.id) && finder.inheritedBy(row).some((part) => targets.has(part.session)))
    .filter(({ id }) => keepsContent(id));
  if (forks.length > 0)
    notes.push(
      `forks lose the history that they share, and keep their own events: ${someOf(forks.map(({ id }) => id))}`,
    );

  const parent = session && isSubagent(db, session) ? toSession(session).parent : null;
  if (parent !== null && keepsContent(parent))
    notes.push(`session ${parent} stays, with what it asked of this subagent and was told`);

  if (repo && !events && before === undefined) {
    const byParent = sessionsByParent(db);
    const subagents = rows
      .flatMap(({ id }) => (keepsContent(id) ? [] : withSubagents(db, id, byParent)))
      .filter((id) => keepsContent(id));
    if (subagents.length > 0) notes.push(`subagents that worked elsewhere stay: ${someOf([...new Set(subagents)])}`);
  }
  return notes;
}

/** It opens no connection, so it goes by what the last push left on this machine. */
function inTeamStore({ db, folder }: Ledger, doomed: Doomed): string[] {
  const last = lastPush(folder);
  if (!last) return [];
  const isPushed = [...doomed.events.values()].some((own) =>
    own.some(
      (position) => (db.value<number>('SELECT slot FROM listing WHERE position = ?', position) ?? 0) < last.size,
    ),
  );
  const unpushedErasures = positions(
    db,
    `SELECT position FROM listing JOIN events USING (position) WHERE position >= ?1 AND kind = 'system' AND place IS NULL
       AND ${IS_HELD} AND CAST(header AS TEXT) ->> '$.erases[0][0]' < ?1 LIMIT 1`,
    last.size,
  );
  if (isPushed || unpushedErasures.length > 0)
    return [`the team's store ${last.store} keeps any copy that was pushed to it until the next \`candor push\``];
  // A push that failed may have stored a batch, or have replaced the record of a push to another store.
  return last.failure && doomed.count > 0
    ? ["the last push failed; a team's store keeps any copy that was pushed to it until a `candor push` succeeds"]
    : [];
}

/** The ids, by session, of the events that an exclusion of the repository would take and its erasure does not. */
async function namingRepository(ledger: Ledger, selection: Selection, doomed: Doomed): Promise<Map<string, string[]>> {
  const { db } = ledger;
  const naming = new Map<string, string[]>();
  if (!selection.repo || selection.events) return naming;
  const exclusions = await exclusionsOf(ledger, [selection.repo.given]);
  const candidates = select(db, { ...selection, repo: undefined });
  let done = 0;
  for (const [session, held] of candidates.events) {
    ledger.onProgress({ done, total: candidates.count, of: 'events' });
    done += held.length;
    const going = new Set(doomed.events.get(session));
    const staying = held.filter((position) => !going.has(position));
    if (staying.length === 0) continue;
    const named = await excludedEvents(db, exclusions, session);
    for (const position of staying) if (named.has(position)) append(naming, session, eventAt(db, position).id);
  }
  return naming;
}

export interface Leftovers {
  /** One for each kind of thing that stays. */
  notes: string[];
  /** The ids of the events from elsewhere that name the repository's files. */
  remaining: string[];
}

export async function leftovers(ledger: Ledger, selection: Selection, doomed: Doomed): Promise<Leftovers> {
  const { db, folder } = ledger;
  const notes = db.snapshot(() => [...inRelatedSessions(ledger, selection, doomed), ...inTeamStore(ledger, doomed)]);
  const naming = await namingRepository(ledger, selection, doomed);
  const remaining = [...naming.values()].flat();
  if (remaining.length > 0)
    notes.push(
      `${counted(remaining.length, 'event')} from elsewhere left, which read or name its files, in session ${someOf([...naming.keys()])}; \`candor erase\` takes their ids (${someOf(remaining.map(shortId))}), and --json lists all`,
    );
  const copies = existsSync(folder) ? otherCopies(folder) : [];
  if (copies.length > 0) notes.push(`earlier ledgers are not touched: ${copies.join(', ')}`);
  const withheld = selection.repo ? countWithheld(db, [...doomed.events.values()].flat()) : 0;
  if (withheld > 0)
    notes.push(`${counted(withheld, 'withheld event')} of no known folder left; erase again after a rescan`);
  return { notes, remaining };
}
