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
import { asListed, readFindings } from './store/findings.ts';
import { type ListedRow, listedRows } from './store/listed-rows.ts';
import { listedAs } from './store/listing.ts';
import { bodyIn, type QuarantineRow, quarantineAt } from './store/quarantine.ts';
import { firstAlteredLine } from './store/quarantine-checksums.ts';
import { ExpectedRecords, firstMiscounted } from './store/records.ts';
import { ExpectedWords } from './store/search-check.ts';
import { hasOwnTokenizer } from './store/search-index.ts';
import { addToSummary, columnsOf, emptySummary, type SessionRow, type Summary, summarise } from './store/sessions.ts';
import { LOWEST_STORED_LEVEL, sizeOf, storedNode, tampered } from './store/tree.ts';

const PROGRESS_EVENTS = 1000;
/** The fingerprints of one stretch are held in memory, and each stretch costs a pass over all those of the ledger. */
const STRETCHES = 4;
/** One forged position can make the ledger seem any size. */
const LONGEST_STRETCH = 1 << 22;

const tamperedAt = ({ id, position }: Pick<ListedRow, 'id' | 'position'>, fault: string): Error =>
  tampered(`Event ${id} at position ${position} ${fault}.`);

/** Null if the line's body is no longer JSON. */
function findingsOfLine(line: QuarantineRow): StoredFinding[] | null {
  try {
    return ((line.state === 'scanned' && bodyIn(line)?.findings) || []).map(asListed);
  } catch (error) {
    if (error instanceof SyntaxError) return null;
    throw error;
  }
}

const OTHER_FINDINGS = 'has other secret findings than are listed for it';
const FALSE_FINGERPRINT = 'has a fingerprint listed that is not its own, which could keep another record out';

/** What a session's row says of its beginning. */
interface Owner {
  first: number;
  isSourced: boolean;
  agent: string;
}

class Verifier {
  private readonly audit = new Audit();
  private readonly tree = new Frontier();
  private readonly findings = new Map<number, StoredFinding[]>();
  /** By the key of their quarantined line. */
  private readonly lineFindings = new Map<number | null, StoredFinding[]>();
  private readonly sources: Set<string>;
  private readonly owners = new Map<string, Owner>();
  /** Of the events that supersede another. */
  private readonly slots = new Map<number, number>();
  /** Null for a session that shows its events in another order than they are met in. */
  private readonly summaries = new Map<string, Summary | null>();
  erased = 0;

  constructor(
    private readonly db: Database,
    private readonly words: ExpectedWords,
  ) {
    const declaring = `SELECT CAST(header AS BLOB) AS header FROM events
      WHERE instr(CAST(header AS TEXT), '"erases":') OR instr(CAST(header AS TEXT), '"supersedes":')`;
    for (const row of db.all<{ header: Uint8Array }>(declaring)) {
      const header = parseHeader(bufferOf(row.header));
      if (header) this.audit.declare(header);
    }
    for (const { position, quarantine, id, rule, preview } of readFindings(db)) {
      if (position !== null) append(this.findings, position, { id, rule, preview });
      if (position === null || quarantine !== null) append(this.lineFindings, quarantine, { id, rule, preview });
    }
    this.sources = new Set(db.all<{ id: string }>('SELECT id FROM sources').map(({ id }) => id));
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
    this.checkStrays();
    this.checkSessions();
    this.checkQuarantine();
  }

  /** Comes after SQLite's own check, which tells an index that is damaged from one that was changed. */
  checkWords(): void {
    const { db, tree } = this;
    if (!hasOwnTokenizer(db)) throw tampered('The search index no longer splits text into words as it did.');
    // guard: search-words-check
    const position = this.words.firstDifferent(db);
    if (position === undefined) return;
    if (position === tree.size) throw tampered('The search index has words of an event that is not in the tree.');
    throw this.tamperedEvent(position, 'is found by other words than its own');
  }

  private tamperedEvent(position: number, fault: string): Error {
    return tamperedAt({ id: eventAt(this.db, position).id, position }, fault);
  }

