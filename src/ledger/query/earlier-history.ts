// Where the history of a forked or resumed session is stored, when that is under another session.
import { append } from '../../platform/collections.ts';
import type { Database } from '../../platform/sqlite.ts';
import type { EarlierHistory } from '../../protocol/ledger-results.ts';
import { Problem } from '../../protocol/problem.ts';
import type { Ledger } from '../context.ts';
import { OWN_SESSION, type Run } from '../header.ts';
import { sharedHistoryNotes } from '../shared-history.ts';
import { dataField, eventAt, findEvent } from '../store/events.ts';
import { ledgerFile } from '../store/file.ts';
import { findSession, type SessionRow, sessionNamed, toSession } from '../store/sessions.ts';
import { isSubagent } from '../subagents.ts';
import { noSuchSession } from './filter.ts';

/** What links a session to an earlier one is among its first events. */
const OPENING_EVENTS = 100;
const ALL: Run[] = [[0, Number.MAX_SAFE_INTEGER]];

/** A part of another session. */
export interface Inherited {
  session: string;
  /** The slots of its events. */
  runs: Run[];
}

/** The events of a part that came from a source, in their latest version. */
export function eventsOf(db: Database, { session, runs }: Inherited): { position: number; isErased: number }[] {
  return db.all(
    `SELECT position, state = 'erased' AS isErased FROM json_each(?2) AS run CROSS JOIN listing JOIN events USING (position)
     WHERE session = (SELECT key FROM sessions WHERE id = ?1) AND slot BETWEEN run.value ->> 0 AND run.value ->> 1
       AND state <> 'superseded' AND CAST(header AS TEXT) ->> '$.origin' = 'source'`,
    ...[session, JSON.stringify(runs)],
  );
}

/** For one snapshot of the ledger. */
export class HistoryFinder {
  private geminiFiles: Map<string, SessionRow[]> | undefined;

  constructor(private readonly db: Database) {}

  /** Nearest first, and through forks of forks. */
  inheritedBy(row: SessionRow): Inherited[] {
    const noted = new Map<string, Run[]>();
    for (const { from, runs } of row.is_sourced ? sharedHistoryNotes(this.db, row.id) : [])
      noted.set(from, [...(noted.get(from) ?? []), ...runs]);
    // The notes cover every record that the transcript repeats, whichever session holds it.
    if (noted.size > 0) return [...noted].map(([session, runs]) => ({ session, runs }));
    const found: Inherited[] = [];
    for (let heir: SessionRow | undefined = row; heir; ) {
      const part = this.predecessorOf(heir);
      if (!part || [row.id, ...found.map(({ session }) => session)].includes(part.session)) break;
      found.push(part);
      heir = sessionNamed(this.db, part.session);
    }
    return found;
  }

  private predecessorOf(row: SessionRow): Inherited | undefined {
    if (row.agent === 'claude') return isSubagent(this.db, row) ? undefined : this.continuedBy(row);
    return row.agent === 'gemini' ? this.earlierInFile(row) : this.forkedBy(row);
  }

  /** Without a note, the first message still follows an event of the other session. */
  private continuedBy({ id, key }: SessionRow): Inherited | undefined {
    const opening = this.db.all<{ id: string; kind: string; parent: string | null }>(
      `SELECT lower(hex(id)) AS id, kind, CAST(body AS TEXT) ->> '$.parent' AS parent
       FROM (SELECT position, kind, slot FROM listing WHERE session = ? ORDER BY slot LIMIT ${OPENING_EVENTS})
         JOIN events USING (position) LEFT JOIN contents USING (position) ORDER BY slot`,
      key,
    );
    const own = new Set(opening.map((event) => event.id));
    for (const { kind, parent } of opening) {
      const position = parent === null || own.has(parent) ? undefined : findEvent(this.db, parent);
      const before = position === undefined ? undefined : eventAt(this.db, position);
      if (before && before.header.session !== id) return { session: before.header.session, runs: [[0, before.slot]] };
      if (kind !== 'system' && kind !== 'other') break;
    }
    return undefined;
  }

