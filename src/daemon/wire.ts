// The daemon's protocol: one JSON object per line, and one request at a time on a connection.
//
// The daemon speaks first, with its identity, so a client knows who is there before it asks anything. The
// greeting and the `stop` request keep their shape in every version, so that any build can replace any other.
import { isRecord } from '../platform/records.ts';
import type { Progress } from '../protocol/receipt.ts';

/** Raise this when an older daemon could misread a request, or an older client a reply. */
export const PROTOCOL = 1;

/** A daemon at work speaks at least this often, which tells a slow one from a frozen one. */
export const HEARTBEAT_MS = 250;

export interface Identity {
  protocol: number;
  build: string;
  db: string;
  pid: number;
  startedAt: string;
  roots: string[];
}

/** The daemon hangs up after its answer, unless asked to `keep` the connection. */
export type Request = { ask: unknown; keep?: boolean } | { stop: true };

export type Message =
  | { hello: Partial<Identity> }
  | { working: Progress | null }
  | { answer: unknown }
  /** It is on its way out and has not answered. Ask its successor. */
  | { leaving: true };

export function encode(message: Request | Message): string {
  return `${JSON.stringify(message)}\n`;
}

const isText = (value: unknown): value is string => typeof value === 'string';
const isCount = (value: unknown): value is number => Number.isSafeInteger(value) && (value as number) >= 0;

/** A field of the wrong type reads as a missing one. */
export function identityIn(hello: unknown): Partial<Identity> {
  const { protocol, build, db, pid, startedAt, roots } = isRecord(hello) ? hello : {};
  return {
    protocol: isCount(protocol) ? protocol : undefined,
    build: isText(build) ? build : undefined,
    db: isText(db) ? db : undefined,
    pid: isCount(pid) ? pid : undefined,
    startedAt: isText(startedAt) ? startedAt : undefined,
    roots: Array.isArray(roots) && roots.every(isText) ? roots : undefined,
  };
}

export const isProgress = (working: unknown): working is Progress =>
  isRecord(working) &&
  isCount(working.done) &&
  isCount(working.total) &&
  (working.of === undefined || isText(working.of));
