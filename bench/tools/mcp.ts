// A real MCP client in front of a tool's server.
import { type CallToolResult, Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { ProcessTree } from '../measure/process-tree.ts';
import type { Instance, Lookup } from './tool.ts';

export interface McpSession {
  /** The server, its daemon and their children. */
  tree: ProcessTree;
  /** Any tool. Rejects if the answer is an error. */
  call(name: string, input?: Record<string, unknown>): Promise<CallToolResult>;
  /** The text of an answer that the tool's `accept` has passed. */
  ask(lookup: Lookup, symbol: string): Promise<string>;
}

export const textOf = ({ content }: CallToolResult): string =>
  content.map((part) => (part.type === 'text' ? part.text : '')).join('\n');

/** Starts the server, and afterwards ends it with everything that it started. */
export async function withMcp<T>(
  instance: Instance,
  root: string,
  work: (session: McpSession) => Promise<T>,
): Promise<T> {
  const { file, ...options } = instance.mcp(root);
  const transport = new StdioClientTransport({ command: file, ...options, stderr: 'inherit' });
  const client = new Client({ name: 'candor-bench', version: '1' });
  const tree = new ProcessTree();

  const call: McpSession['call'] = async (name, input = {}) => {
    const result = await client.callTool({ name, arguments: input });
    if (result.isError) throw new Error(`${name} ${JSON.stringify(input)} failed: ${textOf(result)}`);
    return result;
  };

  const ask: McpSession['ask'] = async (lookup, symbol) => {
    const request = instance.toolCall(lookup, symbol);
    const result = await call(request.name, request.arguments);
    if (instance.accept) tree.add(instance.accept(result));
    return textOf(result);
  };

  try {
    await client.connect(transport);
    if (transport.pid) tree.add(transport.pid);
    return await work({ tree, call, ask });
  } finally {
    // In this order: a daemon can be found as the server's child only while the server lives.
    await tree.end();
    await client.close();
  }
}
