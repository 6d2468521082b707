// The files that are recorded, their replay checkpoints, and the folders in which new ones are looked for.
import type { Database } from '../../platform/sqlite.ts';
import type { Stamp } from '../../platform/stamp.ts';
import { clip } from '../../platform/text.ts';
import type { Source } from '../../protocol/ledger-results.ts';
import { Problem } from '../../protocol/problem.ts';
import type { Checkpoint } from '../../spool/checkpoint.ts';
import { ambiguous } from './events.ts';

export interface SourceRow {
  /** 0 until it is stored. */
  key: number;
  id: string;
  /** Whether the user chose its id. */
  is_named: number;
  /** Of the sources with one path, at most one is followed. */
  is_followed: number;
  /** Goes up whenever the checkpoint or the generation changes. */
  revision: number;
  path: string;
  /** While the offset is 0, it is only what the user asked for. */
  format: string | null;
  generation: number;
  offset: number;
  state: Source['state'];
  why: string | null;
  /** Whether its state may mean that something is not recorded. */
  is_gap: number;
  /** The file, as JSON, when its state was found. Null if there is more to do even though it has not changed. */
  stamp: string | null;
  /** A hash of its first record, by which it is found after a move. */
  opening: string | null;
}

/** What is being kept out of a source. A state that an earlier version saved has only the first two fields. */
export interface ExclusionState {
  /** All that the agent does where it is. */
  isInside: boolean;
  /** The outcomes of these tool calls. */
  calls: string[];
  /** The output of these background commands and subagents, by a hash of their ids. */
  tasks?: string[];
  /** Calls that were given a folder above an excluded one, to which the paths in their results may be relative. */
  searches?: [callId: string, folders: string[]][];
  lastCall?: string | null;
  /** How many events and lines have been left out of this generation. */
  leftOut?: number;
  /** Whether a prompt is among them. Agents make their titles of prompts. */
  hasLostPrompt?: boolean;
  /** Whether an excluded folder was added to the agent's workspace. */
  isInWorkspace?: boolean;
  /** Whether a result or an attachment has been left out since the last prompt. A reply may quote it. */
  hasReadInTurn?: boolean;
}

/** What a pass needs to go on from the source's offset. */
export interface ReplayState {
  checkpoint: Checkpoint;
  /** Undefined if it could not be kept. */
  reader: unknown;
  /** Stored under this name. */
  sieve: ExclusionState;
  /** Of the last event that had a time. */
  time: number | undefined;
}

export interface FollowedFolder {
  /** Absolute, and as it was named: its links are not resolved. */
  path: string;
  /** Set for an agent's own folder, where only its transcripts are read. */
  agent: string | null;
  format: string | null;
}

/** What has been seen of a followed folder. */
export interface FolderHistory {
  /** The canonical paths at which it has existed, the latest last. */
  places: string[];
  hasHeldSources: boolean;
  /** It is stored with its links resolved, and the name that led to it is not known. */
  isNameLost: boolean;
}

/** Every question reads them all, and one JSON text comes through the driver in a third of the time that rows take. */
export function allSources(db: Database): SourceRow[] {
  const row = `json_object(${['key', ...COLUMNS].map((name) => `'${name}', ${name}`).join(', ')})`;
  return JSON.parse(
    db.value(`SELECT json_group_array(${row}) FROM (SELECT * FROM sources ORDER BY path, key)`) as string,
  );
}

export const sourceNamed = (db: Database, id: string): SourceRow | undefined =>
  db.first('SELECT * FROM sources WHERE id = ?', id);

export function sourceAt(db: Database, path: string): SourceRow | undefined {
  return db.first('SELECT * FROM sources WHERE path = ? ORDER BY is_followed DESC, key DESC', path);
}

export function sourcesOpeningWith(db: Database, opening: string): SourceRow[] {
  return db.all('SELECT * FROM sources WHERE opening = ? AND offset > 0 ORDER BY offset DESC', opening);
}

export const sourcePaths = (db: Database): string[] =>
  JSON.parse(db.value('SELECT json_group_array(path) FROM sources') as string);

