// What further worktrees of one repository cost. Target: the second parses nothing and adds little to the disk.
import { join } from 'node:path';
import type { IndexResult } from '../../src/library/index.ts';
import type { Section } from '../bench.ts';
import { git, run } from '../command.ts';
import type { Corpus } from '../corpora.ts';
import { scratchFolder } from '../folders.ts';
import { ProcessTree } from '../measure/process-tree.ts';
import { median, timeMs } from '../measure/timing.ts';
import { megabytes, progress, seconds, table } from '../report.ts';
import type { Candor, CandorInstance } from '../tools/candor.ts';

const BYTES_PER_FILE = 300;
const WORKTREES = 20;

interface Step extends IndexResult {
  wallMs: number;
  addedBytes: number;
}

async function addWorktree(root: string): Promise<string> {
  const path = join(scratchFolder('worktree'), 'tree');
  await git(root, 'worktree', 'add', '--quiet', '--detach', path);
  return path;
}

/** With no daemon, so that the database is closed and its journal does not count. */
async function index(instance: CandorInstance, root: string): Promise<Step> {
  const before = instance.diskBytes();
  let output = '';
  const wallMs = await timeMs(async () => {
    output = await run(instance.cli(root, 'index', '--no-daemon', '--json'));
  });
  const { result }: { result: IndexResult } = JSON.parse(output);
  return { ...result, wallMs, addedBytes: instance.diskBytes() - before };
}

function meanOf(steps: Step[]): Step {
  const mean = (key: keyof Step): number => steps.reduce((sum, step) => sum + step[key], 0) / steps.length;
  return {
    files: mean('files'),
    parsed: mean('parsed'),
    reused: mean('reused'),
    skipped: mean('skipped'),
    wallMs: mean('wallMs'),
    addedBytes: Math.round(mean('addedBytes')),
  };
}

async function memoryRows(candor: Candor, corpus: Corpus): Promise<string[][]> {
  const instance = candor.fresh();
  const first = await corpus.copy();
  const daemon = new ProcessTree();
  const rows: string[][] = [];
  try {
    for (let count = 1; count <= WORKTREES; count++) {
      const root = count === 1 ? first : await addWorktree(first);
      await instance.ask(daemon, root, 'index');
      await instance.ask(daemon, root, 'callers', 'dual');
      const { residentBytes, processes } = daemon.sample();
      if (count === 1 || count === WORKTREES) rows.push([String(count), String(processes), megabytes(residentBytes)]);
    }
    return rows;
  } finally {
    await daemon.end();
  }
}

export const worktrees: Section = {
  summary: 'Worktrees',
  async run(bench) {
    if (!bench.wants('effect')) return { markdown: 'Not measured: it needs effect.' };
    const [candor, corpus] = [await bench.candor(), await bench.corpus('effect')];
    const steps = { First: [] as Step[], Second: [] as Step[], [`Mean of the next ${WORKTREES - 2}`]: [] as Step[] };
    while (steps.First.length < bench.options.runs) {
      progress('Indexing worktrees of effect');
      const instance = candor.fresh();
      const root = await corpus.copy();
      steps.First.push(await index(instance, root));
      steps.Second.push(await index(instance, await addWorktree(root)));
      // The second may fit in pages that the first left free, which would flatter it.
      const later: Step[] = [];
      while (later.length < WORKTREES - 2) later.push(await index(instance, await addWorktree(root)));
      Object.values(steps).at(-1)?.push(meanOf(later));
    }
    const rows = Object.entries(steps).map(([name, runs]) => {
      const of = (key: keyof Step): number => median(runs.map((step) => step[key]));
      return [
        name,
        of('files'),
        of('parsed'),
        seconds(of('wallMs')),
        of('addedBytes'),
        Math.round(of('addedBytes') / of('files')),
      ];
    });
    const further = Object.values(steps).slice(1).flat();
    const misses = [
      ...(further.some(({ parsed }) => parsed > 0) ? ['a further worktree parsed files.'] : []),
      ...(further.some(({ addedBytes, files }) => addedBytes > BYTES_PER_FILE * files)
        ? [`a further worktree added more than ${BYTES_PER_FILE} bytes per file.`]
        : []),
    ];
    progress(`Asking about ${WORKTREES} worktrees on one daemon`);
    const tables = [
      table(['Worktree of effect', 'Files', 'Parsed', 'Wall s', 'Bytes added', 'Per file'], rows),
      table(['Worktrees on one daemon', 'Processes', 'Memory MB'], await memoryRows(candor, corpus)),
    ];
    return { markdown: tables.join('\n\n'), misses };
  },
};
