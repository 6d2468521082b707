// What each message with an id was answered, so that a redelivery gets the same. The message's text is not kept.
import type { Database } from '../platform/sqlite.ts';
import type { Routed } from '../protocol/channel-results.ts';
import { DAY_MS } from '../protocol/dates.ts';
import { LIMITS } from '../protocol/limits.ts';
import type { Chat } from './bindings.ts';

/** Old rows go a few at a time, and more quickly than new ones come, so that no call pays for many. */
const PRUNE_EVERY = 64;
const PRUNED_AT_MOST = 256;

export type Delivery = Pick<Routed, 'revision' | 'command' | 'reply' | 'candidates'>;

export function findDelivery(db: Database, { channel, chat }: Chat, message: string): Delivery | undefined {
  const sql = 'SELECT revision, answer FROM deliveries WHERE channel = ? AND chat = ? AND message = ?';
  const row = db.first<{ revision: number; answer: string }>(sql, channel, chat, message);
  return row && { revision: row.revision, ...JSON.parse(row.answer) };
}

export function saveDelivery(
  db: Database,
  { channel, chat }: Chat,
  message: string,
  { revision, command, reply, candidates }: Delivery,
): void {
  const now = Date.now();
  const answer = JSON.stringify({ command, reply, candidates });
  // guard: redelivery-check
  const { id } = db.run(
    'INSERT INTO deliveries VALUES (NULL, ?, ?, ?, ?, ?, ?)',
    channel,
    chat,
    message,
    now,
    revision,
    answer,
  );
  if (id % PRUNE_EVERY !== 0) return;
  const oldest = `SELECT key FROM (SELECT key, time FROM deliveries ORDER BY key LIMIT ${PRUNED_AT_MOST}) WHERE time < ?`;
  db.run(`DELETE FROM deliveries WHERE key IN (${oldest})`, now - LIMITS.redeliveryDays * DAY_MS);
}
