import { expect, test } from 'vitest';
import { Repositories } from '../../src/ledger/repositories.ts';
import { Sandbox } from '../support/sandbox.ts';

test('a folder that has gone belongs to the repository above it, unless that has another remote', async () => {
  const repo = new Sandbox().repo({ 'a.py': '' });
  const root = repo.git('rev-parse', 'HEAD');
  const locate = () => new Repositories(async () => [], expect.fail).locate(repo.at('old'), 'https://example.com/shop');
  expect(await locate(), 'the repository of a deleted folder').toMatchObject({
    top: repo.path,
    id: { root, remote: 'example.com/shop' },
  });
  repo.git('remote', 'add', 'origin', 'https://example.com/notes');
  expect(await locate()).toEqual({ folder: repo.at('old'), id: { remote: 'example.com/shop' } });
});
