// The one append path. Transcripts, spools and `log` from every front end come through here: scan and redact, then
// one transaction for events, findings, quarantine and the source's checkpoint.
import { remember } from '../platform/collections.ts';
import type { Origin } from '../protocol/event.ts';
import type { Range } from '../spool/frames.ts';
import { contentOf, type Said } from './content.ts';
import type { Ledger } from './context.ts';
import { identityIn } from './fingerprints.ts';
import type { Draft } from './formats/format.ts';
import { timeText } from './header.ts';
import { faultOfName } from './names.ts';
import type { EntryPoint } from './report.ts';
import { type Scanned, Screen } from './screen.ts';
import { SharedHistoryWriter } from './shared-history.ts';
import { Chain, type Fields } from './store/chain.ts';
import { eventAt } from './store/events.ts';
import { addQuarantine, fillQuarantine, markOversized, moveQuarantine, wasQuarantined } from './store/quarantine.ts';
import { Arrivals, findIdentity, findRecord, Meetings } from './store/records.ts';
import type { SourceRow } from './store/sources.ts';
import { supersede } from './supersede.ts';

export interface Item {
  draft: Draft;
  said: Said;
  time: number;
  range?: Range;
}

export interface BadLine extends Range {
  why: string;
  text: string;
  time: number;
  /** It may be from an excluded place, so only its findings are kept. */
  isTextless?: boolean;
  /** It is over the limit, so there is no text to scan. */
  isOversized?: boolean;
}

export interface Batch {
  entryPoint: EntryPoint;
  /** The format, or for `log` the front end. */
  agent: string;
  items: Item[];
  bad: BadLine[];
  /** Runs first in the transaction, and may refuse by throwing. For a source, it saves the checkpoint. */
  begin(chain: Chain): SourceRow | undefined;
}

export interface Appended {
  /** It is `known` from another source or generation, and `repeated` within one. */
  outcome: 'added' | 'conflict' | 'known' | 'repeated';
  position: number;
}

export interface BatchOutcome {
  events: Appended[];
  quarantined: number;
}

/** The scope of a fingerprint. A key for `log` means the same through every front end. */
export const scopeOf = (format: string | undefined): string => format ?? 'log';

const originOf = ({ entryPoint }: Batch): Origin =>
  entryPoint === 'transcript' || entryPoint === 'spool' ? 'source' : entryPoint;

const scopeOfBatch = (batch: Batch): string => scopeOf(originOf(batch) === 'source' ? batch.agent : undefined);

export function fingerprintOfLine({ fingerprints }: Screen, { why, text, length }: Omit<BadLine, 'time'>): string {
  return fingerprints.line(text || `${length} ${why}`);
}

/** A header is permanent, so an id that may not stand in one gets an alias. */
export const sessionNameOf = ({ fingerprints }: Screen, id: string): string =>
  faultOfName(id) ? fingerprints.alias(id) : id;

/** The header fields of a new event. */
export function fieldsOf(
  { draft, time }: Item,
  {
    session,
    origin,
    agent,
    detection,
    withholding,
  }: Pick<Fields, 'session' | 'origin' | 'agent' | 'detection' | 'withholding'>,
  from: { source: SourceRow; range: Range; fingerprint: string } | undefined,
): Fields {
  const source = from
    ? {
        id: from.source.id,
        generation: from.source.generation,
        offset: from.range.offset,
        length: from.range.length,
        fingerprint: from.fingerprint,
      }
    : null;
  const capture = draft.capture?.state ?? 'complete';
  return { session, kind: draft.kind, time: timeText(time), origin, agent, source, capture, detection, withholding };
}

export async function append(ledger: Ledger, batch: Batch): Promise<BatchOutcome> {
  const [stored] = await appendAll(ledger, [batch]);
  return stored as BatchOutcome;
}

/** All the batches commit together, in their order. */
export async function appendAll(ledger: Ledger, batches: Batch[]): Promise<BatchOutcome[]> {
  const screened: ScannedBatch[] = [];
  for (const batch of batches) screened.push(await scan(ledger, batch));
  const { failedScans } = ledger.remarks;
  try {
    return Chain.extend(ledger.db, (chain) => {
      const arrivals = new Arrivals(
        chain.db,
        screened.flatMap(({ fingerprints }) => fingerprints),
      );
      const outcomes = screened.map((each) => store(chain, arrivals, each));
      // guard: fingerprint-merge
      arrivals.finish();
      return outcomes;
    });
  } catch (error) {
    // Nothing of the batches was stored, and so no failed scan was.
    ledger.remarks.failedScans = failedScans;
    throw error;
  }
}

interface ScannedBatch {
  batch: Batch;
  screen: Screen;
  items: Scanned<Said>[];
  /** Of each item. */
  fingerprints: string[];
  lines: Scanned<string>[];
}

async function scan(ledger: Ledger, batch: Batch): Promise<ScannedBatch> {
  const screen = new Screen(ledger, batch.entryPoint);
  const items = await screen.scan(batch.items.map(({ said, draft }) => ({ value: said, secrets: draft.secrets })));
  const lines = await screen.scan(batch.bad.map(({ text }) => ({ value: text })));
  const scope = scopeOfBatch(batch);
  const fingerprints = batch.items.map(({ draft }) => screen.fingerprints.record(scope, draft));
  return { batch, screen, items, fingerprints, lines };
}

