// Compares the drafts of a source, a batch at a time, with the events that the ledger holds. It writes nothing.
import { isDeepStrictEqual } from 'node:util';
import { remember } from '../../platform/collections.ts';
import type { Database } from '../../platform/sqlite.ts';
import { EVENT_KINDS, type RepositoryId } from '../../protocol/event.ts';
import type { Range } from '../../spool/frames.ts';
import { type Item, sessionNameOf } from '../append.ts';
import { type Content, type Said, saidIn } from '../content.ts';
import type { Ledger } from '../context.ts';
import { callIdOf } from '../exclusion/filter.ts';
import type { Draft } from '../formats/format.ts';
import type { Header } from '../header.ts';
import type { Gathered } from '../record/gather.ts';
import { isSameRepository, normaliseRemote } from '../repositories.ts';
import { type Scanned, Screen } from '../screen.ts';
import { eventAt, parseStored, type Standing, type Stored } from '../store/events.ts';
import { findRecord } from '../store/records.ts';
import type { SourceRow } from '../store/sources.ts';
import { sizeAtUpgrade } from '../store/upgrade-state.ts';
import type { Entry, Plan, Recorded } from './plan.ts';

const OPENING_CHARACTERS = 200;
/** The rules that go by a value's surroundings, and once took ordinary text for a secret. No other finding is undone. */
const FALLIBLE_RULES = new Set(['named-secret', 'url-password', 'authorization', 'cookie']);

const isHeld = ({ state }: Recorded): boolean => state === 'scanned' || state === 'unscanned';
const isSameJson = (a: unknown, b: unknown): boolean =>
  isDeepStrictEqual(JSON.parse(JSON.stringify([a])), JSON.parse(JSON.stringify([b])));

/** Folders move and go, so what was found out about a place at the time stands, unless the transcript says otherwise. */
function withRecordedPlace({ said, draft: { setting } }: Item, content: Content): Said {
  const isStated = setting.remote !== undefined && normaliseRemote(setting.remote) === said.repository?.remote;
  if (isStated && !isSameRepository(said.repository, content.repository)) return said;
  const { cwd = content.cwd, projectHash = content.projectHash, parentSession = content.parentSession } = said;
  const repository = cwd === content.cwd ? (content.repository ?? said.repository) : said.repository;
  const { absolutePath, path, movedFrom, repository: ofFile } = content.data ?? {};
  const isElsewhere = ofFile && !isSameRepository(ofFile as RepositoryId, said.data.repository as RepositoryId);
  const isPlaced = absolutePath === said.data.absolutePath && (path !== absolutePath || isElsewhere);
  const data = isPlaced ? Object.assign({}, said.data, { path, movedFrom, repository: ofFile }) : said.data;
  return { ...said, data, cwd, projectHash, parentSession, repository };
}

const lastIn = (db: Database, session: string): unknown =>
  db.value('SELECT hex(last) FROM sessions WHERE id = ?', session);

interface Candidate {
  entry: Entry;
  item: Item;
  stored?: Stored;
}

export class Comparison {
  readonly screen: Screen;
  private readonly entries: Entry[] = [];
  private readonly sessions = new Map<string, Recorded[]>();
  private readonly bySlot = new Map<number, Recorded>();
  private readonly byFingerprint = new Map<string | undefined, Recorded[]>();
  /** The last event of each session, when it was looked at. */
  private readonly heads = new Map<string, unknown>();
  /** How many drafts have had each fingerprint. */
  private readonly counts = new Map<string, number>();
  /** The offsets of records that today's reader refuses, or that are in the quarantine. Those stay as they are. */
  private readonly setAside: Set<number>;
  private readonly repositories = new Map<string | undefined, Said['repository']>();

  /** `leftOutCalls` are those that the earlier version excluded. */
  constructor(
    private readonly ledger: Ledger,
    private readonly source: SourceRow,
    private readonly options: { hasChanged: boolean; leftOutCalls: string[] },
  ) {
    this.screen = new Screen(ledger, 'rescan');
    const sql = 'SELECT offset FROM quarantine WHERE source = ? AND generation = ?';
    const lines = options.hasChanged ? [] : ledger.db.all<{ offset: number }>(sql, source.key, source.generation);
    this.setAside = new Set(lines.map(({ offset }) => offset));
  }

