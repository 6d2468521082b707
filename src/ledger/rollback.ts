// Compares a backup with the ledger that it is about to replace: what will be rolled back, and which erasures must
// be repeated so that a restoration does not undo them.
import { append } from '../platform/collections.ts';
import type { Database } from '../platform/sqlite.ts';
import type { RolledBack } from '../protocol/ledger-results.ts';
import { counted } from '../protocol/render/words.ts';
import { Audit } from './audit.ts';
import { destroy } from './erase.ts';
import { type Header, OWN_SESSION, type Run } from './header.ts';
import { scrub } from './scrub.ts';
import { Chain } from './store/chain.ts';
import { eventAt, IS_HELD, parseStored } from './store/events.ts';
import { Arrivals, findRecord, latestVersion } from './store/records.ts';
import { sizeOf, storedNode } from './store/tree.ts';
import { type Retractable, retractEvents } from './supersede.ts';

interface ErasedEvent {
  /** Of its first version, which is the one that fingerprints lead to. */
  header: Header;
  /** How the ledger knows its record again. A logged event with no key has none. */
  fingerprint: string | null;
  occurrence: number;
}

/** All that is needed of the present ledger, so that the backup is changed only if all of it could be read. */
export interface Comparison {
  rolledBack: RolledBack;
  /** How many events, from the first, both have. */
  commonSize: number;
  /** Whether the fingerprints of one mean anything in the other. */
  hasSameKey: boolean;
  erased: ErasedEvent[];
  /** The slots of the backup's events that an upgrade has since retracted, and that may repeat erased text. */
  retracted: number[];
  /** The fingerprints of erased quarantined lines. */
  erasedLines: string[];
  /** The backup's events that a rescan has since replaced. */
  rescanned: number;
}

/** An id covers its position and a random salt, so two histories that have parted never meet again. */
function commonSizeOf(present: Database, backup: Database): number {
  let [low, high] = [0, Math.min(sizeOf(present), sizeOf(backup))];
  while (low < high) {
    const middle = Math.floor((low + high) / 2);
    if (storedNode(present, 0, middle)?.equals(storedNode(backup, 0, middle) as Buffer)) low = middle + 1;
    else high = middle;
  }
  return low;
}

type Row = { position: number; header: Uint8Array };
const headerOf = ({ header, position }: Row): Header => parseStored(header, '', position);

/** Damage that merely looks like an erasure must not spread to the backup, so a header must account for each. */
function auditOf(db: Database): Audit {
  const audit = new Audit();
  const erasures = db.all<Row>(
    `SELECT position, header FROM listing JOIN events USING (position)
     WHERE place IS NULL AND kind = 'system' AND CAST(header AS TEXT) -> '$.erases' IS NOT NULL`,
  );
  for (const row of erasures) audit.declare(headerOf(row));
  return audit;
}

function erasedEvents(db: Database, audit: Audit): ErasedEvent[] {
  const tables = db.all<{ name: string }>("SELECT name FROM sqlite_schema WHERE name IN ('records', 'recent_records')");
  const records = db.all<{ position: number; fingerprint: string; occurrence: number }>(
    `SELECT position, lower(hex(fingerprint)) AS fingerprint, occurrence
     FROM (${tables.map(({ name }) => `SELECT * FROM ${name}`).join(' UNION ALL ')})
     WHERE position IN (SELECT slot FROM listing WHERE state = 'erased')`,
  );
  const recordsAt = new Map<number, typeof records>();
  for (const record of records) append(recordsAt, record.position, record);
  const rows = db.all<Row>(
    `SELECT listing.position, header FROM listing JOIN events ON events.position = slot
     WHERE state = 'erased' ORDER BY slot`,
  );
  return rows.flatMap((row) => {
    const header = headerOf(row);
    // An upgrade adds the fingerprints of what else it would have made of an erased record.
    const isOwn = (record: { fingerprint: string }): boolean =>
      !header.source || record.fingerprint === header.source.fingerprint;
    const { fingerprint = null, occurrence = 1 } = recordsAt.get(header.position)?.find(isOwn) ?? {};
    return audit.fateOf({ ...header, position: row.position }) ? [{ header, fingerprint, occurrence }] : [];
  });
}

/**
 * An erasure does not name what was retracted before it. So these are all that sessions with an erasure have retracted,
 * but for those whose record now gives other events, none of them erased.
 */
function retractedBesideErasures(db: Database, audit: Audit, commonSize: number): number[] {
  const rows = db.all<Row & { slot: number; state: string }>(
    `SELECT position, header, slot, state FROM events JOIN (
       SELECT max(position) AS position, slot, state FROM listing
       WHERE session IN (SELECT session FROM listing WHERE state = 'erased') GROUP BY session, slot
     ) USING (position)`,
  );
  const events = rows.map((row) => {
    const header = headerOf(row);
    const record = JSON.stringify([header.source?.id, header.source?.generation, header.source?.offset]);
    return { slot: row.slot, isRetracted: audit.fateOf(header) === 'superseded', state: row.state, record };
  });
  const kept = new Set(events.flatMap(({ isRetracted, record }) => (isRetracted ? [] : [record])));
  for (const { state, record } of events) if (state === 'erased') kept.delete(record);
  return events.flatMap(({ slot, isRetracted, record }) =>
    isRetracted && slot < commonSize && !kept.has(record) ? [slot] : [],
  );
}

