import assert from 'node:assert/strict';
import { environment } from '../../support/command.ts';
import { startPageServer } from '../../support/page-server.ts';
import type { EntryPoint } from '../gate.ts';
import { InstalledCli } from '../installed-cli.ts';

/** The page's files are shipped, and its questions reach the index and the ledger. */
export const ui: EntryPoint = {
  name: 'ui',
  needs: 'installed',
  async check(trial) {
    const { url, stop } = await startPageServer([new InstalledCli(trial).path], {
      cwd: trial.shop,
      env: environment(trial.env),
    });
    trial.cleanUps.push(stop);
    const page = await (await fetch(url)).text();
    const assets = [...page.matchAll(/(?:src|href)="(.+?)"/g)].map(([, name]) => name);
    assert.equal(assets.length, 3);
    for (const name of assets) assert.equal((await fetch(url + name)).status, 200, name);
    const reply = await fetch(`${url}api/why?input=${JSON.stringify({ target: 'web/tax.ts:rate' })}`);
    assert.match(await reply.text(), /"state":"unrecorded"/);
    assert.match(await (await fetch(`${url}api/verify`)).text(), /"events":0/);
    assert.equal((await fetch(new URL('/', url))).status, 401);
  },
};
