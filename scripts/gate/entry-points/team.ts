import assert from 'node:assert/strict';
import { Cluster } from '../../support/postgres.ts';
import { writeFiles } from '../../support/scratch.ts';
import type { EntryPoint } from '../gate.ts';
import { InstalledCli } from '../installed-cli.ts';

/** The bundled driver logs in with a password, and the schema is shipped. */
export const team: EntryPoint = {
  name: 'team',
  needs: 'installed',
  async check(trial) {
    const cluster = await Cluster.create(['ada']);
    trial.cleanUps.push(() => cluster.remove());
    const url = (await cluster.database('ada'))('ada');
    const cli = new InstalledCli(trial);
    writeFiles(trial.shop, { 'notes.jsonl': '{"text":"marmalade"}\n' });
    await cli.run('record', 'notes.jsonl', '--format', 'jsonl');
    assert.match(await cli.run('push', url, '--all-repos'), /^Pushed 1 event/);
    assert.match(await cli.run('search', 'marmalade', '--store', url), /marmalade/);
    assert.match(await cli.run('verify', '--store', url), /^Verified 1 event/m);
  },
};
