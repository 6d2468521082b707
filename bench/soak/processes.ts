// The processes of a soak: what they take, which are killed, and which end by themselves.
import { append } from '../../src/platform/collections.ts';
import { kill, processesWith } from '../measure/procfs.ts';
import { median } from '../measure/timing.ts';
import type { Random } from '../random.ts';
import type { Tally } from './tally.ts';

type Process = ReturnType<typeof processesWith>[0] & { kind: string };

export const ALL = 'all processes';
export const LASTING = ['daemon', 'recorder', 'mcp', 'parser'];
/** One that lost the race to start is gone sooner. */
const SAMPLES_TO_SETTLE = 10;

const kindOf = (args: string): string =>
  /ledger\.db/.test(args)
    ? 'recorder'
    : (/\b(daemon|parser|pruner)(?=\.js)|(?<=\.cjs )\w+/.exec(args)?.[0] ?? 'ripgrep or git');

export class Processes {
  private readonly killed = new Set<number>();
  private readonly memory = new Map<string, (number | undefined)[]>();
  /** Daemons and recorders, and in how many samples each has been. */
  private serving = new Map<number, { kind: string; samples: number }>();

  /** The soak alone has this home, so whatever has it too is of the soak's own starting. */
  constructor(
    private readonly home: string,
    private readonly tally: Tally,
  ) {}

  all(): Process[] {
    return processesWith(`CANDOR_HOME=${this.home}`).map((each) => ({ ...each, kind: kindOf(each.args) }));
  }

  /** By kind first, or the many MCP servers would shield the rest. */
  killOne(random: Random): void {
    const all = this.all();
    if (all.length === 0) return;
    const kind = random.oneOf([...new Set(all.map((each) => each.kind))].sort());
    const { pid } = random.oneOf(all.filter((each) => each.kind === kind));
    this.killed.add(pid);
    kill(pid);
    this.tally.count(`Killed: ${kind}`);
  }

  readonly killAll = (): void => {
    for (const { pid } of this.all()) kill(pid);
  };

  sample(): void {
    const all = this.all();
    append(
      this.memory,
      ALL,
      all.reduce((sum, each) => sum + each.residentBytes, 0),
    );
    for (const kind of LASTING) {
      const sizes = all.flatMap((each) => (each.kind === kind ? each.residentBytes : []));
      append(this.memory, kind, sizes.length > 0 ? Math.max(...sizes) : undefined);
    }
    const before = this.serving;
    this.serving = new Map();
    for (const { pid, kind } of all.filter((each) => each.kind === 'daemon' || each.kind === 'recorder'))
      this.serving.set(pid, { kind, samples: (before.get(pid)?.samples ?? 0) + 1 });
    for (const [pid, { kind, samples }] of before)
      if (samples >= SAMPLES_TO_SETTLE && !this.serving.has(pid) && !this.killed.has(pid))
        this.tally.faults.push(`A ${kind} ended by itself.`);
  }

  /** The median, in each quarter of the run, of all processes together or of the largest of a kind. */
  quarters(kind: string): number[] {
    const samples = this.memory.get(kind) ?? [];
    return [0, 1, 2, 3].map((at) => {
      const quarter = samples.slice((at * samples.length) / 4, ((at + 1) * samples.length) / 4);
      return median(quarter.filter((bytes) => bytes !== undefined));
    });
  }
}
