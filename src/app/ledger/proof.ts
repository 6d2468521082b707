// The commands that prove: `verify` and `checkpoint`.
import { verifyBundle } from '../../ledger/export/bundle.ts';
import { BadProof } from '../../ledger/proof/bad-proof.ts';
import { openCheckpoint, parseCheckpoint, tidyNote } from '../../ledger/proof/checkpoint.ts';
import { parseVerifierKey } from '../../ledger/proof/note.ts';
import { startNewOrigin } from '../../ledger/recovery.ts';
import { latestCheckpoint, obstacleToSigning, verifiersOf } from '../../ledger/signing.ts';
import { sizeOf, tampered } from '../../ledger/store/tree.ts';
import { verifyLedger } from '../../ledger/verify.ts';
import { readRegularFile } from '../../platform/files.ts';
import { readLines } from '../../platform/read-lines.ts';
import { decodeText } from '../../platform/text.ts';
import { LIMITS } from '../../protocol/limits.ts';
import type { Input, Result } from '../../protocol/operations.ts';
import { Problem } from '../../protocol/problem.ts';
import type { LedgerCall } from './host.ts';
import { reportingOf, thenDescribe } from './replacing.ts';
import { readable } from './user-files.ts';

/** Runs `work`, and turns a proof that does not hold into the given error. */
function proving<T>(work: () => T, problem: (why: string) => Problem): T {
  try {
    return work();
  } catch (error) {
    throw error instanceof BadProof ? problem(error.message) : error;
  }
}

/** The note as `checkpoint` printed it, with or without `--json`, and however an editor saved it. */
export function readNote(path: string): string {
  const text = decodeText(readRegularFile(path, { maxBytes: LIMITS.requestBytes, followLink: true }).bytes).trim();
  const [, quoted] = /"note"\s*:\s*("(?:[^"\\\p{Cc}]|\\[n"\\/]|\\u[0-9a-f]{4})*")/iu.exec(text) ?? [];
  const note = tidyNote(quoted ? JSON.parse(quoted) : text);
  const remedy = 'Name a file that holds the output of `candor checkpoint`.';
  proving(
    () => parseCheckpoint(note),
    (why) => new Problem('not-a-checkpoint', { cause: `${path} is not a checkpoint: ${why}.`, remedy }),
  );
  return note;
}

export async function verify(
  call: LedgerCall,
  { checkpoint: saved, bundle, key: given }: Input<'verify'>,
): Promise<Result<'verify'>> {
  const usage = (cause: string): Problem =>
    new Problem('bad-usage', { cause, remedy: '`candor checkpoint --json` gives the verifier key of a ledger.' });
  const key = given?.trim();
  if (key !== undefined)
    proving(
      () => parseVerifierKey(key),
      (why) => usage(`--key is not a verifier key: ${why}.`),
    );
  if (bundle !== undefined) {
    if (key === undefined || saved !== undefined) throw usage('--bundle needs --key, and takes no --checkpoint.');
    const path = readable(call, bundle);
    return verifyBundle(() => readLines(path), key);
  }
  if (key !== undefined && saved === undefined) throw usage('--key needs a --checkpoint or a --bundle to check.');
  const note = saved === undefined ? undefined : readNote(readable(call, saved));
  return call.use((ledger) => {
    const { db, folder, remarks, onProgress } = ledger;
    const { file } = call.host;
    const unsigned = (why: string): Problem =>
      tampered(`The checkpoint is not this ledger's: ${why}. The ledger was replaced, or it is another's.`);
    const keys = key === undefined ? verifiersOf(db) : [key];
    const anchor = note === undefined ? undefined : proving(() => openCheckpoint(note, keys), unsigned);
    const result = db.snapshot(() => {
      // Before the receipt, which would stumble on a hole in the tree without knowing the first bad event.
      const verified = verifyLedger(db, file.path, anchor, onProgress);
      return call.read(ledger, () => verified);
    });
    const obstacle = file.exists && obstacleToSigning(db, folder);
    if (obstacle) remarks.gaps.push({ path: file.path, why: obstacle.message });
    return result;
  });
}

export function checkpoint(call: LedgerCall, { newOrigin }: Input<'checkpoint'>): Promise<Result<'checkpoint'>> {
  if (newOrigin)
    return thenDescribe(
      call,
      call.withFile((file) => startNewOrigin(file, reportingOf(call))),
    );
  return call.use(
    ({ db, folder }) => {
      const { note, key } = latestCheckpoint(db, folder, sizeOf(db));
      return { note, key };
    },
    { creates: true },
  );
}
