// The five ways in which an event reaches the installed ledger. Each puts one text in one session, and gives its reply.
import { join } from 'node:path';
import type { Client } from '@modelcontextprotocol/client';
import { attempt } from '../../../support/command.ts';
import { writeFiles } from '../../../support/scratch.ts';
import { ANSWER_MS, InstalledCli } from '../../installed-cli.ts';
import { callTool } from '../../installed-mcp.ts';
import type { Trial } from '../../trial.ts';

type WayIn = (trial: Trial, server: Client, session: string, text: string) => Promise<string>;

async function printed(trial: Trial, program: string, args: string[], input?: string): Promise<string> {
  const { stdout, stderr } = await attempt(program, args, {
    cwd: trial.shop,
    env: trial.env,
    timeoutMs: ANSWER_MS,
    input,
  });
  return stdout + stderr;
}

function record(trial: Trial, line: object, ...flags: string[]): Promise<string> {
  writeFiles(trial.folder, { 'source.jsonl': `${JSON.stringify(line)}\n` });
  return printed(trial, new InstalledCli(trial).path, [
    'record',
    join(trial.folder, 'source.jsonl'),
    '--json',
    ...flags,
  ]);
}

const LOGGER = `
import { openLedger } from 'candor-mcp';

const [session, text] = process.argv.slice(2);
const ledger = openLedger();
console.log(JSON.stringify(await ledger.log({ session, kind: 'prompt', text })));
await ledger.close();
`;

export const WAYS_IN = {
  transcript: (trial, _server, sessionId, content) =>
    record(trial, {
      type: 'user',
      uuid: 'u1',
      parentUuid: null,
      sessionId,
      cwd: trial.shop,
      message: { role: 'user', content },
    }),
  spool: (trial, _server, session, text) => record(trial, { text }, '--format', 'jsonl', '--source', session),
  cli: (trial, _server, session, text) =>
    printed(trial, new InstalledCli(trial).path, ['log', '--session', session, '--kind', 'prompt', '--json'], text),
  mcp: async (_trial, server, session, text) =>
    JSON.stringify(await callTool(server, 'log', { session, kind: 'prompt', text })),
  library(trial, _server, session, text) {
    writeFiles(trial.supply, { 'logger.mjs': LOGGER });
    return printed(trial, process.execPath, [join(trial.supply, 'logger.mjs'), session, text]);
  },
} satisfies Record<string, WayIn>;
