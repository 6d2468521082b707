// C2SP signed notes with Ed25519 keys: a text, a blank line, and one line for each signature.
import { createPublicKey, hash, type KeyObject, sign, verify } from 'node:crypto';
import { BadProof } from './bad-proof.ts';
import { decodeBase64 } from './base64.ts';

export interface VerifierKey {
  name: string;
  /** Eight hex digits. */
  id: string;
  publicKey: KeyObject;
}

interface Signature {
  name: string;
  id: string;
  bytes: Buffer;
}

const ED25519 = 1;
const PUBLIC_KEY_BYTES = 32;
const ID_BYTES = 4;
/** Bounds the work that a note from a stranger can cause. */
const MAX_SIGNATURES = 100;

const NAME = /^[^+\p{White_Space}\p{Cc}\p{Cs}]+$/u;
/** ASCII controls other than LF, and lone surrogates, which all become the same bytes when signed. */
const FORBIDDEN = /[^\n -\u{10ffff}]|\p{Cs}/u;

export function verifierKey(name: string, publicKey: KeyObject): string {
  checkName(name);
  const encoded = encodeKey(publicKey);
  return `${name}+${keyId(name, encoded)}+${encoded.toString('base64')}`;
}

export function parseVerifierKey(key: string): VerifierKey {
  // The base64 part may itself hold "+".
  const [, name, id, base64] = /^([^+]*)\+([0-9a-f]{8})\+(.*)$/.exec(key) ?? [];
  if (name === undefined || id === undefined || base64 === undefined)
    throw new BadProof('a verifier key has the form <name>+<8 hex digits>+<base64>');
  checkName(name);
  const encoded = decodeBase64(base64, 'the verifier key');
  if (encoded[0] !== ED25519 || encoded.length !== 1 + PUBLIC_KEY_BYTES)
    throw new BadProof('the verifier key is not an Ed25519 key');
  if (keyId(name, encoded) !== id) throw new BadProof("the verifier key's id does not match its name and key");
  const jwk = { kty: 'OKP', crv: 'Ed25519', x: encoded.subarray(1).toString('base64url') };
  return { name, id, publicKey: createPublicKey({ key: jwk, format: 'jwk' }) };
}

/** `text` ends with a newline. */
export function signNote(text: string, name: string, privateKey: KeyObject): string {
  checkName(name);
  checkLines(text);
  const id = Buffer.from(keyId(name, encodeKey(createPublicKey(privateKey))), 'hex');
  const signature = sign(null, Buffer.from(text), privateKey);
  return `${text}\n— ${name} ${Buffer.concat([id, signature]).toString('base64')}\n`;
}

/** The text, and the name of the first known key that signed it. */
export function openNote(note: string, verifierKeys: string[]): { text: string; name: string } {
  const { text, names } = signersOf(note, verifierKeys);
  return { text, name: names[0] };
}

/** The text, and every known key that signed it. Unknown keys are ignored; a known key's bad signature is not. */
export function signersOf(note: string, verifierKeys: string[]): { text: string; names: [string, ...string[]] } {
  const keys = verifierKeys.map(parseVerifierKey);
  const { text, signatures } = splitNote(note);
  const signed = Buffer.from(text);
  const [first, ...others] = signatures.flatMap(({ name, id, bytes }) => {
    const candidates = keys.filter((key) => key.name === name && key.id === id);
    if (candidates.length === 0) return [];
    if (candidates.some(({ publicKey }) => verify(null, signed, publicKey, bytes))) return [name];
    throw new BadProof(`the signature of ${name}+${id} does not match the text`);
  });
  if (first === undefined) throw new BadProof('the note is not signed by a known key');
  return { text, names: [first, ...others] };
}

function splitNote(note: string): { text: string; signatures: Signature[] } {
  checkLines(note);
  // The text may hold blank lines of its own.
  const blank = note.lastIndexOf('\n\n');
  if (blank < 0 || blank + 2 === note.length) throw new BadProof('the note has no signatures after a blank line');
  const lines = note.slice(blank + 2, -1).split('\n');
  if (lines.length > MAX_SIGNATURES) throw new BadProof(`the note has more than ${MAX_SIGNATURES} signatures`);
  return { text: note.slice(0, blank + 1), signatures: lines.map(parseSignature) };
}

function parseSignature(line: string): Signature {
  const [, name, base64] = /^— ([^ ]+) ([^ ]+)$/.exec(line) ?? [];
  if (name === undefined || base64 === undefined) throw new BadProof('a signature line has the form — <name> <base64>');
  checkName(name);
  const bytes = decodeBase64(base64, 'a signature');
  if (bytes.length <= ID_BYTES) throw new BadProof('a signature is too short');
  return { name, id: bytes.toString('hex', 0, ID_BYTES), bytes: bytes.subarray(ID_BYTES) };
}

function checkName(name: string): void {
  if (!NAME.test(name)) throw new BadProof("a key's name cannot be empty or hold a space, a control character or +");
}

function checkLines(text: string): void {
  if (FORBIDDEN.test(text)) throw new BadProof('the note holds a control character, such as CR, or a lone surrogate');
  if (!text.endsWith('\n')) throw new BadProof('the note does not end with a newline');
}

function encodeKey(publicKey: KeyObject): Buffer {
  if (publicKey.type !== 'public' || publicKey.asymmetricKeyType !== 'ed25519')
    throw new BadProof('the key is not an Ed25519 public key');
  const raw = publicKey.export({ type: 'spki', format: 'der' }).subarray(-PUBLIC_KEY_BYTES);
  return Buffer.concat([Buffer.of(ED25519), raw]);
}

function keyId(name: string, encodedKey: Buffer): string {
  return hash('sha256', Buffer.concat([Buffer.from(`${name}\n`), encodedKey]), 'buffer').toString('hex', 0, ID_BYTES);
}
