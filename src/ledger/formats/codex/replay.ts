// A fork or a subagent starts with a copy of its parent's history. This tells the copy from the thread's own
// work using only the file, since the parent may never be recorded.
import type { JsonObject } from '../../../protocol/event.ts';
import { countOf, timeOf } from '../shared/json.ts';
import { endsTurn, type Line, parentOf, turnOf } from './line.ts';

export interface Replay {
  /** `open` is outside a copy, while one could still begin. */
  phase: 'open' | 'copy' | 'own';
  /** Whether the thread is known to have a copy. */
  isExpected: boolean;
  hasParent: boolean;
  /** Whether the line is within a turn that is older than the thread. */
  inOldTurn: boolean;
  /** Whether the copy has the parent's times, as some versions write it. */
  keepsTimes?: boolean;
  startOrdinal?: number;
  startedAt?: number;
  /** The latest time at which a line was written, up to the end of the copy. */
  writtenAt?: number;
}

/** A copy is written at once, so a pause this long is the thread's own time passing. */
const PAUSE_MS = 1000;

/** A version 7 UUID begins with the millisecond of its making. */
function madeAt(id: unknown): number | undefined {
  const found = typeof id === 'string' ? /^([\da-f]{8})-([\da-f]{4})-7[\da-f]{3}-/.exec(id) : null;
  return found ? Number.parseInt(`${found[1]}${found[2]}`, 16) : undefined;
}

export function startReplay(header: JsonObject, writtenAt?: number): Replay {
  return {
    phase: 'open',
    isExpected: typeof header.forked_from_id === 'string',
    hasParent: parentOf(header) !== undefined,
    inOldTurn: false,
    startOrdinal: countOf(header.subagent_history_start_ordinal),
    startedAt: madeAt(header.id) ?? timeOf(header.timestamp),
    writtenAt,
  };
}

function nextPhase(replay: Replay, line: Line): Replay['phase'] {
  const { startOrdinal, startedAt, writtenAt } = replay;
  const { ordinal, time } = line;
  if (startOrdinal !== undefined && ordinal !== undefined) return ordinal < startOrdinal ? 'copy' : 'own';
  if (line.channel === 'session_meta') return 'copy';

  const turnAt = madeAt(turnOf(line));
  if (turnAt !== undefined && startedAt !== undefined) {
    if (turnAt >= startedAt) return 'own';
    replay.inOldTurn = replay.isExpected;
  }
  if (replay.inOldTurn) return 'copy';
  if (time === undefined || writtenAt === undefined) return replay.phase;
  if (replay.hasParent && startedAt !== undefined) {
    replay.keepsTimes ||= time < Math.min(startedAt, writtenAt) - PAUSE_MS;
    if (replay.keepsTimes) return time < startedAt ? 'copy' : 'own';
  }
  return time > writtenAt + PAUSE_MS ? 'open' : replay.phase;
}

/** Follows each line after the thread's own header, and says whether it is part of the copy. */
export function isCopied(replay: Replay, line: Line): boolean {
  if (replay.phase === 'own') return false;
  replay.phase = nextPhase(replay, line);
  if (replay.phase !== 'copy') return false;
  replay.isExpected = true;
  if (endsTurn(line)) replay.inOldTurn = false;
  if (line.time !== undefined) replay.writtenAt = Math.max(replay.writtenAt ?? 0, line.time);
  return true;
}
