// Starts a registered command as an agent would, and greets it over MCP. Nothing that it starts is left running.
import { type ChildProcess, spawn } from 'node:child_process';
import { homedir } from 'node:os';
import { redactMessage } from '../../ledger/secrets/redact-message.ts';
import { build } from '../../platform/build.ts';
import { errorCode, errorMessage } from '../../platform/errors.ts';
import { LineSplitter } from '../../platform/split-lines.ts';
import { clip } from '../../platform/text.ts';

/** As long as the least patient agent waits. */
const TIME_LIMIT_MS = 10_000;
const OUTPUT_BYTES = 1024 * 1024;
/** About what the agent that forwards least does forward. */
const FORWARDED = /^(HOME|PATH|USER|LOGNAME|SHELL|LANG|TMPDIR|TEMP|SYSTEMROOT|USERPROFILE|(LOCAL)?APPDATA)$/i;
/** No recorder and no cleanup is started, and a package runner fetches nothing. */
// guard: doctor-quiet-probe
const QUIET = { CANDOR_NO_DAEMON: '1', npm_config_offline: 'true' };

const INITIALIZE = {
  jsonrpc: '2.0',
  id: 1,
  method: 'initialize',
  params: { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 'candor-doctor', version: build.id } },
};

type Greeting = { build: string } | { why: string };

/** Undefined for a message that is not the answer. */
function greetingIn(line: string): Greeting | undefined {
  let message: { id?: unknown; result?: { serverInfo?: { name?: unknown; version?: unknown } } } | null;
  try {
    message = JSON.parse(line);
  } catch (error) {
    if (error instanceof SyntaxError) return { why: 'it printed something that is not MCP' };
    throw error;
  }
  if (message?.id !== INITIALIZE.id) return undefined;
  const { name, version } = message.result?.serverInfo ?? {};
  return name === 'candor' ? { build: String(version) } : { why: "its answer to `initialize` is not Candor's" };
}

/** The child leads a process group of its own, so this also ends what a wrapper has started. */
function end(child: ChildProcess): void {
  try {
    if (process.platform === 'win32') child.kill();
    else if (child.pid) process.kill(-child.pid, 'SIGKILL');
  } catch (error) {
    // macOS gives EPERM for a group whose members have all exited.
    if (!/^(ESRCH|EPERM)$/.test(errorCode(error) ?? '')) throw error;
  }
  for (const stream of child.stdio) stream?.destroy();
}

export async function probe(command: string, args: string[], env: Record<string, string>): Promise<Greeting> {
  const forwarded = Object.entries(process.env).filter(([name]) => FORWARDED.test(name));
  const child = spawn(command, args, {
    cwd: homedir(),
    env: { ...Object.fromEntries(forwarded), ...env, ...QUIET },
    detached: process.platform !== 'win32',
    windowsHide: true,
  });
  let timer: NodeJS.Timeout | undefined;
  try {
    return await new Promise<Greeting>((resolve) => {
      const fail = (why: string): void => resolve({ why });
      timer = setTimeout(fail, TIME_LIMIT_MS, `it did not answer within ${TIME_LIMIT_MS / 1000} s`);
      let complaints = '';
      child.stderr.setEncoding('utf8').on('data', (text) => {
        if (complaints.length < OUTPUT_BYTES) complaints += text;
      });
      child.once('error', (error) => fail(`${command} cannot be run (${errorCode(error) ?? errorMessage(error)})`));
      child.once('close', (status, signal) => {
        const lines = complaints.trim().split('\n');
        const said = clip(redactMessage(lines.find((line) => /^\w*Error\b/.test(line)) ?? lines[0] ?? ''), 300);
        fail(`it ended with ${signal ?? `status ${status}`}${said && `: ${said}`}`);
      });
      const splitter = new LineSplitter();
      let bytes = 0;
      child.stdout.on('data', (chunk: Buffer) => {
        bytes += chunk.length;
        if (bytes > OUTPUT_BYTES) return fail('it printed a great deal, and no answer');
        for (const line of splitter.push(chunk)) {
          const greeting = greetingIn(String(line));
          if (greeting) resolve(greeting);
        }
      });
      // A command that ends at once closes the pipe, and its status then says more.
      child.stdin.on('error', (error) => errorCode(error) === 'EPIPE' || fail(errorMessage(error)));
      child.stdin.write(`${JSON.stringify(INITIALIZE)}\n`);
    });
  } finally {
    clearTimeout(timer);
    end(child);
  }
}