  async add({ items, bad, sessions }: Gathered): Promise<void> {
    for (const session of sessions) this.load(sessionNameOf(this.screen, session));
    const candidates = items.flatMap((item) => this.compare(item) ?? []);
    for (const { offset } of bad) this.setAside.add(offset);
    const subjects = candidates.map(({ item }) => ({ value: item.said, secrets: item.draft.secrets }));
    const scans = await this.screen.scan(subjects);
    for (const [at, each] of candidates.entries()) this.decide(each, scans[at] as Scanned<Said>);
  }

  finish(): Plan {
    const { entries, sessions, setAside } = this;
    if (!this.options.hasChanged) this.keepLeftOut();
    const kept = new Set(
      entries.flatMap(({ recorded, change, isRepeat }) => (isRepeat || change?.as === 'event' ? [] : [recorded])),
    );
    const isMisread = (event: Recorded): boolean =>
      event.isOwn && isHeld(event) && event.offset !== undefined && !setAside.has(event.offset) && !kept.has(event);
    // guard: upgrade-retracts
    const retracted = new Set([...this.bySlot.values()].filter(isMisread));
    const { hasChanged } = this.options;
    return { entries, retracted, sessions, hasChanged, sizeAtUpgrade: sizeAtUpgrade(this.ledger.db) };
  }

  /** Whether no session has been added to, erased from or rescanned since it was looked at. */
  isStillTrue(): boolean {
    return [...this.heads].every(([session, last]) => lastIn(this.ledger.db, session) === last);
  }

  private load(session: string): Recorded[] {
    const { db } = this.ledger;
    return remember(this.sessions, session, () => {
      this.heads.set(session, lastIn(db, session));
      const events: Recorded[] = [];
      const rows = db.all<{ position: number; slot: number; state: Standing; id: string; header: Uint8Array }>(
        `SELECT position, slot, state, lower(hex(id)) AS id, CAST(header AS BLOB) AS header
         FROM listing JOIN events USING (position)
         WHERE session = (SELECT key FROM sessions WHERE id = ?) ORDER BY slot, position`,
        session,
      );
      for (const { position, slot, state, id, header } of rows) {
        const event = remember(this.bySlot, slot, () => this.describe(slot, parseStored(header, id, position)));
        Object.assign(event, { position, state, ids: [...event.ids, id] });
        if (position === slot) events.push(event);
      }
      for (const event of events) remember(this.byFingerprint, event.fingerprint, () => []).push(event);
      return events;
    });
  }

  private describe(slot: number, { session, time, source }: Header): Recorded {
    const isOwn = source?.id === this.source.id;
    const isHere = isOwn && source.generation === this.source.generation && !this.options.hasChanged;
    const place = { fingerprint: source?.fingerprint, isOwn, offset: isHere ? source.offset : undefined };
    return { slot, position: slot, ids: [], session, state: 'scanned', time: Date.parse(time), ...place };
  }

