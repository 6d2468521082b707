import assert from 'node:assert/strict';
import { join } from 'node:path';
import type { EntryPoint } from '../../gate.ts';
import { InstalledCli } from '../../installed-cli.ts';
import { callTool, connectMcp } from '../../installed-mcp.ts';
import { checkWatch } from './watch.ts';
import { WAYS_IN } from './ways-in.ts';

/** Records, follows in the foreground and the background, searches over MCP, and proves a session. */
export const ledgerRoundTrip: EntryPoint = {
  name: 'ledger',
  needs: 'installed',
  async check(trial) {
    const cli = new InstalledCli(trial);
    const server = await connectMcp(trial);
    await WAYS_IN.transcript(trial, server, 'gate-session', 'Round the marmalade tax');
    assert.match(
      (await callTool(server, 'history_search', { text: 'marmalade' })).text,
      /session gate-session {2}prompt/,
    );

    await checkWatch(trial, cli);

    await cli.run('record', join(trial.folder, 'source.jsonl'), '--background');
    assert.deepEqual(
      (await cli.daemons()).map(({ db }) => db),
      [join(trial.env.CANDOR_HOME, 'state', 'ledger.db')],
    );

    const bundle = join(trial.folder, 'bundle.txt');
    const { key } = JSON.parse(await cli.run('export', 'gate', '--format', 'bundle', '--out', bundle, '--json')).result;
    assert.match(
      await cli.run('verify', '--bundle', bundle, '--key', key),
      /proves the start of session gate-session: 1 event/,
    );
  },
};
