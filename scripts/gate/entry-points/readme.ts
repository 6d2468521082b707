import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import { environment, run } from '../../support/command.ts';
import { startPageServer } from '../../support/page-server.ts';
import { writeFiles } from '../../support/scratch.ts';
import type { EntryPoint } from '../gate.ts';

const SHOWN_ROOT = '/home/dev/candor';
/** `.ci/run` runs it, so it is not run again here. */
const TEST_COMMAND = 'npm test';

/** Each command of the page, with the lines of output that it shows for it. */
function examplesIn(page: string): { command: string; shown: string[] }[] {
  return [...page.matchAll(/^```sh\n(.*?)\n```\n(?:\n```text\n(.*?)\n```)?/gms)].flatMap(([, block = '', output]) =>
    block.split('\n').map((line) => ({
      command: line.replace(/ +#.*/, ''),
      shown: output?.split('\n').filter((each) => each !== '…') ?? [],
    })),
  );
}

/** The README's commands, in order, in a fresh clone, on a terminal, for a user who has one session of an agent. */
export const readme: EntryPoint = {
  name: 'readme',
  needs: 'source',
  async check({ folder, supply, env: own, cleanUps }) {
    const [clone, user, prefix] = [join(folder, 'candor'), join(folder, 'user'), join(folder, 'prefix')];
    await run('git', ['clone', '--quiet', supply, clone], { cwd: folder });
    const message = { role: 'user', content: 'Add retryWithBackoff' };
    const record = { type: 'user', uuid: 'u', sessionId: 's', cwd: clone, timestamp: '2026-01-01T00:00:00Z', message };
    writeFiles(user, { '.claude/projects/candor/s.jsonl': `${JSON.stringify(record)}\n` });
    const env = {
      ...own,
      // An empty variable counts as unset, so no real agent's folder can be reached.
      ...{ HOME: user, CLAUDE_CONFIG_DIR: '', CODEX_HOME: '', GEMINI_CLI_HOME: '' },
      PATH: join(prefix, 'bin') + delimiter + environment().PATH,
      npm_config_prefix: prefix,
      npm_config_userconfig: process.env.npm_config_userconfig ?? join(homedir(), '.npmrc'),
      npm_config_cache: process.env.npm_config_cache ?? join(homedir(), '.npm'),
    };
    const options = { cwd: clone, env };
    const examples = examplesIn(readFileSync(join(clone, 'README.md'), 'utf8'));
    assert.ok(examples.some(({ command }) => command === TEST_COMMAND));
    assert.ok(readFileSync(join(clone, '.ci/run'), 'utf8').includes(`\n${TEST_COMMAND}\n`));

    let outputs = '';
    for (const { command, shown } of examples.filter((each) => each.command !== TEST_COMMAND)) {
      if (command === 'candor ui') {
        const { url, stop } = await startPageServer(['candor'], { cwd: clone, env: environment(env) });
        cleanUps.push(stop);
        assert.equal((await fetch(url)).status, 200);
        continue;
      }
      const typed = command === 'candor setup' ? 'y\n' : '';
      const output = await run('script', ['-qec', command, '/dev/null'], { ...options, input: typed });
      if (outputs === '')
        cleanUps.push(() => run(process.execPath, ['dist/cli.cjs', 'daemon', 'stop', '--all'], options));
      outputs += output;
      for (const line of shown)
        assert.ok(output.includes(line.replace(SHOWN_ROOT, clone)), `\`${command}\` does not print ${line}\n${output}`);
    }
    assert.match(outputs, /Add retryWithBackoff.*Verified 1 event/s);
  },
};