  /** A Codex fork copies its parent's history or only refers to it. A subagent has it only if it has a copy. */
  private forkedBy(row: SessionRow): Inherited | undefined {
    const { db } = this;
    const copied = db.value<string | null>(
      `SELECT ${dataField('from')} FROM (SELECT position FROM listing WHERE session = ? ORDER BY slot LIMIT ${OPENING_EVENTS})
       JOIN contents USING (position) WHERE ${dataField('type')} = 'replay'`,
      row.key,
    );
    const session = row.is_sourced ? (copied ?? (isSubagent(db, row) ? null : toSession(row).parent)) : null;
    if (session === null) return undefined;
    const last = db.value<number | null>(
      'SELECT max(slot) FROM listing WHERE session = (SELECT key FROM sessions WHERE id = ?) AND time <= ?',
      ...[session, row.started],
    );
    // Migration gives a rollout new times, and then nothing says how much of it came before the fork.
    return { session, runs: typeof last === 'number' ? [[0, last]] : ALL };
  }

  /** Gemini CLI may go on in the same file under a new id. */
  private earlierInFile(row: SessionRow): Inherited | undefined {
    const fileOf = ({ first }: SessionRow): string =>
      this.db.value(
        "SELECT json_extract(CAST(header AS TEXT), '$.source.id', '$.source.generation') FROM events WHERE position = ?",
        first,
      ) as string;
    if (!this.geminiFiles) {
      this.geminiFiles = new Map();
      for (const each of this.db.all<SessionRow>("SELECT * FROM sessions WHERE agent = 'gemini' ORDER BY first"))
        append(this.geminiFiles, fileOf(each), each);
    }
    const earlier = this.geminiFiles.get(fileOf(row))?.findLast(({ first }) => first < row.first);
    return earlier && { session: earlier.id, runs: [[0, row.first]] };
  }
}

function stateOf(db: Database, part: Inherited): EarlierHistory['state'] {
  const events = eventsOf(db, part);
  const erased = events.filter(({ isErased }) => isErased).length;
  if (events.length === 0) return 'unrecorded';
  return erased === 0 ? 'stored' : erased < events.length ? 'partly-erased' : 'erased';
}

export function describeHistory({ session, state }: EarlierHistory): string {
  switch (state) {
    case 'stored':
      return `earlier history is stored under session ${session}`;
    case 'partly-erased':
      return `earlier history, under session ${session}, is partly erased`;
    case 'erased':
      return `earlier history, under session ${session}, is erased`;
    case 'unrecorded':
      return `earlier history, from session ${session}, is not recorded`;
  }
}

/** Also tells the receipt: history that can be read elsewhere is a note, and any other is a gap. */
export function reportHistory({ db, folder, remarks }: Ledger, row: SessionRow): EarlierHistory[] | undefined {
  const history = new HistoryFinder(db)
    .inheritedBy(row)
    .map((part): EarlierHistory => ({ session: part.session, state: stateOf(db, part) }));
  for (const each of history) {
    if (each.state === 'stored') remarks.notes.push(describeHistory(each));
    else remarks.fileGaps.push({ path: ledgerFile(folder), why: describeHistory(each) });
  }
  return history.length > 0 ? history : undefined;
}

/** The error for an id that names no session. It may be that of a transcript with nothing but shared history. */
export function missingSession(db: Database, id: string, places?: string): Problem {
  const notes = sharedHistoryNotes(db, OWN_SESSION).filter(
    ({ session, from }) => session.startsWith(id) && findSession(db, from, places)?.id === from,
  );
  const [note] = notes;
  if (!note) return noSuchSession(id, places);
  const holders = new Set(notes.flatMap(({ session, from }) => (session === note.session ? [from] : [])));
  return new Problem('no-such-session', {
    cause: `Session ${note.session} has no event of its own. Its history is stored under session ${[...holders].join(' and ')}.`,
    remedy: 'Name that session.',
  });
}

export function requireSession({ db }: Ledger, id: string): SessionRow {
  const row = findSession(db, id);
  if (!row) throw missingSession(db, id);
  return row;
}
