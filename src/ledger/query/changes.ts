// The files that a session changed, and where its changes now stand in them.
import { append } from '../../platform/collections.ts';
import { compareText } from '../../platform/text.ts';
import type { EditData, RepositoryId } from '../../protocol/event.ts';
import { counted } from '../../protocol/render/words.ts';
import type { ChangedFile } from '../../protocol/why-results.ts';
import { attribute } from '../attribution/attribute.ts';
import { splitLines } from '../attribution/lines.ts';
import { boundsOf } from '../attribution/runs.ts';
import type { Ledger } from '../context.ts';
import { eventAt, positions } from '../store/events.ts';

export interface FileEdits {
  summary: Omit<ChangedFile, 'root' | 'definitions' | 'why'>;
  repository: RepositoryId | undefined;
  /** In the order made. */
  edits: EditData[];
}

function summarise(edits: EditData[]): FileEdits {
  const [first, last] = [edits[0], edits.at(-1)] as [EditData, EditData];
  const count = (side: 'added' | 'removed'): number =>
    edits.flatMap(({ hunks }) => hunks).reduce((sum, hunk) => sum + splitLines(hunk[side]).length, 0);
  const { path, absolutePath, repository } = last;
  const change = last.change === 'delete' ? last.change : first.change === 'delete' ? 'write' : first.change;
  const summary = { path, absolutePath, change, edits: edits.length, added: count('added'), removed: count('removed') };
  return { summary, repository, edits };
}

/** SQL for the session `?1` and its Claude Code subagents. */
const IS_OF_SESSION = `session IN (
  SELECT key FROM sessions WHERE id = ?1 OR (id > ?1 || '/' AND id < ?1 || '0' AND agent = 'claude'))`;

/** Which file such an edit changed went with its content. With no `session`, the whole ledger's are counted. */
export function noteUnreadableEdits({ db, remarks }: Ledger, consequence: string, session?: string): void {
  const count = db.value<number>(
    `SELECT count(*) FROM listing WHERE ${session === undefined ? '?1 IS NULL' : IS_OF_SESSION} AND kind = 'edit'
       AND (state = 'erased' OR (state = 'unscanned' AND edited IS NULL))`,
    session ?? null,
  );
  if (count) remarks.notes.push(`${counted(count, 'erased or withheld edit')} ${consequence}`);
}

/** By path, with those of its Claude Code subagents. With `places`, only the files there. */
export function filesChangedBy(ledger: Ledger, session: string, places: string | undefined): FileEdits[] {
  const { db } = ledger;
  noteUnreadableEdits(ledger, 'left out of the changed files', session);
  // guard: changes-limit
  const found = positions(
    db,
    `SELECT position FROM listing
     WHERE ${IS_OF_SESSION} AND edited IS NOT NULL
       AND (?2 IS NULL OR (edited IN (SELECT value FROM json_each(?2)) AND place IN (SELECT value FROM json_each(?2))))
     ORDER BY time, slot`,
    session,
    places ?? null,
  );
  const byFile = new Map<string, EditData[]>();
  for (const position of found) {
    const data = eventAt(db, position).content?.data as EditData | undefined;
    if (!data) continue;
    // A file that the session moved is listed once, under its new name.
    const moved = [...(data.movedFrom === undefined ? [] : byFile)].find(([, [edit]]) => edit?.path === data.movedFrom);
    if (moved && !byFile.has(data.absolutePath)) {
      byFile.delete(moved[0]);
      byFile.set(data.absolutePath, moved[1]);
    }
    append(byFile, data.absolutePath, data);
  }
  return [...byFile.values()]
    .map(summarise)
    .sort(
      (a, b) =>
        compareText(a.summary.path, b.summary.path) || compareText(a.summary.absolutePath, b.summary.absolutePath),
    );
}

export interface ChangedPlaces {
  /** From 1: each line that the edits added, and for a change that left none, the lines on either side. */
  places: [from: number, to: number][];
  /** Changes of which neither the lines nor the context are in the file, and that no later one of them replaced. */
  unplaced: number;
}

export function placesOfChanges({ edits }: FileEdits, texts: string[]): ChangedPlaces {
  const { subject, passages, credits } = attribute(
    texts,
    edits.map((data) => ({ data, session: '' })),
  );
  const credited = new Set(credits.map((credit) => credit?.passage));
  const found: ChangedPlaces = {
    places: credits.flatMap((credit, at) => (credit ? [[at + 1, at + 1]] : [])),
    unplaced: 0,
  };
  for (const passage of passages.filter((each) => !credited.has(each))) {
    const bounds = boundsOf(passage, subject);
    if (bounds) found.places.push([bounds[0] + 1, bounds[1] + 1]);
    else if (!passage.lines.some(({ role }) => role === 'replaced')) found.unplaced++;
  }
  return found;
}
