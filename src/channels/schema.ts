// The channel store's tables. A released migration never changes: add the next one, and a fixture written by it.
import { build } from '../platform/build.ts';
import type { StoreFormat } from '../platform/durable.ts';
import { Problem } from '../protocol/problem.ts';

export function damaged(path: string, why: string): Problem {
  return new Problem('channels-damaged', {
    cause: `${path} is damaged: ${why}. It is left as it is, and no chat is routed.`,
    remedy:
      'Run `candor restore FILE --only channels`. With no backup, move the files `channels.*` elsewhere and restart, to begin anew. Meanwhile `candor backup --only ledger` works.',
  });
}

// A chat's binding is its last revision, so a change is one new row and the history cannot disagree with it.
const FIRST = `
  CREATE TABLE revisions (
    channel TEXT, chat TEXT, revision INTEGER, session TEXT NOT NULL, project TEXT,
    time INTEGER NOT NULL, cause TEXT NOT NULL, PRIMARY KEY (channel, chat, revision)
  ) WITHOUT ROWID;
  CREATE TABLE projects (name TEXT PRIMARY KEY, path TEXT NOT NULL) WITHOUT ROWID;
  CREATE TABLE deliveries (
    key INTEGER PRIMARY KEY, channel TEXT NOT NULL, chat TEXT NOT NULL, message TEXT NOT NULL,
    time INTEGER NOT NULL, revision INTEGER NOT NULL, answer TEXT NOT NULL, UNIQUE (channel, chat, message)
  );`;

export const FORMAT: StoreFormat = {
  // "CdrC".
  applicationId: 0x43647243,
  migrations: [(db) => db.exec(FIRST)],
  foreign: (path) => damaged(path, 'it is a database, but not a channel store'),
  tooNew: (path, version) =>
    new Problem('channels-too-new', {
      cause: `${path} has version ${version} of the channel tables, which build ${build.id} does not know.`,
      remedy: 'Upgrade Candor, and restart what runs it. The store has not been touched.',
    }),
};
