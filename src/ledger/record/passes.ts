// Passes over many files. Small new transcripts share a transaction, since a commit rewrites the same index pages
// and adds a segment to the search index, however little it holds.
import { breathe, sliceIsUp } from '../../platform/pace.ts';
import { appendAll } from '../append.ts';
import { hasEarlierErasures } from '../store/upgrade-state.ts';
import type { Due } from './discover.ts';
import { isLedgerTrouble, type Passed, pass, type Run, readWhole, type Step } from './pass.ts';

interface Held {
  target: Due;
  step: Step;
}

export const sizeOf = ({ stats }: Due): number => stats?.size ?? 0;

/** Undefined after trouble with a file. That file then gets a pass of its own, which reports what is still wrong. */
async function unlessFileTrouble<T>(work: Promise<T>): Promise<T | undefined> {
  try {
    return await work;
  } catch (error) {
    if (isLedgerTrouble(error)) throw error;
    return undefined;
  }
}

function hasRoom({ batchSize: most }: Run, held: Held[], next: Due): boolean {
  const bytes = held.reduce((sum, { step }) => sum + step.bytes, sizeOf(next));
  const items = held.reduce((sum, { step: { batch } }) => sum + batch.items.length + batch.bad.length, 0);
  return bytes <= most.bytes && items < most.items && held.length < most.files;
}

async function* commit(run: Run, held: Held[]): AsyncGenerator<[Due, Passed]> {
  if (held.length === 0) return;
  const batches = held.map(({ step }) => step.batch);
  const outcomes = await unlessFileTrouble(appendAll(run.ledger, batches));
  for (const [at, { target, step }] of held.entries()) {
    const outcome = outcomes?.[at];
    yield [target, outcome ? { source: step.adopt(outcome), checkMs: 0 } : await pass(run, target)];
  }
  await breathe();
}

/** Gives each file in turn once it is stored, until the run is to stop. */
export async function* passes(run: Run, targets: Due[]): AsyncGenerator<[Due, Passed]> {
  const { ledger, excludes } = run;
  const held: Held[] = [];
  const upgrade = hasEarlierErasures(ledger.db) ? await import('../upgrade/repeated-records.ts') : undefined;
  for (const target of targets) {
    if (!hasRoom(run, held, target)) yield* commit(run, held.splice(0));
    if (run.shouldStop()) break;
    if (upgrade) await unlessFileTrouble(upgrade.keepErasedOut(ledger, excludes, target));
    const step = hasRoom(run, held, target) ? await unlessFileTrouble(readWhole(run, target)) : undefined;
    if (step) {
      held.push({ target, step });
      if (sliceIsUp()) await breathe();
    } else {
      yield* commit(run, held.splice(0));
      yield [target, await pass(run, target)];
    }
  }
  yield* commit(run, held);
}
