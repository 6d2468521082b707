// `callers` against each language's type checker.
import { consult } from '../accuracy/consult.ts';
import { listFaults } from '../accuracy/faults.ts';
import type { Oracle } from '../accuracy/oracle.ts';
import { type Score, score } from '../accuracy/score.ts';
import type { Bench, Section } from '../bench.ts';
import { CORPUS_NAMES, type Corpus, type CorpusName } from '../corpora.ts';
import { percent, progress, table } from '../report.ts';
import { atLeast, atMost, type Target } from '../targets.ts';

type Figure = Exclude<keyof Score, 'calls' | 'faults'>;
type Bounds = Partial<Record<Figure, number>>;

const COLUMNS: { title: string; key: Figure; format(value: number): string; hold: typeof atLeast }[] = [
  { title: 'Precision of certain', key: 'precision', format: percent, hold: atLeast },
  { title: 'Certain sites not judged', key: 'unsettled', format: String, hold: atMost },
  { title: 'Recall of certain', key: 'certainRecall', format: percent, hold: atLeast },
  { title: 'Recall of certain, methods alone', key: 'methodRecall', format: percent, hold: atLeast },
  { title: 'Recall of listed', key: 'listedRecall', format: percent, hold: atLeast },
  { title: 'Wrong possible sites per true call', key: 'noise', format: (value) => value.toFixed(3), hold: atMost },
];

const TYPESCRIPT: Bounds = {
  precision: 0.995,
  certainRecall: 0.98,
  methodRecall: 0.9,
  listedRecall: 0.998,
  noise: 0.15,
};
const OTHERS: Bounds = { precision: 0.99, certainRecall: 0.85, listedRecall: 0.98 };
const BOUNDS: Record<CorpusName, Bounds> = {
  rxjs: TYPESCRIPT,
  effect: TYPESCRIPT,
  'hls.js': TYPESCRIPT,
  hardhat: TYPESCRIPT,
  Django: OTHERS,
  Go: OTHERS,
};

async function scoreCandor(bench: Bench, corpus: Corpus, oracle: Oracle): Promise<Score> {
  const index = await (await bench.candor()).fresh().openIndex(await corpus.copy());
  try {
    // Otherwise a slow machine could answer from part of the tree.
    await index.index();
    return await score(oracle, index);
  } finally {
    await index.close();
  }
}

export const accuracy: Section = {
  summary: 'Accuracy of `callers`',
  async run(bench) {
    const rows: (string | number)[][] = [];
    const targets: Target[] = [];
    const faults: string[][] = [];
    for (const name of CORPUS_NAMES.filter((each) => bench.wants(each))) {
      progress(`Comparing callers with the type checker on ${name}`);
      const corpus = await bench.corpus(name);
      const oracle = await consult(corpus);
      const found = await scoreCandor(bench, corpus, oracle);
      const asked = oracle.definitions.length;
      const definitions = asked < oracle.calledInAll ? `${asked} of ${oracle.calledInAll}` : asked;
      rows.push([
        name,
        oracle.judge,
        definitions,
        found.calls,
        ...COLUMNS.map(({ key, format }) => format(found[key])),
      ]);
      for (const { title, key, format, hold } of COLUMNS) {
        const bound = BOUNDS[name][key];
        if (bound !== undefined) targets.push(hold(`${title}, on ${name}`, found[key], bound, format));
      }
      faults.push(listFaults(found.faults).map((fault) => `- ${name}: ${fault}`));
    }
    const parts = [table(['Corpus', 'Judge', 'Definitions', 'True calls', ...COLUMNS.map(({ title }) => title)], rows)];
    if (bench.options.faults) parts.push(faults.flat().join('\n'));
    return { markdown: parts.join('\n\n'), targets };
  },
};
