// What happened in a soak: how often each thing did, and whatever broke the promise.
const ITEMS_NAMED = 5;

/** Undefined if the lists have the same items, in any order. */
export function differenceOf(found: string[], expected: string[]): string | undefined {
  const surplus = new Map<string, number>();
  for (const item of found) surplus.set(item, (surplus.get(item) ?? 0) + 1);
  for (const item of expected) surplus.set(item, (surplus.get(item) ?? 0) - 1);
  const [lacking, extra] = [-1, 1].map((sign) =>
    [...surplus].flatMap(([item, count]) => (count * sign > 0 ? item : [])).slice(0, ITEMS_NAMED),
  );
  return lacking?.length || extra?.length ? `lacks [${lacking}] and has too many of [${extra}]` : undefined;
}

export class Tally {
  readonly counts = new Map<string, number>();
  readonly faults: string[] = [];

  count(what: string, times = 1): void {
    this.counts.set(what, (this.counts.get(what) ?? 0) + times);
  }

  /** Of the counts whose names start so. */
  sum(start: string): number {
    return [...this.counts].reduce((sum, [what, times]) => sum + (what.startsWith(start) ? times : 0), 0);
  }

  compare(what: string, found: string[], expected: string[]): void {
    const difference = differenceOf(found, expected);
    if (difference) this.faults.push(`${what} ${difference}`);
  }
}
