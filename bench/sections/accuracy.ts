// `callers` against the TypeScript compiler, for every function and method that is called.
import { compilerVersion, consultCompiler } from '../accuracy/oracle.ts';
import { score } from '../accuracy/score.ts';
import type { Section } from '../bench.ts';
import { percent, progress, table } from '../report.ts';

const HEADER = [
  'Corpus',
  'Definitions',
  'True calls',
  'Precision of certain',
  'Recall of certain',
  'Recall of listed',
  'Wrong possible sites per true call',
];

export const accuracy: Section = {
  summary: 'Accuracy of `callers`',
  async run(bench) {
    const candor = await bench.candor();
    const rows: (string | number)[][] = [];
    const faults: string[] = [];
    for (const name of ['rxjs', 'effect'] as const) {
      progress(`Comparing callers with the compiler on ${name}`);
      const root = await (await bench.corpus(name)).copy();
      const oracle = await consultCompiler(root);
      const index = await candor.fresh().openIndex(root);
      try {
        // Otherwise a slow machine could answer from part of the tree.
        await index.index();
        const found = await score(oracle, async ({ id }) => (await index.callers(id, { all: true })).result.items);
        const shares = [found.precision, found.certainRecall, found.listedRecall].map(percent);
        rows.push([name, oracle.definitions.length, found.calls, ...shares, found.noise.toFixed(3)]);
        faults.push(...found.faults.map((fault) => `- ${name}: ${fault}`));
      } finally {
        await index.close();
      }
    }
    const parts = [table(HEADER, rows), `Judged by TypeScript ${compilerVersion}. Faults: ${faults.length}.`];
    if (bench.options.faults) parts.push(faults.join('\n'));
    return { markdown: parts.join('\n\n'), misses: [] };
  },
};
