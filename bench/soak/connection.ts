// An MCP client that starts its server again when that is killed, and repeats the call, as an agent would.
import { type CallToolResult, Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import type { Receipt } from '../../src/protocol/receipt.ts';
import type { Command } from '../command.ts';
import { textOf } from '../tools/mcp.ts';
import type { Tally } from './tally.ts';

/** More would be no chance kill, but a server that does not start. */
const MOST_TRIES = 5;

export const REPEATED = 'Calls repeated after their server was killed';

export class Connection {
  private client: Client | undefined;

  constructor(
    private readonly server: Command,
    private readonly tally: Tally,
  ) {}

  async call(
    name: string,
    input: Record<string, unknown>,
  ): Promise<{ text: string; isError: boolean; receipt: Receipt }> {
    const result = await this.untilAnswered(name, input);
    return {
      text: textOf(result),
      isError: result.isError === true,
      receipt: result._meta?.['candor/receipt'] as Receipt,
    };
  }

  async close(): Promise<void> {
    await this.client?.close();
  }

  private async untilAnswered(name: string, input: Record<string, unknown>): Promise<CallToolResult> {
    for (let tries = 1; ; tries++) {
      try {
        return await (this.client ?? (await this.connect())).callTool({ name, arguments: input });
      } catch (error) {
        // A server that is still there has hung, or has answered outside the protocol.
        if (tries === MOST_TRIES || !/closed|EPIPE|not connected/i.test(String(error))) throw error;
        await this.close();
        this.client = undefined;
        this.tally.count(REPEATED);
      }
    }
  }

  private async connect(): Promise<Client> {
    const { file, ...options } = this.server;
    this.client = new Client({ name: 'candor-soak', version: '1' });
    await this.client.connect(new StdioClientTransport({ command: file, ...options, stderr: 'inherit' }));
    return this.client;
  }
}
