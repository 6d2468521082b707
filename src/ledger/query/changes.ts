// The files that a session changed, and where its changes now stand in them.
import { append } from '../../platform/collections.ts';
import { compareText } from '../../platform/text.ts';
import type { EditData, RepositoryId } from '../../protocol/event.ts';
import { counted } from '../../protocol/render/words.ts';
import type { ChangedFile } from '../../protocol/why-results.ts';
import { attribute } from '../attribution/attribute.ts';
import { isSolid, splitLines } from '../attribution/lines.ts';
import type { Passage } from '../attribution/passages.ts';
import { boundsOf, type Credit } from '../attribution/runs.ts';
import { shellEditsAt } from '../attribution/shell/edits.ts';
import type { Ledger } from '../context.ts';
import { eventAt, IS_HELD } from '../store/events.ts';

export interface FileEdits {
  summary: Omit<ChangedFile, 'root' | 'definitions' | 'why'>;
  repository: RepositoryId | undefined;
  /** In the order made. */
  edits: EditData[];
}

function summarise(all: EditData[]): FileEdits {
  // An agent may only name a file that a command changed, where the command's own text gives the lines.
  const spelt = new Set(all.flatMap(({ callId, hunks }) => (hunks.length > 0 ? (callId ?? []) : [])));
  const edits = all.filter(
    ({ callId = '', hunks, change }) => hunks.length > 0 || change === 'delete' || !spelt.has(callId),
  );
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

/** Those that were surely made. With `isConfined`, only of the files where the session was working. */
function shellEditsOf({ db }: Ledger, call: number, isConfined: boolean): EditData[] {
  return shellEditsAt(db, call).flatMap(({ data, doubt, isInProject }) =>
    // guard: changes-shell-limit
    doubt || (isConfined && !isInProject) ? [] : data,
  );
}

/** By path, with those of its Claude Code subagents. With `places`, only the files there. */
export function filesChangedBy(ledger: Ledger, session: string, places: string | undefined): FileEdits[] {
  const { db } = ledger;
  noteUnreadableEdits(ledger, 'left out of the changed files', session);
  // guard: changes-limit
  const found = db.all<{ position: number; kind: string }>(
    `SELECT position, kind FROM listing
     WHERE ${IS_OF_SESSION} AND (edited IS NOT NULL OR (kind = 'tool-call' AND ${IS_HELD}))
       AND (?2 IS NULL OR (coalesce(edited, place) IN (SELECT value FROM json_each(?2))
         AND place IN (SELECT value FROM json_each(?2))))
     ORDER BY time, slot`,
    session,
    places ?? null,
  );
  const edits = found.flatMap(({ position, kind }) =>
    kind === 'edit'
      ? ((eventAt(db, position).content?.data as EditData | undefined) ?? [])
      : shellEditsOf(ledger, position, places !== undefined),
  );
  const byFile = new Map<string, EditData[]>();
  for (const data of edits) {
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

/** A definition's lines, from 1. `startLine` includes its doc comment. */
export interface Extent {
  startLine: number;
  line: number;
  endLine: number;
}

export interface Touched<Definition> {
  /** In the order given. */
  definitions: Definition[];
  /** Changes that were not found in the file, and that no later one of them replaced. */
  unplaced: number;
}

/** A removal between two blocks leaves nothing to find, and neither does a change that a later one replaced. */
function isMissed({ lines, sharesBlock }: Passage): boolean {
  if (lines.some(({ role }) => role === 'replaced')) return false;
  return sharesBlock.before || sharesBlock.after || lines.some((line) => line.role === 'added' && isSolid(line));
}

/**
 * The innermost definition around each change. Equal lines alone do not put a change in a definition, since others
 * may have written the same there: they must come with their context, or with its first line, or be most of it.
 */
export function definitionsTouched<Definition extends Extent>(
  { edits }: FileEdits,
  texts: string[],
  definitions: Definition[],
): Touched<Definition> {
  const { subject, passages, credits } = attribute(
    texts,
    edits.map((data) => ({ data, session: '' })),
  );
  const innerFirst = definitions.toSorted((a, b) => a.endLine - a.startLine - (b.endLine - b.startLine));
  // A change beside a definition of one line, such as a field, is not in it.
  const blocks = innerFirst.filter(({ line, endLine }) => line < endLine);
  const around = (among: Definition[], from: number, to = from): Definition | undefined =>
    among.find(({ startLine, endLine }) => startLine <= from + 1 && to + 1 <= endLine);
  const linesOf = new Map<Definition | undefined, number[]>();
  for (const at of subject.solid) append(linesOf, around(innerFirst, at), at);

  const touched = new Set<Definition | undefined>();
  const placed = new Set<Passage>();
  for (const [definition, lines] of linesOf) {
    const own = lines.flatMap((at) => (credits[at]?.line.role === 'added' ? { ...credits[at], at } : []));
    // Context in a neighbour says nothing of a common line: a later definition may have come between.
    const isInPlace = ({ line, context }: Credit): boolean =>
      context.length === 0 ||
      subject.placesOf(line.key).length === 1 ||
      context.some((at) => definition && around([definition], at));
    const isFirm = own.some((each) => (each.isAnchored && isInPlace(each)) || each.at + 1 === definition?.line);
    // guard: definition-untouched
    if (definition && !isFirm && own.length * 2 <= lines.length) continue;
    touched.add(definition);
    for (const { passage } of own) placed.add(passage);
  }
  let unplaced = 0;
  for (const passage of passages.filter((each) => !placed.has(each))) {
    const bounds = boundsOf(passage, subject);
    if (bounds) touched.add(around(blocks, ...bounds));
    else if (isMissed(passage)) unplaced++;
  }
  return { definitions: definitions.filter((each) => touched.has(each)), unplaced };
}
