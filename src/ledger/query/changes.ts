// The files that a session changed, and where its changes now stand in them.
import { append } from '../../platform/collections.ts';
import { compareText } from '../../platform/text.ts';
import type { EditData, RepositoryId } from '../../protocol/event.ts';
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

/** By path, with those of its Claude Code subagents. With `places`, only the files there. */
export function filesChangedBy({ db }: Ledger, session: string, places: string | undefined): FileEdits[] {
  const found = positions(
    db,
    `SELECT position FROM listing
     WHERE session IN (SELECT key FROM sessions WHERE id = ?1 OR (id > ?1 || '/' AND id < ?1 || '0' AND agent = 'claude'))
       AND edited IS NOT NULL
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

/** The lines of a file, from 1, that its edits added; and for a change that left none, the lines on either side. */
export function placesOfChanges({ edits }: FileEdits, texts: string[]): [from: number, to: number][] {
  const { subject, passages, credits } = attribute(
    texts,
    edits.map((data) => ({ data })),
  );
  const credited = new Set(credits.map((credit) => credit?.passage));
  const around = passages.filter((passage) => !credited.has(passage)).map((passage) => boundsOf(passage, subject));
  return [
    ...credits.flatMap((credit, at): [number, number][] => (credit ? [[at + 1, at + 1]] : [])),
    ...around.flatMap((bounds): [number, number][] => (bounds ? [[bounds[0] + 1, bounds[1] + 1]] : [])),
  ];
}