function store(
  chain: Chain,
  arrivals: Arrivals,
  { batch, screen, items, fingerprints, lines }: ScannedBatch,
): BatchOutcome {
  const writer = new Writer(chain, arrivals, screen, batch, batch.begin(chain));
  const events = batch.items.map((item, at) =>
    writer.add(item, fingerprints[at] as string, items[at] as Scanned<Said>),
  );
  const added = batch.bad.filter((line, at) => writer.quarantine(line, lines[at] as Scanned<string>));
  writer.finish();
  return { events, quarantined: added.length };
}

class Writer {
  private readonly scope: string;
  private readonly origin: Origin;
  /** The events of this batch by their drafts' ids, which is where most parents are. */
  private readonly ids = new Map<string, string>();
  private readonly sessions = new Map<string, string>();
  private readonly meetings: Meetings | undefined;
  private readonly shared: SharedHistoryWriter | undefined;

  constructor(
    private readonly chain: Chain,
    private readonly arrivals: Arrivals,
    private readonly screen: Screen,
    private readonly batch: Batch,
    private readonly source: SourceRow | undefined,
  ) {
    this.origin = originOf(batch);
    this.scope = scopeOfBatch(batch);
    this.meetings = source && new Meetings(chain.db, source.key);
    this.shared = source && new SharedHistoryWriter(chain);
  }

  finish(): void {
    this.meetings?.save();
    this.shared?.finish();
  }

  add(item: Item, fingerprint: string, scanned: Scanned<Said>): Appended {
    const { draft, time, range } = item;
    const { chain, screen, source } = this;
    const { db } = chain;
    // Without an id, equal records of a source are told apart by their count, and equal calls of `log` are all new.
    const isTracked = draft.id !== undefined || source !== undefined;
    const occurrence = (draft.id === undefined ? this.meetings?.meet(fingerprint) : undefined) ?? 1;
    const isNew = !isTracked || this.arrivals.isNew(fingerprint);
    const sibling = isNew || draft.id === undefined ? undefined : findIdentity(db, identityIn(fingerprint));
    const known = !isNew && (sibling || draft.id === undefined) ? findRecord(db, fingerprint, occurrence) : undefined;
    const session = remember(this.sessions, draft.session, () => sessionNameOf(screen, draft.session));
    if (known !== undefined) return this.meetAgain(known, scanned, session);

    const position = chain.nextPosition;
    this.shared?.onAdded(session, time);
    const { value, detection, withholding, findings, scanFailure } = screen.settle({ position }, scanned);
    const parent = this.parentOf(draft, session);
    const from = source && range && { source, range, fingerprint };
    const id = chain.add(
      fieldsOf(item, { session, origin: this.origin, agent: this.batch.agent, detection, withholding }, from),
      contentOf(value, { parent, usage: draft.usage, conflictsWith: sibling, findings, scanFailure }),
    );
    if (isTracked) this.arrivals.save(fingerprint, occurrence, position);
    if (draft.id !== undefined) this.ids.set(draft.id, id);
    return { outcome: sibling ? 'conflict' : 'added', position };
  }

  /** Says whether the line is new. */
  quarantine(line: BadLine, scanned: Scanned<string>): boolean {
    const { db } = this.chain;
    const { key: source, generation } = this.source as SourceRow;
    const fingerprint = Buffer.from(fingerprintOfLine(this.screen, line), 'hex');
    const earlier = wasQuarantined(db, source, generation, fingerprint);
    if (earlier !== undefined) {
      moveQuarantine(db, earlier, generation, line);
      return false;
    }
    const key = addQuarantine(db, { ...line, source, generation, fingerprint });
    const { value: text, findings, scanFailure } = this.screen.settle({ quarantine: key }, scanned);
    if (line.isOversized) markOversized(db, key);
    else fillQuarantine(db, key, { text, findings, scanFailure, isTextless: line.isTextless });
    return true;
  }

  /** A record that was withheld is stored when it comes again and can be scanned. */
  private meetAgain(position: number, scanned: Scanned<Said>, session: string): Appended {
    const stored = eventAt(this.chain.db, position);
    this.shared?.onKnown(session, stored);
    const { source: from, withholding } = stored.header;
    const outcome = from?.id === this.source?.id && from?.generation === this.source?.generation ? 'repeated' : 'known';
    const isWithheld = stored.state === 'unscanned' && withholding === 'withheld';
    return {
      outcome,
      position: (isWithheld ? supersede(this.chain, this.screen, stored, scanned) : undefined) ?? position,
    };
  }

  private parentOf({ parent }: Draft, session: string): string | null {
    if (parent === null) return null;
    const named =
      parent &&
      (this.ids.get(parent) ?? findIdentity(this.chain.db, this.screen.fingerprints.identity(this.scope, parent)));
    return named || this.chain.lastIn(session);
  }
}
