import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { EntryPoint } from '../gate.ts';
import { InstalledCli } from '../installed-cli.ts';
import { installInto } from '../package.ts';
import { askEditAsk } from '../shop.ts';

export const gitUrl: EntryPoint = {
  name: 'git-url',
  needs: 'source',
  async check(trial) {
    // Scripts stay on: a clone has no `dist` until `prepare` builds it.
    const project = await installInto(join(trial.folder, 'project'), `git+${pathToFileURL(trial.supply)}`);
    const cli = new InstalledCli(trial, project);
    await askEditAsk(trial.shop, 'matched', (symbol) => cli.callers(symbol));
  },
};
