// How the last push went, for `doctor`, which opens no connection. The store alone says where a push goes on from.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { unlessMissing } from '../../platform/errors.ts';
import { writeAtomically } from '../../platform/files.ts';
import type { Failure } from '../../protocol/receipt.ts';

export interface LastPush {
  /** Without its password. */
  store: string;
  /** How many events the store is known to have, and since when. */
  size: number;
  time?: string;
  failure?: Failure & { time: string };
}

const fileIn = (folder: string): string => join(folder, 'push.json');

/** A file that is damaged says nothing, and the next push replaces it. */
export function lastPush(folder: string): LastPush | undefined {
  try {
    const last: Partial<LastPush> | null = JSON.parse(
      unlessMissing(() => readFileSync(fileIn(folder), 'utf8')) ?? 'null',
    );
    return typeof last?.store === 'string' && Number.isSafeInteger(last.size) ? (last as LastPush) : undefined;
  } catch (error) {
    if (error instanceof SyntaxError) return undefined;
    throw error;
  }
}

export function notePush(folder: string, store: string, outcome: { size: number } | { failure: Failure }): void {
  const time = new Date().toISOString();
  const earlier = lastPush(folder);
  const last: LastPush =
    'size' in outcome
      ? { store, size: outcome.size, time }
      : { ...(earlier?.store === store ? earlier : { store, size: 0 }), failure: { ...outcome.failure, time } };
  writeAtomically(fileIn(folder), `${JSON.stringify(last)}\n`);
}
