import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { environment } from '../../support/command.ts';
import { writeFiles } from '../../support/scratch.ts';
import type { EntryPoint } from '../gate.ts';
import { ANSWER_MS } from '../installed-cli.ts';
import { askEditAsk, callersInJson } from '../shop.ts';

/** It answers a line at a time, so that one open index lives through the edit. */
const CONSUMER = `
import { createInterface } from 'node:readline';
import { openIndex } from 'candor-mcp';

const index = openIndex({ root: process.argv[2] });
for await (const symbol of createInterface({ input: process.stdin })) {
  console.log(JSON.stringify(await index.callers(symbol)));
}
await index.close();
`;

export const library: EntryPoint = {
  name: 'library',
  needs: 'installed',
  async check({ supply, shop, env, cleanUps }) {
    writeFiles(supply, { 'consumer.mjs': CONSUMER });
    const child = spawn(process.execPath, ['consumer.mjs', shop], {
      cwd: supply,
      env: environment(env),
      timeout: ANSWER_MS,
    });
    let errors = '';
    const note = (error: unknown): void => {
      errors += `${error}\n`;
    };
    child.on('error', note).stderr.on('data', note);
    child.stdin.on('error', note);
    const ended = new Promise((resolve) => child.once('close', (status, signal) => resolve(status ?? signal)));
    cleanUps.push(() => {
      child.kill('SIGKILL');
      return ended;
    });

    const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
    await askEditAsk(shop, 'none', async (symbol) => {
      child.stdin.write(`${symbol}\n`);
      const { done, value } = await lines.next();
      if (done) assert.fail(`The program ended (${await ended}) without an answer.\n${errors}`);
      return callersInJson(value);
    });
    child.stdin.end();
    const status = await ended;
    assert.equal(status, 0, `The program did not end cleanly after close(): ${status}\n${errors}`);
  },
};
