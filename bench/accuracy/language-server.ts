// As much of the Language Server Protocol as it takes to ask questions over standard input and output.
import { spawn } from 'node:child_process';
import type { Command } from '../command.ts';
import { ProcessTree } from '../measure/process-tree.ts';

export interface LanguageServer {
  request<Result>(method: string, params: object): Promise<Result>;
  notify(method: string, params: object): void;
}

interface Message {
  id?: number;
  method?: string;
  result?: unknown;
  error?: { message: string };
}

/** Returns the function that takes each chunk of the stream. */
function unframe(receive: (message: Message) => void): (chunk: Buffer) => void {
  let held = Buffer.alloc(0);
  return (chunk) => {
    held = Buffer.concat([held, chunk]);
    for (let gap = held.indexOf('\r\n\r\n'); gap >= 0; gap = held.indexOf('\r\n\r\n')) {
      const start = gap + 4;
      const end = start + Number(/Content-Length: (\d+)/i.exec(held.toString('ascii', 0, gap))?.[1]);
      if (held.length < end) return;
      receive(JSON.parse(held.toString('utf8', start, end)) as Message);
      held = held.subarray(end);
    }
  };
}

/** Starts the server, and ends it afterwards. Rejects if it ends by itself. */
export async function withLanguageServer<T>(
  { file, args, cwd, env }: Command,
  work: (server: LanguageServer) => Promise<T>,
): Promise<T> {
  const child = spawn(file, args, { cwd, env, stdio: ['pipe', 'pipe', 'inherit'] });
  const tree = new ProcessTree();
  if (child.pid) tree.add(child.pid);
  const waiting = new Map<number, (reply: Message) => void>();
  let lastId = 0;

  function send(message: object): void {
    const body = JSON.stringify({ jsonrpc: '2.0', ...message });
    child.stdin.write(`Content-Length: ${Buffer.byteLength(body)}\r\n\r\n${body}`);
  }

  function receive(message: Message): void {
    if (message.id === undefined) return;
    // A request of the server's, such as to register a capability.
    if (message.method) send({ id: message.id, result: null });
    else waiting.get(message.id)?.(message);
  }

  async function request<Result>(method: string, params: object): Promise<Result> {
    const id = ++lastId;
    const replied = new Promise<Message>((resolve) => waiting.set(id, resolve));
    send({ id, method, params });
    const { result, error } = await replied;
    waiting.delete(id);
    if (error) throw new Error(`${method} ${JSON.stringify(params)} failed: ${error.message}`);
    return result as Result;
  }

  child.stdout.on('data', unframe(receive));
  const failed = new Promise<never>((_, reject) => {
    child.on('error', reject);
    child.stdin.on('error', reject);
    child.on('exit', (status, signal) => reject(new Error(`The language server ended with ${signal ?? status}.`)));
  });
  try {
    return await Promise.race([failed, work({ request, notify: (method, params) => send({ method, params }) })]);
  } finally {
    await tree.end();
  }
}
