// The usual size of a tree and of a history, and ten times that. No cost may grow faster than its input.
import { appendFileSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Bench, Section } from '../bench.ts';
import { type Command, git, run } from '../command.ts';
import { scratchFolder } from '../folders.ts';
import { type Cost, measureCost } from '../measure/cost.ts';
import { folderBytes } from '../measure/disk.ts';
import { firstAnswerMs } from '../measure/first-answer.ts';
import { median, timeEach } from '../measure/timing.ts';
import { progress, table } from '../report.ts';
import { withMcp } from '../tools/mcp.ts';
import { generateTranscripts } from '../transcripts/generate.ts';

const MB = 1e6;
const USUAL = { files: 8000, transcriptMb: 500 };
const TIMES = 10;
const REPEATS = 5;
const VERIFY_RUNS = 3;
const CORPORA = ['Django', 'effect', 'hardhat', 'rxjs', 'hls.js', 'Go'] as const;
/** Each copy has its own, so its uses are settled within the copy. */
const FILE = 'copy0/Go/src/strings/strings.go';
const SYMBOL = `${FILE}:TrimSpace`;

const shown = (value: number): number => (value < 100 ? Number(value.toPrecision(3)) : Math.round(value));

/** By name. That of a cost has a colon before its unit; the others are sizes of the input. */
class Figures extends Map<string, number> {
  /** A run is long, so each figure is shown as soon as it is known. */
  override set(name: string, value: number): this {
    progress(`  ${name} ${shown(value)}`);
    return super.set(name, value);
  }
}

/** Copies of the corpora, up to this many source files. A last comment makes each file's content its own. */
async function makeTree(bench: Bench, count: number): Promise<{ root: string; bytes: number }> {
  const files: [path: string, text: Buffer][] = [];
  for (const name of CORPORA) {
    const origin = await (await bench.corpus(name)).copy();
    const paths = await git(origin, 'ls-files', '-z', '*.go', '*.py', '*.ts', '*go.mod', 'package.json');
    for (const path of paths.split('\0').filter(Boolean))
      files.push([join(name, path), readFileSync(join(origin, path))]);
  }
  const root = scratchFolder('large');
  let bytes = 0;
  for (let at = 0, left = count; left > 0; at++) {
    const [path, text] = files[at % files.length] as [string, Buffer];
    const [copy, isSource] = [`copy${Math.floor(at / files.length)}`, /\.(go|py|ts)$/.test(path)];
    mkdirSync(dirname(join(root, copy, path)), { recursive: true });
    writeFileSync(join(root, copy, path), text);
    if (!isSource) continue;
    appendFileSync(join(root, copy, path), `\n${path.endsWith('.py') ? '#' : '//'} ${at}\n`);
    bytes += text.length;
    left--;
  }
  await git(root, 'init', '--quiet');
  await git(root, 'add', '--all');
  await git(root, 'commit', '--quiet', '--message', 'Copies');
  return { root, bytes };
}

function addCosts(figures: Figures, name: string, costs: Cost[]): void {
  const middle = (key: keyof Cost): number => median(costs.map((cost) => cost[key]));
  figures.set(`${name}: wall s`, middle('wallMs') / 1000);
  figures.set(`${name}: CPU s`, middle('cpuMs') / 1000);
  figures.set(`${name}: peak memory MB`, middle('peakBytes') / MB);
}

/** The system would still hold a small ledger in memory, and not all of a large one. So both are read from the disk. */
async function costsFromDisk(path: string, command: Command): Promise<Cost[]> {
  const costs: Cost[] = [];
  while (costs.length < VERIFY_RUNS) {
    await run({ file: 'dd', args: [`if=${path}`, 'iflag=nocache', 'count=0'], cwd: command.cwd });
    const cost = await measureCost(command);
    progress(`  Run ${costs.push(cost)} from the disk: ${shown(cost.wallMs / 1000)} s`);
  }
  return costs;
}

const medianMs = async (work: () => Promise<unknown>): Promise<number> =>
  median(await timeEach(Array(REPEATS).fill(0), work));

