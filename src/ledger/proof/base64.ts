import { BadProof } from './bad-proof.ts';

/** Node skips what it cannot decode, so that altered text could give the same bytes. Only one spelling passes. */
export function decodeBase64(text: string, what: string): Buffer {
  const bytes = Buffer.from(text, 'base64');
  if (bytes.toString('base64') !== text) throw new BadProof(`${what} is not valid base64`);
  return bytes;
}
