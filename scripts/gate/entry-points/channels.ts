import assert from 'node:assert/strict';
import { join } from 'node:path';
import { run } from '../../support/command.ts';
import type { EntryPoint } from '../gate.ts';
import { ANSWER_MS, InstalledCli } from '../installed-cli.ts';
import { callTool, connectMcp } from '../installed-mcp.ts';
import { packageIn } from '../package.ts';

/** The example bot, the CLI and MCP take turns on one chat. */
export const channels: EntryPoint = {
  name: 'channels',
  needs: 'installed',
  async check(trial) {
    const { supply, shop, env } = trial;
    const cli = new InstalledCli(trial);
    await cli.run('channel', 'project', 'add', 'shop', '.');
    const input = '/switch-project shop\nwhere is total\n';
    const said = await run(process.execPath, [join(packageIn(supply), 'examples/bot.mjs')], {
      cwd: shop,
      env,
      input,
      timeoutMs: ANSWER_MS,
    });
    assert.match(said, /total is at web\/cart\.ts:2/);

    const server = await connectMcp(trial, '--tools', 'all');
    const { receipt } = await callTool(server, 'channel_route', { channel: 'terminal', chat: 'me', text: '/new' });
    assert.equal(receipt.channel?.revision, 2);
    assert.equal(JSON.parse(await cli.run('channel', 'get', 'terminal', 'me', '--json')).result.revision, 2);
  },
};