async function measureIndex(bench: Bench, times: number): Promise<Figures> {
  progress(`Indexing ${times * USUAL.files} files`);
  const { root, bytes } = await makeTree(bench, times * USUAL.files);
  const candor = (await bench.candor()).fresh();
  const figures = new Figures([['Source MB', bytes / MB]]);
  figures.set('Source files', times * USUAL.files);
  figures.set(
    'First MCP `callers` of a rare name, with no index: ms',
    await firstAnswerMs(await bench.candor(), root, `${FILE}:ToTitleSpecial`),
  );
  addCosts(figures, '`index`', [await measureCost(candor.index(root))]);
  figures.set('Index: disk MB', candor.diskBytes() / MB);
  figures.set(
    '`find --no-daemon`: ms',
    await medianMs(() => run(candor.cli(root, 'find', 'TrimSpace', '--no-daemon'))),
  );
  await withMcp(candor, root, async ({ ask, call, tree }) => {
    const edit = (): void => appendFileSync(join(root, FILE), '// more\n');
    const questions = {
      '`find`': () => ask('find', 'TrimSpace'),
      '`callers`': () => ask('callers', SYMBOL),
      'edit, then `callers`': () => Promise.resolve(edit()).then(() => ask('callers', SYMBOL)),
      '`grep`': async () => candor.accept(await call('grep', { pattern: 'TrimSpace' })),
    };
    for (const [name, question] of Object.entries(questions)) figures.set(`MCP ${name}: ms`, await medianMs(question));
    figures.set('Server and daemon afterwards: memory MB', tree.sample().residentBytes / MB);
  });
  // So that they finish, however long it takes. An answer that is `behind` would fail the command.
  writeFileSync(join(candor.home, 'config.json'), JSON.stringify({ index: { waitSeconds: 3600 } }));
  for (const args of [['impact', SYMBOL], ['deps', FILE], ['find', 'trimsp', '--fuzzy'], ['map']]) {
    const name = args[0] === 'find' ? 'find --fuzzy' : args[0];
    addCosts(figures, `\`${name}\``, [await measureCost(candor.cli(root, ...args, '--no-daemon'))]);
  }
  rmSync(root, { recursive: true });
  return figures;
}

async function measureLedger(bench: Bench, times: number): Promise<Figures> {
  const size = times * USUAL.transcriptMb;
  progress(`Recording ${size} MB of transcripts`);
  const corpus = await (await bench.corpus('effect')).copy();
  const folder = generateTranscripts(corpus, [(size / 5) * MB, ...Array<number>((size / 5) * 4).fill(MB)]);
  const candor = (await bench.candor()).fresh();
  const command = (...args: string[]): Command => candor.cli(corpus, ...args, '--no-daemon');
  const figures = new Figures([['Transcripts MB', folderBytes(folder) / MB]]);
  addCosts(figures, '`record`', [await measureCost(command('record', folder, '--strict'))]);
  figures.set('Events', JSON.parse(await run(command('sessions', '--json'))).receipt.ledger.size);
  figures.set('Ledger: disk MB', candor.diskBytes() / MB);
  // The generated edits are of files that the corpus lacks.
  writeFileSync(join(corpus, 'src/m1.ts'), readFileSync(join(corpus, 'src/Array.ts')));
  for (const args of [
    ['sessions'],
    ['search', 'pipeArguments'],
    ['search', 'const'],
    ['why', 'src/m1.ts'],
    ['secrets'],
  ])
    figures.set(`\`${args.join(' ')}\`: ms`, await medianMs(() => run(command(...args))));
  addCosts(
    figures,
    '`verify`',
    await costsFromDisk(join(candor.home, 'state/ledger.db'), command('verify', '--strict')),
  );
  for (const path of [folder, candor.home]) rmSync(path, { recursive: true });
  return figures;
}

function compared(summary: string, measure: (bench: Bench, times: number) => Promise<Figures>): Section {
  return {
    summary,
    async run(bench) {
      const [usual, tenfold] = [await measure(bench, 1), await measure(bench, TIMES)];
      const rows = [...usual].map(([name, value]) => ({ name, value, growth: (tenfold.get(name) ?? 0) / value }));
      const inputGrowth = Math.max(...rows.filter(({ name }) => !name.includes(':')).map(({ growth }) => growth));
      const misses = rows
        .filter(({ growth }) => growth > inputGrowth)
        .map(({ name, growth }) => `${name} grows ${shown(growth)} times, and its input ${shown(inputGrowth)}.`);
      const cells = rows.map(({ name, value, growth }) => [
        name,
        shown(value),
        shown(value * growth),
        growth.toFixed(1),
      ]);
      return { markdown: table(['Measure', 'Usual', 'Ten times', 'Growth'], cells), misses };
    },
  };
}

export const largeTree = compared('Ten times the usual tree', measureIndex);
export const largeHistory = compared('Ten times the usual history', measureLedger);
