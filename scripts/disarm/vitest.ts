// Runs chosen tests and says what became of each. A test that never ran is neither green nor red.
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { JsonTestResults } from 'vitest/reporters';
import { errorMessage } from '../../src/platform/errors.ts';
import { attempt, type Finished, lastOutput } from '../support/command.ts';
import { escapePattern } from './edits.ts';
import type { TestName } from './guard.ts';

export type TestOutcome =
  | { state: 'green' }
  | { state: 'red'; message: string }
  /** The title does not name exactly one test. */
  | { state: 'unmatched'; why: string }
  | { state: 'not run'; why: string };

const withoutFrames = (stack: string): string => stack.replace(/\n\s+at .*/g, '');

function outcomeOf(root: string, { file, title }: TestName, report: JsonTestResults, output: string): TestOutcome {
  if (!existsSync(join(root, file))) return { state: 'unmatched', why: `${file} does not exist` };
  const suite = report.testResults.find(({ name }) => name === join(root, file));
  if (!suite) return { state: 'not run', why: `vitest did not run ${file}\n${output}` };
  if (suite.assertionResults.length === 0 && suite.message) return { state: 'not run', why: suite.message };

  const matches = suite.assertionResults.filter((each) => each.title === title || each.fullName === title);
  const [test] = matches;
  if (!test || matches.length > 1)
    return { state: 'unmatched', why: `${file} has ${matches.length} tests titled ${JSON.stringify(title)}` };
  if (test.status === 'passed') return { state: 'green' };
  if (test.status !== 'failed') return { state: 'not run', why: `its status is "${test.status}"\n${suite.message}` };
  return { state: 'red', message: (test.failureMessages ?? []).map(withoutFrames).join('\n') };
}

/** Runs the tests of the project at `root` in one vitest run. The report and `CANDOR_HOME` go in `scratch`. */
export async function runTests(
  root: string,
  scratch: string,
  tests: TestName[],
): Promise<(test: TestName) => TestOutcome> {
  const reportFile = join(scratch, 'report.json');
  rmSync(reportFile, { force: true });
  const args = [
    'node_modules/vitest/vitest.mjs',
    'run',
    ...new Set(tests.map(({ file }) => file)),
    `--testNamePattern=(^| )(${tests.map(({ title }) => escapePattern(title)).join('|')})$`,
    '--reporter=json',
    '--reporter=dot',
    `--outputFile.json=${reportFile}`,
  ];
  let finished: Finished;
  try {
    finished = await attempt(process.execPath, args, { cwd: root, env: { CANDOR_HOME: join(scratch, 'home') } });
  } catch (error) {
    return () => ({ state: 'not run', why: errorMessage(error) });
  }
  const output = lastOutput(finished);
  if (!existsSync(reportFile)) return () => ({ state: 'not run', why: `vitest wrote no report\n${output}` });
  const report: JsonTestResults = JSON.parse(readFileSync(reportFile, 'utf8'));
  return (test) => outcomeOf(root, test, report, output);
}
