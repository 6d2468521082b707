// The log's origins and keys, and the rule that no key signs two histories.
import { createPrivateKey, createPublicKey, generateKeyPairSync, type KeyObject, randomBytes } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { errorCode, unlessMissing } from '../platform/errors.ts';
import { writeAtomically } from '../platform/files.ts';
import type { Database } from '../platform/sqlite.ts';
import { Problem } from '../protocol/problem.ts';
import { BadProof } from './proof/bad-proof.ts';
import { openCheckpoint, signCheckpoint, type TreeHead } from './proof/checkpoint.ts';
import { parseVerifierKey, verifierKey } from './proof/note.ts';
import { write } from './store/file.ts';
import { headOf, sizeOf } from './store/tree.ts';

const NEW_ORIGIN =
  'run `candor checkpoint --new-origin`, which keeps every event and signs with a new key from here on.';

/** A private key, and the last checkpoint that it signed. They are beside the database, so that they outlive it. */
export const SIGNING_FILE = /^ledger-[0-9a-f]{8}\.(key|signed)$/;

export const fileOf = (folder: string, verifier: string, kind: 'key' | 'signed'): string =>
  join(folder, `ledger-${parseVerifierKey(verifier).id}.${kind}`);

/** Whether there has been a ledger in this folder, whatever has become of its database. */
export function hasSigned(folder: string): boolean {
  return (unlessMissing(() => readdirSync(folder)) ?? []).some((name) => SIGNING_FILE.exec(name)?.[1] === 'signed');
}

/** Oldest first. */
export function verifiersOf(db: Database): string[] {
  return db.all<{ verifier: string }>('SELECT verifier FROM origins ORDER BY number').map(({ verifier }) => verifier);
}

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

function privateKeyOf(folder: string, verifier: string): KeyObject {
  const path = fileOf(folder, verifier, 'key');
  let why = 'is not the key of this ledger';
  try {
    const key = createPrivateKey(readFileSync(path));
    if (verifierKey(parseVerifierKey(verifier).name, createPublicKey(key)) === verifier) return key;
  } catch (error) {
    why =
      errorCode(error) === 'ENOENT' ? 'is missing' : `cannot be read as a key (${errorCode(error) ?? 'wrong type'})`;
  }
  throw new Problem('key-lost', {
    cause: `The signing key ${path} ${why}. Recording, questions and \`verify\` still work.`,
    remedy: `Put the file back, or ${NEW_ORIGIN}`,
  });
}

/** The last checkpoint that a key signed here. Throws `BadProof` if its file is damaged. */
export function lastSigned(folder: string, verifier: string): TreeHead | undefined {
  const note = unlessMissing(() => readFileSync(fileOf(folder, verifier, 'signed'), 'utf8'));
  return note === undefined ? undefined : openCheckpoint(note, [verifier]);
}

/** How the ledger has left the history that its key last signed, if it has. */
export function divergence(db: Database, folder: string): string | undefined {
  try {
    const signed = lastSigned(folder, verifiersOf(db).at(-1) ?? '');
    if (!signed) return undefined;
    const size = sizeOf(db);
    if (signed.size > size) return `its key has signed for ${signed.size} events, and it has ${size}`;
    return headOf(db, signed.size).root.equals(signed.root)
      ? undefined
      : `its first ${signed.size} events are not those that its key signed for`;
  } catch (error) {
    if (error instanceof BadProof) return `the record of what its key has signed is damaged (${error.message})`;
    throw error;
  }
}

/** Under the write lock, so that the head is durable and signers take turns. */
export function signHead(db: Database, folder: string): { note: string; key: string; size: number } {
  return write(db, () => {
    const key = verifiersOf(db).at(-1) ?? '';
    const privateKey = privateKeyOf(folder, key);
    const why = divergence(db, folder);
    if (why) {
      throw new Problem('ledger-diverged', {
        cause: `The ledger will not be signed: ${why}.`,
        remedy: `After restoring a backup that is expected: ${NEW_ORIGIN}`,
      });
    }
    const head = headOf(db);
    const note = signCheckpoint({ origin: parseVerifierKey(key).name, ...head }, privateKey);
    writeAtomically(fileOf(folder, key, 'signed'), note, { durable: true });
    return { note, key, size: head.size };
  });
}
