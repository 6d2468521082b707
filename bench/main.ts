// `npm run bench`. The method is in docs/benchmarks.md.
import { constants } from 'node:os';
import { Argument, Command, InvalidArgumentError } from 'commander';
import { errorMessage } from '../src/platform/errors.ts';
import { Bench, type Options } from './bench.ts';
import { CORPUS_NAMES, type CorpusName } from './corpora.ts';
import { CACHE_VARIABLE } from './folders.ts';
import { progress } from './report.ts';
import { SECTIONS } from './sections/registry.ts';
import { missesAmong, type Target, targetTable } from './targets.ts';

function count(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('Give a whole number above 0.');
  return Number(text);
}

function addCorpus(text: string, earlier: CorpusName[] = []): CorpusName[] {
  const name = CORPUS_NAMES.find((each) => each.toLowerCase() === text.toLowerCase());
  if (!name) throw new InvalidArgumentError(`Choose from ${CORPUS_NAMES.join(', ')}.`);
  return [...earlier, name];
}

function explain(error: unknown): string {
  const cause = error instanceof Error && error.cause ? `\n${explain(error.cause)}` : '';
  return errorMessage(error) + cause;
}

async function runSections(names: string[], options: Options): Promise<void> {
  const bench = new Bench(options);
  const failures: string[] = [];
  const summary: Target[] = [];
  for (const [name, section] of Object.entries(SECTIONS)) {
    if (names.length > 0 && !names.includes(name)) continue;
    try {
      const { markdown, targets = [], misses = [] } = await section.run(bench);
      console.log(`## ${section.summary}\n\n${markdown}\n`);
      summary.push(...targets);
      failures.push(...[...missesAmong(targets), ...misses].map((miss) => `${name} missed a target: ${miss}`));
    } catch (error) {
      failures.push(`${name} could not be measured: ${explain(error)}`);
      summary.push({ measure: `Section \`${name}\``, target: 'measured', figure: 'failed', isMet: false });
    }
  }
  console.log(`## Hardware and versions\n\n${bench.describe()}`);
  if (summary.length > 0) console.log(`\n## Targets\n\n${targetTable(summary)}`);
  for (const failure of failures) progress(failure);
  // Also ends whatever a failed section left running.
  process.exit(failures.length > 0 ? 1 : 0);
}

// Processes and scratch files are removed by `exit` listeners, which a signal's default action would skip.
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const)
  process.on(signal, () => process.exit(128 + constants.signals[signal]));

await new Command('npm run bench --')
  .description(`Measures the packed and installed package. Downloads are kept in $${CACHE_VARIABLE}, if set.`)
  .addArgument(new Argument('[section...]', 'Default: all.').choices(Object.keys(SECTIONS)))
  .option('--runs <N>', 'Repeats of each cold measurement.', count, 3)
  .option('--samples <N>', 'Questions for each warm latency.', count, 200)
  .option('--definitions <N>', 'Definitions to ask about in `scale`.', count, 500)
  .option('--corpus <NAME...>', `Only these of ${CORPUS_NAMES.join(', ')}.`, addCorpus)
  .option('--seconds <N>', 'The length of `soak`.', count, 600)
  .option('--seed <N>', 'For the choices of `soak`.', count, 1)
  .option('--no-kills', 'Kill nothing in `soak`, so that every process grows old.')
  .option('--faults', 'List the call sites that are missed, wrong or only possible.', false)
  .action(runSections)
  .parseAsync();