  private checkStrays(): void {
    const { db, tree } = this;
    const strays = ['events', 'contents', 'listing', 'records', 'recent_records'].flatMap((table) =>
      positions(db, `SELECT position FROM ${table} WHERE position < 0 OR position >= ? LIMIT 1`, tree.size),
    );
    const stray = [...strays, ...this.findings.keys()].find((at) => !(at >= 0 && at < tree.size));
    if (stray !== undefined)
      throw tampered(`The event at position ${stray} is not in the tree, though other tables refer to it.`);
    const miscounted = firstMiscounted(db);
    if (miscounted !== undefined) throw this.tamperedEvent(miscounted, FALSE_FINGERPRINT);
  }

  private checkQuarantine(): void {
    const { db, lineFindings } = this;
    const tamperedLine = (key: number | null, fault: string): Error => tampered(`Quarantined line ${key} ${fault}.`);
    // guard: quarantine-checksum
    const altered = firstAlteredLine(db);
    if (altered !== undefined)
      throw tamperedLine(altered, quarantineAt(db, altered) ? 'is not what was set aside' : 'has been removed');
    const lines = 'SELECT key, source IN (SELECT key FROM sources) AS hasSource FROM quarantine ORDER BY key';
    for (const { key, hasSource } of db.all<{ key: number; hasSource: number }>(lines)) {
      if (!hasSource) throw tamperedLine(key, 'is from a source that is no longer listed');
      const held = findingsOfLine(quarantineAt(db, key) as QuarantineRow);
      // guard: quarantine-findings
      if (!isDeepStrictEqual(lineFindings.get(key) ?? [], held)) throw tamperedLine(key, OTHER_FINDINGS);
      lineFindings.delete(key);
    }
    for (const key of lineFindings.keys()) throw tamperedLine(key, 'is gone, though a secret finding refers to it');
  }

  private checkSessions(): void {
    const { db, audit } = this;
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
    const fault = expected.firstFault(this.db);
    if (!fault) return;
    const unknown = 'is no longer known by its fingerprint, and would be recorded again';
    throw this.tamperedEvent(fault.position, fault.isUnknown ? unknown : FALSE_FINGERPRINT);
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
    expected.add(header, this.audit.finalFateOf(header));
    this.words.add(content && { kind: header.kind, origin: header.origin, text: content.text, data: content.data });
    // A restoration adds erased events of sources that its backup never had.
    if (body && header.source && !this.sources.has(header.source.id))
      return 'is from a source that is no longer listed';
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
    const isReordered = header.supersedes !== undefined || header.precedes !== undefined || header.retracts;
    if (isReordered) this.summaries.set(header.session, null);
    const summary = remember(this.summaries, header.session, emptySummary);
    if (summary) addToSummary(summary, header, content);
  }

  private faultOfIndexes(row: ListedRow, header: Header, content: Content | undefined): string | undefined {
    const { position, session, detection, supersedes, precedes = null } = header;
    const slot = supersedes === undefined ? position : (this.slots.get(supersedes) ?? supersedes);
    if (supersedes !== undefined) this.slots.set(position, slot);
    const state = this.audit.fateOf(header) ?? (detection === 'failed' ? 'unscanned' : 'scanned');
    if (
      !row.isListedAs({
        session,
        slot,
        precedes,
        state,
        isSearched: Number(Boolean(content)),
        ...listedAs(header, content),
      })
    )
      return 'is listed with a session, order, kind, time, place or scan outcome other than its own';
    const findings = ((detection === 'found' && content?.findings) || []).map(asListed);
    const listed = this.findings.get(position);
    return (listed ? isDeepStrictEqual(listed, findings) : findings.length === 0) ? undefined : OTHER_FINDINGS;
  }
}

/** `anchor` has had its signature checked. Throws at the first thing that is wrong. */
export function verifyLedger(
  db: Database,
  path: string,
  anchor: TreeHead | undefined,
  onProgress: (progress: Progress) => void,
): VerifyResult {
  const words = new ExpectedWords();
  const check = (): VerifyResult => {
    const size = sizeOf(db);
    const verifier = new Verifier(db, words);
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
    const verdict = db.value<string>('PRAGMA integrity_check(1)');
    if (verdict !== 'ok') throw damaged(path, String(verdict).replace(/\s+/g, ' '));
    verifier.checkWords();
    return { events: size, anchored: anchor !== undefined, anchoredEvents: anchor?.size, erased: verifier.erased };
  };
  try {
    return db.snapshot(check);
  } finally {
    words.close();
  }
}
