// Recording, asking and verifying the usual history, and one of ten times its size.
import { cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Bench } from '../bench.ts';
import { type Command, run } from '../command.ts';
import { memoryFolder } from '../folders.ts';
import { compared, Figures, MB, medianMs, TIMES } from '../growth.ts';
import { folderBytes } from '../measure/disk.ts';
import { costsInTurns } from '../measure/turns.ts';
import { progress } from '../report.ts';
import type { CandorInstance } from '../tools/candor.ts';
import { generateTranscripts } from '../transcripts/generate.ts';

const USUAL_MB = 500;
const QUESTIONS = [['sessions'], ['search', 'pipeArguments'], ['search', 'const'], ['why', 'src/m1.ts'], ['secrets']];

/** The system drops only what is on the disk already. */
async function dropFromMemory(folder: string): Promise<void> {
  const args = ['.', '-type', 'f', '-exec', 'dd', 'if={}', 'iflag=nocache', 'count=0', 'status=none', ';'];
  await run({ file: 'find', args, cwd: folder });
}

class History {
  readonly figures = new Figures();
  private readonly transcripts: string;
  private homeInMemory: string | undefined;

  constructor(
    private readonly candor: CandorInstance,
    private readonly corpus: string,
    megabytes: number,
  ) {
    progress(`Generating ${megabytes} MB of transcripts`);
    const sizes = [(megabytes / 5) * MB, ...Array<number>((megabytes / 5) * 4).fill(MB)];
    this.transcripts = generateTranscripts(corpus, sizes);
    this.figures.set('Transcripts MB', folderBytes(this.transcripts) / MB);
  }

  async recordAnew(): Promise<Command> {
    rmSync(this.candor.home, { recursive: true });
    await dropFromMemory(this.transcripts);
    return this.command('record', this.transcripts, '--strict');
  }

  async measureQuestions(): Promise<void> {
    const { figures } = this;
    figures.set('Events', JSON.parse(await run(this.command('sessions', '--json'))).receipt.ledger.size);
    figures.set('Ledger: disk MB', this.candor.diskBytes() / MB);
    for (const args of QUESTIONS)
      figures.set(`\`${args.join(' ')}\`: ms`, await medianMs(() => run(this.command(...args))));
  }

  async verifyFromDisk(): Promise<Command> {
    await dropFromMemory(this.candor.home);
    return this.command('verify', '--strict');
  }

  async verifyInMemory(): Promise<Command> {
    if (!this.homeInMemory) {
      this.homeInMemory = memoryFolder();
      cpSync(this.candor.home, this.homeInMemory, { recursive: true });
    }
    return { ...this.command('verify', '--strict'), env: { ...this.candor.env, CANDOR_HOME: this.homeInMemory } };
  }

  remove(): void {
    for (const folder of [this.transcripts, this.candor.home, this.homeInMemory])
      if (folder) rmSync(folder, { recursive: true });
  }

  private command(...args: string[]): Command {
    return this.candor.cli(this.corpus, ...args, '--no-daemon');
  }
}

async function measure(bench: Bench): Promise<[Figures, Figures]> {
  const corpus = await (await bench.corpus('effect')).copy();
  const candor = await bench.candor();
  const usual = new History(candor.fresh(), corpus, USUAL_MB);
  const tenfold = new History(candor.fresh(), corpus, TIMES * USUAL_MB);
  const compare = async (name: string, prepare: (history: History) => Promise<Command>): Promise<void> => {
    progress(`Running ${name} at both sizes, in turns`);
    await run({ file: 'sync', args: ['--file-system', corpus], cwd: corpus });
    const { long, short } = await costsInTurns(await prepare(tenfold), () => prepare(usual));
    usual.figures.addCosts(name, short);
    tenfold.figures.addCosts(name, [long]);
  };
  await compare('`record`', (history) => history.recordAnew());
  // The generated edits are of files that the corpus lacks.
  writeFileSync(join(corpus, 'src/m1.ts'), readFileSync(join(corpus, 'src/Array.ts')));
  for (const history of [usual, tenfold]) await history.measureQuestions();
  await compare('`verify`, from the disk', (history) => history.verifyFromDisk());
  await compare('`verify`, in memory', (history) => history.verifyInMemory());
  for (const history of [usual, tenfold]) history.remove();
  return [usual.figures, tenfold.figures];
}

export const largeHistory = compared('Ten times the usual history', measure);
