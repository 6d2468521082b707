// Numbers pairs of 32-bit integers in the order in which they are first seen. A `Map` would need each pair as one
// key too large for V8's small integers, and would allocate for every lookup.

/** A slot is the two integers and one more than their number. */
const SLOT = 3;

export class PairNumbers {
  size = 0;
  private slots = new Int32Array(SLOT * 256);

  numberOf(first: number, second: number): number {
    const at = this.find(first, second);
    if (this.slots[at + 2]) return (this.slots[at + 2] as number) - 1;
    this.put(at, first, second, ++this.size);
    if (this.size * 2 * SLOT > this.slots.length) this.grow();
    return this.size - 1;
  }

  /** The slot that holds the pair, or the free one in which it belongs. */
  private find(first: number, second: number): number {
    const { slots } = this;
    const mask = slots.length / SLOT - 1;
    for (let hash = (Math.imul(first, 0x9e3779b1) ^ Math.imul(second, 0x85ebca6b)) >>> 8; ; hash++) {
      const at = (hash & mask) * SLOT;
      if (slots[at + 2] === 0 || (slots[at] === first && slots[at + 1] === second)) return at;
    }
  }

  private put(at: number, first: number, second: number, stored: number): void {
    this.slots[at] = first;
    this.slots[at + 1] = second;
    this.slots[at + 2] = stored;
  }

  private grow(): void {
    const old = this.slots;
    this.slots = new Int32Array(old.length * 4);
    for (let at = 0; at < old.length; at += SLOT) {
      const [first, second, stored] = [old[at] as number, old[at + 1] as number, old[at + 2]];
      if (stored) this.put(this.find(first, second), first, second, stored);
    }
  }
}
