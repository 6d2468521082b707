import { expect, test } from 'vitest';
import { PASSWORD } from '../support/misread.ts';
import { useCluster } from '../support/team.ts';
import { conversation, openMisread } from '../support/upgrade.ts';

const team = useCluster();

test('a push finishes the upgrade first, and the store shows the sessions as the ledger does', async () => {
  const store = (await team.store()).url('ada');
  const { ledger } = openMisread('misread-2', { waitSeconds: 1e-6 });
  await ledger.checkpoint({ newOrigin: true });
  await ledger.push(store, { allRepos: true });
  const found = await ledger.search(`p${PASSWORD}`, { store });
  expect(found.result.total, 'events in the store that hold the secret').toBe(0);
  for (const id of ['main', 'main/a1', 'gemini'])
    expect(await conversation(ledger, id, { store })).toEqual(await conversation(ledger, id));
  const { items, total } = (await ledger.session('main', { store })).result;
  const index = items.findIndex(({ kind }) => kind === 'edit');
  expect((await ledger.session(items[index].id, { store })).result).toMatchObject({
    index,
    session: { events: total },
  });
  expect((await ledger.verify({ store })).result.events).toBe((await ledger.verify()).result.events);
});
