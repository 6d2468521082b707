// How the last push went, for `doctor`, which opens no connection. The store alone says where a push goes on from.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { unlessMissing } from '../../platform/errors.ts';
import { writeAtomically } from '../../platform/files.ts';
import type { Failure } from '../../protocol/receipt.ts';
import { counted } from '../../protocol/render/words.ts';
import type { Machine } from './machines.ts';

export interface Route {
  /** Without its password. */
  store: string;
  /** As a machine has it. A ledger that replaces a damaged one has another name, and has not been pushed. */
  ledger: string;
}

export interface LastPush extends Route {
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

export const onRoute = (last: LastPush | undefined, { store, ledger }: Route): LastPush | undefined =>
  last?.store === store && last.ledger === ledger ? last : undefined;

/** What the store has lost since `last`, if anything. Read `last` first, since another push may come between. */
export function lossSince(last: LastPush | undefined, machines: Machine[]): string | undefined {
  const held = Math.max(0, ...machines.filter(({ ledger }) => ledger === last?.ledger).map(({ size }) => size));
  if (!last || held >= last.size) return undefined;
  return `the store had acknowledged ${counted(last.size, 'event')} and held ${held}: it has lost some, or been restored`;
}

export function notePush(folder: string, route: Route, outcome: { size: number } | { failure: Failure }): void {
  const time = new Date().toISOString();
  const last: LastPush =
    'size' in outcome
      ? { ...route, size: outcome.size, time }
      : { ...(onRoute(lastPush(folder), route) ?? { ...route, size: 0 }), failure: { ...outcome.failure, time } };
  writeAtomically(fileIn(folder), `${JSON.stringify(last)}\n`);
}
