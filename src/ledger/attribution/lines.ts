// Lines as attribution compares them: without their whitespace.
import { append } from '../../platform/collections.ts';

export interface Line {
  key: string;
  /** Its letters and digits. */
  weight: number;
}

/** A line with fewer letters and digits is trivial: it proves nothing, and follows its neighbours. */
const LEAST_WEIGHT = 4;

export function lineOf(text: string): Line {
  const key = text.replace(/\s+/g, '').normalize();
  return { key, weight: key.replace(/[^\p{L}\p{N}]+/gu, '').length };
}

export const isSolid = ({ weight }: Line): boolean => weight >= LEAST_WEIGHT;

/** -1 for a blank line. */
export const indentOf = (text: string): number => text.search(/\S/);

/** As in an editor, CRLF and a lone CR each end one line. */
export function splitLines(text: string): string[] {
  const lines = text.split(/\r\n?|\n/);
  if (lines.at(-1) === '') lines.pop();
  return lines;
}

/** A text whose lines are to be credited. */
export class Subject {
  /** The indexes in `lines` of those that are not trivial. Runs are counted in these. */
  readonly solid: number[];
  /** For each key, its indexes in `solid`, rising. */
  private readonly places = new Map<string, number[]>();

  constructor(readonly lines: Line[]) {
    this.solid = lines.flatMap((line, at) => (isSolid(line) ? at : []));
    for (const at of this.solid.keys()) append(this.places, this.keyAt(at) as string, at);
  }

  keyAt(solidIndex: number): string | undefined {
    return this.lines[this.solid[solidIndex] ?? -1]?.key;
  }

  placesOf(key: string): number[] {
    return this.places.get(key) ?? [];
  }
}
