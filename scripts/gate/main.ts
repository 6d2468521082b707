// `npm run gate [name…]`: packs the working tree, installs it elsewhere, and drives each entry point as a user would.
import { printVerdict } from '../support/report.ts';
import { selectByArguments } from '../support/select.ts';
import { runGate, type Verdict } from './gate.ts';
import { ENTRY_POINTS } from './registry.ts';
import { suppliesOf } from './supplies.ts';

const LABELS = { passed: 'passed', failed: 'FAILED', 'not run': 'not run' };

const { verdicts, runFailures } = await runGate(
  selectByArguments(ENTRY_POINTS),
  (folder) => suppliesOf(process.cwd(), folder),
  (verdict) => printVerdict(LABELS[verdict.state], verdict.name, 'why' in verdict ? verdict.why : undefined),
);

if (runFailures.length > 0) console.log(`\nFailures of the run itself:\n\n${runFailures.join('\n\n')}\n`);
const count = (state: Verdict['state']): number => verdicts.filter((verdict) => verdict.state === state).length;
console.log(`${count('passed')} passed, ${count('failed')} failed, ${count('not run')} not run.`);
if (count('passed') < verdicts.length || runFailures.length > 0) process.exitCode = 1;
