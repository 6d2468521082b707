import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { environment } from '../../../support/command.ts';
import { ANSWER_MS, type InstalledCli } from '../../installed-cli.ts';
import type { Trial } from '../../trial.ts';

/** `record --watch` takes a line that is written while it runs, and answers at Ctrl-C. */
export async function checkWatch(trial: Trial, cli: InstalledCli): Promise<void> {
  const spool = join(trial.folder, 'watched.jsonl');
  appendFileSync(spool, '{"text":"before"}\n');
  const child = spawn(cli.path, ['record', spool, '--format', 'jsonl', '--watch', '--json'], {
    cwd: trial.shop,
    env: environment(trial.env),
    timeout: ANSWER_MS,
    killSignal: 'SIGKILL',
  });
  trial.cleanUps.push(async () => child.kill('SIGKILL'));

  async function follow(): Promise<string> {
    let said = '';
    for await (const line of createInterface(child.stderr)) {
      if (line.includes('Watching')) appendFileSync(spool, '{"text":"quince"}\n');
      else if (said.includes('Watching') && line.includes('Added 1 event')) child.kill('SIGINT');
      said += `${line}\n`;
    }
    return said;
  }

  const [[status], answer, said] = await Promise.all([once(child, 'close'), text(child.stdout), follow()]);
  assert.equal(status, 0, `\`record --watch\` ended with status ${status}\n${said}${answer}`);
  assert.equal(JSON.parse(answer).result.added, 2);
  assert.equal(JSON.parse(await cli.run('search', 'quince', '--json')).result.total, 1);
}
