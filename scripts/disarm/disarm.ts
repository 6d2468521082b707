// Shows that each guard is held by a test: green as the code stands, and red for the stated reason without the guard.
// All of it happens on copies of the working tree, one for each worker.
import { join } from 'node:path';
import { mapInParallel, WORKERS } from '../support/parallel.ts';
import { withScratch, writeFiles } from '../support/scratch.ts';
import { copyWorkingTree } from '../support/working-copy.ts';
import { planEdits } from './edits.ts';
import type { Guard } from './guard.ts';
import { readMarkers } from './markers.ts';
import { runTests, type TestOutcome } from './vitest.ts';

export interface Row {
  name: string;
  /** Why the guard was not shown to be held. Absent if it was. */
  fault?: string;
}

function faultBefore(outcome: TestOutcome): string | undefined {
  switch (outcome.state) {
    case 'green':
      return undefined;
    case 'red':
      return `The test is not green before the edit: ${outcome.message}`;
    case 'unmatched':
      return `The title does not match one test: ${outcome.why}`;
    case 'not run':
      return `The test did not run before the edit: ${outcome.why}`;
  }
}

function faultAfter(outcome: TestOutcome, expected: Guard['message']): string | undefined {
  switch (outcome.state) {
    case 'green':
      return 'The test stays green with the guard disabled.';
    case 'red': {
      const { message } = outcome;
      if (typeof expected === 'string' ? message.includes(expected) : message.search(expected) >= 0) return undefined;
      return `The test is red for another reason.\nExpected: ${expected}\nReceived: ${message}`;
    }
    case 'unmatched':
    case 'not run':
      return `The test did not run after the edit: ${outcome.why}`;
  }
}

/** Calls `onRow` as each guard is settled. */
export function disarm(checkout: string, guards: Guard[], onRow?: (row: Row) => void): Promise<Row[]> {
  return withScratch('disarm', async (scratch) => {
    const folderOf = (worker: number): string => join(scratch, String(worker));
    const copyOf = (worker: number): string => join(folderOf(worker), 'copy');
    for (let worker = 0; worker < WORKERS; worker++) await copyWorkingTree(checkout, copyOf(worker));
    const markers = await readMarkers(copyOf(0));
    const armed = await runTests(
      copyOf(0),
      folderOf(0),
      guards.map(({ test }) => test),
    );

    async function faultOf(guard: Guard, worker: number): Promise<string | undefined> {
      const { test, message } = guard;
      const copy = copyOf(worker);
      const patch = planEdits(copy, markers, guard);
      if ('why' in patch) return `The edit no longer applies: ${patch.why}`;
      const fault = faultBefore(armed(test));
      if (fault) return fault;
      writeFiles(copy, patch.after);
      const disarmed = await runTests(copy, folderOf(worker), [test]);
      writeFiles(copy, patch.before);
      return faultAfter(disarmed(test), message);
    }

    return mapInParallel(guards, async (guard, worker) => {
      const row = { name: guard.name, fault: await faultOf(guard, worker) };
      onRow?.(row);
      return row;
    });
  });
}
