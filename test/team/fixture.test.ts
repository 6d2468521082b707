// Stores that released versions wrote. See ../fixtures/README.md.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { machine, useCluster } from '../support/team.ts';

const FIXTURES = join(import.meta.dirname, '../fixtures');
const team = useCluster();

test.for(readdirSync(FIXTURES).filter((name) => name.startsWith('team-')))(
  '%s, restored from its dump, verifies, gives the answers that it gave, and takes more',
  async (name) => {
    const expected = JSON.parse(readFileSync(join(FIXTURES, name, 'expected.json'), 'utf8'));
    const url = await team.cluster.database('keeper');
    await team.cluster.sql(url('keeper'), gunzipSync(readFileSync(join(FIXTURES, name, 'store.sql.gz'))).toString());
    const { ledger, say } = machine();
    const store = url('ada');
    await ledger.push(url('keeper'), { schemaOnly: true });

    expect((await ledger.verify({ store })).result).toMatchObject(expected.verified);
    const sessions = (await ledger.sessions({ store })).result.items;
    expect(sessions).toMatchObject(expected.sessions);
    const events = await Promise.all(
      sessions.map(async ({ id }) => (await ledger.session(id, { store })).result.items),
    );
    expect(events.flat()).toMatchObject(expected.events);
    expect((await ledger.secrets({ store })).result).toMatchObject(expected.secrets);
    expect((await ledger.search('税率', { store })).result.total).toBe(1);

    await say('new', ['marmalade']);
    await ledger.push(store, { allRepos: true });
    expect((await ledger.verify({ store })).result.events).toBe(expected.verified.events + 1);
  },
);
