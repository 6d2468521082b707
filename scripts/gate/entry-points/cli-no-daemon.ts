import assert from 'node:assert/strict';
import type { EntryPoint } from '../gate.ts';
import { InstalledCli } from '../installed-cli.ts';
import { askEditAsk } from '../shop.ts';

export const cliNoDaemon: EntryPoint = {
  name: 'cli-no-daemon',
  needs: 'installed',
  async check(trial) {
    const cli = new InstalledCli(trial);
    await askEditAsk(trial.shop, 'none', (symbol) => cli.callers(symbol, '--no-daemon'));
    assert.deepEqual(await cli.daemons(), [], '`--no-daemon` left a daemon running.');
  },
};
