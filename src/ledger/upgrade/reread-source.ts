// Reads one source again with today's reader, and corrects what the ledger holds of it in one transaction.
import { isMissing } from '../../platform/errors.ts';
import { START } from '../../spool/checkpoint.ts';
import type { Frame } from '../../spool/frames.ts';
import { type Replay, Spool } from '../../spool/spool.ts';
import type { Ledger } from '../context.ts';
import { type Exclusions, excludedFiles } from '../exclusions.ts';
import { USUAL_BATCH } from '../record/batch-size.ts';
import { filterForRereading } from '../record/first-place.ts';
import { Gatherer } from '../record/gather.ts';
import { restart } from '../record/generations.ts';
import { isLedgerTrouble } from '../record/pass.ts';
import { formatNamed, Reading, recognise } from '../record/reading.ts';
import { reportFailure } from '../report.ts';
import { Chain } from '../store/chain.ts';
import { write } from '../store/file.ts';
import { type ReplayState, replayOf, type SourceRow, saveReplay, saveSource, sourceNamed } from '../store/sources.ts';
import { markReread } from '../store/upgrade-state.ts';
import { Comparison } from './comparison.ts';
import { type Corrections, correct } from './correct.ts';
import { keepErased, spareErased } from './erased.ts';
import { predatesExclusion } from './excluded.ts';

const NO_CORRECTIONS: Corrections = { added: 0, corrected: 0, retracted: 0 };

/** It is `later` for a file that has gone or changed, until a catch-up has found out what became of it. */
export type Outcome = Corrections | 'later' | 'unreadable';

function leaveAsItIs({ db }: Ledger, { key }: SourceRow): Outcome {
  write(db, () => markReread(db, key));
  return NO_CORRECTIONS;
}

function framesBefore(replay: Replay, end: number): { next(): Frame | undefined } {
  return {
    next() {
      const frame = replay.next();
      return frame && frame.offset < end ? frame : undefined;
    },
  };
}

async function reread(ledger: Ledger, exclusions: Exclusions, source: SourceRow, spool: Spool): Promise<Outcome> {
  const { db } = ledger;
  const format = formatNamed(source.format as string);
  const earlier = replayOf(db, source) as ReplayState;
  const hasChanged = 'changed' in spool.resume(earlier.checkpoint);
  const isUnmoved = (): boolean => sourceNamed(db, source.id)?.revision === source.revision;
  const found = recognise(spool, source.path, format.name);
  if (found.is !== 'this') {
    if (hasChanged) return leaveAsItIs(ledger, source);
    return Chain.extend(db, (chain) => {
      if (!isUnmoved()) return 'later';
      restart(chain, source, `it is not in the format ${format.name} after all`);
      markReread(db, source.key);
      return NO_CORRECTIONS;
    });
  }

  const reading = new Reading(ledger, spool, format, source, found.state);
  const filter = await filterForRereading(ledger, exclusions, source);
  const frames = framesBefore(spool.resume(START) as Replay, hasChanged ? Number.POSITIVE_INFINITY : source.offset);
  const gatherer = new Gatherer(ledger, { format, frames, reading, filter, mtimeMs: spool.stamp.mtimeMs });
  const comparison = new Comparison(ledger, source, { hasChanged, leftOutCalls: earlier.sieve.calls });
  for (let isLast = false; !isLast; ) {
    const batch = await gatherer.next(USUAL_BATCH);
    await comparison.add(batch);
    isLast = batch.isLast;
  }
  const plan = comparison.finish();
  // guard: upgrade-keeps-erased
  spareErased(plan);
  if (hasChanged) {
    write(db, () => keepErased(db, plan));
    return 'later';
  }
  for (const session of plan.sessions.keys())
    if (await predatesExclusion(db, exclusions, session)) return leaveAsItIs(ledger, source);

  return Chain.extend(db, (chain) => {
    if (!isUnmoved() || !comparison.isStillTrue()) return 'later';
    const corrections = correct(chain, comparison.screen, source, plan);
    saveSource(db, { ...source, revision: source.revision + 1 });
    const { checkpoint } = earlier;
    saveReplay(db, source.key, { checkpoint, reader: reading.state, sieve: filter.state, time: gatherer.time });
    markReread(db, source.key);
    return corrections;
  });
}

export async function rereadSource(ledger: Ledger, exclusions: Exclusions, source: SourceRow): Promise<Outcome> {
  const isTranscript = source.offset > 0 && formatNamed(source.format as string).kind === 'transcript';
  if (!isTranscript || excludedFiles(ledger)(source.path)) return leaveAsItIs(ledger, source);
  let spool: Spool | undefined;
  try {
    spool = Spool.open(source.path);
    return await reread(ledger, exclusions, source, spool);
  } catch (error) {
    if (isLedgerTrouble(error)) throw error;
    if (!spool && isMissing(error)) return 'later';
    const cause = reportFailure(ledger, 'transcript', source.path, error);
    const why = `cannot be read again after the upgrade: ${cause}; \`candor sources forget ${source.id}\` accepts that`;
    ledger.remarks.gaps.push({ path: source.path, why });
    return 'unreadable';
  } finally {
    spool?.close();
  }
}
