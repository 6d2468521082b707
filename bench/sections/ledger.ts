// Recording transcripts, against the least that any reader must do, and catching up when there is nothing new.
import type { RecordResult } from '../../src/protocol/ledger-results.ts';
import type { Answer } from '../../src/protocol/receipt.ts';
import type { Bench, Section } from '../bench.ts';
import { type Command, run } from '../command.ts';
import { type Cost, measureCost } from '../measure/cost.ts';
import { folderBytes } from '../measure/disk.ts';
import { median, timeMs } from '../measure/timing.ts';
import { megabytes, progress, seconds, table } from '../report.ts';
import type { CandorInstance } from '../tools/candor.ts';
import { scratchEnvironment } from '../tools/tool.ts';
import { generateTranscripts } from '../transcripts/generate.ts';

const MB = 1e6;
const TARGETS = { cpuRatio: 20, peakBytes: 300 * MB, diskRatio: 1.5, catchUpRatio: 5 };
const IDLE_FILES = 2000;

const BARE = `
const { createHash } = require('node:crypto');
const fs = require('node:fs');
const chunk = Buffer.allocUnsafe(1 << 20);
for (const name of fs.readdirSync(process.argv[1], { recursive: true })) {
  if (!name.endsWith('.jsonl')) continue;
  const [descriptor, hash] = [fs.openSync(process.argv[1] + '/' + name), createHash('sha256')];
  for (let count, held = Buffer.alloc(0); (count = fs.readSync(descriptor, chunk)) > 0; ) {
    hash.update(chunk.subarray(0, count));
    const bytes = Buffer.concat([held, chunk.subarray(0, count)]);
    let start = 0;
    for (let end; (end = bytes.indexOf(10, start)) >= 0; start = end + 1) JSON.parse(bytes.toString('utf8', start, end));
    held = bytes.subarray(start);
  }
  hash.digest();
  fs.closeSync(descriptor);
}`;

const node = (cwd: string, ...args: string[]): Command => ({
  file: process.execPath,
  args,
  cwd,
  env: scratchEnvironment(),
});

interface Measured {
  bytes: number;
  events: number;
  cpuMs: number;
  bareMs: number;
  wallMs: number;
  peakBytes: number;
  diskBytes: number;
  /** Of the last run, for the questions. */
  candor: CandorInstance;
}

/** Nothing is left to record, and nothing was left out. Returns the number of events. */
async function checkComplete(candor: CandorInstance, folder: string): Promise<number> {
  const { result, receipt }: Answer<RecordResult> = JSON.parse(
    await run(candor.cli(folder, 'record', folder, '--no-daemon', '--json')),
  );
  if (result.added === 0 && receipt.gaps?.length === 0 && receipt.ledger) return receipt.ledger.size;
  throw new Error(`Not everything was recorded: ${JSON.stringify(receipt)}`);
}

/** A fifth is in one file, so that the cost of a long file shows too. */
async function measure(bench: Bench, corpus: string, size: number): Promise<Measured> {
  progress(`Recording ${megabytes(size)} MB of transcripts`);
  const folder = generateTranscripts(corpus, [size / 5, ...Array<number>(((size / 5) * 4) / MB).fill(MB)]);
  const bare: Cost[] = [];
  const ours: Cost[] = [];
  let candor: CandorInstance;
  do {
    candor = (await bench.candor()).fresh();
    bare.push(await measureCost(node(folder, '-e', BARE, folder)));
    ours.push(await measureCost(candor.cli(folder, 'record', folder, '--no-daemon')));
  } while (ours.length < bench.options.runs);
  const of = (runs: Cost[], key: keyof Cost): number => median(runs.map((each) => each[key]));
  const costs = {
    cpuMs: of(ours, 'cpuMs'),
    bareMs: of(bare, 'cpuMs'),
    wallMs: of(ours, 'wallMs'),
    peakBytes: of(ours, 'peakBytes'),
  };
  return {
    ...costs,
    bytes: folderBytes(folder),
    events: await checkComplete(candor, folder),
    diskBytes: candor.diskBytes(),
    candor,
  };
}

