// Brings a database to this build's schema, or says why it cannot be used.
import { build } from '../../platform/build.ts';
import { Problem } from '../../protocol/problem.ts';
import type { Connection } from './connection.ts';
import { MIGRATIONS } from './schema.ts';

const OLDEST_SERVER = 15;
/** "Cndr", for the advisory lock on which first pushes take turns. */
const MIGRATION_LOCK = 0x436e6472;

/** 0 for a database that has no store yet. */
async function versionOf(store: Connection): Promise<number> {
  // Asked of the catalogue's rows, which show what another session has just committed. Its cache may not yet.
  const { server, encoding, exists } = await store.one<{ server: number; encoding: string; exists: boolean }>(
    `SELECT current_setting('server_version_num')::integer / 10000 AS server,
       current_setting('server_encoding') AS encoding,
       EXISTS (SELECT FROM pg_tables WHERE schemaname = 'candor' AND tablename = 'versions')`,
  );
  if (server < OLDEST_SERVER || !/^(UTF8|SQL_ASCII)$/.test(encoding))
    throw new Problem('store-unavailable', {
      cause: `${store.name} is PostgreSQL ${server} with the encoding ${encoding}.`,
      remedy: `Use PostgreSQL ${OLDEST_SERVER} or later, and a database in UTF8.`,
    });
  if (!exists) return 0;
  const { version } = await store.one<{ version: number }>(
    'SELECT coalesce(max(version), 0) AS version FROM candor.versions',
  );
  // guard: store-too-new
  if (version <= MIGRATIONS.length) return version;
  throw new Problem('store-too-new', {
    cause: `${store.name} has version ${version} of the store's tables, and build ${build.id} knows ${MIGRATIONS.length}.`,
    remedy: 'Upgrade Candor, and restart what runs it. The store has not been touched.',
  });
}

/** For a question, which changes nothing. */
export async function requireCurrent(store: Connection): Promise<void> {
  const version = await versionOf(store);
  if (version === MIGRATIONS.length) return;
  throw new Problem('no-such-store', {
    cause: `${store.name} ${version === 0 ? 'holds no team store' : "has an earlier version of the store's tables"}.`,
    remedy: "Check the database's name. Its owner makes or upgrades a store with `candor push --schema-only`.",
  });
}

export async function migrate(store: Connection): Promise<void> {
  if ((await versionOf(store)) === MIGRATIONS.length) return;
  await store.transaction('write', async () => {
    await store.all('SELECT pg_advisory_xact_lock($1)', MIGRATION_LOCK);
    const version = await versionOf(store);
    if (version === 0)
      await store.all('CREATE SCHEMA candor; CREATE TABLE candor.versions (version integer PRIMARY KEY)');
    for (const [done, sql] of MIGRATIONS.entries())
      if (done >= version) await store.all(`${sql}; INSERT INTO candor.versions VALUES (${done + 1})`);
  });
}
