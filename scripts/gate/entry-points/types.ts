import assert from 'node:assert/strict';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { attempt, run } from '../../support/command.ts';
import { writeFiles } from '../../support/scratch.ts';
import type { EntryPoint } from '../gate.ts';
import { ANSWER_MS } from '../installed-cli.ts';
import { askEditAsk, callersInJson } from '../shop.ts';

// With no `skipLibCheck` and no Node types, the declarations have to stand on their own.
const TSC = [
  createRequire(import.meta.url).resolve('typescript/bin/tsc'),
  ...['--strict', '--module', 'nodenext', '--target', 'es2022', '--pretty', 'false'],
];

const CONSUMER = `
import { type Answer, CandorError, type Index, type LedgerEvent, openIndex, openLedger, type SitesResult } from 'candor-mcp';
import { type Channels, openChannels, type Routed } from 'candor-mcp/channels';

export async function bot(channels: Channels = openChannels()): Promise<Routed> {
  await channels.list();
  await channels.bind('slack', 'C1', { session: 's', ifRevision: 0 });
  await channels.route({ channel: 'slack', chat: 'C1' });
  return (await channels.route('slack', 'C1', '/new', { messageId: 'm1' })).result;
}

declare const process: { argv: string[] };

export const edits = async (id: string): Promise<LedgerEvent[]> => (await openLedger().session(id, { kind: 'edit' })).result.items;

const index: Index = openIndex();
try {
  const answer: Answer<SitesResult> = await index.callers(process.argv[2], { limit: 10 });
  console.log(JSON.stringify(answer));
} catch (error) {
  if (error instanceof CandorError) console.error(error.code, error.remedy, error.receipt.build);
  throw error;
} finally {
  await index.close();
}
`;

/** Each line must be refused, which it would not be if a type had decayed to `any`. */
const MISUSES = [
  'openIndex({ root: 1 });',
  'openIndex().callers(1);',
  "openIndex().callers('rate', { limit: 'ten' });",
  "(await openIndex().callers('rate')).result.items[0].line.toUpperCase();",
  "(await openIndex().callers('rate')).receipt.noSuchField;",
  "openChannels().route('slack', 7, 'hi');",
  "openChannels().bind('slack', 'C1', { ifRevision: '1' });",
  "(await openChannels().get('slack', 'C1')).result.session;",
  "openLedger().log({ session: 's', kind: 'rumour', text: '' });",
  "openLedger().record(['a.jsonl'], { watch: true });",
  "(await openLedger().search('rate')).result.items[0].position.toUpperCase();",
];

export const types: EntryPoint = {
  name: 'types',
  needs: 'installed',
  async check({ supply, shop, env }) {
    const misuse = [
      "import { openIndex, openLedger } from 'candor-mcp'; import { openChannels } from 'candor-mcp/channels';",
      ...MISUSES,
    ].join('\n');
    writeFiles(supply, { 'consumer.ts': CONSUMER, 'misuse.ts': misuse });
    await run(process.execPath, [...TSC, 'consumer.ts'], { cwd: supply });

    const { stdout } = await attempt(process.execPath, [...TSC, '--noEmit', 'misuse.ts'], { cwd: supply });
    const accepted = MISUSES.filter((_, at) => !stdout.includes(`misuse.ts(${at + 2},`));
    assert.deepEqual(accepted, [], `The declarations accept:\n${accepted.join('\n')}\n${stdout}`);

    const compiled = join(supply, 'consumer.js');
    await askEditAsk(shop, 'none', async (symbol) =>
      callersInJson(await run(process.execPath, [compiled, symbol], { cwd: shop, env, timeoutMs: ANSWER_MS })),
    );
  },
};
