import assert from 'node:assert/strict';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import type { Receipt } from '../../../src/library/index.ts';
import { environment } from '../../support/command.ts';
import type { EntryPoint } from '../gate.ts';
import { InstalledCli } from '../installed-cli.ts';
import { askEditAsk, type Callers } from '../shop.ts';

async function callers(client: Client, symbol: string): Promise<Callers> {
  const { content, isError, _meta } = await client.callTool({ name: 'callers', arguments: { symbol } });
  const text = content.map((part) => (part.type === 'text' ? part.text : '')).join('\n');
  assert.ok(!isError, text);
  const receipt = _meta?.['candor/receipt'] as Receipt | undefined;
  assert.ok(receipt, 'The answer has no receipt.');
  return { places: text.match(/^\S+:\d+/gm) ?? [], receipt };
}

export const mcp: EntryPoint = {
  name: 'mcp',
  needs: 'installed',
  async check(trial) {
    const { path } = new InstalledCli(trial);
    const client = new Client({ name: 'gate', version: '1.0.0' });
    trial.cleanUps.push(() => client.close());
    await client.connect(
      new StdioClientTransport({ command: path, args: ['mcp'], cwd: trial.shop, env: environment(trial.env) }),
    );

    const tools = (await client.listTools()).tools.map(({ name }) => name);
    assert.ok(tools.includes('callers'), `The tools are: ${tools.join(', ')}.`);
    await askEditAsk(trial.shop, 'matched', (symbol) => callers(client, symbol));
  },
};