/** By id, by path, or by a unique start of an id. */
export function findSource(db: Database, name: string, path: string): SourceRow {
  const exact = sourceNamed(db, name) ?? sourceAt(db, path);
  const found = exact ? [exact] : allSources(db).filter(({ id }) => id.startsWith(name));
  if (found.length > 1)
    throw ambiguous(
      'source',
      name,
      found.map(({ id }) => id),
    );
  if (found[0]) return found[0];
  throw new Problem('no-such-source', {
    cause: `No source has the id or path "${clip(name, 200)}".`,
    remedy: '`candor sources` lists them.',
  });
}

/** In the table's order, after the key. */
const COLUMNS = [
  'id',
  'is_named',
  'is_followed',
  'revision',
  'path',
  'format',
  'generation',
  'offset',
  'state',
  'why',
  'is_gap',
  'stamp',
  'opening',
] as const satisfies (keyof SourceRow)[];

/** Returns the row with its key. */
export function saveSource(db: Database, row: SourceRow): SourceRow {
  if (row.is_followed) db.run('UPDATE sources SET is_followed = 0 WHERE path = ? AND key <> ?', row.path, row.key);
  const sql = `INSERT OR REPLACE INTO sources VALUES (?${', ?'.repeat(COLUMNS.length)})`;
  return { ...row, key: db.run(sql, row.key || null, ...COLUMNS.map((column) => row[column])).id };
}

/** Only for a row from which nothing was ever recorded. */
export function dropSource(db: Database, key: number): void {
  db.run('DELETE FROM sources WHERE key = ?', key);
}

export function replayOf(db: Database, { key, offset }: SourceRow): ReplayState | undefined {
  if (offset === 0) return undefined;
  type Row = { time: number | null; states: string; hashes: Uint8Array };
  const row = db.first<Row>('SELECT * FROM replays WHERE source = ?', key);
  if (!row) throw new Error('its replay checkpoint is missing');
  return { checkpoint: { offset, hashes: row.hashes }, ...JSON.parse(row.states), time: row.time ?? undefined };
}

export function saveReplay(db: Database, key: number, { checkpoint, time, ...states }: ReplayState): void {
  const sql = 'INSERT OR REPLACE INTO replays VALUES (?, ?, ?, ?)';
  // The driver binds an empty blob as NULL.
  if (checkpoint.offset > 0) db.run(sql, key, time ?? null, JSON.stringify(states), checkpoint.hashes);
}

/** Copies of a spool other than the one that is followed. While they stay as they were, they hold nothing new. */
export function leftCopies(db: Database): Map<string, Stamp> {
  const rows = db.all<{ path: string; stamp: string }>('SELECT * FROM left_copies');
  return new Map(rows.map(({ path, stamp }) => [path, JSON.parse(stamp)]));
}

export function leaveCopy(db: Database, { path, stamp }: Pick<SourceRow, 'path' | 'stamp'>): void {
  // Nothing will look at it again to settle its stamp.
  const settled = stamp && JSON.stringify({ ...JSON.parse(stamp), settled: true });
  if (settled) db.run('INSERT OR REPLACE INTO left_copies VALUES (?, ?)', path, settled);
}

export const followedFolders = (db: Database): FollowedFolder[] => db.all('SELECT * FROM folders ORDER BY path');

const historyName = (path: string): string => `folder ${path}`;

export function folderHistory(db: Database, path: string): FolderHistory | undefined {
  const json = db.value<string>('SELECT value FROM meta WHERE name = ?', historyName(path));
  return json === undefined ? undefined : JSON.parse(json);
}

export function followFolder(db: Database, { path, agent, format }: FollowedFolder, history: FolderHistory): void {
  db.run('INSERT OR REPLACE INTO folders VALUES (?, ?, ?)', path, agent, format);
  db.run('INSERT OR REPLACE INTO meta VALUES (?, ?)', historyName(path), JSON.stringify(history));
}

export function forgetFolder(db: Database, path: string): void {
  db.run('DELETE FROM folders WHERE path = ?', path);
  db.run('DELETE FROM meta WHERE name = ?', historyName(path));
}

export function toSource({ id, path, format, generation, offset, state, why, is_followed }: SourceRow): Source {
  const source: Source = { id, path, format, generation, offset, state };
  return { ...source, ...(why ? { why } : {}), ...(is_followed ? {} : { forgotten: true }) };
}
