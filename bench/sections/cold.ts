// Indexing a whole tree from nothing, beside each peer.
import type { Bench, Section } from '../bench.ts';
import type { CorpusName } from '../corpora.ts';
import { type IndexCost, indexCold } from '../measure/cold-index.ts';
import { median } from '../measure/timing.ts';
import { megabytes, seconds, table } from '../report.ts';
import { ratioAtMost, type Target } from '../targets.ts';
import type { Tool } from '../tools/tool.ts';

interface Case {
  name: CorpusName;
  /** Too large to be indexed more than once by each tool. */
  isLarge?: true;
  /** The most that Candor may take, as a share of the best peer's figure. */
  shares: Partial<IndexCost>;
}

const CASES: Case[] = [
  { name: 'effect', shares: { cpuMs: 0.6 } },
  { name: 'Django', shares: { cpuMs: 0.9 } },
  { name: 'Go', isLarge: true, shares: { cpuMs: 0.9, diskBytes: 1 / 6, peakBytes: 1 / 2 } },
];

const COLUMNS: { title: string; unit: string; key: keyof IndexCost; format(value: number): string }[] = [
  { title: 'Wall', unit: 's', key: 'wallMs', format: seconds },
  { title: 'CPU', unit: 's', key: 'cpuMs', format: seconds },
  { title: 'Peak memory', unit: 'MB', key: 'peakBytes', format: megabytes },
  { title: 'Disk', unit: 'MB', key: 'diskBytes', format: megabytes },
];

/** In turns, so that a slow spell of the machine falls on all. */
async function measure(bench: Bench, tools: Tool[], { name, isLarge }: Case): Promise<Map<Tool, IndexCost[]>> {
  const corpus = await bench.corpus(name);
  const costs = new Map<Tool, IndexCost[]>();
  for (const tool of tools) costs.set(tool, [(await bench.firstIndex(tool, corpus)).cost]);
  for (let run = 1; run < bench.options.runs && !isLarge; run++)
    for (const [tool, runs] of costs) runs.push((await indexCold(tool, corpus)).cost);
  return costs;
}

export const cold: Section = {
  summary: 'Cold index',
  async run(bench) {
    const rows: (string | number)[][] = [];
    const targets: Target[] = [];
    for (const each of CASES.filter(({ name }) => bench.wants(name))) {
      const [candor, peers] = [await bench.candor(), await bench.peers()];
      const costs = await measure(bench, [candor, ...peers], each);
      const figure = (tool: Tool, key: keyof IndexCost): number =>
        median(costs.get(tool)?.map((run) => run[key]) ?? []);
      const best = (key: keyof IndexCost): number => Math.min(...peers.map((peer) => figure(peer, key)));
      for (const [tool, runs] of costs)
        rows.push([each.name, tool.name, ...COLUMNS.map(({ key, format }) => format(figure(tool, key))), runs.length]);
      const ratios = COLUMNS.map(({ key }) => (figure(candor, key) / best(key)).toFixed(2));
      rows.push([each.name, 'ratio to the best peer', ...ratios, '']);
      for (const { title, key } of COLUMNS) {
        const share = each.shares[key];
        const measured = `${title} of a cold index of ${each.name}, to the best peer's`;
        if (share !== undefined) targets.push(ratioAtMost(measured, figure(candor, key), best(key), share));
      }
    }
    const header = ['Corpus', 'Tool', ...COLUMNS.map(({ title, unit }) => `${title} ${unit}`), 'Runs'];
    return { markdown: `${table(header, rows)}\n\nMedians.`, targets };
  },
};
