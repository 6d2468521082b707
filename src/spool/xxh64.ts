// XXH64 with seed 0, which zstd uses as its checksum. Neither Node nor fzstd computes it.
const P1 = 0x9e3779b185ebca87n;
const P2 = 0xc2b2ae3d27d4eb4fn;
const P3 = 0x165667b19e3779f9n;
const P4 = 0x85ebca77c2b2ae63n;
const P5 = 0x27d4eb2f165667c5n;
const STRIPE_BYTES = 32;

const wrap = (value: bigint): bigint => BigInt.asUintN(64, value);
const rotate = (value: bigint, bits: bigint): bigint => wrap(value << bits) | (value >> (64n - bits));

/** The hot path. With constant shifts and each step wrapped in place, V8 can use machine integers. */
function round(lane: bigint, word: bigint): bigint {
  const sum = BigInt.asUintN(64, lane + BigInt.asUintN(64, word * P2));
  return BigInt.asUintN(64, BigInt.asUintN(64, (sum << 31n) | (sum >> 33n)) * P1);
}

export class Xxh64 {
  private readonly lanes = BigUint64Array.of(P1 + P2, P2, 0n, -P1);
  private rest = Buffer.alloc(0);
  private length = 0;

  update(more: Uint8Array): void {
    const { lanes } = this;
    const bytes = Buffer.concat([this.rest, more]);
    const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    const whole = bytes.length - (bytes.length % STRIPE_BYTES);
    for (let word = 0; word * 8 < whole; word += 1)
      lanes[word % 4] = round(lanes[word % 4] as bigint, view.getBigUint64(word * 8, true));
    this.rest = bytes.subarray(whole);
    this.length += more.length;
  }

  digest(): bigint {
    const { rest } = this;
    let sum = wrap((this.length < STRIPE_BYTES ? P5 : this.mergedLanes()) + BigInt(this.length));
    let at = 0;
    for (; at + 8 <= rest.length; at += 8) sum = wrap(rotate(sum ^ round(0n, rest.readBigUInt64LE(at)), 27n) * P1 + P4);
    for (; at + 4 <= rest.length; at += 4)
      sum = wrap(rotate(sum ^ wrap(BigInt(rest.readUInt32LE(at)) * P1), 23n) * P2 + P3);
    for (const byte of rest.subarray(at)) sum = wrap(rotate(sum ^ wrap(BigInt(byte) * P5), 11n) * P1);
    sum = wrap((sum ^ (sum >> 33n)) * P2);
    sum = wrap((sum ^ (sum >> 29n)) * P3);
    return sum ^ (sum >> 32n);
  }

  private mergedLanes(): bigint {
    const start = [1n, 7n, 12n, 18n].reduce((sum, bits, at) => wrap(sum + rotate(this.lanes[at] as bigint, bits)), 0n);
    return this.lanes.reduce((sum, lane) => wrap((sum ^ round(0n, lane)) * P1 + P4), start);
  }
}
