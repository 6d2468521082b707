// The permanent part of an event, and what is hashed. docs/ledger-format.md specifies it; it can only be added to.
import { createHash } from 'node:crypto';
import canonicalize from 'canonicalize';
import type { Capture, Detection, EventKind, EventSource, Origin, Withholding } from '../protocol/event.ts';

export const FORMAT_VERSION = 1;
export const SALT_BYTES = 16;

/** Positions from the first to the second, both included. */
export type Run = [number, number];

/** It outlives erasure and is shown in proofs, so it holds nothing private. */
export interface Header {
  v: typeof FORMAT_VERSION;
  position: number;
  session: string;
  kind: EventKind;
  time: string;
  origin: Origin;
  source: EventSource | null;
  capture: Capture['state'];
  detection: Detection['state'];
  withholding: Exclude<Withholding['state'], 'erased'>;
  /** The id of the session's previous event. */
  previous: string | null;
  /** The salted digest of the content. */
  content: string;
  /** The content of this session's events at these positions was destroyed. */
  erases?: Run[];
  /** It replaces this session's event at that position, whose content was destroyed. */
  supersedes?: number;
}

export function encodeHeader(header: Header): Buffer {
  return Buffer.from(canonicalize(header) as string);
}

export function digestOf(salt: Uint8Array, content: Uint8Array): string {
  return createHash('sha256').update(salt).update(content).digest('hex');
}
