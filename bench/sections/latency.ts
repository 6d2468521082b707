// How long a question takes, as the client sees it.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Section } from '../bench.ts';
import { run } from '../command.ts';
import type { Corpus, CorpusName } from '../corpora.ts';
import { measureCost } from '../measure/cost.ts';
import { median, quantile, timeEach, timeMs } from '../measure/timing.ts';
import { PYTHON, pickSubjects, type Subject, type Syntax, TYPESCRIPT } from '../questions.ts';
import { progress, table } from '../report.ts';
import type { Candor } from '../tools/candor.ts';
import { type McpSession, withMcp } from '../tools/mcp.ts';
import type { Tool } from '../tools/tool.ts';

interface Case {
  name: CorpusName;
  syntax: Syntax;
  /** A function that is called from many files. */
  popular: string;
}

interface Trial extends Case {
  corpus: Corpus;
  subjects: Subject[];
}

type Series = [question: string, tool: string, durationsMs: number[]];

const CASES: Case[] = [
  { name: 'effect', syntax: TYPESCRIPT, popular: 'pipeArguments' },
  { name: 'Django', syntax: PYTHON, popular: 'import_string' },
];
const WARM_UP_ROUNDS = 20;

async function lookups({ ask, tree }: McpSession, tool: Tool, { subjects, popular }: Trial): Promise<Series[]> {
  const series: Series[] = [];
  for (const lookup of ['find', 'callers'] as const) {
    for (let round = 0; round < WARM_UP_ROUNDS; round++) await ask(lookup, popular);
    // Finds the daemon, so that an interrupted run still ends it.
    tree.sample();
    for (const pass of ['new name', 'asked again'])
      series.push([`MCP \`${lookup}\`, ${pass}`, tool.name, await timeEach(subjects, ({ name }) => ask(lookup, name))]);
  }
  return series;
}

/** Candor promises that the first answer after a write is right, so there is no asking again. */
async function edits({ ask }: McpSession, root: string, { subjects, syntax }: Trial): Promise<number[]> {
  const durations: number[] = [];
  for (const { path } of subjects) {
    const added = `addedByBench${durations.length}`;
    const text = `${readFileSync(join(root, path), 'utf8')}\n${syntax.defineAndCall(added)}`;
    const site = `${path}:${text.split('\n').length}`;
    const editAndAsk = async (): Promise<void> => {
      writeFileSync(join(root, path), `${text}\n`);
      const answer = await ask('callers', added);
      if (!answer.includes(site)) throw new Error(`After an edit, the call at ${site} is missing from:\n${answer}`);
    };
    durations.push(await timeMs(editAndAsk));
  }
  return durations;
}

async function warmCandor(candor: Candor, trial: Trial): Promise<Series[]> {
  const root = await trial.corpus.copy();
  const instance = candor.fresh();
  return withMcp(instance, root, async (session) => {
    await instance.ask(session.tree, root, 'index');
    const series = await lookups(session, candor, trial);
    const cli: number[] = [];
    const bare: number[] = [];
    for (const { name } of trial.subjects) {
      cli.push(await timeMs(() => instance.ask(session.tree, root, 'find', name)));
      bare.push(await timeMs(() => run({ ...instance.cli(root), args: ['-e', '0'] }, session.tree)));
    }
    return [
      ...series,
      ['CLI `find`', candor.name, cli],
      ['`node -e 0`', 'Node', bare],
      ['Edit, then MCP `callers`', candor.name, await edits(session, root, trial)],
    ];
  });
}

async function warmPeer(peer: Tool, trial: Trial): Promise<Series[]> {
  const root = await trial.corpus.copy();
  const instance = peer.fresh();
  await measureCost(instance.index(root));
  return withMcp(instance, root, (session) => lookups(session, peer, trial));
}

/** From starting the MCP server, with no daemon and no index. */
async function firstAnswers(candor: Candor, { corpus, popular }: Trial, runs: number): Promise<Series> {
  const durations: number[] = [];
  while (durations.length < runs) {
    const root = await corpus.copy();
    const startedAt = performance.now();
    await withMcp(candor.fresh(), root, async ({ ask }) => {
      await ask('callers', popular);
      durations.push(performance.now() - startedAt);
    });
  }
  return [`First MCP \`callers ${popular}\`, cold tree`, candor.name, durations];
}

export const latency: Section = {
  summary: 'Latency',
  async run(bench) {
    const [candor, peer] = [await bench.candor(), await bench.peer()];
    const { samples, runs } = bench.options;
    const rows: (string | number)[][] = [];
    for (const each of CASES) {
      progress(`Timing questions on ${each.name}`);
      const corpus = await bench.corpus(each.name);
      const trial = { ...each, corpus, subjects: await pickSubjects(await corpus.copy(), each.syntax, samples) };
      const series = [
        ...(await warmCandor(candor, trial)),
        ...(await warmPeer(peer, trial)),
        await firstAnswers(candor, trial, runs),
      ];
      const place = ([question]: Series): number => series.findIndex(([other]) => other === question);
      for (const [question, tool, ms] of series.toSorted((a, b) => place(a) - place(b)))
        rows.push([each.name, question, tool, median(ms).toFixed(1), quantile(ms, 0.99).toFixed(1), ms.length]);
    }
    const header = ['Corpus', 'Question', 'Tool', 'Median ms', '99th percentile ms', 'Samples'];
    return { markdown: table(header, rows), misses: [] };
  },
};
