// A figure beside its target. A figure that is not a number meets none.
import { table } from './report.ts';

export interface Target {
  measure: string;
  target: string;
  figure: string;
  isMet: boolean;
}

type Format = (value: number) => string;

export function atLeast(measure: string, figure: number, least: number, format: Format): Target {
  return { measure, target: `≥ ${format(least)}`, figure: format(figure), isMet: figure >= least };
}

export function atMost(measure: string, figure: number, most: number, format: Format): Target {
  return { measure, target: `≤ ${format(most)}`, figure: format(figure), isMet: figure <= most };
}

export function ratioAtMost(measure: string, ours: number, theirs: number, most: number): Target {
  return atMost(measure, ours / theirs, most, (ratio) => `${Number(ratio.toPrecision(3))}×`);
}

export function missesAmong(targets: Target[]): string[] {
  return targets
    .filter(({ isMet }) => !isMet)
    .map(({ measure, figure, target }) => `${measure}: ${figure}, not ${target}.`);
}

export function targetTable(targets: Target[]): string {
  return table(
    ['Measure', 'Target', 'Figure', 'Met'],
    targets.map(({ measure, target, figure, isMet }) => [measure, target, figure, isMet ? 'yes' : '**no**']),
  );
}
