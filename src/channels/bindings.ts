// Each chat's revisions.
import { randomUUID } from 'node:crypto';
import type { Database } from '../platform/sqlite.ts';
import type { Binding, Revision } from '../protocol/channel-results.ts';
import { Problem } from '../protocol/problem.ts';

export type Chat = Pick<Binding, 'channel' | 'chat'>;
export type Change = Partial<Pick<Binding, 'session' | 'project'>>;

const COLUMNS = 'channel, chat, session, project';
const OF_CHAT = 'FROM revisions WHERE channel = ? AND chat = ?';

export const newSession = (): string => randomUUID();

/** The binding as it is, or as it was at a revision. */
export function bindingOf(
  db: Database,
  { channel, chat }: Chat,
  revision = Number.MAX_SAFE_INTEGER,
): Binding | undefined {
  const row = db.first<Binding>(
    `SELECT ${COLUMNS}, revision ${OF_CHAT} AND revision <= ? ORDER BY revision DESC LIMIT 1`,
    channel,
    chat,
    revision,
  );
  return row && { ...row };
}

export function allBindings(db: Database, channel: string | undefined): Binding[] {
  // Beside `max`, SQLite takes the other columns from the row that has it.
  const sql = `SELECT ${COLUMNS}, max(revision) AS revision FROM revisions ${channel === undefined ? '' : 'WHERE channel = ?'}
    GROUP BY channel, chat ORDER BY channel, chat`;
  return db.all<Binding>(sql, ...(channel === undefined ? [] : [channel])).map((row) => ({ ...row }));
}

export function historyOf(db: Database, { channel, chat }: Chat): Revision[] {
  const rows = db.all<Omit<Revision, 'time'> & { time: number }>(
    `SELECT ${COLUMNS}, revision, time, cause ${OF_CHAT} ORDER BY revision`,
    channel,
    chat,
  );
  return rows.map((row) => ({ ...row, time: new Date(row.time).toISOString() }));
}

/** Adds the revision after `now`, which must have been read in this transaction. */
export function revise(
  db: Database,
  { channel, chat }: Chat,
  now: Binding | undefined,
  change: Change,
  cause: Revision['cause'],
): Binding {
  const { session = now?.session ?? newSession(), project = now?.project ?? null } = change;
  const revision = (now?.revision ?? 0) + 1;
  db.run(
    'INSERT INTO revisions VALUES (?, ?, ?, ?, ?, ?, ?)',
    channel,
    chat,
    revision,
    session,
    project,
    Date.now(),
    cause,
  );
  return { channel, chat, session, project, revision };
}

export function checkRevision(now: Binding | undefined, expected: number | undefined): void {
  const revision = now?.revision ?? 0;
  if (expected === undefined || expected === revision) return;
  throw new Problem('revision-conflict', {
    cause: `The chat is at revision ${revision}, not ${expected}. Nothing was changed.`,
    remedy: 'Get its binding again, and decide from that.',
  });
}
