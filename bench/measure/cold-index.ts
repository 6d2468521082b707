// One tool's index of one corpus, made from nothing, with what it cost.
import type { Corpus } from '../corpora.ts';
import { progress } from '../report.ts';
import type { Instance, Tool } from '../tools/tool.ts';
import { type Cost, measureCost } from './cost.ts';

export interface IndexCost extends Cost {
  diskBytes: number;
}

export interface ColdIndex {
  root: string;
  instance: Instance;
  cost: IndexCost;
}

export async function indexCold(tool: Tool, corpus: Corpus): Promise<ColdIndex> {
  progress(`Indexing ${corpus.name} with ${tool.name}`);
  const root = await corpus.copy();
  const instance = tool.fresh();
  const cost = { ...(await measureCost(instance.index(root))), diskBytes: instance.diskBytes(root) };
  await instance.checkIndex?.(root);
  return { root, instance, cost };
}
