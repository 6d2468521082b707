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

/** Clocks differ, and an agent may write down an edit only after the commit that followed it. */
const CLOCK_SLACK_MS = 5 * 60_000;

/** A text whose lines are to be credited. */
export class Subject {
  /** The indexes in `lines` of those that are not trivial. Runs are counted in these. */
  readonly solid: number[];
  /** For each key, its indexes in `solid`, rising. */
  private readonly places = new Map<string, number[]>();

  /** `committedMs` says when git last saw each line change, where it knows. */
  constructor(
    readonly lines: Line[],
    readonly committedMs: (number | undefined)[] = [],
  ) {
    this.solid = lines.flatMap((line, at) => (isSolid(line) ? at : []));
    for (const at of this.solid.keys()) append(this.places, this.keyAt(at) as string, at);
  }

  /** Whether the line at this index was already committed, as it is now, at that time. */
  isOlderThan(index: number, timeMs: number | undefined): boolean {
    const committedMs = this.committedMs[index];
    // guard: committed-before-edit
    return committedMs !== undefined && timeMs !== undefined && committedMs + CLOCK_SLACK_MS < timeMs;
  }

  /** The indexes in `lines` at which these solid lines first stand one after another, if they do. */
  holds(wanted: Line[]): number[] | undefined {
    const fits = (start: number): boolean => wanted.every(({ key }, step) => this.keyAt(start + step) === key);
    const start = this.placesOf(wanted[0]?.key ?? '').find(fits);
    return start === undefined ? undefined : this.solid.slice(start, start + wanted.length);
  }

  keyAt(solidIndex: number): string | undefined {
    return this.lines[this.solid[solidIndex] ?? -1]?.key;
  }

  placesOf(key: string): number[] {
    return this.places.get(key) ?? [];
  }
}
