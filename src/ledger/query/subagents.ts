// A transcript names the subagents that it started, and their work is in files of their own. One that the ledger lacks
// is a gap in each answer that it could change. Nothing is stored about it, so the gap ends once the file is recorded.
import { basename, dirname, join } from 'node:path';
import type { EventKind } from '../../protocol/event.ts';
import { counted } from '../../protocol/render/words.ts';
import type { Ledger } from '../context.ts';
import { excludedFiles } from '../exclusions.ts';
import { subagentFile, subagentIdIn } from '../formats/folders.ts';
import { type Area, placesIn } from '../store/listing.ts';
import { allSources, type SourceRow } from '../store/sources.ts';
import { type Spawn, type SpawnFilter, sourceOfSpawn, typeOfSpawn, unmatchedSpawns } from '../store/spawns.ts';
import type { Filter } from './filter.ts';

interface Missing extends Spawn {
  /** The name that its agent gives the subagent's file. */
  file: string;
  /** The transcript that names it. */
  parent: SourceRow;
}

const NAMED = 5;
/** Claude Code gives these no tools that edit. */
const READ_ONLY_TYPES = new Set<unknown>(['Explore', 'Plan']);

/** A Claude Code subagent's id follows its parent's, which is another one in a fork's copy of the history. */
const ownId = (session: string): string => session.slice(session.lastIndexOf('/') + 1);

function missingSubagents(ledger: Ledger, filter: SpawnFilter): Missing[] {
  const { db } = ledger;
  const spawns = unmatchedSpawns(db, filter);
  if (spawns.length === 0) return [];
  const sources = new Map(allSources(db).map((source) => [source.id, source]));
  // A file that is a source and gave no session is excluded or empty, or else it is a gap of its own.
  const files = [...sources.values()].map(({ path }) => subagentIdIn(basename(path)));
  const sessions = db.all<{ id: string }>("SELECT id FROM sessions WHERE is_sourced AND instr(id, '/')");
  const known = new Set([...files, ...sessions.map(({ id }) => ownId(id))]);
  const isExcluded = excludedFiles(ledger);
  return spawns.flatMap((spawn) => {
    const parent = known.has(ownId(spawn.child)) ? undefined : sources.get(sourceOfSpawn(db, spawn) ?? '');
    const file = parent && subagentFile(spawn.agent, spawn.child, spawn.session);
    if (!parent || !file || isExcluded(join(dirname(parent.path), file))) return [];
    return [{ ...spawn, file: basename(file), parent }];
  });
}

/**
 * One gap for all, so that they do not crowd others out of the receipt. It names no other project, so a caller who is
 * limited to one sees it too. What matters most comes first, since text output cuts it short.
 */
function note({ remarks }: Ledger, missing: Missing[], consequence: string, remedy = ''): void {
  if (!missing[0]) return;
  const named = missing.slice(0, NAMED).map(({ child }) => child);
  const what = counted(missing.length, "subagent's transcript is", "subagents' transcripts are");
  remarks.fileGaps.push({
    path: missing[0].file,
    why: `${what} not recorded, so ${consequence}: ${named.join(', ')}${missing.length > NAMED ? ', …' : ''}; \`candor record\` any that still exist${remedy}`,
  });
}

/** For `session` and `export`. */
export function noteSubagentsOf(ledger: Ledger, session: string): void {
  note(ledger, missingSubagents(ledger, { session }), 'that work is not shown');
}

/** A question about many sessions would have the gap for good, so forgetting a transcript accepts the loss of its own. */
function noteUnlessAccepted(ledger: Ledger, missing: Missing[], consequence: string): void {
  const followed = missing.filter(({ parent }) => parent.is_followed);
  note(ledger, followed, consequence, `, or accept the loss with \`candor sources forget ${followed[0]?.parent.id}\``);
}

export function noteUnsearchedSubagents(ledger: Ledger, kind: EventKind | undefined, filter: Filter): void {
  if (kind === 'exchange') return;
  // Only Codex records what a subagent is asked as a prompt.
  const missing = missingSubagents(ledger, filter).filter(({ agent }) => kind !== 'prompt' || agent === 'codex');
  noteUnlessAccepted(ledger, missing, 'matches may be missing');
}

/** For `why`, when some lines have no certain edit. */
export function noteUnrecordedAuthors(ledger: Ledger, area: Area): void {
  const missing = missingSubagents(ledger, { places: placesIn(ledger.db, area).keys });
  const writers = missing.filter((spawn) => !READ_ONLY_TYPES.has(typeOfSpawn(ledger.db, spawn)));
  noteUnlessAccepted(ledger, writers, 'edits may be missing');
}
