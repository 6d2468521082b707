// Takes a state file's bindings into the store.
import type { Database } from '../platform/sqlite.ts';
import type { ImportResult } from '../protocol/channel-results.ts';
import { bindingOf, revise } from './bindings.ts';
import type { StateFile } from './state-file.ts';

/** The file's entries have no times, and a copy of an old file looks new. So no binding in the store is replaced. */
export function importChats(db: Database, channel: string, { chats }: StateFile): ImportResult {
  const result: ImportResult = { channel, imported: 0, unchanged: 0, kept: 0, keptChats: [] };
  for (const [chat, { session, project = null }] of chats) {
    const now = bindingOf(db, { channel, chat });
    if (!now) {
      revise(db, { channel, chat }, now, { session, project }, 'import');
      result.imported++;
    } else if (now.session === (session ?? now.session) && now.project === project) result.unchanged++;
    else result.kept = result.keptChats.push(chat);
  }
  return result;
}
