// Indexing a whole tree from nothing. Target: less CPU than the peer.
import type { Section } from '../bench.ts';
import type { Corpus } from '../corpora.ts';
import { type Cost, measureCost } from '../measure/cost.ts';
import { median } from '../measure/timing.ts';
import { megabytes, progress, seconds, table } from '../report.ts';
import type { Tool } from '../tools/tool.ts';

type Run = Cost & { diskBytes: number };

const COLUMNS: { title: string; key: keyof Run; format(value: number): string }[] = [
  { title: 'Wall s', key: 'wallMs', format: seconds },
  { title: 'CPU s', key: 'cpuMs', format: seconds },
  { title: 'Peak memory MB', key: 'peakBytes', format: megabytes },
  { title: 'Disk MB', key: 'diskBytes', format: megabytes },
];

async function indexOnce(tool: Tool, corpus: Corpus): Promise<Run> {
  progress(`Indexing ${corpus.name} with ${tool.name}`);
  const root = await corpus.copy();
  const instance = tool.fresh();
  const cost = await measureCost(instance.index(root));
  return { ...cost, diskBytes: instance.diskBytes(root) };
}

const medianOf = (runs: Run[], key: keyof Run): number => median(runs.map((run) => run[key]));

export const cold: Section = {
  summary: 'Cold index',
  async run(bench) {
    const [candor, peer] = [await bench.candor(), await bench.peer()];
    const rows: string[][] = [];
    const misses: string[] = [];
    for (const name of ['effect', 'Django'] as const) {
      const corpus = await bench.corpus(name);
      const ours: Run[] = [];
      const theirs: Run[] = [];
      // In turns, so that a slow spell of the machine falls on both.
      while (ours.length < bench.options.runs) {
        ours.push(await indexOnce(candor, corpus));
        theirs.push(await indexOnce(peer, corpus));
      }
      const cells = (runs: Run[]): string[] => COLUMNS.map(({ key, format }) => format(medianOf(runs, key)));
      const ratio = (key: keyof Run): number => medianOf(ours, key) / medianOf(theirs, key);
      rows.push(
        [name, candor.name, ...cells(ours)],
        [name, peer.name, ...cells(theirs)],
        [name, 'ratio', ...COLUMNS.map(({ key }) => ratio(key).toFixed(2))],
      );
      if (!(ratio('cpuMs') < 1)) misses.push(`on ${name}, Candor's CPU time is not below ${peer.name}'s.`);
    }
    const header = ['Corpus', 'Tool', ...COLUMNS.map(({ title }) => title)];
    return { markdown: `${table(header, rows)}\n\nMedians. Runs of each: ${bench.options.runs}.`, misses };
  },
};
