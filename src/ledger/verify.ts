// Checks a whole ledger: every hash, and that every table that answers questions says what the events say.
import { isDeepStrictEqual } from 'node:util';
import { append, remember } from '../platform/collections.ts';
import { bufferOf, type Database } from '../platform/sqlite.ts';
import type { VerifyResult } from '../protocol/ledger-results.ts';
import type { Progress } from '../protocol/receipt.ts';
import { Audit, parseHeader } from './audit.ts';
import type { Content, StoredFinding } from './content.ts';
import type { Header } from './header.ts';
import type { TreeHead } from './proof/checkpoint.ts';
import { Frontier, leafHash } from './proof/merkle.ts';
import { eventAt, parseStored, positions } from './store/events.ts';
import { damaged } from './store/file.ts';
import { readFindings } from './store/findings.ts';
import { type ListedRow, listedRows } from './store/listed-rows.ts';
import { listedAs } from './store/listing.ts';
import { ExpectedRecords } from './store/records.ts';
import { addToSummary, columnsOf, emptySummary, type SessionRow, type Summary, summarise } from './store/sessions.ts';
import { LOWEST_STORED_LEVEL, sizeOf, storedNode, tampered } from './store/tree.ts';

const PROGRESS_EVENTS = 1000;
/** The fingerprints of one stretch are held in memory, and each stretch costs a pass over all those of the ledger. */
const STRETCHES = 4;
/** One forged position can make the ledger seem any size. */
const LONGEST_STRETCH = 1 << 22;

const tamperedAt = ({ id, position }: Pick<ListedRow, 'id' | 'position'>, fault: string): Error =>
  tampered(`Event ${id} at position ${position} ${fault}.`);

/** What a session's row says of its beginning. */
interface Owner {
  first: number;
  isSourced: boolean;
  agent: string;
}

class Verifier {
  private readonly audit = new Audit();
  private readonly tree = new Frontier();
  private readonly findings = new Map<number | null, StoredFinding[]>();
  private readonly owners = new Map<string, Owner>();
  /** Of the events that supersede another. */
  private readonly slots = new Map<number, number>();
  /** Null for a session that shows its events in another order than they are met in. */
  private readonly summaries = new Map<string, Summary | null>();
  erased = 0;

  constructor(private readonly db: Database) {
    const declaring = `SELECT CAST(header AS BLOB) AS header FROM events
      WHERE instr(CAST(header AS TEXT), '"erases":') OR instr(CAST(header AS TEXT), '"supersedes":')`;
    for (const row of db.all<{ header: Uint8Array }>(declaring)) {
      const header = parseHeader(bufferOf(row.header));
      if (header) this.audit.declare(header);
    }
    for (const { position, id, rule, preview } of readFindings(db))
      append(this.findings, position, { id, rule, preview });
  }

  get root(): Buffer {
    return this.tree.root();
  }

  /** Checks this many more events, and calls `onChecked` after each. */
  checkStretch(rows: Iterator<ListedRow>, length: number, onChecked: (done: number) => void): void {
    const { tree } = this;
    const expected = new ExpectedRecords(tree.size, length);
    try {
      for (let left = length; left > 0; left--) {
        const row: ListedRow | undefined = rows.next().value;
        if (row?.position !== tree.size) throw tampered(`The event at position ${tree.size} is missing.`);
        const fault = this.faultOf(row, expected);
        if (fault) throw tamperedAt(row, fault);
        onChecked(tree.size);
      }
    } finally {
      // What it finds is at an earlier event than any fault that ended the loop.
      // guard: fingerprint-check
      this.checkFingerprints(expected);
    }
  }

  /** After the last event. */
  checkRest(): void {
    const { db, audit, tree } = this;
    const strays = ['events', 'contents', 'listing', 'records', 'recent_records'].flatMap((table) =>
      positions(db, `SELECT position FROM ${table} WHERE position < 0 OR position >= ? LIMIT 1`, tree.size),
    );
    const stray = [...strays, ...this.findings.keys()].find((at) => at !== null && !(at >= 0 && at < tree.size));
    if (stray !== undefined)
      throw tampered(`The event at position ${stray} is not in the tree, though other tables refer to it.`);
    for (const row of db.all<SessionRow>('SELECT * FROM sessions ORDER BY key')) {
      const { id, key, last, first, agent, is_sourced, started, ended, summary } = row;
      const stored = last && bufferOf(last).toString('hex');
      if (stored !== audit.lastIn(id)) throw tampered(`Event ${stored}, the last of session ${id}, is missing.`);
      const isTrue = isDeepStrictEqual(
        { started, ended, summary },
        columnsOf(this.summaries.get(id) ?? summarise(db, key)),
      );
      const owner = this.owners.get(id);
      const isOwned = owner?.first === first && Number(owner.isSourced) === is_sourced && owner.agent === agent;
      if (!isTrue || !isOwned)
        throw tampered(
          `The summary of session ${id}, which ends with event ${stored}, does not follow from its events.`,
        );
    }
  }

