// From an open file to drafts: which format it is, and what each frame gives.
import { existsSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { errorCode, isMissing } from '../../platform/errors.ts';
import { readPointer } from '../../platform/repository.ts';
import type { Json } from '../../protocol/event.ts';
import type { Source } from '../../protocol/ledger-results.ts';
import { START } from '../../spool/checkpoint.ts';
import type { Frame } from '../../spool/frames.ts';
import type { Replay, Spool } from '../../spool/spool.ts';
import type { Ledger } from '../context.ts';
import { BadRecord, type Draft, type Format, type Reader, type Recognition } from '../formats/format.ts';
import { FORMATS } from '../formats/registry.ts';
import { isTime } from '../formats/shared/json.ts';
import { holdsSecret } from '../names.ts';
import { reportFailure } from '../report.ts';
import type { SourceRow } from '../store/sources.ts';

/** Far above any real record, and below what `JSON.stringify` and SQLite can nest. */
const DEEPEST = 500;

export function timeOf({ time }: Draft): number | undefined {
  return time !== undefined && isTime(time) ? Math.floor(time) : undefined;
}

export function formatNamed(name: string): Format {
  const format = (FORMATS as Record<string, Format | undefined>)[name];
  if (!format) throw new Error(`this build does not know the format ${name}`);
  return format;
}

type Recognised =
  | (Extract<Recognition, { is: 'this' }> & { format: Format })
  | { is: 'none'; state: Source['state']; why: string | null; isGap: boolean };

export function recognise(spool: Spool, path: string, asked: string | undefined): Recognised {
  // Anything is `jsonl`, so telling by content would hide every file that is not understood.
  const formats = asked ? [formatNamed(asked)] : Object.values(FORMATS).filter(({ name }) => name !== 'jsonl');
  let undecided: string | undefined;
  for (const format of formats) {
    const recognition = format.recognise(spool.records(), path);
    if (recognition.is === 'this') return { ...recognition, format };
    if (recognition.is === 'undecided') undecided ??= recognition.why;
  }
  const replay = spool.resume(START) as Replay;
  if (!replay.next()) {
    const { heldBack = null } = replay;
    return { is: 'none', state: heldBack ? 'behind' : 'current', why: heldBack, isGap: heldBack !== null };
  }
  const why = asked
    ? `it is not in the format ${asked}`
    : 'its format is not known; --format jsonl records any JSON lines';
  return { is: 'none', state: 'unrecognised', why: undecided ?? why, isGap: !undecided };
}

/** The file failed, and not the record, so nothing may be quarantined for it. */
class Unreadable extends Error {}

function isTooDeep(data: Json): boolean {
  let level: unknown[] = [data];
  for (let depth = 0; level.length > 0; depth++) {
    if (depth > DEEPEST) return true;
    const next: unknown[] = [];
    for (const value of level)
      for (const inner of Object.values(value as object)) if (inner && typeof inner === 'object') next.push(inner);
    level = next;
  }
  return false;
}

export type Read = { drafts: Draft[] } | { why: string; text: string };

export class Reading {
  private readonly reader: Reader;

  constructor(
    private readonly ledger: Ledger,
    private readonly spool: Spool,
    private readonly format: Format,
    private readonly source: { id: string; path: string },
    state: unknown,
  ) {
    const again = <T>(read: () => T): T => {
      try {
        return read();
      } catch (cause) {
        throw new Unreadable('an earlier record cannot be read again', { cause });
      }
    };
    const sidecar = (path: string): string | undefined => {
      try {
        return readPointer(resolve(dirname(source.path), path));
      } catch (cause) {
        if (isMissing(cause) || errorCode(cause) === undefined) return undefined;
        throw new Unreadable(`${path} cannot be read`, { cause });
      }
    };
    this.reader = format.open({
      source: source.id,
      path: source.path,
      state: JSON.parse(JSON.stringify(state ?? null)),
      recall: (range) => again(() => spool.recall(range)),
      textAt: (range) => again(() => spool.textAt(range)),
      sidecar,
      hasFile: (path) => existsSync(resolve(dirname(source.path), path)),
    });
  }

  /** Undefined if an id in it looks like a secret. The next pass must then `recover` it. */
  get state(): unknown {
    const state = (this.reader.state() ?? null) as Json;
    return holdsSecret(state) ? undefined : state;
  }

  /** A reading from the start of a file, with the frames to give it. Throws if the file is not in its format. */
  static fromStart(ledger: Ledger, spool: Spool, source: SourceRow): { reading: Reading; replay: Replay } {
    const found = recognise(spool, source.path, source.format ?? undefined);
    if (found.is !== 'this') throw new Error(found.why ?? 'it is empty');
    return {
      reading: new Reading(ledger, spool, found.format, source, found.state),
      replay: spool.resume(START) as Replay,
    };
  }

  /** A reading as it stood at the source's offset, for a state that was not kept. */
  static recover(ledger: Ledger, spool: Spool, source: SourceRow): Reading {
    const { reading, replay } = Reading.fromStart(ledger, spool, source);
    for (let frame = replay.next(); frame && frame.offset < source.offset; frame = replay.next()) reading.read(frame);
    return reading;
  }

  read(frame: Frame): Read {
    const { offset, length } = frame;
    const refuse = (why: string, text = this.spool.textAt(frame)): Read => ({
      why,
      text: this.format.conceal?.(text) ?? text,
    });
    if ('why' in frame) return refuse(frame.why, frame.text);
    try {
      const drafts = this.reader.read(frame.record, { offset, length });
      return drafts.some(({ data }) => isTooDeep(data))
        ? refuse(`it is nested more than ${DEEPEST} levels deep`)
        : { drafts };
    } catch (error) {
      if (error instanceof Unreadable) throw error;
      if (error instanceof BadRecord) return refuse(error.message);
      const subject = `the record at byte ${offset} of ${this.source.id} could not be read`;
      return refuse(`this build failed on it: ${reportFailure(this.ledger, this.format.kind, subject, error)}`);
    }
  }
}
