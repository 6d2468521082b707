// How what today's reader makes of a source differs from what the ledger holds of it.
import type { Item } from '../append.ts';
import type { Said } from '../content.ts';
import type { Draft } from '../formats/format.ts';
import type { Scanned } from '../screen.ts';
import type { Standing } from '../store/events.ts';

/** A stored event, without its content. All of its versions have one slot, and `position` is that of the latest. */
export interface Recorded {
  slot: number;
  position: number;
  /** Of every version, the latest last. */
  ids: string[];
  session: string;
  state: Standing;
  time: number;
  fingerprint: string | undefined;
  /** Whether it was first recorded from the source that is being read. */
  isOwn: boolean;
  /** Where its record is in the file as that is now, if that is known. */
  offset: number | undefined;
}

/** One draft of today's reader. */
export interface Entry extends Pick<Draft, 'id' | 'parent' | 'session'> {
  fingerprint: string;
  /** Of its record. */
  offset: number;
  time: number;
  cwd: string | undefined;
  callId: string | undefined;
  /** The start of its text. */
  opening: string;
  /** The event with its fingerprint. */
  recorded?: Recorded;
  /** The id of the event that `recorded` follows. */
  recordedParent?: string | null;
  /** An earlier entry is the same event. */
  isRepeat: boolean;
  /** What to store. A `version` supersedes `recorded`. An `event` is new, and any `recorded` is retracted for it. */
  change?: { as: 'version' | 'event'; item: Item; scanned: Scanned<Said> };
  /** The erased event that it would bring back. */
  erasedWith?: Recorded;
}

export interface Plan {
  /** In the source's order. */
  entries: Entry[];
  /** The events that today's reader does not make. */
  retracted: Set<Recorded>;
  /** The events of each session that the source touches, by slot. */
  sessions: Map<string, Recorded[]>;
  /** Whether the file is new or has been rewritten, so that it may hold new records anywhere. */
  hasChanged: boolean;
  /** An earlier version recorded the events whose slot is less. */
  sizeAtUpgrade: number;
}
