import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { buildIdOf } from '../../build-id.ts';
import type { EntryPoint } from '../gate.ts';
import { InstalledCli } from '../installed-cli.ts';
import { packageIn } from '../package.ts';
import { askEditAsk } from '../shop.ts';

export const buildId: EntryPoint = {
  name: 'build-id',
  needs: 'installed',
  async check(trial) {
    const installed = packageIn(trial.supply);
    const read = (path: string) => JSON.parse(readFileSync(join(installed, path), 'utf8'));
    const hashed = buildIdOf(join(installed, 'dist'), read('package.json').version);
    const expectId = (who: string, claimed: unknown): void =>
      assert.equal(claimed, hashed, `${who} says ${claimed}, but the installed code hashes to ${hashed}.`);

    expectId('build.json', read('dist/build.json').id);
    const cli = new InstalledCli(trial);
    expectId('--version', (await cli.run('--version')).trim());
    for (const { build, daemon } of await askEditAsk(trial.shop, 'matched', (symbol) => cli.callers(symbol))) {
      expectId('A receipt', build);
      expectId('The daemon', 'build' in daemon ? daemon.build : undefined);
    }
  },
};
