import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Answer } from '../../src/protocol/receipt.ts';
import type { DaemonInfo, List } from '../../src/protocol/results.ts';
import { run } from '../support/command.ts';
import { executableIn } from './package.ts';
import { type Callers, callersInJson } from './shop.ts';
import type { Trial } from './trial.ts';

export const ANSWER_MS = 60_000;

/** The installed executable, run in a trial's repository. The trial's daemons are stopped when it ends. */
export class InstalledCli {
  readonly path: string;

  constructor(
    private readonly trial: Trial,
    project: string = trial.supply,
  ) {
    this.path = executableIn(project);
    trial.cleanUps.push(async () => {
      // An executable too broken to make its cache has started no daemon, and could not be asked to stop one.
      if (existsSync(join(trial.env.CANDOR_HOME, 'cache'))) await this.run('daemon', 'stop', '--all');
    });
  }

  run(...args: string[]): Promise<string> {
    return run(this.path, args, { cwd: this.trial.shop, env: this.trial.env, timeoutMs: ANSWER_MS });
  }

  async callers(symbol: string, ...flags: string[]): Promise<Callers> {
    return callersInJson(await this.run('callers', symbol, '--json', ...flags));
  }

  async daemons(): Promise<DaemonInfo[]> {
    const { result }: Answer<List<DaemonInfo>> = JSON.parse(await this.run('daemon', 'status', '--all', '--json'));
    return result.items;
  }
}
