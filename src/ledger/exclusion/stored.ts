// Applies exclusions to events that are stored already, by the rules that recording goes by.
import { breathe, sliceIsUp } from '../../platform/pace.ts';
import type { Database } from '../../platform/sqlite.ts';
import type { EditData } from '../../protocol/event.ts';
import { saidIn } from '../content.ts';
import type { Exclusions } from '../exclusions.ts';
import { eventAt } from '../store/events.ts';
import { sessionNamed, shownPositions } from '../store/sessions.ts';
import { type Candidate, ExclusionFilter } from './filter.ts';
import { type Paired, takeBackCall } from './kept.ts';

/** The ledger stores a move within one worktree by its path from the top. */
function withWholePaths(edit: EditData): EditData {
  const { path, absolutePath, movedFrom } = edit;
  if (movedFrom === undefined || /^(?:[\\/]|\w:)/.test(movedFrom) || !absolutePath.endsWith(path)) return edit;
  return { ...edit, movedFrom: absolutePath.slice(0, -path.length) + movedFrom };
}

function* candidatesAt(db: Database, positions: number[]): Generator<[position: number, Candidate]> {
  for (const position of positions) {
    const { header, content } = eventAt(db, position);
    const { session, kind, origin } = header;
    const said = content && origin !== 'candor' && saidIn(content);
    if (!said) continue;
    const data = kind === 'edit' && origin === 'source' ? withWholePaths(said.data as EditData) : said.data;
    yield [position, { ...said, session, kind, data }];
  }
}

/**
 * The positions of a session's events that lie in one of the places or name one, with their calls, their results and
 * whatever else follows from them. An event that has no text is not judged.
 */
export async function excludedEvents(db: Database, exclusions: Exclusions, session: string): Promise<Set<number>> {
  const excluded = new Set<number>();
  const row = exclusions.isEmpty ? undefined : sessionNamed(db, session);
  if (!row) return excluded;
  const positions = shownPositions(db, row.key);
  const filter = new ExclusionFilter(exclusions);
  // What came before the session first named its folder was done there too.
  for (const [, event] of candidatesAt(db, positions)) {
    if (event.cwd === undefined) continue;
    await filter.moveTo(event);
    break;
  }
  const kept: (Paired & { position: number })[] = [];
  for (const [position, event] of candidatesAt(db, positions)) {
    const { kind, data } = event;
    if (await filter.judge(event)) {
      excluded.add(position);
      for (const call of takeBackCall(kept, (each) => each, event)) excluded.add(call.position);
    } else if (data.callId !== undefined) kept.push({ position, kind, data: { callId: data.callId, tool: data.tool } });
    if (sliceIsUp()) await breathe();
  }
  return excluded;
}
