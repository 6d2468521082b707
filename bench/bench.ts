// What a section is given, and what it gives back.
import { availableParallelism, cpus, machine, release, totalmem, type } from 'node:os';
import { type Corpus, type CorpusName, getCorpus } from './corpora.ts';
import { type ColdIndex, indexCold } from './measure/cold-index.ts';
import { table } from './report.ts';
import type { Target } from './targets.ts';
import { type Candor, installCandor } from './tools/candor.ts';
import { installCodegraph } from './tools/codegraph.ts';
import { installOptave } from './tools/optave.ts';
import type { Tool } from './tools/tool.ts';

export interface Options {
  /** How often a measurement that starts from nothing is repeated. */
  runs: number;
  /** How many questions a latency is taken from. */
  samples: number;
  /** How many definitions of the largest corpus are asked about. */
  definitions: number;
  faults: boolean;
  /** The soak's length, the seed of its choices, and whether it kills processes. */
  seconds: number;
  seed: number;
  kills: boolean;
  /** The corpora to measure on. Default: all. */
  corpus?: CorpusName[];
}

/** A target that is not met, or any of the `misses`, makes the benchmark fail. */
export interface Outcome {
  markdown: string;
  /** Rows of the closing table. */
  targets?: Target[];
  /** Failures of the section's other checks. */
  misses?: string[];
}

export interface Section {
  summary: string;
  run(bench: Bench): Promise<Outcome>;
}

/** Gets each tool and corpus when a section first asks for it, and remembers the versions. */
export class Bench {
  private readonly obtained = new Map<string, { name: string; version: string }>();
  private readonly indexes = new Map<string, ColdIndex>();

  constructor(readonly options: Options) {}

  candor(): Promise<Candor> {
    return this.once('candor', installCandor);
  }

  async peers(): Promise<Tool[]> {
    return [await this.once('codegraph', installCodegraph), await this.once('optave', installOptave)];
  }

  corpus(name: CorpusName): Promise<Corpus> {
    return this.once(name, () => getCorpus(name));
  }

  /** Made once and shared between sections. `latency` edits the trees that it is given. */
  async firstIndex(tool: Tool, corpus: Corpus): Promise<ColdIndex> {
    const key = `${tool.name} ${corpus.name}`;
    const index = this.indexes.get(key) ?? (await indexCold(tool, corpus));
    this.indexes.set(key, index);
    return index;
  }

  /** Whether the user left this corpus in. */
  wants(name: CorpusName): boolean {
    return this.options.corpus?.includes(name) ?? true;
  }

  /** The hardware, and the version of everything that was used. */
  describe(): string {
    const memory = `${(totalmem() / 2 ** 30).toFixed(1)} GiB`;
    return table(
      ['Part', 'Version'],
      [
        ['Hardware', `${cpus()[0]?.model ?? 'unknown processor'}, ${availableParallelism()} cores, ${memory}`],
        ['System', `${type()} ${release()} ${machine()}`],
        ['Node', process.versions.node],
        ...[...this.obtained.values()].map(({ name, version }) => [name, version]),
      ],
    );
  }

  private async once<T extends { name: string; version: string }>(key: string, get: () => Promise<T>): Promise<T> {
    if (!this.obtained.has(key)) this.obtained.set(key, await get());
    return this.obtained.get(key) as T;
  }
}
