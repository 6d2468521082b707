// Gives each entry point its own verdict. One that the run itself prevented is "not run", never passed or failed.
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { errorMessage } from '../../src/platform/errors.ts';
import { mapInParallel } from '../support/parallel.ts';
import { withScratch } from '../support/scratch.ts';
import { openTrial, type Trial } from './trial.ts';

/** What the run makes once for the entry points that need it. */
export interface Supplies {
  /** A git repository that holds the working tree. */
  source(): Promise<string>;
  /** A project into which the packed tarball has been installed. */
  installed(): Promise<string>;
}

export interface EntryPoint {
  name: string;
  /** Its trial starts with a copy of this, so nothing that it does can reach another entry point. */
  needs: keyof Supplies;
  /** Passes by resolving. */
  check(trial: Trial): Promise<void>;
}

export type Verdict = { name: string } & ({ state: 'passed' } | { state: 'failed' | 'not run'; why: string });

export interface GateReport {
  verdicts: Verdict[];
  /** What went wrong with the run itself, each once. */
  runFailures: string[];
}

async function judge(
  { name, needs, check }: EntryPoint,
  supplies: Supplies,
  folder: string,
  runFailures: Set<string>,
): Promise<Verdict> {
  let trial: Trial;
  try {
    mkdirSync(folder);
    trial = await openTrial(folder, await supplies[needs]());
  } catch (error) {
    const failure = errorMessage(error);
    runFailures.add(failure);
    return { name, state: 'not run', why: failure.split('\n', 1)[0] ?? failure };
  }
  try {
    await check(trial);
    return { name, state: 'passed' };
  } catch (error) {
    return { name, state: 'failed', why: errorMessage(error) };
  } finally {
    for (const cleanUp of trial.cleanUps.toReversed()) {
      await cleanUp().catch((error) => runFailures.add(`Cleaning up after ${name} failed: ${errorMessage(error)}`));
    }
  }
}

/** `suppliesIn` is given a scratch folder to work in. `onVerdict` is called as each entry point is settled. */
export function runGate(
  entryPoints: EntryPoint[],
  suppliesIn: (folder: string) => Supplies,
  onVerdict?: (verdict: Verdict) => void,
): Promise<GateReport> {
  return withScratch('gate', async (scratch) => {
    const supplies = suppliesIn(join(scratch, 'supplies'));
    const runFailures = new Set<string>();
    const verdicts = await mapInParallel([...entryPoints.entries()], async ([at, entryPoint]) => {
      const verdict = await judge(entryPoint, supplies, join(scratch, String(at)), runFailures);
      onVerdict?.(verdict);
      return verdict;
    });
    return { verdicts, runFailures: [...runFailures] };
  });
}
