// What a format gives the ledger. A format turns parsed records into drafts; it touches no file and no database.
import type { Capture, EventKind, JsonObject, Usage } from '../../protocol/event.ts';
import type { Range } from '../../spool/frames.ts';

/** Where and by whom something was done. */
export interface Setting {
  /** As the source spells it, which may be for another platform. */
  cwd?: string;
  /** The SHA-256 of the project's folder, in hex. */
  projectHash?: string;
  branch?: string;
  /** The URL of the repository's remote. */
  remote?: string;
  /** The session that spawned this one, or that it was forked from. */
  parentSession?: string;
}

/**
 * An event before it is scanned and stored.
 *
 * `id` and `version` decide what counts as already recorded, also after erasure. Users' ledgers hold keyed hashes
 * of them, so once released, the way that a format derives them must never change.
 */
export interface Draft {
  session: string;
  kind: EventKind;
  /**
   * The same for every copy of this event, in any file or session, and different for any other event of the format.
   * Without one, the nth draft of a session with this kind and version is the same event in every copy.
   */
  id?: string;
  /** Taken from the record, never from rendered text. One id with two versions is a conflict: both are kept. */
  version: string;
  /** The `id` of the draft that this follows, or null at a root. Left out or unknown, it is the session's last event. */
  parent?: string | null;
  /** Milliseconds since 1970. Left out, it is the time of the source's previous event. */
  time?: number;
  text: string;
  /** For an edit, `EditData` with `path` equal to `absolutePath`. The ledger adds the repository. */
  data: JsonObject;
  /** Left out, it is `complete`. */
  capture?: Capture;
  model?: string;
  usage?: Usage;
  setting: Setting;
  /** Text in the draft that is secret by its place, such as a cookie's value, whatever it looks like. */
  secrets?: { rule: string; value: string }[];
  /** The record that it was made from, if that is an earlier one than the record being read. */
  range?: Range;
}

/** Thrown by a reader for a record that it understands to be wrong. The message quotes nothing from the record. */
export class BadRecord extends Error {}

export interface ReaderContext {
  /** The source's id and present path. */
  source: string;
  path: string;
  /** What `state()` gave at the end of the last pass, or what `recognise` gave, through JSON. */
  state: unknown;
  /** The record at a range that an earlier `read` was given. It costs a read of the file. */
  recall(range: Range): unknown;
  /** The same record as it is written. */
  textAt(range: Range): string;
  /** The first line of a small file beside the source, by a path relative to its folder, if there is one. */
  sidecar(path: string): string | undefined;
  /** Whether there is a file of any size at such a path. */
  hasFile(path: string): boolean;
}

/** Stopping after any record, and going on with a new reader from `state()`, gives the same drafts. */
export interface Reader {
  /** A record is any JSON value. A reader that throws leaves its state as it was. */
  read(record: unknown, range: Range): Draft[];
  /** Small, and only ids, numbers and ranges: it is not scanned, and outlives erasure. */
  state(): unknown;
}

export type Recognition =
  /** `sourceId` is for formats whose records name their source. */
  | { is: 'this'; state: unknown; sourceId?: string }
  /** It could be this format, but holds nothing to record so far, such as only bookkeeping. */
  | { is: 'undecided'; why: string }
  | { is: 'other' };

export interface Format {
  /** The name for `--format`, and the `agent` of its sessions. */
  name: string;
  /** A changed spool is refused. A changed transcript starts a new generation. */
  kind: 'transcript' | 'spool';
  /**
   * Decides from the first records of a file, which are read only as far as it iterates. Later growth of the file
   * must not change an answer of `this`. A file that is one JSON document of many lines is one record.
   */
  recognise(records: Iterable<unknown>, path: string): Recognition;
  open(context: ReaderContext): Reader;
  /** Takes out of a quarantined line what no scan could see into. */
  conceal?(line: string): string;
}
