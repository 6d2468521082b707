// The permanent part of an event, and what is hashed. docs/ledger-format.md specifies it; it can only be added to.
import { hash } from 'node:crypto';
import type { Capture, Detection, EventKind, EventSource, Origin, Withholding } from '../protocol/event.ts';

export const FORMAT_VERSION = 1;

/** The session of the ledger's notes on itself. */
export const OWN_SESSION = 'candor:ledger';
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

/**
 * Canonical JSON (RFC 8785). For ASCII keys, whole numbers and well-formed strings that is `JSON.stringify` with the
 * keys in order, which is ten times as quick as a general encoder.
 */
export function encodeHeader(header: Header): Buffer {
  const {
    capture,
    content,
    detection,
    erases,
    kind,
    origin,
    position,
    previous,
    session,
    supersedes,
    time,
    v,
    withholding,
  } = header;
  const { fingerprint, generation, id, length, offset } = header.source ?? {};
  const source = header.source && { fingerprint, generation, id, length, offset };
  return Buffer.from(
    JSON.stringify({
      capture,
      content,
      detection,
      erases,
      kind,
      origin,
      position,
      previous,
      session,
      source,
      supersedes,
      time,
      v,
      withholding,
    }),
  );
}

export function digestOf(salt: Uint8Array, content: Uint8Array): string {
  return hash('sha256', Buffer.concat([salt, content]));
}