/** Medians, in turns with a bare start of Node. */
async function timeCommands(bench: Bench, commands: Command[]): Promise<number[]> {
  const times = commands.map((): number[] => []);
  for (let sample = 0; sample < Math.min(bench.options.samples, 30); sample++)
    for (const [at, command] of commands.entries()) times[at]?.push(await timeMs(() => run(command)));
  return times.map(median);
}

export const ledger: Section = {
  summary: 'Ledger',
  async run(bench) {
    const corpus = await (await bench.corpus('effect')).copy();
    const [small, large] = [await measure(bench, corpus, 50 * MB), await measure(bench, corpus, 500 * MB)];

    progress(`Catching up on ${IDLE_FILES} files`);
    const folder = generateTranscripts(corpus, Array<number>(IDLE_FILES).fill(5000));
    const idle = (await bench.candor()).fresh();
    const catchUp = idle.cli(folder, 'record', folder, '--no-daemon');
    await run(catchUp);
    await checkComplete(idle, folder);
    const ask = (...args: string[]): Command => large.candor.cli(corpus, ...args, '--no-daemon');
    const commands = [
      node(folder, '-e', '0'),
      catchUp,
      ask('sessions'),
      ask('search', 'pipeArguments'),
      ask('search', 'const'),
    ];
    const [startMs = 0, catchUpMs = 0, ...questionMs] = await timeCommands(bench, commands);
    const verifyMs = await timeMs(() => run(ask('verify')));

    const growth = (key: 'cpuMs' | 'peakBytes' | 'diskBytes'): number =>
      large[key] / small[key] / (large.bytes / small.bytes);
    const held: [boolean, string][] = [
      [
        large.cpuMs <= TARGETS.cpuRatio * large.bareMs,
        `recording takes more than ${TARGETS.cpuRatio} times the bare CPU.`,
      ],
      [large.peakBytes <= TARGETS.peakBytes, `recording takes more than ${megabytes(TARGETS.peakBytes)} MB of memory.`],
      [
        large.diskBytes <= TARGETS.diskRatio * large.bytes,
        `the ledger is more than ${TARGETS.diskRatio} times its sources.`,
      ],
      [growth('cpuMs') <= 1, 'CPU grows faster than the input.'],
      [growth('peakBytes') <= 1, 'memory grows faster than the input.'],
      [growth('diskBytes') <= 1, 'the ledger grows faster than the input.'],
      [
        catchUpMs <= TARGETS.catchUpRatio * startMs,
        `an idle catch-up takes more than ${TARGETS.catchUpRatio} starts of Node.`,
      ],
    ];
    const row = ({ bytes, events, wallMs, cpuMs, bareMs, peakBytes, diskBytes }: Measured): (string | number)[] => [
      ...[megabytes(bytes), events, seconds(wallMs), seconds(cpuMs), seconds(bareMs), (cpuMs / bareMs).toFixed(1)],
      ...[megabytes(peakBytes), megabytes(diskBytes), (diskBytes / bytes).toFixed(3)],
    ];
    const names = [
      '`node -e 0`',
      `\`record\`, nothing new in ${IDLE_FILES} files`,
      '`sessions`',
      '`search`, a rare word',
      '`search`, a common word',
      '`verify`, once',
    ];
    const times = [startMs, catchUpMs, ...questionMs, verifyMs];
    const markdown = [
      table(
        [
          'Transcripts MB',
          'Events',
          'Wall s',
          'CPU s',
          'Bare CPU s',
          'CPU ratio',
          'Peak memory MB',
          'Ledger MB',
          'Ledger ratio',
        ],
        [row(small), row(large)],
      ),
      table(
        ['Command', 'Median ms', 'Starts of Node'],
        names.map((name, at) => [name, (times[at] ?? 0).toFixed(0), ((times[at] ?? 0) / startMs).toFixed(1)]),
      ),
      `Medians. Runs of each recording: ${bench.options.runs}.`,
    ].join('\n\n');
    return { markdown, misses: held.flatMap(([isHeld, miss]) => (isHeld ? [] : [miss])) };
  },
};
