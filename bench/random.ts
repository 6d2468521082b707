/** The same numbers for the same seed, which is a whole number from 1 up. */
export class Random {
  constructor(private state: number) {}

  /** From 0 up to `limit`, which is left out. */
  below(limit: number): number {
    this.state = (this.state * 48_271) % 2_147_483_647;
    return this.state % limit;
  }

  oneOf<Item>(items: readonly Item[]): Item {
    return items[this.below(items.length)] as Item;
  }

  /** One whose numbers do not depend on how many are drawn from this. */
  fork(): Random {
    return new Random(1 + ((this.below(2 ** 30) ^ 0x2545f491) % 2 ** 30));
  }
}
