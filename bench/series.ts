// The durations of one question to one tool, and their table.
import { median, quantile } from './measure/timing.ts';
import { table } from './report.ts';

export interface Series {
  corpus: string;
  question: string;
  tool: string;
  durationsMs: number[];
}

export function seriesTable(all: Series[]): string {
  return table(
    ['Corpus', 'Question', 'Tool', 'Median ms', '99th percentile ms', 'Worst ms', 'Samples'],
    all.map(({ corpus, question, tool, durationsMs }) => {
      const figures = [median(durationsMs), quantile(durationsMs, 0.99), Math.max(...durationsMs)];
      return [corpus, question, tool, ...figures.map((ms) => ms.toFixed(1)), durationsMs.length];
    }),
  );
}
