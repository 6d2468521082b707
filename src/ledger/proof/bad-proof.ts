/** A key, note or checkpoint that does not hold. The message says what is wrong with it. */
export class BadProof extends Error {
  override readonly name = 'BadProof';
}
