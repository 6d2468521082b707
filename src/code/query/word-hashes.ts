// The words of a text, in four bytes each. It may claim a word that the text lacks, but never denies one that it has.
// Only runs of ASCII letters, digits and `_` are hashed, so `größe` is there if `gr` and `e` are.
import { breathe, sliceIsUp } from '../../platform/pace.ts';
import { IS_WORD_BYTE, LAST_DIGIT } from '../facts/leftovers.ts';

/** With 23 bits, no text can outgrow a Set. */
const HASH_MASK = 0x7fffff;
const SLICE_BYTES = 256 * 1024;

/** Adds the FNV-1a hash of each word that starts between two offsets, and says where it stopped. Numbers are left out. */
function addHashes(bytes: Buffer, from: number, to: number, into: Set<number>): number {
  let at = from;
  for (; at < to; at++) {
    const first = bytes[at] as number;
    if (!IS_WORD_BYTE[first]) continue;
    let hash = 0x811c9dc5 | 0;
    for (; at < bytes.length && IS_WORD_BYTE[bytes[at] as number]; at++)
      hash = Math.imul(hash ^ (bytes[at] as number), 0x01000193);
    if (first > LAST_DIGIT) into.add((hash ^ (hash >>> 23)) & HASH_MASK);
  }
  return at;
}

/** One bit for each hash that any text has had. Most names are in no template, and this says so in one step. */
export class SeenHashes {
  private readonly bits = new Uint8Array((HASH_MASK + 1) / 8);

  add(hashes: Set<number>): void {
    for (const hash of hashes) this.bits[hash >> 3] = (this.bits[hash >> 3] as number) | (1 << (hash & 7));
  }

  hasAll(hashes: number[]): boolean {
    return hashes.every((hash) => (this.bits[hash >> 3] as number) & (1 << (hash & 7)));
  }
}

export class WordHashes {
  private readonly sorted: Int32Array;

  constructor(hashes: Set<number>) {
    this.sorted = Int32Array.from(hashes).sort();
  }

  static of(word: string): number[] {
    const [bytes, hashes] = [Buffer.from(word), new Set<number>()];
    addHashes(bytes, 0, bytes.length, hashes);
    return [...hashes];
  }

  static async collect(utf8: Buffer, into: Set<number>): Promise<void> {
    for (let at = 0; at < utf8.length; ) {
      at = addHashes(utf8, at, Math.min(at + SLICE_BYTES, utf8.length), into);
      if (sliceIsUp()) await breathe();
    }
  }

  hasAll(hashes: number[]): boolean {
    const { sorted } = this;
    return hashes.every((hash) => {
      let [low, high] = [0, sorted.length];
      while (low < high) {
        const middle = (low + high) >> 1;
        if ((sorted[middle] as number) < hash) low = middle + 1;
        else high = middle;
      }
      return sorted[low] === hash;
    });
  }
}
