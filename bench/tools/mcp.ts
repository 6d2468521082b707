// A real MCP client in front of a tool's server.
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { ProcessTree } from '../measure/process-tree.ts';
import type { Instance, Lookup } from './tool.ts';

export interface McpSession {
  /** The server, its daemon and their children. */
  tree: ProcessTree;
  /** The answer's text. Rejects if it is an error. */
  ask(lookup: Lookup, symbol: string): Promise<string>;
}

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

  const ask: McpSession['ask'] = async (lookup, symbol) => {
    const result = await client.callTool(instance.toolCall(lookup, symbol));
    const text = result.content.map((part) => (part.type === 'text' ? part.text : '')).join('\n');
    if (result.isError) throw new Error(`${lookup} ${symbol} failed: ${text}`);
    if (instance.accept) tree.add(instance.accept(result));
    return text;
  };

  try {
    await client.connect(transport);
    if (transport.pid) tree.add(transport.pid);
    return await work({ tree, ask });
  } finally {
    // In this order: a daemon can be found as the server's child only while the server lives.
    await tree.end();
    await client.close();
  }
}
