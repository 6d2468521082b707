// How far a source has been read, and a fingerprint of all that came before. Ledgers store this format.
import { hash } from 'node:crypto';

/** The prefix is hashed in chunks, so that a change can be located. */
export const CHUNK_BYTES = 256 * 1024;
const HASH_BYTES = 16;

export interface Checkpoint {
  offset: number;
  /** The hash of each chunk before `offset`, end to end. The last chunk may be partial. */
  hashes: Uint8Array;
}

export const START: Checkpoint = { offset: 0, hashes: new Uint8Array(0) };

/** SHA-256, truncated. */
export function shortHash(bytes: Uint8Array): Buffer {
  return hash('sha256', bytes, 'buffer').subarray(0, HASH_BYTES);
}

export function recordedHash({ hashes }: Checkpoint, chunk: number): Uint8Array {
  return hashes.subarray(chunk * HASH_BYTES, (chunk + 1) * HASH_BYTES);
}
