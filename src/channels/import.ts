// Takes a state file's bindings into the store.
import type { Database } from '../platform/sqlite.ts';
import type { ImportResult } from '../protocol/channel-results.ts';
import { historyOf, revise } from './bindings.ts';
import type { StateFile } from './state-file.ts';

/**
 * The file's entries have no times, and copying it makes it look new. So it is known to be the newer one only against
 * an earlier import of a file.
 */
export function importChats(db: Database, channel: string, { chats, modifiedMs }: StateFile): ImportResult {
  const result: ImportResult = { channel, imported: 0, unchanged: 0, kept: 0, keptChats: [] };
  for (const [chat, { session, project = null }] of chats) {
    const now = historyOf(db, { channel, chat }).at(-1);
    if (now && now.session === (session ?? now.session) && now.project === project) result.unchanged++;
    else if (now && !(now.cause === 'import' && modifiedMs > Date.parse(now.time)))
      result.kept = result.keptChats.push(chat);
    else {
      revise(db, { channel, chat }, now, { session, project }, 'import');
      result.imported++;
    }
  }
  return result;
}
