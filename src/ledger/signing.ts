// The log's origins and keys, and the rule that no key signs two histories.
import { createPrivateKey, createPublicKey, generateKeyPairSync, type KeyObject, randomBytes } from 'node:crypto';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { errorCode, unlessMissing } from '../platform/errors.ts';
import { writeAtomically } from '../platform/files.ts';
import { isWriteDenied } from '../platform/read-only.ts';
import type { Database } from '../platform/sqlite.ts';
import { Problem } from '../protocol/problem.ts';
import { BadProof } from './proof/bad-proof.ts';
import { openCheckpoint, signCheckpoint, type TreeHead } from './proof/checkpoint.ts';
import { parseVerifierKey, verifierKey } from './proof/note.ts';
import { write } from './store/file.ts';
import { headOf, sizeOf } from './store/tree.ts';

const NEW_ORIGIN =
  'run `candor checkpoint --new-origin`, which keeps every event and signs with a new key from here on.';

/**
 * A private key, the last checkpoint that it signed, and a mark that it may have signed more somewhere else.
 * They are beside the database, so that they outlive it.
 */
export const SIGNING_FILE = /^ledger-[0-9a-f]{8}\.(key|signed|retired)$/;

export interface Signed {
  note: string;
  key: string;
  size: number;
}

export const fileOf = (folder: string, verifier: string, kind: 'key' | 'signed' | 'retired'): string =>
  join(folder, `ledger-${parseVerifierKey(verifier).id}.${kind}`);

export const signingFilesIn = (folder: string): string[] =>
  (unlessMissing(() => readdirSync(folder)) ?? []).filter((name) => SIGNING_FILE.test(name));

/** Whether there has been a ledger in this folder, whatever has become of its database. */
export const hasSigned = (folder: string): boolean => signingFilesIn(folder).some((name) => name.endsWith('.signed'));

function isVerifier(text: string): boolean {
  try {
    parseVerifierKey(text);
    return true;
  } catch (error) {
    if (error instanceof BadProof) return false;
    throw error;
  }
}

const storedVerifiers = (db: Database): string[] =>
  db.all<{ verifier: string }>('SELECT verifier FROM origins ORDER BY number').map(({ verifier }) => verifier);

/** Oldest first. One that is damaged must not stop the others from being used. */
export const verifiersOf = (db: Database): string[] => storedVerifiers(db).filter(isVerifier);

export const presentKey = (db: Database): string => storedVerifiers(db).at(-1) ?? '';

/** Within a transaction. If that fails, the key's file is never used. Returns the verifier key. */
export function addOrigin(db: Database, folder: string): string {
  const { publicKey, privateKey } = generateKeyPairSync('ed25519');
  const verifier = verifierKey(`candor/${randomBytes(8).toString('hex')}`, publicKey);
  writeAtomically(fileOf(folder, verifier, 'key'), privateKey.export({ type: 'pkcs8', format: 'pem' }) as string, {
    durable: true,
  });
  db.run('INSERT INTO origins (verifier) VALUES (?)', verifier);
  return verifier;
}

function keyLost(cause: string): Problem {
  return new Problem('key-lost', {
    cause: `${cause} Recording, questions and \`verify\` still work.`,
    remedy: `Put it back, or ${NEW_ORIGIN}`,
  });
}

function privateKeyOf(folder: string, verifier: string): KeyObject | Problem {
  if (!isVerifier(verifier)) return keyLost("The ledger's verifier key is missing or damaged.");
  const path = fileOf(folder, verifier, 'key');
  let why = 'is not the key of this ledger';
  try {
    const key = createPrivateKey(readFileSync(path));
    if (verifierKey(parseVerifierKey(verifier).name, createPublicKey(key)) === verifier) return key;
  } catch (error) {
    why =
      errorCode(error) === 'ENOENT' ? 'is missing' : `cannot be read as a key (${errorCode(error) ?? 'wrong type'})`;
  }
  return keyLost(`The signing key ${path} ${why}.`);
}

export const holdsKey = (folder: string, verifier: string): boolean =>
  !(privateKeyOf(folder, verifier) instanceof Problem);