export function compare(present: Database, backup: Database): Comparison {
  const commonSize = commonSizeOf(present, backup);
  const audit = auditOf(present);
  const keyOf = (db: Database): unknown => db.value("SELECT hex(value) FROM meta WHERE name = 'fingerprint key'");
  const rolledBack = present.first<RolledBack>(
    `SELECT count(*) AS events, count(DISTINCT nullif(header ->> '$.session', ?2)) AS sessions,
       count(*) FILTER (WHERE header ->> '$.origin' NOT IN ('source', 'candor')) AS logged
     FROM (SELECT CAST(header AS TEXT) AS header FROM events WHERE position >= ?1)`,
    ...[commonSize, OWN_SESSION],
  ) as RolledBack;
  const lines = present.all<{ fingerprint: string }>(
    "SELECT hex(fingerprint) AS fingerprint FROM quarantine WHERE state = 'erased'",
  );
  const rescans = `SELECT count(DISTINCT slot) FROM listing WHERE position >= ?1 AND slot < ?1 AND ${IS_HELD}`;
  return {
    rolledBack: { ...rolledBack },
    commonSize,
    hasSameKey: keyOf(present) === keyOf(backup),
    erased: erasedEvents(present, audit),
    retracted: retractedBesideErasures(present, audit, commonSize),
    erasedLines: lines.map(({ fingerprint }) => fingerprint),
    rescanned: present.value<number>(rescans, commonSize) as number,
  };
}

/** Adds an event that was recorded after the backup, without its content, so that its record is known again. */
function addTombstone(chain: Chain, arrivals: Arrivals, { header, fingerprint, occurrence }: ErasedEvent): number {
  const { session, kind, time, origin, agent, source, capture, detection, withholding } = header;
  const position = chain.nextPosition;
  chain.add({ session, kind, time, origin, agent, source, capture, detection, withholding }, { parent: null });
  // Equal records are counted with no gap, and the backup may lack those that came before this one.
  let count = occurrence;
  while (count > 1 && findRecord(chain.db, fingerprint as string, count - 1) === undefined) count--;
  arrivals.save(fingerprint as string, count, position);
  return position;
}

function repeatRetractions(chain: Chain, { retracted }: Comparison): void {
  const bySession = new Map<string, Retractable[]>();
  for (const slot of retracted) {
    const { header, content } = eventAt(chain.db, latestVersion(chain.db, slot));
    const { session, position, source } = header;
    if (content) append(bySession, session, { slot, position, fingerprint: source?.fingerprint });
  }
  for (const [session, events] of bySession) {
    const runs = events.map(({ position }): Run => [position, position]).sort(([a], [b]) => a - b);
    retractEvents(chain, session, events, runs);
  }
}

/** Erases from the backup's copy what the present ledger has erased. Returns how many events lost their content. */
export function repeatErasures(backup: Database, comparison: Comparison, notes: string[]): number {
  const { commonSize, hasSameKey, erased, erasedLines } = comparison;
  if (!hasSameKey) {
    const sessions = new Set(erased.map(({ header }) => header.session));
    if (sessions.size > 0)
      notes.push(
        `the backup is of another ledger, so the erasures in ${counted(sessions.size, 'session')} were not repeated, such as ${[...sessions][0]}; erase again what is back`,
      );
    return 0;
  }
  const count = Chain.extend(backup, (chain) => {
    const arrivals = new Arrivals(backup, []);
    const events = new Map<string, number[]>();
    let held = 0;
    for (const event of erased) {
      const { header, fingerprint, occurrence } = event;
      const byRecord = (): number | undefined =>
        fingerprint ? findRecord(backup, fingerprint, occurrence) : undefined;
      const position = header.position < commonSize ? latestVersion(backup, header.position) : byRecord();
      // guard: restore-tombstone
      if (position === undefined && fingerprint) append(events, header.session, addTombstone(chain, arrivals, event));
      // After histories have parted, a fork's shared record may be under another session here.
      const sql = `SELECT id FROM listing JOIN sessions ON key = session WHERE position = ? AND ${IS_HELD}`;
      const session = position === undefined ? undefined : backup.value<string>(sql, position);
      if (session === undefined) continue;
      append(events, session, position);
      held++;
    }
    const lines = backup.all<{ key: number; fingerprint: string; state: string }>(
      'SELECT key, hex(fingerprint) AS fingerprint, state FROM quarantine WHERE hex(fingerprint) IN (SELECT value FROM json_each(?))',
      JSON.stringify(erasedLines),
    );
    const known = new Set(lines.map(({ fingerprint }) => fingerprint));
    const later = erasedLines.filter((fingerprint) => !known.has(fingerprint)).length;
    if (later > 0)
      notes.push(
        `${counted(later, 'quarantined line')} that came after the backup had been erased, and may be read again; see \`candor sources quarantine\``,
      );
    const quarantined = lines.flatMap(({ key, state }) => (state === 'erased' ? [] : [key]));
    const { erased: destroyed } = destroy(chain, { events, count: held, quarantined }, 'restore');
    // guard: restore-repeats-retractions
    repeatRetractions(chain, comparison);
    return destroyed;
  });
  scrub(backup);
  return count;
}
