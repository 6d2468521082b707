// The MCP stdio server. It touches no tree until a tool is called, so `initialize` is answered at once.
import {
  type CallToolResult,
  isInputRequiredResult,
  ProtocolError,
  ProtocolErrorCode,
  Server,
} from '@modelcontextprotocol/server';
import { StdioServerTransport, serveStdio } from '@modelcontextprotocol/server/stdio';
import { Client } from '../app/client.ts';
import { permittedRoot } from '../app/permitted-root.ts';
import { receiptOf } from '../app/receipt.ts';
import { RecorderKeeper } from '../app/setup/auto-record.ts';
import { build } from '../platform/build.ts';
import { errorMessage } from '../platform/errors.ts';
import { LIMITS } from '../protocol/limits.ts';
import { type OperationName, operation } from '../protocol/operations.ts';
import { checkInput, type InputOf } from '../protocol/parameters.ts';
import { toFailure } from '../protocol/problem.ts';
import type { Progress, Reply } from '../protocol/receipt.ts';
import { replyText } from '../protocol/render/reply.ts';
import { boundedRequests } from './bounded-requests.ts';
import { ClientRoots, type Declared } from './roots.ts';
import { answererOf, INSTRUCTIONS, listTools, TOOL_PARAMETERS, toolOperations } from './tools.ts';

interface Options {
  root?: string;
  db?: string;
  useDaemon: boolean;
  /** Whether the tools that write are offered. */
  hasExtras: boolean;
}

interface Backend {
  client: Client;
  /** Left out where daemons are turned off. */
  keeper?: RecorderKeeper;
}

const PARENT_CHECK_MS = 2000;
const PROGRESS_MS = 250;

async function callTool(
  { client, keeper }: Backend,
  options: Options,
  name: OperationName,
  args: unknown,
  declared: Declared,
  onProgress: (progress: Progress) => void,
): Promise<CallToolResult> {
  let budget: number | undefined;
  let reply: Reply;
  try {
    const { parameters, scope } = operation(name);
    const checked = checkInput({ ...parameters, ...TOOL_PARAMETERS }, args ?? {});
    const {
      root: asked,
      budget: given,
      ...input
    } = checked as InputOf<typeof TOOL_PARAMETERS> & { all?: boolean; limit?: number };
    // Asking for a number of items, or for all, overrides the default budget.
    budget = given ?? (input.all || input.limit ? undefined : LIMITS.mcpCharacters);
    const paging = given && 'limit' in parameters && !input.limit ? { limit: Math.ceil(given / 10) } : {};
    // Channels belong to no tree, so they also work from a folder that is no root.
    const permitted =
      scope === 'channel' ? undefined : await permittedRoot({ fixed: options.root, declared: declared.folders, asked });
    // guard: history-limit
    const caller = { origin: 'mcp', limitedTo: permitted?.historyOf } as const;
    reply = await client.call(
      name,
      { ...input, ...paging },
      { root: permitted?.root, db: options.db, budget, onProgress, caller },
    );
  } catch (error) {
    reply = { error: toFailure(error), receipt: receiptOf() };
  }
  for (const failure of [declared.failure, keeper?.failure])
    if (failure) reply.receipt.notes = [...(reply.receipt.notes ?? []), failure];
  keeper?.tend();
  const text = replyText(name, reply, { budget, continueWith: (cursor) => `cursor="${cursor}", or a larger budget` });
  return { content: [{ type: 'text', text }], isError: 'error' in reply, _meta: { 'candor/receipt': reply.receipt } };
}

function createServer(backend: Backend, options: Options): Server {
  const server = new Server(
    { name: 'candor', version: build.id },
    { capabilities: { tools: {} }, instructions: INSTRUCTIONS },
  );
  const roots = new ClientRoots(server);
  // The server is made for the client's first message, so this comes after the answer to that.
  backend.keeper?.tend();
  server.setRequestHandler('tools/list', () => ({ tools: listTools(options.hasExtras) }));
  server.setRequestHandler('tools/call', async ({ params }, context) => {
    const { mcpReq } = context;
    const name = toolOperations(options.hasExtras).get(params.name);
    if (!name) throw new ProtocolError(ProtocolErrorCode.InvalidParams, `There is no tool "${params.name}".`);
    const declared = await roots.get(context);
    if (isInputRequiredResult(declared)) return declared;
    const progressToken = mcpReq._meta?.progressToken;
    let reported = { at: 0, done: 0 };
    const onProgress = ({ done, total }: Progress): void => {
      if (progressToken === undefined || done <= reported.done || performance.now() - reported.at < PROGRESS_MS) return;
      reported = { at: performance.now(), done };
      mcpReq
        .notify({ method: 'notifications/progress', params: { progressToken, progress: done, total } })
        .catch(logError);
    };
    return callTool(backend, options, answererOf(name, params.arguments), params.arguments, declared, onProgress);
  });
  return server;
}

function logError(error: unknown): void {
  process.stderr.write(`candor mcp: ${errorMessage(error)}\n`);
}

/** Serves until the client closes the connection or dies. */
export async function serveMcp(options: Options): Promise<void> {
  const client = new Client({
    useDaemon: options.useDaemon,
    cleansUp: options.useDaemon,
    background: true,
    watches: true,
  });
  const keeper = options.useDaemon ? new RecorderKeeper() : undefined;
  serveStdio(() => createServer({ client, keeper }, options), {
    onerror: logError,
    transport: new StdioServerTransport(boundedRequests(process.stdin, process.stdout), process.stdout),
  });
  client.cleanUpSoon();
  const parent = process.ppid;
  await new Promise<void>((resolve) => {
    process.stdin.once('end', resolve).once('close', resolve);
    // Another process may hold the pipe open after the client has died.
    setInterval(() => process.ppid !== parent && resolve(), PARENT_CHECK_MS).unref();
  });
  await Promise.all([client.close(), keeper?.close()]);
  process.exit(0);
}
