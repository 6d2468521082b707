import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { DoctorResult } from '../../../src/protocol/installation-results.ts';
import { run } from '../../support/command.ts';
import { writeFiles } from '../../support/scratch.ts';
import type { EntryPoint } from '../gate.ts';
import { ANSWER_MS, InstalledCli } from '../installed-cli.ts';

const SETTINGS = { '.claude.json': '{ "theme": "dark" }\n', '.codex/config.toml': '# mine\nmodel = "o3"\n' };

export const setup: EntryPoint = {
  name: 'setup',
  needs: 'installed',
  async check(trial) {
    const user = join(trial.folder, 'user');
    writeFiles(user, SETTINGS);
    // An empty variable counts as unset, so no real agent's folder can be reached.
    const env = { ...trial.env, HOME: user, CLAUDE_CONFIG_DIR: '', CODEX_HOME: '', GEMINI_CLI_HOME: '' };
    const cli = new InstalledCli(trial);
    const candor = (...args: string[]): Promise<string> =>
      run(cli.path, args, { cwd: user, env, timeoutMs: ANSWER_MS });

    await candor('setup', '--yes');
    const { result }: { result: DoctorResult } = JSON.parse(await candor('doctor', '--json'));
    const said = (name: string): string =>
      result.items.flatMap(({ check, state, detail }) => (check === name ? `${state}: ${detail}` : [])).join('\n');
    for (const agent of ['claude', 'codex']) assert.match(said(agent), /^ok: .* starts, and is this build$/);
    assert.match(said('recorder'), /^ok: it is running/);
    assert.match(said('ripgrep'), /^ok/);

    await candor('setup', '--remove', '--yes');
    for (const [name, text] of Object.entries(SETTINGS)) assert.equal(readFileSync(join(user, name), 'utf8'), text);
    assert.deepEqual(await cli.daemons(), []);
  },
};
