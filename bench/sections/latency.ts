// How long a question takes, as the client sees it, beside each peer.
import type { Bench, Section } from '../bench.ts';
import { run, whileRunning } from '../command.ts';
import type { Corpus, CorpusName } from '../corpora.ts';
import { editAndAsk, editAndPoll, PATIENCE_MS, planEdits, timeEdits } from '../measure/edits.ts';
import { firstAnswerMs } from '../measure/first-answer.ts';
import { median, timeEach, timeMs } from '../measure/timing.ts';
import { PYTHON, pickSubjects, type Subject, type Syntax, TYPESCRIPT } from '../questions.ts';
import { progress } from '../report.ts';
import { evenSample } from '../sample.ts';
import { type Series, seriesTable } from '../series.ts';
import { ratioAtMost, type Target } from '../targets.ts';
import type { Candor } from '../tools/candor.ts';
import { type McpSession, withMcp } from '../tools/mcp.ts';
import type { Lookup, Tool } from '../tools/tool.ts';

interface Case {
  name: CorpusName;
  syntax: Syntax;
  /** A function that is called from many files. */
  popular: string;
}

interface Trial extends Case {
  corpus: Corpus;
  subjects: Subject[];
  /** The files to edit. */
  edited: string[];
}

/** By question. */
type Durations = Record<string, number[]>;

const CASES: Case[] = [
  { name: 'effect', syntax: TYPESCRIPT, popular: 'pipeArguments' },
  { name: 'Django', syntax: PYTHON, popular: 'import_string' },
];
const WARM_UP_ROUNDS = 20;
/** One of them is to warm up. */
const EDITED_FILES = 11;
const PASSES = ['new name', 'asked again'];
const EDIT = 'Edit, then a correct MCP `callers`';
const CLI = 'CLI `find`';
const BARE = '`node -e 0`';

const warm = (lookup: Lookup, pass: string): string => `MCP \`${lookup}\`, ${pass}`;

async function lookups({ ask, tree }: McpSession, { subjects, popular }: Trial): Promise<Durations> {
  const durations: Durations = {};
  for (const lookup of ['find', 'callers'] as const) {
    for (let round = 0; round < WARM_UP_ROUNDS; round++) await ask(lookup, popular);
    // Finds the daemon, so that an interrupted run still ends it.
    tree.sample();
    for (const pass of PASSES)
      durations[warm(lookup, pass)] = await timeEach(subjects, ({ name }) => ask(lookup, name));
  }
  return durations;
}

async function warmCandor(candor: Candor, trial: Trial): Promise<Durations> {
  const root = await trial.corpus.copy();
  const instance = candor.fresh();
  return withMcp(instance, root, async (session) => {
    await instance.ask(session.tree, root, 'index');
    const asked = await lookups(session, trial);
    const cli: number[] = [];
    const bare: number[] = [];
    for (const { name } of trial.subjects) {
      cli.push(await timeMs(() => instance.ask(session.tree, root, 'find', name)));
      bare.push(await timeMs(() => run({ ...instance.cli(root), args: ['-e', '0'] }, session.tree)));
    }
    const edits = await timeEdits(session, planEdits(root, trial.syntax, trial.edited), editAndAsk);
    return { ...asked, [EDIT]: edits, [CLI]: cli, [BARE]: bare };
  });
}

async function warmPeer(bench: Bench, peer: Tool, trial: Trial): Promise<Durations> {
  const { root, instance } = await bench.firstIndex(peer, trial.corpus);
  return withMcp(instance, root, async (session) => {
    const asked = await lookups(session, trial);
    const edit = (): Promise<number[]> => timeEdits(session, planEdits(root, trial.syntax, trial.edited), editAndPoll);
    return {
      ...asked,
      [EDIT]: await (instance.watch ? whileRunning(instance.watch(root), session.tree, edit) : edit()),
    };
  });
}

async function firstAnswers(candor: Candor, { corpus, popular }: Trial, runs: number): Promise<Durations> {
  const durations: number[] = [];
  while (durations.length < runs) durations.push(await firstAnswerMs(candor, await corpus.copy(), popular));
  return { [`First MCP \`callers ${popular}\`, cold tree`]: durations };
}

function targetsOf(name: CorpusName, ours: Durations, theirs: Durations[]): Target[] {
  const of = (durations: Durations, question: string): number => median(durations[question] ?? []);
  const toFasterPeer = (question: string, most: number): Target => {
    const best = Math.min(...theirs.map((durations) => of(durations, question)));
    return ratioAtMost(`${question}, on ${name}, to the faster peer's`, of(ours, question), best, most);
  };
  return [
    ...PASSES.map((pass) => toFasterPeer(warm('find', pass), 1)),
    toFasterPeer(EDIT, 1 / 10),
    ratioAtMost(`${CLI} on ${name}, to ${BARE}`, of(ours, CLI), of(ours, BARE), 2.5),
  ];
}

async function prepare(bench: Bench, each: Case): Promise<Trial> {
  const corpus = await bench.corpus(each.name);
  const subjects = await pickSubjects(await corpus.copy(), each.syntax, bench.options.samples);
  const edited = evenSample([...new Set(subjects.map(({ path }) => path))], EDITED_FILES);
  return { ...each, corpus, subjects, edited };
}

export const latency: Section = {
  summary: 'Latency',
  async run(bench) {
    const series: Series[] = [];
    const targets: Target[] = [];
    for (const each of CASES.filter(({ name }) => bench.wants(name))) {
      const [candor, peers] = [await bench.candor(), await bench.peers()];
      progress(`Timing questions on ${each.name}`);
      const trial = await prepare(bench, each);
      const ours = { ...(await warmCandor(candor, trial)), ...(await firstAnswers(candor, trial, bench.options.runs)) };
      const theirs = new Map<string, Durations>();
      for (const peer of peers) theirs.set(peer.name, await warmPeer(bench, peer, trial));
      for (const question of Object.keys(ours))
        for (const [tool, { [question]: durationsMs }] of [[candor.name, ours] as const, ...theirs])
          if (durationsMs)
            series.push({ corpus: each.name, question, tool: question === BARE ? 'Node' : tool, durationsMs });
      targets.push(...targetsOf(each.name, ours, [...theirs.values()]));
    }
    const notes = series.flatMap(({ corpus, question, tool, durationsMs }) => {
      const late = question === EDIT ? durationsMs.filter((ms) => ms > PATIENCE_MS).length : 0;
      return late > 0 ? [`On ${corpus}, ${tool} was not correct within ${PATIENCE_MS} ms of ${late} edits.`] : [];
    });
    return { markdown: [seriesTable(series), ...notes].join('\n\n'), targets };
  },
};
