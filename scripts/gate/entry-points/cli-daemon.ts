import assert from 'node:assert/strict';
import type { EntryPoint } from '../gate.ts';
import { InstalledCli } from '../installed-cli.ts';
import { askEditAsk } from '../shop.ts';

export const cliDaemon: EntryPoint = {
  name: 'cli-daemon',
  needs: 'installed',
  async check(trial) {
    const cli = new InstalledCli(trial);
    const receipts = await askEditAsk(trial.shop, 'matched', (symbol) => cli.callers(symbol));

    const answered = new Set(receipts.map(({ daemon }) => ('pid' in daemon ? daemon.pid : undefined)));
    const running = (await cli.daemons()).map(({ pid }) => pid);
    assert.deepEqual([...answered], running, `Daemons [${[...answered]}] answered, and [${running}] are running.`);

    // Ripgrep is installed beside the bundle, and only this question cannot do without it.
    assert.match(await cli.run('grep', 'return 3'), /billing\/fees\.py:2/);

    await cli.run('daemon', 'stop');
    assert.deepEqual(await cli.daemons(), [], '`daemon stop` left a daemon running.');
  },
};
