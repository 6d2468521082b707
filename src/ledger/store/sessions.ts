// Sessions, each with the head of its hash chain and a summary that follows from its events.
import type { Database } from '../../platform/sqlite.ts';
import { clip } from '../../platform/text.ts';
import type { Usage } from '../../protocol/event.ts';
import type { Session } from '../../protocol/ledger-results.ts';
import { excerpt } from '../../protocol/render/words.ts';
import type { Content } from '../content.ts';
import type { Header } from '../header.ts';
import { ambiguous, eventAt, positions } from './events.ts';

const TITLE_CHARACTERS = 100;
const NAME_CHARACTERS = 1000;
export const MODELS_NAMED = 10;
/** Of an agent's own titles the last counts, and of anything else the first. */
export const OWN_TITLE_RANK = 3;

export interface SessionRow {
  key: number;
  id: string;
  agent: string;
  is_sourced: number;
  first: number;
  last: Uint8Array | null;
  started: number | null;
  ended: number | null;
  summary: string | null;
}

export interface Summary extends Omit<Session, 'id' | 'agent' | 'tokens' | 'startedAt' | 'endedAt'> {
  startedAt: string | null;
  endedAt: string | null;
  /** The agent's own title outranks a prompt, and that any other text. */
  titleRank: number;
}

export function emptySummary(): Summary {
  const usage = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
  const unknown = { title: null, titleRank: 0, cwd: null, branch: null, parent: null, startedAt: null, endedAt: null };
  return { ...unknown, events: 0, prompts: 0, toolCalls: 0, edits: 0, usage, models: [] };
}

function titleRankOf({ kind, origin }: Header, { data, text }: Content): number {
  if (!text || origin === 'candor') return 0;
  if (kind === 'system' && data?.type === 'title') return OWN_TITLE_RANK;
  if (kind === 'prompt' || data?.type === 'instruction') return 2;
  return origin !== 'source' || data?.type === 'command' ? 1 : 0;
}

export function addToSummary(summary: Summary, header: Header, content: Content | undefined): void {
  const { kind, time, erases } = header;
  summary.events++;
  if (kind === 'prompt') summary.prompts++;
  if (kind === 'tool-call') summary.toolCalls++;
  if (kind === 'edit') summary.edits++;
  if (erases) return;
  if (summary.startedAt === null || time < summary.startedAt) summary.startedAt = time;
  if (summary.endedAt === null || time > summary.endedAt) summary.endedAt = time;
  if (!content) return;

  const { text = '', cwd, branch, parentSession, model, usage } = content;
  const rank = titleRankOf(header, content);
  if (rank > summary.titleRank || rank === OWN_TITLE_RANK)
    [summary.title, summary.titleRank] = [excerpt(text, TITLE_CHARACTERS), rank];
  const name = (value: string | undefined): string | null => (value ? clip(value, NAME_CHARACTERS) : null);
  summary.cwd ??= name(cwd);
  summary.branch ??= name(branch);
  summary.parent ??= name(parentSession);
  const named = name(model);
  if (named && !summary.models.includes(named) && summary.models.length < MODELS_NAMED) summary.models.push(named);
  if (usage) for (const key of Object.keys(summary.usage) as (keyof Usage)[]) summary.usage[key] += usage[key];
}

/** SQL for the order of a session's rows of `listing`. An event that was added late goes before the one that it names. */
// guard: insertion-order
export const SESSION_ORDER = 'coalesce((SELECT precedes - 0.5 FROM insertions WHERE slot = listing.slot), slot), slot';

/** The events of a session as they are shown: each in its latest version, in the place of its first. */
export function shownPositions(db: Database, key: number): number[] {
  const sql = `SELECT position FROM listing WHERE session = ? AND state <> 'superseded' ORDER BY ${SESSION_ORDER}`;
  return positions(db, sql, key);
}

export function summarise(db: Database, key: number): Summary {
  const summary = emptySummary();
  for (const position of shownPositions(db, key)) {
    const { header, content } = eventAt(db, position);
    addToSummary(summary, header, content);
  }
  return summary;
}

/** The columns that hold a summary. */
export function columnsOf(summary: Summary): Pick<SessionRow, 'started' | 'ended' | 'summary'> {
  const ms = (time: string | null): number | null => (time === null ? null : Date.parse(time));
  return { started: ms(summary.startedAt), ended: ms(summary.endedAt), summary: JSON.stringify(summary) };
}

export const tokensIn = (usage: Usage): number => usage.input + usage.output + usage.cacheRead + usage.cacheWrite;

export function toSession({ id, agent, summary }: SessionRow): Session {
  const { titleRank: _, usage, models, ...rest }: Summary = JSON.parse(summary as string);
  return { id, agent, ...rest, tokens: tokensIn(usage), usage, models } as Session;
}

export function sessionNamed(db: Database, id: string): SessionRow | undefined {
  return db.first<SessionRow>('SELECT * FROM sessions WHERE id = ?', id);
}

/** SQL for the sessions that did anything in the places bound to `?`. */
export const IS_IN_PLACES =
  'sessions.key IN (SELECT session FROM listing WHERE place IN (SELECT value FROM json_each(?)))';

const isSubagentOf = (parent: string | undefined, id: string): boolean => id.startsWith(`${parent}/`);

/** The sessions whose id starts this way, in order, less the subagents of the first. */
export function sessionsStarting(db: Database, prefix: string, places?: string): SessionRow[] {
  const found = db.all<SessionRow>(
    `SELECT * FROM sessions WHERE id >= ? AND id < ? ${places ? `AND ${IS_IN_PLACES}` : ''} ORDER BY id`,
    ...[prefix, `${prefix}\u{10ffff}`, ...(places ? [places] : [])],
  );
  return found.filter(({ id }) => !isSubagentOf(found[0]?.id, id));
}

/** Of the ids that start with `prefix`, in order, the one that it names. Its subagents' do not make that ambiguous. */
export function onlySession(ids: string[], prefix: string): string | undefined {
  const [first] = ids;
  const found = ids.filter((id) => !isSubagentOf(first, id));
  if (found.length > 1 && first !== prefix) throw ambiguous('session', prefix, found);
  return first;
}

/** By its id or a unique start of it. */
export function findSession(db: Database, prefix: string, places?: string): SessionRow | undefined {
  const found = sessionsStarting(db, prefix, places);
  const id = onlySession(
    found.map((row) => row.id),
    prefix,
  );
  return found.find((row) => row.id === id);
}
