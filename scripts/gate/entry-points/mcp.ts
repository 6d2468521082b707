import assert from 'node:assert/strict';
import type { EntryPoint } from '../gate.ts';
import { callTool, connectMcp } from '../installed-mcp.ts';
import { askEditAsk } from '../shop.ts';

export const mcp: EntryPoint = {
  name: 'mcp',
  needs: 'installed',
  async check(trial) {
    const client = await connectMcp(trial);
    const tools = (await client.listTools()).tools.map(({ name }) => name);
    assert.ok(tools.includes('callers'), `The tools are: ${tools.join(', ')}.`);
    await askEditAsk(trial.shop, 'matched', async (symbol) => {
      const { text, receipt } = await callTool(client, 'callers', { symbol });
      return { places: text.match(/^\S+:\d+/gm) ?? [], receipt };
    });
  },
};
