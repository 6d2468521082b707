// Pushing to a team's store, against a bare insert of the same rows, and asking it as ten machines fill it.
import { rmSync } from 'node:fs';
import { Cluster } from '../../scripts/support/postgres.ts';
import type { PushResult } from '../../src/protocol/ledger-results.ts';
import type { Answer } from '../../src/protocol/receipt.ts';
import type { Bench, Section } from '../bench.ts';
import { run } from '../command.ts';
import { timeBareInserts } from '../measure/bare-insert.ts';
import { median, timeEach, timeMs } from '../measure/timing.ts';
import { megabytes, progress, seconds, table } from '../report.ts';
import { ratioAtMost } from '../targets.ts';
import type { CandorInstance } from '../tools/candor.ts';
import { generateTranscripts } from '../transcripts/generate.ts';

const MACHINES = 10;
/** A little over 100,000 events. */
const MACHINE_MB = 164;
const MOST_BARE_INSERTS = 3;
const QUESTIONS = {
  '`search`, a word that is nowhere': ['search', 'marmalade'],
  '`search`, a rare word': ['search', 'pipeArguments'],
  '`search`, a phrase': ['search', '"the specified predicate"'],
  '`search`, a common word': ['search', 'const'],
  '`sessions`': ['sessions'],
};

async function recorded(bench: Bench, corpus: string, seed: number): Promise<CandorInstance> {
  progress(`Recording machine ${seed} of ${MACHINES}`);
  const folder = generateTranscripts(corpus, Array<number>(MACHINE_MB).fill(1e6), seed);
  const candor = (await bench.candor()).fresh();
  await run(candor.cli(folder, 'record', folder, '--no-daemon'));
  rmSync(folder, { recursive: true });
  return candor;
}

async function push(candor: CandorInstance, url: string): Promise<number> {
  const { result }: Answer<PushResult> = JSON.parse(
    await run(candor.cli(candor.home, 'push', url, '--all-repos', '--no-daemon', '--json')),
  );
  if (result.contents === result.size) return result.size;
  throw new Error(`Not everything was pushed: ${JSON.stringify(result)}`);
}

/** A row for each question. Autovacuum would soon do what `VACUUM` does here, and would disturb the timing. */
async function timeQuestions(bench: Bench, cluster: Cluster, url: string): Promise<(string | number)[][]> {
  await cluster.sql(url, 'VACUUM ANALYZE');
  const reader = (await bench.candor()).fresh();
  const rows = [];
  for (const [name, args] of Object.entries(QUESTIONS)) {
    const command = reader.cli(reader.home, ...args, '--store', url, '--no-daemon', '--json');
    const { result, receipt }: Answer<{ total: number }> = JSON.parse(await run(command));
    const times = await timeEach(Array(Math.min(bench.options.samples, 15)).fill(command), run);
    rows.push([receipt.store?.events ?? 0, name, result.total, median(times).toFixed(0)]);
  }
  return rows;
}

async function measure(bench: Bench, cluster: Cluster): ReturnType<Section['run']> {
  const corpus = await (await bench.corpus('effect')).copy();
  const first = await recorded(bench, corpus, 1);
  const runs: { pushMs: number; sameMs: number; plainMs: number }[] = [];
  let [url, events] = ['', 0];
  while (runs.length < bench.options.runs) {
    progress('Pushing, and inserting the same rows');
    url = (await cluster.database())();
    await cluster.sql(url, 'CHECKPOINT');
    const pushMs = await timeMs(async () => {
      events = await push(first, url);
    });
    runs.push({ pushMs, ...(await timeBareInserts(url)) });
  }
  const of = (key: keyof (typeof runs)[0]): number => median(runs.map((each) => each[key]));
  const rate = (name: string, ms: number): string[] => [name, seconds(ms), (events / (ms / 1000)).toFixed(0)];
  const questions = await timeQuestions(bench, cluster, url);
  let lastMs = 0;
  for (let seed = 2; seed <= MACHINES; seed++) {
    const candor = await recorded(bench, corpus, seed);
    lastMs = await timeMs(() => push(candor, url));
    rmSync(candor.home, { recursive: true });
  }
  questions.push(...(await timeQuestions(bench, cluster, url)));
  const [{ bytes = 0, version = '' } = {}] = await cluster.sql<{ bytes: string; version: string }>(
    url,
    "SELECT pg_database_size(current_database()) AS bytes, current_setting('server_version') AS version",
  );
  const markdown = [
    table(
      [`${events} events`, 'Seconds', 'Events a second'],
      [
        rate('`push` into an empty store', of('pushMs')),
        rate('Bare insert into the same tables', of('sameMs')),
        rate('Bare insert into tables with no index', of('plainMs')),
        rate(`\`push\` of the last of ${MACHINES} machines, once`, lastMs),
      ],
    ),
    table(['Events', 'Command', 'Total', 'Median ms'], questions),
    `PostgreSQL ${version}. The full store takes ${megabytes(Number(bytes))} MB. Runs: ${bench.options.runs}.`,
  ].join('\n\n');
  return {
    markdown,
    targets: [ratioAtMost('`push`, to a bare insert of the same rows', of('pushMs'), of('sameMs'), MOST_BARE_INSERTS)],
  };
}

export const team: Section = {
  summary: "A team's store",
  async run(bench) {
    const cluster = await Cluster.create([]);
    try {
      return await measure(bench, cluster);
    } finally {
      await cluster.remove();
    }
  },
};
