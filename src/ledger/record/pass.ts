// One pass over one file: from its checkpoint to its end, a batch to a transaction.
import { existsSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { breathe } from '../../platform/pace.ts';
import { type Database, sqliteFailure } from '../../platform/sqlite.ts';
import type { RecordTotals } from '../../protocol/ledger-results.ts';
import { Problem } from '../../protocol/problem.ts';
import { Spool } from '../../spool/spool.ts';
import { append, type Batch, type BatchOutcome } from '../append.ts';
import type { Ledger } from '../context.ts';
import { ExclusionFilter } from '../exclusion/filter.ts';
import type { Exclusions } from '../exclusions.ts';
import type { Setting } from '../formats/format.ts';
import { reportFailure } from '../report.ts';
import type { Chain } from '../store/chain.ts';
import { write } from '../store/file.ts';
import { leaveCopy, type SourceRow, saveReplay, saveSource, sourceAt, sourceNamed } from '../store/sources.ts';
import type { BatchSize } from './batch-size.ts';
import type { Target } from './discover.ts';
import { firstPlaceIn, readsFromStart } from './first-place.ts';
import { Gatherer } from './gather.ts';
import { noteGeneration } from './generations.ts';
import { identify, type Plan, type Ready } from './identify.ts';
import { dropPlaceholder, isPlaceholder, newSource } from './placeholders.ts';
import { Reading } from './reading.ts';

const LONGEST_BACKOFF_MS = 2000;
const UNPLACED = 'it names no folder so far, so it may be of a place in "ledger.exclude"';

export interface Run {
  ledger: Ledger;
  excludes: Exclusions;
  totals: RecordTotals;
  batchSize: BatchSize;
  /** Asked between batches. */
  shouldStop(): boolean;
  onRead(fileBytes: number): void;
}

export interface Passed {
  source: SourceRow;
  /** The time spent on bytes that were recorded already. */
  checkMs: number;
}

/** A batch that has been read, and is yet to be stored. */
export interface Step {
  batch: Batch;
  bytes: number;
  isLast: boolean;
  /** Once the batch has committed. */
  adopt(outcome: BatchOutcome): SourceRow;
}

/** With exclusions, a transcript that is read from its start comes with the place where it began. */
type PlacedPlan = Exclude<Plan, Ready> | (Ready & { firstPlace?: Setting });

/** Another process moved the source on. Nothing of the batch is stored. */
class Overtaken extends Error {}

/** What a pass saw in the ledger, and so what must still be there when it writes. */
class Basis {
  constructor(
    private readonly db: Database,
    private atPath: SourceRow | undefined,
    private stored: SourceRow | undefined,
  ) {}

  /** Within a transaction. */
  save(source: SourceRow): SourceRow {
    const { db, atPath, stored } = this;
    // By id, since the key of a dropped placeholder is used again.
    // guard: two-replayers
    if (sourceNamed(db, source.id)?.revision !== stored?.revision || sourceAt(db, source.path)?.id !== atPath?.id)
      throw new Overtaken();
    if (atPath?.id !== source.id) dropPlaceholder(db, source.path);
    if (stored && stored.path !== source.path) leaveCopy(db, stored);
    return saveSource(db, { ...source, revision: (stored?.revision ?? 0) + 1 });
  }

  /** Once that transaction has committed. */
  adopt(saved: SourceRow): SourceRow {
    [this.atPath, this.stored] = [saved, saved];
    return saved;
  }
}

function count(totals: RecordTotals, { events, quarantined }: BatchOutcome, excluded: number): void {
  totals.quarantined += quarantined;
  totals.excluded += excluded;
  for (const { outcome } of events) {
    if (outcome !== 'repeated') totals[outcome === 'known' ? 'known' : 'added']++;
    if (outcome === 'conflict') totals.conflicts++;
  }
}

class Pass {
  private readonly reading: Reading;
  private readonly filter: ExclusionFilter;
  private readonly gatherer: Gatherer;
  private source: SourceRow;
  private rewrite: string | undefined;

  constructor(
    private readonly run: Run,
    private readonly spool: Spool,
    private readonly plan: Extract<PlacedPlan, Ready>,
    private readonly basis: Basis,
  ) {
    this.reading =
      plan.reader === undefined && plan.source.offset > 0
        ? Reading.recover(run.ledger, spool, plan.source)
        : new Reading(run.ledger, spool, plan.format, plan.source, plan.reader);
    this.filter = new ExclusionFilter(run.excludes, plan.sieve);
    this.source = plan.source;
    this.rewrite = plan.rewrite;
    const { reading, filter } = this;
    const input = { format: plan.format, frames: plan.replay, reading, filter, mtimeMs: spool.stamp.mtimeMs };
    this.gatherer = new Gatherer(run.ledger, input, plan.time);
  }

  async toEnd(): Promise<SourceRow> {
    for (;;) {
      const step = await this.next();
      const source = step.adopt(await append(this.run.ledger, step.batch));
      await breathe();
      if (step.isLast || this.run.shouldStop()) return source;
    }
  }

  /** The step before it must have been adopted. */
  async next(): Promise<Step> {
    const { run, basis, spool, rewrite } = this;
    const { replay, format, firstPlace } = this.plan;
    if (this.source.offset === 0 && firstPlace) await this.filter.moveTo(firstPlace);
    const { items, bad, excluded, isLast } = await this.gatherer.next(run.batchSize);
    const checkpoint = replay.checkpoint();
    const why = isLast ? (replay.heldBack ?? null) : 'it has not been read to its end yet';
    const stamp = isLast ? JSON.stringify(spool.stamp) : null;
    let { source } = this;
    const begin = (chain: Chain): SourceRow => {
      source = basis.save({
        ...source,
        offset: checkpoint.offset,
        state: why ? 'behind' : 'current',
        why,
        is_gap: Number(why !== null),
        stamp,
      });
      saveReplay(chain.db, source.key, {
        checkpoint,
        reader: this.reading.state,
        sieve: this.filter.state,
        time: this.gatherer.time,
      });
      // guard: shared-transaction
      if (rewrite) noteGeneration(chain, source, `its agent rewrote it: ${rewrite}`);
      return source;
    };
    const adopt = (outcome: BatchOutcome): SourceRow => {
      this.source = basis.adopt(source);
      this.rewrite = undefined;
      count(run.totals, outcome, excluded);
      run.onRead(replay.fileBytesRead);
      return source;
    };
    const batch = { entryPoint: format.kind, agent: format.name, items, bad, begin };
    return { batch, bytes: checkpoint.offset - source.offset, isLast, adopt };
  }
}

function noteCopy(db: Database, path: string, { stamp }: Spool): void {
  write(db, () => {
    dropPlaceholder(db, path);
    leaveCopy(db, { path, stamp: JSON.stringify(stamp) });
  });
}

/** Nothing of a transcript is recorded until it has said where it was made, since that may be an excluded place. */
function withFirstPlace({ ledger, excludes }: Run, spool: Spool, plan: Plan): PlacedPlan {
  if (excludes.isEmpty || plan.is !== 'ready' || plan.source.offset > 0 || plan.format.kind !== 'transcript')
    return plan;
  const { stored, source, format, reader, rewrite } = plan;
  const firstPlace = firstPlaceIn(readsFromStart(spool, new Reading(ledger, spool, format, source, reader)));
  // guard: unplaced-waits
  if (firstPlace) return { ...plan, firstPlace };
  const waiting = { state: 'behind', why: UNPLACED, is_gap: 1, stamp: JSON.stringify(spool.stamp) } as const;
  return { is: 'stopped', stored, source: { ...(rewrite && stored ? stored : source), ...waiting } };
}

function planFor(run: Run, spool: Spool, target: Target): { atPath: SourceRow | undefined; plan: PlacedPlan } {
  const { db } = run.ledger;
  const { atPath, plan } = db.snapshot((): { atPath: SourceRow | undefined; plan: Plan } => {
    const atPath = sourceAt(db, target.path);
    const isForgotten = atPath?.is_followed === 0 && !target.isNamed;
    return { atPath, plan: isForgotten ? { is: 'foreign', source: atPath } : identify(db, spool, target, atPath) };
  });
  return { atPath, plan: withFirstPlace(run, spool, plan) };
}

/** All of a file as one step, if it is a transcript that fits and is a new source. It writes nothing. */
export async function readWhole(run: Run, target: Target): Promise<Step | undefined> {
  const { db } = run.ledger;
  if (sourceAt(db, target.path)?.offset) return undefined;
  const spool = Spool.open(target.path);
  try {
    const { atPath, plan } = planFor(run, spool, target);
    const isNew = plan.is === 'ready' && (!plan.stored || isPlaceholder(plan.stored));
    // Whether a spool is a copy depends on the spools before it, which must therefore have been stored.
    if (!isNew || plan.format.kind !== 'transcript') return undefined;
    const step = await new Pass(run, spool, plan, new Basis(db, atPath, plan.stored)).next();
    return step.isLast ? step : undefined;
  } finally {
    spool.close();
  }
}

async function attempt(run: Run, target: Target): Promise<Passed> {
  const { db, remarks } = run.ledger;
  const startMs = performance.now();
  const spool = Spool.open(target.path);
  try {
    const { atPath, plan } = planFor(run, spool, target);
    const checkMs = performance.now() - startMs;
    // A file that is refused is not followed from then on.
    if (plan.is === 'foreign' && target.isNamed) write(db, () => dropPlaceholder(db, target.path));
    if (plan.is === 'copy') noteCopy(db, target.path, spool);
    if (plan.is === 'foreign' || plan.is === 'copy') return { source: plan.source, checkMs };
    const basis = new Basis(db, atPath, plan.stored);
    if (plan.is === 'stopped') return { source: write(db, () => basis.save(plan.source)), checkMs };
    const source = await new Pass(run, spool, plan, basis).toEnd();
    const left = plan.stored?.path ?? source.path;
    if (left !== source.path && existsSync(left))
      remarks.notes.push(`source ${source.id} is now followed at ${source.path}, and no longer at ${left}`);
    return { source, checkMs };
  } finally {
    spool.close();
  }
}

/** Stores why a file could not be read, and leaves its checkpoint where it is. */
function markUnreadable({ ledger }: Run, { path, format, sourceId }: Target, error: unknown): SourceRow {
  const { db } = ledger;
  const during = format === 'jsonl' || format === 'ipx' ? 'spool' : 'transcript';
  const failed = {
    state: 'behind',
    why: `it cannot be read: ${reportFailure(ledger, during, path, error)}`,
    is_gap: 1,
    stamp: null,
  } as const;
  return write(db, () => {
    const stored = sourceId === undefined ? sourceAt(db, path) : sourceNamed(db, sourceId);
    const source = { ...(stored ?? newSource(path, format, sourceId)), ...failed, path };
    return stored && stored.path !== path ? source : saveSource(db, source);
  });
}

export const isLedgerTrouble = (error: unknown): boolean => error instanceof Problem || Boolean(sqliteFailure(error));

/** Trouble with the file becomes its source's state. Trouble with the ledger is thrown, since it would stop any source. */
export async function pass(run: Run, target: Target): Promise<Passed> {
  for (let backoffMs = 20; ; backoffMs = Math.min(backoffMs * 2, LONGEST_BACKOFF_MS)) {
    try {
      return await attempt(run, target);
    } catch (error) {
      if (isLedgerTrouble(error)) throw error;
      if (!(error instanceof Overtaken)) return { source: markUnreadable(run, target, error), checkMs: 0 };
    }
    const source = run.shouldStop() && sourceAt(run.ledger.db, target.path);
    if (source)
      return {
        source: { ...source, state: 'behind', why: 'another process is recording it', is_gap: 1, stamp: null },
        checkMs: 0,
      };
    await delay(backoffMs);
  }
}
