// The usual size of an input, and ten times that. No cost may grow faster than its input.
import type { Bench, Section } from './bench.ts';
import type { Cost } from './measure/cost.ts';
import { median, timeEach } from './measure/timing.ts';
import { progress, table } from './report.ts';

export const MB = 1e6;
export const TIMES = 10;
const REPEATS = 5;

const shown = (value: number): number => (value < 100 ? Number(value.toPrecision(3)) : Math.round(value));

/** By name. That of a cost has a colon before its unit; the others are sizes of the input. */
export class Figures extends Map<string, number> {
  /** A run is long, so each figure is shown as soon as it is known. */
  override set(name: string, value: number): this {
    progress(`  ${name} ${shown(value)}`);
    return super.set(name, value);
  }

  addCosts(name: string, costs: Cost[]): void {
    const mean = (key: keyof Cost): number => costs.reduce((sum, cost) => sum + cost[key], 0) / costs.length;
    this.set(`${name}: wall s`, mean('wallMs') / 1000);
    this.set(`${name}: CPU s`, mean('cpuMs') / 1000);
    this.set(`${name}: peak memory MB`, mean('peakBytes') / MB);
  }
}

export const medianMs = async (work: () => Promise<unknown>): Promise<number> =>
  median(await timeEach(Array(REPEATS).fill(0), work));

export function compared(
  summary: string,
  measure: (bench: Bench) => Promise<[usual: Figures, tenfold: Figures]>,
): Section {
  return {
    summary,
    async run(bench) {
      const [usual, tenfold] = await measure(bench);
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
