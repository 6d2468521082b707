// Questions on two million lines: before there is an index, while it is made, and afterwards.
import { setTimeout as delay } from 'node:timers/promises';
import { rgPath } from '@vscode/ripgrep';
import { consult } from '../accuracy/consult.ts';
import type { Definition } from '../accuracy/oracle.ts';
import type { Bench, Section } from '../bench.ts';
import { run } from '../command.ts';
import type { Corpus } from '../corpora.ts';
import { firstAnswerMs } from '../measure/first-answer.ts';
import { median, quantile, timeEach, timeMs } from '../measure/timing.ts';
import { progress, seconds, table } from '../report.ts';
import { evenSample } from '../sample.ts';
import { seriesTable } from '../series.ts';
import { ratioAtMost } from '../targets.ts';
import type { Candor } from '../tools/candor.ts';
import { type McpSession, withMcp } from '../tools/mcp.ts';
import { scratchEnvironment } from '../tools/tool.ts';

const CORPUS = 'Go';
/** How many of the definitions' names are searched for. */
const SEARCHES = 100;
const RARE_BELOW_FILES = 50;
const FIRST_ANSWERS = 5;
const STATUS_PAUSE_MS = 50;
const IDLE_STATUSES = 100;

interface Search {
  name: string;
  files: number;
  durationMs: number;
}

async function searchFor(definitions: Definition[], root: string): Promise<Search[]> {
  const env = scratchEnvironment();
  const searches: Search[] = [];
  for (const { name } of evenSample(definitions, SEARCHES)) {
    let output = '';
    const durationMs = await timeMs(async () => {
      output = await run({ file: rgPath, args: ['-w', '--null', name, '.'], cwd: root, env });
    });
    searches.push({ name, files: new Set(output.match(/^[^\0\n]+(?=\0)/gm)).size, durationMs });
  }
  return searches;
}

/** Evenly over the rare names in order of their files, starting with the one in the most. */
async function firstAnswers(candor: Candor, root: string, searches: Search[]): Promise<Search[]> {
  const rare = searches.filter(({ files }) => files < RARE_BELOW_FILES).sort((a, b) => b.files - a.files);
  if (rare.length === 0) throw new Error(`No sampled name is in under ${RARE_BELOW_FILES} files. Raise --definitions.`);
  const answers: Search[] = [];
  for (const { name, files } of evenSample(rare, FIRST_ANSWERS))
    answers.push({ name, files, durationMs: await firstAnswerMs(candor, root, name) });
  return answers;
}

async function timeStatus({ call }: McpSession, goesOn: (count: number) => boolean): Promise<number[]> {
  const durations: number[] = [];
  while (goesOn(durations.length)) {
    durations.push(await timeMs(() => call('status')));
    await delay(STATUS_PAUSE_MS);
  }
  return durations;
}

function indexAndAsk(
  candor: Candor,
  root: string,
  definitions: Definition[],
): Promise<Record<'busy' | 'idle' | 'callers', number[]>> {
  const instance = candor.fresh();
  return withMcp(instance, root, async (session) => {
    // Starts the daemon.
    await session.call('status');
    session.tree.sample();
    let isIndexing = true;
    const indexed = instance.ask(session.tree, root, 'index').finally(() => {
      isIndexing = false;
    });
    const [busy] = await Promise.all([timeStatus(session, () => isIndexing), indexed]);
    const idle = await timeStatus(session, (count) => count < IDLE_STATUSES);
    return { busy, idle, callers: await timeEach(definitions, ({ id }) => session.ask('callers', id)) };
  });
}

async function fastestIndexMs(bench: Bench, corpus: Corpus): Promise<number> {
  const durations: number[] = [];
  for (const peer of await bench.peers()) durations.push((await bench.firstIndex(peer, corpus)).cost.wallMs);
  return Math.min(...durations);
}

export const scale: Section = {
  summary: 'Scale',
  async run(bench) {
    if (!bench.wants(CORPUS)) return { markdown: `Not measured: it needs ${CORPUS}.` };
    const [candor, corpus] = [await bench.candor(), await bench.corpus(CORPUS)];
    const definitions = evenSample((await consult(corpus)).definitions, bench.options.definitions);
    const root = await corpus.copy();
    progress(`Timing questions on ${CORPUS}`);
    const searches = await searchFor(definitions, root);
    const searchesMs = searches.map(({ durationMs }) => durationMs);
    const first = await firstAnswers(candor, root, searches);
    const slowestFirstMs = Math.max(...first.map(({ durationMs }) => durationMs));
    const { busy, idle, callers } = await indexAndAsk(candor, root, definitions);
    const peerMs = await fastestIndexMs(bench, corpus);

    const markdown = [
      table(
        ['First `callers` of', 'Files with the name', 'Wall s'],
        first.map(({ name, files, durationMs }) => [`\`${name}\``, files, seconds(durationMs)]),
      ),
      `The fastest peer's index took ${seconds(peerMs)} s.`,
      seriesTable([
        { corpus: CORPUS, question: 'Warm MCP `callers`', tool: candor.name, durationsMs: callers },
        { corpus: CORPUS, question: '`rg -w`', tool: 'ripgrep', durationsMs: searchesMs },
        { corpus: CORPUS, question: 'MCP `status`, during a cold index', tool: candor.name, durationsMs: busy },
        { corpus: CORPUS, question: 'MCP `status`, idle', tool: candor.name, durationsMs: idle },
      ]),
    ].join('\n\n');
    const status = ratioAtMost(`\`status\` during a cold index of ${CORPUS}, to idle`, median(busy), median(idle), 3);
    const targets = [
      ratioAtMost(
        `Slowest first \`callers\` on ${CORPUS}, to the fastest peer's index`,
        slowestFirstMs,
        peerMs,
        1 / 20,
      ),
      ratioAtMost(
        `99th percentile of ${callers.length} warm \`callers\` on ${CORPUS}, to \`rg -w\``,
        quantile(callers, 0.99),
        median(searchesMs),
        3,
      ),
      { ...status, figure: `${status.figure}; worst ${Math.max(...busy).toFixed(0)} ms` },
    ];
    return { markdown, targets };
  },
};
