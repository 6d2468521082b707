// The permanent part of an event, and what is hashed. docs/ledger-format.md specifies it; it can only be added to.
import type { Capture, Detection, EventKind, EventSource, Origin, Withholding } from '../protocol/event.ts';
import { sha256, utf8 } from './bytes.ts';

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
  /** The source's format, or else the origin. */
  agent: string;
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
  /** With `erases`: those events came of a misreading of their source, and are no longer shown. */
  retracts?: true;
  /** It was added late, and is shown before this session's event at that position. */
  precedes?: number;
  /** It replaces this session's event at that position, whose content was destroyed. */
  supersedes?: number;
}

/**
 * Canonical JSON (RFC 8785), spelt out because a general encoder would be a twentieth of the cost of recording. The
 * keys are in order, numbers are whole, and only the two ids can hold a character that needs an escape.
 */
export function encodeHeader(header: Header): Buffer {
  const { erases, precedes, previous, retracts, source: from, supersedes } = header;
  const source =
    from &&
    `{"fingerprint":"${from.fingerprint}","generation":${from.generation},"id":${JSON.stringify(from.id)},"length":${from.length},"offset":${from.offset}}`;
  return utf8(
    `{"agent":"${header.agent}","capture":"${header.capture}","content":"${header.content}",` +
      `"detection":"${header.detection}",` +
      (erases ? `"erases":${JSON.stringify(erases)},` : '') +
      `"kind":"${header.kind}","origin":"${header.origin}","position":${header.position},` +
      (precedes === undefined ? '' : `"precedes":${precedes},`) +
      `"previous":${previous && `"${previous}"`},` +
      (retracts ? '"retracts":true,' : '') +
      `"session":${JSON.stringify(header.session)},"source":${source},` +
      (supersedes === undefined ? '' : `"supersedes":${supersedes},`) +
      `"time":"${header.time}","v":${header.v},"withholding":"${header.withholding}"}`,
  );
}

const HOUR_MS = 3_600_000;
let hour = { start: Number.NaN, text: '' };

/** As `toISOString`, which is slow enough to be asked only when the hour changes. */
export function timeText(ms: number): string {
  const whole = Math.trunc(ms);
  const start = Math.floor(whole / HOUR_MS) * HOUR_MS;
  if (start !== hour.start) hour = { start, text: new Date(start).toISOString().slice(0, -'00:00.000Z'.length) };
  const digits = (unitMs: number, limit: number, width: number): string =>
    String(Math.floor((whole - start) / unitMs) % limit).padStart(width, '0');
  return `${hour.text}${digits(60_000, 60, 2)}:${digits(1000, 60, 2)}.${digits(1, 1000, 3)}Z`;
}

export function digestOf(salt: Uint8Array, content: Uint8Array): string {
  return sha256('hex', [salt, content]);
}
