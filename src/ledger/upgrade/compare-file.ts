// Reads a transcript from its start, and plans how the ledger would have to change to agree with it.
import { START } from '../../spool/checkpoint.ts';
import type { Frame } from '../../spool/frames.ts';
import type { Replay, Spool } from '../../spool/spool.ts';
import type { Ledger } from '../context.ts';
import type { Exclusions } from '../exclusions.ts';
import { USUAL_BATCH } from '../record/batch-size.ts';
import { filterForRereading } from '../record/first-place.ts';
import { Gatherer } from '../record/gather.ts';
import type { Ready } from '../record/identify.ts';
import { Reading } from '../record/reading.ts';
import type { ReplayState } from '../store/sources.ts';
import { Comparison } from './comparison.ts';
import { spareErased } from './erased.ts';
import type { Plan } from './plan.ts';

interface Compared {
  comparison: Comparison;
  plan: Plan;
  /** What a pass needs to go on from where the reading ended. */
  states: Omit<ReplayState, 'checkpoint'>;
}

function framesBefore(replay: Replay, end: number): { next(): Frame | undefined } {
  return {
    next() {
      const frame = replay.next();
      return frame && frame.offset < end ? frame : undefined;
    },
  };
}

/** With what an `earlier` version saved of this very file, it reads as far as that did. Otherwise it reads all. */
export async function compareFile(
  ledger: Ledger,
  exclusions: Exclusions,
  spool: Spool,
  { source, format, reader }: Pick<Ready, 'source' | 'format' | 'reader'>,
  earlier?: ReplayState,
): Promise<Compared> {
  const reading = new Reading(ledger, spool, format, source, reader);
  const filter = await filterForRereading(ledger, exclusions, source);
  const frames = framesBefore(spool.resume(START) as Replay, earlier ? source.offset : Number.POSITIVE_INFINITY);
  const gatherer = new Gatherer(ledger, { format, frames, reading, filter, mtimeMs: spool.stamp.mtimeMs });
  const comparison = new Comparison(ledger, source, { hasChanged: !earlier, leftOutCalls: earlier?.sieve.calls ?? [] });
  for (let isLast = false; !isLast; ) {
    const batch = await gatherer.next(USUAL_BATCH);
    await comparison.add(batch);
    isLast = batch.isLast;
  }
  const plan = comparison.finish();
  // guard: upgrade-keeps-erased
  spareErased(plan);
  return { comparison, plan, states: { reader: reading.state, sieve: filter.state, time: gatherer.time } };
}
