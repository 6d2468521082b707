// Carries out a plan, so that the source's sessions read as if today's reader had recorded them. No event is changed:
// a correction supersedes, a misreading is retracted by a note, and an event that was missed says where it belongs.
import { append } from '../../platform/collections.ts';
import type { Range } from '../../spool/frames.ts';
import { fieldsOf } from '../append.ts';
import { contentOf, saidIn } from '../content.ts';
import { identityIn } from '../fingerprints.ts';
import type { Run } from '../header.ts';
import type { Screen } from '../screen.ts';
import { SharedHistoryWriter } from '../shared-history.ts';
import type { Chain } from '../store/chain.ts';
import { eventAt } from '../store/events.ts';
import { addRecord, findIdentity, forgetMeetings, Meetings } from '../store/records.ts';
import type { SourceRow } from '../store/sources.ts';
import { addVersion, retractEvents } from '../supersede.ts';
import type { Entry, Plan, Recorded } from './plan.ts';

export interface Corrections {
  added: number;
  corrected: number;
  retracted: number;
}

/** Unlike an erasure's, these hold no other event of the session, since all that they hold is hidden. */
function runsOf(events: Recorded[], retracted: Set<Recorded>): Run[] {
  const runs: Run[] = [];
  let open: Run | undefined;
  for (const event of events.toSorted((a, b) => a.position - b.position)) {
    if (!retracted.has(event)) open = undefined;
    else if (open) open[1] = event.position;
    else {
      open = [event.position, event.position];
      runs.push(open);
    }
  }
  return runs;
}

function retract(chain: Chain, { sessions, retracted }: Plan): void {
  const bySession = new Map<string, Recorded[]>();
  for (const event of retracted) append(bySession, event.session, event);
  for (const [session, events] of bySession)
    retractEvents(chain, session, events, runsOf(sessions.get(session) as Recorded[], retracted));
}

/** Where the reading stands in one session. */
interface Cursor {
  /** The id of the last event so far. */
  last?: string;
  /** The index, among the session's recorded events, of the one that a new event goes before. */
  next: number;
}

class Corrector {
  readonly totals: Corrections;
  /** The events by their drafts' ids. */
  private readonly ids = new Map<string, string>();
  private readonly added = new Set<string | null>();
  private readonly gone: Set<string | null | undefined>;
  private readonly cursors = new Map<string, Cursor>();
  private readonly meetings: Meetings;
  private readonly shared: SharedHistoryWriter;

  constructor(
    private readonly chain: Chain,
    private readonly screen: Screen,
    private readonly source: SourceRow,
    private readonly plan: Plan,
  ) {
    this.totals = { added: 0, corrected: 0, retracted: plan.retracted.size };
    this.gone = new Set([...plan.retracted].flatMap(({ ids }) => ids));
    forgetMeetings(chain.db, source.key);
    this.meetings = new Meetings(chain.db, source.key);
    this.shared = new SharedHistoryWriter(chain);
  }

  visit(entry: Entry): void {
    const { id, fingerprint, recorded, change, erasedWith, session } = entry;
    if (entry.isRepeat || !(recorded || change || erasedWith)) return;
    const occurrence = id === undefined ? this.meetings.meet(fingerprint) : 1;
    const cursor = this.cursorOf(session);
    // guard: upgrade-tombstones
    if (erasedWith && !recorded) {
      addRecord(this.chain.db, fingerprint, occurrence, erasedWith.slot);
      return;
    }
    const event =
      change?.as === 'event'
        ? this.add(entry, change, occurrence, cursor)
        : this.keep(entry, recorded as Recorded, cursor);
    if (id !== undefined) this.ids.set(id, event);
    if (change?.as === 'event' || recorded?.session === session) cursor.last = event;
  }

  finish(): void {
    this.meetings.save();
    this.shared.finish();
  }

  private cursorOf(session: string): Cursor {
    const known = this.cursors.get(session);
    if (known) return known;
    const events = this.plan.sessions.get(session) ?? [];
    const first = events.findIndex(({ isOwn }) => isOwn);
    const next = first < 0 ? events.length : first;
    const last = events.slice(0, next).findLast(({ state }) => state !== 'superseded');
    const cursor = { next, last: last?.ids.at(-1) };
    this.cursors.set(session, cursor);
    return cursor;
  }

  private parentOf({ parent }: Entry, { last }: Cursor): string | null {
    if (parent === null) return null;
    const identity = parent && this.screen.fingerprints.identity(this.source.format as string, parent);
    return (identity && (this.ids.get(parent) ?? findIdentity(this.chain.db, identity))) || (last ?? null);
  }

  private add(
    entry: Entry,
    { item, scanned }: NonNullable<Entry['change']>,
    occurrence: number,
    cursor: Cursor,
  ): string {
    const { chain, screen, source } = this;
    const { session, fingerprint } = entry;
    const position = chain.nextPosition;
    const { value, findings, scanFailure, ...outcome } = screen.settle({ position }, scanned);
    const conflictsWith = entry.id === undefined ? undefined : findIdentity(chain.db, identityIn(fingerprint));
    const notes = {
      parent: this.parentOf(entry, cursor),
      usage: item.draft.usage,
      conflictsWith,
      findings,
      scanFailure,
    };
    const from = { source, range: item.range as Range, fingerprint };
    const fields = fieldsOf(item, { session, origin: 'source', agent: source.format as string, ...outcome }, from);
    const precedes = this.plan.sessions.get(session)?.[cursor.next]?.slot;
    const id = chain.add({ ...fields, precedes }, contentOf(value, notes));
    addRecord(chain.db, fingerprint, occurrence, position);
    this.shared.onAdded(session, item.time);
    this.added.add(id);
    this.totals[entry.recorded ? 'corrected' : 'added']++;
    if (entry.recorded) this.totals.retracted--;
    return id;
  }

  private keep(entry: Entry, recorded: Recorded, cursor: Cursor): string {
    const { chain, screen } = this;
    const { change, session, recordedParent } = entry;
    const id = recorded.ids.at(-1) as string;
    if (recorded.session !== session) this.shared.onKnown(session, eventAt(chain.db, recorded.position));
    const events = this.plan.sessions.get(session) ?? [];
    while (recorded.session === session && (events[cursor.next]?.slot ?? Number.NaN) <= recorded.slot) cursor.next++;
    if (!recorded.isOwn || (!change && recorded.state !== 'scanned')) return id;

    const now = this.parentOf(entry, cursor);
    const parent = this.added.has(now) || this.gone.has(recordedParent) ? now : (recordedParent ?? null);
    if (!change && parent === recordedParent) return id;
    const stored = eventAt(chain.db, recorded.position);
    const { content } = stored;
    const said = content && saidIn(content);
    if (change) {
      this.totals.corrected++;
      return addVersion(chain, screen, stored, change.scanned, {
        parent,
        usage: change.item.draft.usage,
        findings: [],
      });
    }
    return said ? addVersion(chain, screen, stored, { given: said, scan: { state: 'clean' } }, { parent }) : id;
  }
}

export function correct(chain: Chain, screen: Screen, source: SourceRow, plan: Plan): Corrections {
  retract(chain, plan);
  const corrector = new Corrector(chain, screen, source, plan);
  for (const entry of plan.entries) corrector.visit(entry);
  corrector.finish();
  return corrector.totals;
}
