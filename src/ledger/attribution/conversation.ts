// Steps back through a conversation, and from a subagent to the session that set it to work.
import { remember } from '../../platform/collections.ts';
import type { Database } from '../../platform/sqlite.ts';
import { eventAt, findEvent, positions, type Stored } from '../store/events.ts';
import { sessionNamed, toSession } from '../store/sessions.ts';

/** An event's parent is nearly always among the last few of its session, which are cheaper to search than all ids. */
const RECENT_EVENTS = 8;
/** The client puts some dozens of its own events between two messages at most. */
const NEAR_EVENTS = 50;

const SHOWN = "listing.state <> 'superseded'";
const fieldOf = (path: string): string => `json_extract(CAST(body AS TEXT), '$.data.${path}')`;

export class Conversation {
  private readonly spawns = new Map<string, Stored[]>();

  constructor(private readonly db: Database) {}

  /** The event's parent. Where that is not known, as after an erasure, the one before it in its session. */
  before({ header, content, slot }: Stored): Stored | undefined {
    const { db } = this;
    const recent = db.all<{ position: number; id: string }>(
      `SELECT position, lower(hex(id)) AS id FROM listing JOIN events USING (position)
       WHERE session = (SELECT session FROM listing WHERE position = ?) AND slot < ? AND ${SHOWN}
       ORDER BY slot DESC LIMIT ${RECENT_EVENTS}`,
      header.position,
      slot,
    );
    const parent = content?.parent;
    const named = parent ? (recent.find(({ id }) => id === parent)?.position ?? this.latestVersion(parent)) : undefined;
    const position = named ?? recent[0]?.position;
    return position === undefined ? undefined : eventAt(db, position);
  }

  /** The nearest of the few events before this one that matches. */
  lastBefore(start: Stored, matches: (event: Stored) => boolean): Stored | undefined {
    let event = this.before(start);
    for (let step = 0; event && step < NEAR_EVENTS; step++, event = this.before(event))
      if (matches(event)) return event;
    return undefined;
  }

  /** The last call with this id before an event of the same session. */
  callBefore({ header, slot }: Stored, callId: string | undefined): Stored | undefined {
    if (callId === undefined) return undefined;
    const position = this.db.value<number>(
      `SELECT position FROM listing JOIN contents USING (position)
       WHERE session = (SELECT session FROM listing WHERE position = ?) AND slot < ? AND kind = 'tool-call'
         AND ${fieldOf('callId')} = ? ORDER BY slot DESC LIMIT 1`,
      header.position,
      slot,
      callId,
    );
    return position === undefined ? undefined : eventAt(this.db, position);
  }

  parentSessionOf({ header }: Stored): string | null {
    const row = sessionNamed(this.db, header.session);
    return row ? toSession(row).parent : null;
  }

  /** Where the parent session stood when it set this event's session to work. */
  handover(event: Stored, parent: string): Stored | undefined {
    const { session, time } = event.header;
    const calls = remember(this.spawns, session, () => this.callsThatSpawned(session, parent));
    const isOpening = !this.hasEarlierInstruction(event);
    const call = isOpening ? calls[0] : calls.slice(1).findLast(({ header }) => header.time <= time);
    if (call) return call;
    // A subagent that is still running has no result that names it yet, and a later message to one names none.
    const [position] = positions(
      this.db,
      `SELECT position FROM listing WHERE session = (SELECT key FROM sessions WHERE id = ?) AND time <= ? AND ${SHOWN}
       ORDER BY slot DESC LIMIT 1`,
      parent,
      Date.parse(time),
    );
    return position === undefined ? undefined : eventAt(this.db, position);
  }

  private latestVersion(id: string): number | undefined {
    const position = findEvent(this.db, id);
    if (position === undefined) return undefined;
    return this.db.value<number>(
      `SELECT listing.position FROM listing AS old JOIN listing USING (session, slot) WHERE old.position = ? AND ${SHOWN}`,
      position,
    );
  }

  private hasEarlierInstruction({ header, slot }: Stored): boolean {
    const found = this.db.value(
      `SELECT 1 FROM listing JOIN contents USING (position)
       WHERE session = (SELECT key FROM sessions WHERE id = ?) AND slot < ? AND kind IN ('prompt', 'system')
         AND ${fieldOf('author')} = 'agent' LIMIT 1`,
      header.session,
      slot,
    );
    return found !== undefined;
  }

  /** A Claude Code subagent names the main session as its parent, also when another subagent spawned it. */
  private callsThatSpawned(child: string, parent: string): Stored[] {
    const { db } = this;
    const results = db.all<{ callId: string | null; position: number }>(
      `SELECT position, ${fieldOf('callId')} AS callId FROM listing JOIN contents USING (position)
       WHERE session IN (SELECT key FROM sessions WHERE id = ?1 OR (id > ?1 || '/' AND id < ?1 || '0'))
         AND kind IN ('tool-result', 'system') AND ${fieldOf('child')} = ?2 ORDER BY time, slot`,
      parent,
      child,
    );
    return results.map(({ callId, position }) => {
      const result = eventAt(db, position);
      return this.callBefore(result, callId ?? undefined) ?? result;
    });
  }
}