  private checkFingerprints(expected: ExpectedRecords): void {
    const position = expected.firstUnknown(this.db);
    if (position === undefined) return;
    const { id } = eventAt(this.db, position);
    throw tamperedAt({ id, position }, 'is no longer known by its fingerprint, and would be recorded again');
  }

  private faultOf(row: ListedRow, expected: ExpectedRecords): string | undefined {
    const { id, position, body } = row;
    const header = parseHeader(row.header);
    const leaf = leafHash(row.header);
    if (!header || leaf.toString('hex') !== id) return 'has a header that is not what was recorded';
    if (header.position !== position) return `was recorded at position ${header.position}`;
    const fault = this.audit.faultOf(id, header, row.salt, body);
    if (fault) return fault;
    const nodes = this.tree.append(leaf).filter(({ level }) => level >= LOWEST_STORED_LEVEL);
    if (nodes.some(({ level, index, hash }) => !storedNode(this.db, level, index)?.equals(hash)))
      return 'completes a part of the tree that is not what was recorded';
    const content = body ? parseStored<Content>(body, id, position) : undefined;
    if (!body) this.erased++;
    // A later version of an event has the fingerprint of the first.
    if (header.source && header.supersedes === undefined) expected.add(position, header.source.fingerprint);
    this.meetOwner(header);
    this.meetSummary(header, content);
    return this.faultOfIndexes(row, header, content);
  }

  /** A session is its first source's, and until it has one, its first caller's. */
  private meetOwner({ session, position, origin, agent }: Header): void {
    const known = this.owners.get(session);
    const isSourced = origin === 'source';
    if (!known || (isSourced && !known.isSourced))
      this.owners.set(session, { first: known?.first ?? position, isSourced, agent });
  }

  private meetSummary(header: Header, content: Content | undefined): void {
    if (header.supersedes !== undefined) this.summaries.set(header.session, null);
    const summary = remember(this.summaries, header.session, emptySummary);
    if (summary) addToSummary(summary, header, content);
  }

  private faultOfIndexes(row: ListedRow, header: Header, content: Content | undefined): string | undefined {
    const { position, session, detection, supersedes } = header;
    const slot = supersedes === undefined ? position : (this.slots.get(supersedes) ?? supersedes);
    if (supersedes !== undefined) this.slots.set(position, slot);
    const state = this.audit.fateOf(header) ?? (detection === 'failed' ? 'unscanned' : 'scanned');
    if (!row.isListedAs({ session, slot, state, isSearched: Number(Boolean(content)), ...listedAs(header, content) }))
      return 'is listed with a session, order, kind, time, place or scan outcome other than its own';
    const findings = (detection === 'found' && content?.findings) || [];
    const listed = this.findings.get(position);
    return (listed ? isDeepStrictEqual(listed, findings) : findings.length === 0)
      ? undefined
      : 'has other secret findings than are listed for it';
  }
}

/** `anchor` has had its signature checked. Throws at the first thing that is wrong. */
export function verifyLedger(
  db: Database,
  path: string,
  anchor: TreeHead | undefined,
  onProgress: (progress: Progress) => void,
): VerifyResult {
  return db.snapshot(() => {
    const size = sizeOf(db);
    const verifier = new Verifier(db);
    let anchoredRoot = verifier.root;
    const rows = listedRows(db, size);
    const stretch = Math.min(Math.ceil(size / STRETCHES), LONGEST_STRETCH);
    for (let start = 0; start < size; start += stretch)
      verifier.checkStretch(rows, Math.min(stretch, size - start), (done) => {
        if (done === anchor?.size) anchoredRoot = verifier.root;
        if (done % PROGRESS_EVENTS === 0) onProgress({ done, total: size, of: 'events' });
      });
    if (anchor && anchor.size > size)
      throw tampered(
        `The checkpoint vouches for ${anchor.size} events and the ledger has ${size}: the event at position ${size} is missing.`,
      );
    // guard: checkpoint-check
    if (anchor && !anchor.root.equals(anchoredRoot))
      throw tampered(
        `The ledger's first ${anchor.size} events are not those that the checkpoint vouches for: its history was rewritten.`,
      );
    verifier.checkRest();
    if (!db.value("SELECT 1 FROM meta WHERE name = 'fingerprint key'"))
      throw damaged(path, 'the key of its fingerprints is missing');
    const check = db.value<string>('PRAGMA integrity_check(1)');
    if (check !== 'ok') throw damaged(path, String(check).replace(/\s+/g, ' '));
    return { events: size, anchored: anchor !== undefined, anchoredEvents: anchor?.size, erased: verifier.erased };
  });
}