  /** Gives a draft its entry. One that may change the ledger is returned, to be scanned. */
  private compare(item: Item): Candidate | undefined {
    const { ledger, screen } = this;
    const { draft, time } = item;
    const { id, parent, text, setting } = draft;
    const { offset } = item.range as Range;
    if (this.setAside.has(offset)) return undefined;
    const fingerprint = screen.fingerprints.record(this.source.format as string, draft);
    const count = (this.counts.get(fingerprint) ?? 0) + 1;
    this.counts.set(fingerprint, count);
    const position = findRecord(ledger.db, fingerprint, id === undefined ? count : 1);
    const stored = position === undefined ? undefined : eventAt(ledger.db, position);
    if (stored) this.load(stored.header.session);
    const known = stored && this.bySlot.get(stored.slot);
    const recorded = known?.state === 'superseded' ? undefined : known;
    const entry: Entry = {
      ...{ id, parent, session: sessionNameOf(screen, draft.session), fingerprint, offset, time, cwd: setting.cwd },
      ...{ callId: callIdOf(draft), opening: text.slice(0, OPENING_CHARACTERS) },
      ...{ recorded, recordedParent: stored?.content?.parent, isRepeat: id !== undefined && count > 1 },
    };
    this.entries.push(entry);
    if (entry.isRepeat) return undefined;
    if (!recorded) {
      if (id === undefined) this.locateUnderOtherKind(draft, offset);
      const repository = this.repositories.get(item.said.cwd) ?? item.said.repository;
      return { entry, item: { ...item, said: { ...item.said, repository } } };
    }

    recorded.offset ??= offset;
    const { content } = stored as Stored;
    if (content?.repository) this.repositories.set(content.cwd, content.repository);
    // A copy of a record in another file may say less than the one that was recorded.
    if (!content || !recorded.isOwn) return undefined;
    const candidate = { entry, item: { ...item, said: withRecordedPlace(item, content) }, stored };
    return isUnchanged(candidate, candidate.item.said) ? undefined : candidate;
  }

  /** A draft with no id is known by its kind too. So the event of an earlier generation is looked for under the others. */
  private locateUnderOtherKind(draft: Draft, offset: number): void {
    for (const kind of EVENT_KINDS) {
      const fingerprint = this.screen.fingerprints.record(this.source.format as string, { ...draft, kind });
      const event =
        kind !== draft.kind && this.byFingerprint.get(fingerprint)?.find((each) => each.offset === undefined);
      if (event) event.offset = offset;
    }
  }

  private decide(candidate: Candidate, scanned: Scanned<Said>): void {
    const { entry, item, stored } = candidate;
    const { scan } = scanned;
    if (stored) {
      // The scan of what is stored comes later, and reports its own failure.
      if (scan.state === 'failed' || isUnchanged(candidate, scan.state === 'found' ? scan.value : item.said)) return;
      const found = (scan.state === 'found' ? scan.findings : []).map((each) =>
        this.screen.fingerprints.secret(each.secret),
      );
      const undone = stored.content?.findings?.filter(({ id }) => !found.includes(id)) ?? [];
      // guard: upgrade-keeps-redactions
      if (undone.some(({ rule }) => !FALLIBLE_RULES.has(rule))) return;
    }
    entry.change = { as: stored && fitsHeader(candidate, stored.header) ? 'version' : 'event', item, scanned };
  }

  /** What an exclusion kept out stays out after it is lifted, until the user asks for it with `sources rebaseline`. */
  private keepLeftOut(): void {
    const { entries } = this;
    const offsets = new Set([...this.bySlot.values()].map(({ offset }) => offset));
    const hasEvent = (entry: Entry): boolean => entry.recorded !== undefined || offsets.has(entry.offset);
    const recordedIn = new Set(entries.filter(hasEvent).map(({ cwd }) => cwd));
    // A subagent whose messages stand in its parent's file may have worked in a folder of its own.
    const ofMainSession = entries.filter(({ session }) => session === entries[0]?.session);
    const leftOutIn = new Set(ofMainSession.map(({ cwd }) => cwd).filter((cwd) => !recordedIn.has(cwd)));
    const calls = new Set<string | undefined>(this.options.leftOutCalls);
    // guard: upgrade-lifted-exclusion
    for (const entry of entries)
      if ((!hasEvent(entry) && leftOutIn.has(entry.cwd)) || (!entry.recorded && calls.has(entry.callId)))
        entry.change = undefined;
  }
}

/** A later version of an event keeps these. */
function fitsHeader({ entry, item: { draft } }: Candidate, { session, kind, capture }: Header): boolean {
  return session === entry.session && kind === draft.kind && capture === (draft.capture?.state ?? 'complete');
}

function isUnchanged(candidate: Candidate, said: Said): boolean {
  const { header, content } = candidate.stored as Stored;
  const stored = [saidIn(content as Content), content?.usage];
  return fitsHeader(candidate, header) && isSameJson([said, candidate.item.draft.usage], stored);
}