/** The last checkpoint that a key signed in this folder, unless the record of it is missing or damaged. */
export function lastSigned(folder: string, verifier: string): TreeHead | undefined {
  try {
    const note = unlessMissing(() => readFileSync(fileOf(folder, verifier, 'signed'), 'utf8'));
    return note === undefined ? undefined : openCheckpoint(note, [verifier]);
  } catch (error) {
    if (error instanceof BadProof) return undefined;
    throw error;
  }
}

/** Why signing the present head could contradict what the key has signed, if it could. */
function divergence(db: Database, folder: string, verifier: string): string | undefined {
  const signed = lastSigned(folder, verifier);
  const size = sizeOf(db);
  // A ledger's first signature, of the empty tree, has none before it.
  if (!signed) return size === 0 && !hasSigned(folder) ? undefined : 'the record of what its key has signed is lost';
  if (signed.size > size) return `its key has signed for ${signed.size} events, and it has ${size}`;
  if (!headOf(db, signed.size).root.equals(signed.root))
    return `its first ${signed.size} events are not those that its key signed for`;
  // guard: retired-key
  if (size > signed.size && existsSync(fileOf(folder, verifier, 'retired')))
    return 'its key came from a backup, and may have signed other events since that was made';
  return undefined;
}

function diverged(why: string): Problem {
  return new Problem('ledger-diverged', {
    cause: `The ledger will not be signed: ${why}.`,
    remedy: `After restoring a backup that is expected: ${NEW_ORIGIN}`,
  });
}

/** What `signHead` would refuse with. In a snapshot it could mistake a later signature for a divergence. */
export function obstacleToSigning(db: Database, folder: string): Problem | undefined {
  const key = presentKey(db);
  const privateKey = privateKeyOf(folder, key);
  if (privateKey instanceof Problem) return privateKey;
  const why = divergence(db, folder, key);
  return why === undefined ? undefined : diverged(why);
}

/** Under the write lock, so that the head is durable and signers take turns. `newKey` has just been made. */
export function signHead(db: Database, folder: string, newKey?: string): Signed {
  return write(db, () => {
    const key = presentKey(db);
    const privateKey = privateKeyOf(folder, key);
    if (privateKey instanceof Problem) throw privateKey;
    const why = key === newKey ? undefined : divergence(db, folder, key);
    // guard: consistent-signing
    if (why) throw diverged(why);
    const head = headOf(db);
    const note = signCheckpoint({ origin: parseVerifierKey(key).name, ...head }, privateKey);
    writeAtomically(fileOf(folder, key, 'signed'), note, { durable: true });
    return { note, key, size: head.size };
  });
}

/**
 * A checkpoint of the head. A key signs nothing that it cannot keep a record of, so for a read-only ledger this is the
 * last one that was signed, provided that it covers at least `size` events.
 */
export function latestCheckpoint(db: Database, folder: string, size = 0): Signed {
  try {
    return signHead(db, folder);
  } catch (error) {
    if (!isWriteDenied(error)) throw error;
    const obstacle = obstacleToSigning(db, folder);
    if (obstacle) throw obstacle;
    const key = presentKey(db);
    const signed = lastSigned(folder, key);
    if (signed && signed.size >= size)
      return { note: readFileSync(fileOf(folder, key, 'signed'), 'utf8'), key, size: signed.size };
    throw new Problem('ledger-unavailable', {
      cause: `The ledger in ${folder} is read-only, so its events after the first ${signed?.size ?? 0} cannot be signed.`,
      remedy:
        'Run `candor checkpoint` where it can be written, or restore a backup of it into another home and sign there.',
    });
  }
}

/** A checkpoint of the first `size` events. It is of the one history that the key signs, so it contradicts none. */
export function signPrefix(db: Database, folder: string, size: number): string {
  const key = presentKey(db);
  if (!isVerifier(key) || (lastSigned(folder, key)?.size ?? -1) < size) signHead(db, folder);
  return write(db, () => {
    const obstacle = obstacleToSigning(db, folder);
    if (obstacle) throw obstacle;
    const privateKey = privateKeyOf(folder, key) as KeyObject;
    return signCheckpoint({ origin: parseVerifierKey(key).name, ...headOf(db, size) }, privateKey);
  });
}
