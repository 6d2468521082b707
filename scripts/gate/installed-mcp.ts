import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import type { Receipt } from '../../src/library/index.ts';
import { environment } from '../support/command.ts';
import { InstalledCli } from './installed-cli.ts';
import type { Trial } from './trial.ts';

export interface ToolAnswer {
  text: string;
  receipt: Receipt;
}

/** A real client of the installed server, which is closed when the trial ends. */
export async function connectMcp(trial: Trial, ...flags: string[]): Promise<Client> {
  const { path } = new InstalledCli(trial);
  const client = new Client({ name: 'gate', version: '1.0.0' });
  trial.cleanUps.push(() => client.close());
  const env = environment(trial.env);
  await client.connect(new StdioClientTransport({ command: path, args: ['mcp', ...flags], cwd: trial.shop, env }));
  return client;
}

/** Rejects if the answer is an error, or has no receipt. */
export async function callTool(client: Client, name: string, input: Record<string, string>): Promise<ToolAnswer> {
  const { content, isError, _meta } = await client.callTool({ name, arguments: input });
  const text = content.map((part) => (part.type === 'text' ? part.text : '')).join('\n');
  const receipt = _meta?.['candor/receipt'] as Receipt | undefined;
  if (isError || !receipt) throw new Error(isError ? text : 'The answer has no receipt.');
  return { text, receipt };
}
