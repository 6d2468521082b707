// C2SP checkpoints: the head of a tree, as a note signed by the key that bears the log's name.
import type { KeyObject } from 'node:crypto';
import { BadProof } from './bad-proof.ts';
import { decodeBase64 } from './base64.ts';
import { HASH_BYTES } from './merkle.ts';
import { signersOf, signNote } from './note.ts';

export interface TreeHead {
  origin: string;
  size: number;
  root: Buffer;
}

export function signCheckpoint({ origin, size, root }: TreeHead, privateKey: KeyObject): string {
  const text = `${origin}\n${size}\n${root.toString('base64')}\n`;
  // A signature cannot be taken back, so nothing is signed that a verifier would refuse.
  parseCheckpoint(text);
  return signNote(text, origin, privateKey);
}

export function openCheckpoint(note: string, verifierKeys: string[]): TreeHead {
  const { text, names } = signersOf(note, verifierKeys);
  const head = parseCheckpoint(text);
  if (!names.includes(head.origin)) throw new BadProof(`the checkpoint is signed by ${names[0]}, not by its origin`);
  return head;
}

/** A signed checkpoint as it was before an editor or a mail program changed its line ends, blank lines and spaces. */
export function tidyNote(text: string): string {
  const lines = text
    .split(/[\r\n]/)
    .map((line) => line.trim())
    .filter(Boolean);
  const signatures = lines.findIndex((line) => line.startsWith('— '));
  return `${(signatures < 0 ? lines : lines.toSpliced(signatures, 0, '')).join('\n')}\n`;
}

/** Reads a checkpoint's text, or a whole note, and checks no signature. Lines after the third are ignored. */
export function parseCheckpoint(text: string): TreeHead {
  const [origin, digits, base64, rest] = text.split('\n', 4);
  if (!origin || !digits || !base64 || rest === undefined)
    throw new BadProof('a checkpoint has three lines: origin, size and root hash');
  const size = Number(digits);
  if (!/^(0|[1-9]\d*)$/.test(digits)) throw new BadProof("the checkpoint's size is not a plain decimal number");
  if (!Number.isSafeInteger(size)) throw new BadProof("the checkpoint's size is 2^53 or more");
  const root = decodeBase64(base64, "the checkpoint's root hash");
  if (root.length !== HASH_BYTES) throw new BadProof(`the checkpoint's root hash is not ${HASH_BYTES} bytes long`);
  return { origin, size, root };
}
