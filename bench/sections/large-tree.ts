// Indexing and asking the usual tree, and one of ten times its size.
import { appendFileSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Bench } from '../bench.ts';
import { git, run } from '../command.ts';
import { scratchFolder } from '../folders.ts';
import { compared, Figures, MB, medianMs, TIMES } from '../growth.ts';
import { measureCost } from '../measure/cost.ts';
import { firstAnswerMs } from '../measure/first-answer.ts';
import { progress } from '../report.ts';
import { withMcp } from '../tools/mcp.ts';

const USUAL_FILES = 8000;
const CORPORA = ['Django', 'effect', 'hardhat', 'rxjs', 'hls.js', 'Go'] as const;
/** Each copy has its own, so its uses are settled within the copy. */
const FILE = 'copy0/Go/src/strings/strings.go';
const SYMBOL = `${FILE}:TrimSpace`;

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

async function measureIndex(bench: Bench, times: number): Promise<Figures> {
  progress(`Indexing ${times * USUAL_FILES} files`);
  const { root, bytes } = await makeTree(bench, times * USUAL_FILES);
  const candor = (await bench.candor()).fresh();
  const figures = new Figures([['Source MB', bytes / MB]]);
  figures.set('Source files', times * USUAL_FILES);
  figures.set(
    'First MCP `callers` of a rare name, with no index: ms',
    await firstAnswerMs(await bench.candor(), root, `${FILE}:ToTitleSpecial`),
  );
  figures.addCosts('`index`', [await measureCost(candor.index(root))]);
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
    figures.addCosts(`\`${name}\``, [await measureCost(candor.cli(root, ...args, '--no-daemon'))]);
  }
  rmSync(root, { recursive: true });
  return figures;
}

export const largeTree = compared('Ten times the usual tree', async (bench) => [
  await measureIndex(bench, 1),
  await measureIndex(bench, TIMES),
]);
