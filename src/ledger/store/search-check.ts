// Checks that the full-text index holds each event's words, in their order, and no others.
//
// Building a second index would take several times as long as the rest of `verify`. So both sides are summed instead:
// each occurrence of a word adds the word's hash times a weight for its event and offset. Hash and weights are drawn
// at random for each check, so a forger cannot make two changes cancel out.
import { randomInt } from 'node:crypto';
import type { Database } from '../../platform/sqlite.ts';
import { indexedText, type Searched } from './search-index.ts';
import { WordHasher } from './search-tokens.ts';

/** Below 2 ** 26, so that a product of two remainders is exact. */
const PRIME = 67_108_859;
const LEAST_DIVISOR = 1 << 16;

/** As in `add`. The driver may bind a whole number as a real one, with which the products would not be exact. */
const WEIGHT = `CAST(?1 AS INTEGER) % ((doc * CAST(?2 AS INTEGER) + offset * CAST(?3 AS INTEGER)) % ${PRIME} + ${LEAST_DIVISOR})`;

/** Each word, with the sum of its weights. */
const weightsOf = (condition: string): string =>
  `SELECT term, sum(${WEIGHT}) & 0xffffffff AS weight FROM temp.search_words WHERE ${condition} GROUP BY term`;

/** The hash is made odd, so that the product loses nothing of the weight. */
const added = (sum: number, hash: number, weight: number): number => (sum + Math.imul(hash | 1, weight)) | 0;

export class ExpectedWords {
  private readonly hasher = new WordHasher(randomInt(2 ** 31));
  private readonly dividend = 2 ** 47 + randomInt(2 ** 47);
  private readonly perEvent = randomInt(1, PRIME);
  private readonly perOffset = randomInt(1, PRIME);
  /** At each position, the sum for all events before it. */
  private readonly sums = [0];

  /** For each position in turn. An event without content has no words. */
  add(event: Searched | undefined): void {
    const { sums, dividend, perOffset } = this;
    let sum = sums.at(-1) as number;
    let place = ((((sums.length - 1) % PRIME) * this.perEvent) % PRIME) | 0;
    if (event)
      this.hasher.eachWord(indexedText(event), (hash) => {
        // Both remainders are spelt out, because `%` on numbers this large costs more than reading the word.
        const divisor = place + LEAST_DIVISOR;
        sum = added(sum, hash, dividend - Math.floor(dividend / divisor) * divisor);
        place += place + perOffset < PRIME ? perOffset : perOffset - PRIME;
      });
    sums.push(sum);
  }

  /**
   * The first position whose words are not as expected. It is the number of events if there are words beyond the last.
   * Within a snapshot, whose end also drops the temporary table.
   */
  firstDifferent(db: Database): number | undefined {
    const { sums } = this;
    db.exec('CREATE VIRTUAL TABLE IF NOT EXISTS temp.search_words USING fts5vocab (main, search, instance)');
    if (this.indexedSum(db) === sums.at(-1)) return undefined;
    let [sound, unsound] = [0, sums.length];
    while (unsound - sound > 1) {
      const middle = Math.floor((sound + unsound) / 2);
      if (this.indexedSum(db, middle) === sums[middle]) sound = middle;
      else unsound = middle;
    }
    return sound;
  }

  close(): void {
    this.hasher.close();
  }

  /** For the events before a position, or else for all that the index has. */
  private indexedSum(db: Database, before?: number): number {
    const keys = [this.dividend, this.perEvent, this.perOffset];
    type Row = { term: string; weight: number };
    const rows =
      before === undefined
        ? db.each<Row>(weightsOf('1'), ...keys)
        : db.each<Row>(weightsOf('doc < ?4'), ...keys, before);
    let sum = 0;
    for (const { term, weight } of rows) sum = added(sum, this.hasher.hashOf(term), weight);
    return sum;
  }
}
